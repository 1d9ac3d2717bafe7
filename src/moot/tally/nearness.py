"""How much support a piece of work gets from work that is near it, and how likely the leading piece is to be right.

The confidence is a logistic model for each kind. `scripts/fit_work.py` fits its coefficients on public labelled panels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from moot.tally.grouping import Grouped

LENT_SHARE = 0.9
"""The nearest work counts for this much of a vote for the very same."""
MOST_LENDERS = 24
"""Only so many of the heaviest clusters lend support, so that a large panel takes no longer for each answer."""


class Support(NamedTuple):
    """What the confidence knows of a vote on work."""

    intercept: float
    same: float
    """The leader's share of all voices. One more voice, and each seat with no vote, stand for "none of these"."""
    near: float
    """The same share, with each other voice added as far as its work is near the leader's."""
    runner_up: float


COEFFICIENTS = {
    "code": Support(intercept=-1.25, same=0.8, near=4.37, runner_up=0.0),
    "diff": Support(intercept=-2.36, same=0.0, near=4.33, runner_up=0.0),
    "sql": Support(intercept=-1.77, same=0.0, near=6.28, runner_up=-1.67),
    "tool_call": Support(intercept=-1.52, same=4.13, near=3.06, runner_up=-1.18),
}
ANY_WORK = Support(intercept=-2.96, same=0.0, near=7.99, runner_up=-0.51)
"""Fitted on all those kinds together, for one that has no labelled panels."""


def nearness(grouped: Grouped, samples: Sequence[int]) -> list[list[float]]:
    """For one seat of each cluster, the heaviest first, its similarity to each of the first. To itself it has none."""
    values = [grouped.votes[seat] for seat in samples]
    rows = [[0.0] * min(len(values), MOST_LENDERS) for _ in values]
    for at, value in enumerate(values):
        for other in range(min(at, MOST_LENDERS)):
            rows[at][other] = min(max(grouped.kind.similarity(value, values[other]), 0.0), 1.0)
            if at < MOST_LENDERS:
                rows[other][at] = rows[at][other]
    return rows


def support_of(voices: Sequence[float], near_voices: float, silent: int) -> Support:
    """`voices` has one item a cluster, the leader first."""
    total = math.fsum(voices) + silent + 1
    return Support(1, voices[0] / total, (voices[0] + near_voices) / total, max(voices[1:], default=0) / total)


def work_confidence(kind: str, support: Support) -> float:
    weights = COEFFICIENTS.get(kind, ANY_WORK)
    return 1 / (1 + math.exp(-math.fsum(weight * feature for weight, feature in zip(weights, support, strict=True))))
