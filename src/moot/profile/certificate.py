"""A finite-sample bound on the error among accepted answers: Learn then Test (Angelopoulos et al., 2021).

Each threshold is a hypothesis, "answers this confident are wrong more often than allowed", with an exact binomial
p-value. The thresholds, their order and their shares of the 5% come from other rows. They are tested from the
strictest down by the fallback procedure (Wiens, 2003): a rejected hypothesis hands its share on to the next.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from moot.profile.history import Floats
from moot.types.profile import CertificateBound

RISK = 0.05
MAIN_SHARE = 0.7


class Trial(NamedTuple):
    """A certificate row, scored as it would be in use."""

    confidence: float
    eligible: bool
    """Whether it could be accepted at any threshold."""
    right: bool


def fewest_accepted(max_error: float) -> int:
    """How many accepted answers it takes, none of them wrong."""
    return math.ceil(math.log(RISK) / math.log(1 - max_error))


def plan_tests(confidences: Floats, rows: int, max_error: float) -> list[tuple[float, float]]:
    """Thresholds and their shares of the risk, from held-out confidences on the fitting rows.

    Most of it goes to the threshold that looks easiest to prove, and the rest to a stricter one, in case that errs.
    """
    thresholds = sorted(
        {round(float(at), 4) for at in np.quantile(confidences, np.arange(1, 20) / 20)} | {0.0}, reverse=True
    )

    def promise(threshold: float) -> float:
        accepted = confidences[confidences >= threshold - 1e-4]
        return (max_error - 1 + float(accepted.mean())) * math.sqrt(len(accepted)) - (
            len(accepted) / len(confidences) * rows < fewest_accepted(max_error)
        ) * len(confidences)

    main = max(range(len(thresholds)), key=lambda at: promise(thresholds[at]))
    shares = [0.0] * len(thresholds)
    shares[main] += MAIN_SHARE
    shares[main // 2] += 1 - MAIN_SHARE
    return list(zip(thresholds, shares, strict=True))


def certify(
    trials: Sequence[Trial], tests: Sequence[tuple[float, float]], max_error: float, labelled: int
) -> CertificateBound:
    """The loosest threshold that is proved. `labelled` counts every label, for the advice where none is."""
    counts = []
    best = None
    level = 0.0
    for threshold, share in tests:
        accepted = [trial.right for trial in trials if trial.eligible and trial.confidence >= threshold]
        counts.append((len(accepted), wrong := accepted.count(False)))
        level += RISK * share
        if accepted and level and bdtr(wrong, len(accepted), max_error) <= level:
            best = CertificateBound(threshold=threshold, accepted=len(accepted), wrong=wrong)
        elif accepted:
            level = 0.0
    return best or CertificateBound(threshold=None, why_not=_why_not(counts, max_error, labelled))


def _why_not(counts: Sequence[tuple[int, int]], max_error: float, labelled: int) -> str:
    hopeful = [(_growth_needed(n, wrong, max_error), n, wrong) for n, wrong in counts if wrong < max_error * n]
    if hopeful:
        growth, accepted, wrong = min(hopeful)
        seen = f"{wrong} wrong of {accepted} confident answers is too few answers to prove {max_error:.3g}"
        return f"{seen}; at that rate it would take at least {math.ceil(labelled * growth):,} labelled panels"
    accepted, wrong = min(counts, key=lambda count: count[1] / count[0] if count[0] else 1)
    seen = (
        f"even the most confident answers were wrong {wrong} times in {accepted}"
        if accepted
        else "no answer was confident"
    )
    least = max(2 * fewest_accepted(max_error), labelled + 1)
    return f"{seen}; it would take at least {least:,} labelled panels, and more likely better agents or a looser bound"


def _growth_needed(accepted: int, wrong: int, max_error: float) -> float:
    growth = 1.1
    while growth < 1e4 and bdtr(int(wrong * growth), int(accepted * growth), max_error) > RISK * MAIN_SHARE:
        growth *= 1.1
    return growth
