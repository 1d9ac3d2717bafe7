"""Say how many labels a bound needs that the present ones do not prove.

The true error is known only roughly, and the labels needed grow without limit as it nears the bound. So the count is
an assurance (O'Hagan, Stevens and Campbell, 2005): the test's power, averaged over every error that the labels allow
and that leaves room under the bound.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, betainc, betaincinv

from moot.profile.certificate import MAIN_SHARE, MOST_TRIALS, RISK, Trial, fewest_accepted, to_set_aside
from moot.types.certificate import CertificateBound

ASSURANCE = 0.8
ROOM = 0.85
"""An error above this share of the bound would take too many labels to plan for."""
LEAST_CHANCE = 0.3
UNLIKELY = 0.1
DOUBT = 2
"""How many errors the starting belief is worth."""
ACCEPTED_SHARES = (0.35, 0.6, 1.0)
"""The thresholds that are planned for. They are few, since the best of many would flatter the panel."""
_LEVEL = RISK * MAIN_SHARE
_QUANTILES = (np.arange(200) + 0.5) / 200


class _Prospect(NamedTuple):
    """What one threshold did on all the labels so far."""

    share: float
    accepted: int
    wrong: int


def unearned(trials: Sequence[Trial], max_error: float) -> CertificateBound:
    """`trials` are all the random labels, the fitting rows too."""
    if not (prospects := _prospects(trials)):
        return CertificateBound(threshold=None, why_not="no answer was confident; it takes better agents, not labels")
    plans = [(needed, each) for each in prospects if (needed := _labels_needed(each, len(trials), max_error))]
    needed, best = min(plans) if plans else (None, min(prospects, key=lambda each: (each.wrong + 1) / each.accepted))
    reach = _within_reach(prospects, len(trials), max_error)
    seen = f"{best.wrong:,} of {best.accepted:,} confident answers were wrong"
    if needed:
        advice = f"plan on at least {needed:,} labelled panels in all, {needed - len(trials):,} more, "
        is_likely = _chance_of_room(best, max_error) >= 0.8
        advice += "to prove it" if is_likely else "and the error may yet turn out too high to prove it"
    elif betainc(*_belief(best, max_error), max_error) > UNLIKELY:
        advice = "these labels cannot tell yet whether any number would prove it"
    else:
        advice = "more labels are unlikely to prove it, so it takes better agents or a looser bound"
    other = f"; these labels would prove about {reach:.0%}" if reach else ""
    return CertificateBound(
        threshold=None, why_not=f"{seen}; {advice}{other}", labels_needed=needed, within_reach=reach
    )


def fewest_labels(max_error: float) -> int:
    """How many it takes if every answer is confident and right."""
    needed = fewest_accepted(max_error)
    return next((labels for labels in range(needed, 2 * MOST_TRIALS) if to_set_aside(labels) >= needed), needed)


def _prospects(trials: Sequence[Trial]) -> list[_Prospect]:
    ranked = sorted((trial for trial in trials if trial.eligible), key=lambda trial: -trial.confidence)
    prospects = []
    for share in ACCEPTED_SHARES if ranked else ():
        threshold = ranked[math.ceil(share * len(ranked)) - 1].confidence
        right = [trial.right for trial in ranked if trial.confidence >= threshold]
        prospects.append(_Prospect(len(right) / len(trials), len(right), right.count(False)))
    return prospects


def _belief(prospect: _Prospect, max_error: float) -> tuple[float, float]:
    """The beta distribution of the true error. It starts out at the bound, so a lucky few labels promise little."""
    return prospect.wrong + DOUBT, prospect.accepted - prospect.wrong + DOUBT * (1 - max_error) / max_error


def _chance_of_room(prospect: _Prospect, max_error: float) -> float:
    return float(betainc(*_belief(prospect, max_error), ROOM * max_error))


def _labels_needed(prospect: _Prospect, labels: int, max_error: float) -> int | None:
    if (chance := _chance_of_room(prospect, max_error)) < LEAST_CHANCE:
        return None
    errors = betaincinv(*_belief(prospect, max_error), _QUANTILES * chance)
    while to_set_aside(labels) < MOST_TRIALS:
        labels = 10 * math.ceil(labels * 1.1 / 10)
        accepted = int(prospect.share * to_set_aside(labels))
        allowed = np.count_nonzero(bdtr(np.arange(accepted), accepted, max_error) <= _LEVEL) - 1
        if allowed >= 0 and bdtr(allowed, accepted, errors).mean() >= ASSURANCE:
            return labels
    return None


def _within_reach(prospects: Sequence[_Prospect], labels: int, max_error: float) -> float | None:
    """With a margin, since the rows that test it are not the ones that were counted here."""
    tested = to_set_aside(labels) / labels
    limits = [
        betaincinv(each.wrong * tested + 1, (each.accepted - each.wrong) * tested, 1 - _LEVEL / 4)
        for each in prospects
        if each.wrong < each.accepted and tested
    ]
    reach = math.ceil(100 * min(limits, default=1)) / 100
    return reach if max_error < reach < 0.5 else None
