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
from moot.profile.learning import FEWEST_LABELS
from moot.types.certificate import CertificateBound

RISK = 0.05
MAIN_SHARE = 0.8
STEPS = 100
MOST_TRIALS = 3_000


class Trial(NamedTuple):
    """A certificate row, scored as it would be in use."""

    confidence: float
    eligible: bool
    """Whether it could be accepted at any threshold."""
    right: bool


def fewest_accepted(max_error: float) -> int:
    """How many accepted answers it takes, none of them wrong."""
    return math.ceil(math.log(RISK) / math.log(1 - max_error))


def to_set_aside(labels: int) -> int:
    """How many of so many labels test the bound. Weights gain little from more labels, and the test gains much."""
    return min(max(labels - max(labels // 4, min(labels // 3, 50), FEWEST_LABELS), 0), MOST_TRIALS)


def plan_tests(confidences: Floats, rows: int, max_error: float) -> list[tuple[float, float]]:
    """Thresholds and their shares of the risk, from confidences on the fitting rows.

    Most of it goes to the threshold that looks easiest to prove, and the rest to a stricter one, in case that errs.
    The looser ones follow in small steps, and live on what is handed down.
    """
    quantiles = np.quantile(confidences, np.arange(1, STEPS) / STEPS)
    thresholds = sorted({math.floor(at * 1e4) / 1e4 for at in quantiles} | {0.0}, reverse=True)

    def promise(threshold: float) -> float:
        accepted = confidences[confidences >= threshold]
        share = len(accepted) / len(confidences)
        is_too_few = share * rows < fewest_accepted(max_error)
        return (max_error - 1 + float(accepted.mean())) * math.sqrt(share) - is_too_few

    main = max(range(len(thresholds)), key=lambda at: promise(thresholds[at]))
    first = [(thresholds[main // 2], 1 - MAIN_SHARE), (thresholds[main], MAIN_SHARE)]
    return (first if main else [(thresholds[0], 1.0)]) + [(threshold, 0.0) for threshold in thresholds[main + 1 :]]


def certify(trials: Sequence[Trial], tests: Sequence[tuple[float, float]], max_error: float) -> CertificateBound:
    """The loosest threshold that is proved, or none."""
    best, level = CertificateBound(threshold=None), 0.0
    for threshold, share in tests:
        accepted = [trial.right for trial in trials if trial.eligible and trial.confidence >= threshold]
        wrong = accepted.count(False)
        level += RISK * share
        if accepted and level and bdtr(wrong, len(accepted), max_error) <= level:
            best = CertificateBound(threshold=threshold, accepted=len(accepted), wrong=wrong)
        elif accepted:
            level = 0.0
    return best
