"""The probability that a winner is right when nothing is known of the agents.

A logistic model on the shape of the vote. `scripts/fit_prior.py` fits its coefficients on public labelled panels, so
it is a prior from other people's tasks.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Shape(NamedTuple):
    """What the prior knows of a vote."""

    share: float
    """The leader's part of all voices, counting a seat that cast no vote as a voice for no one."""
    runner_up: float
    log_voices: float
    chance: float
    """One over the number of options, or 0 where answers are open."""


INTERCEPT = -1.5
COEFFICIENTS = Shape(share=2.5, runner_up=-1.5, log_voices=1.0, chance=-1.0)


def shape_of(voices: Sequence[float], silent: int, options: int) -> Shape:
    """`voices` has one item a cluster, the leader first."""
    total = math.fsum(voices) + silent / 2
    return Shape(
        voices[0] / total,
        max(voices[1:], default=0) / total,
        math.log(min(voices[0], 8)),
        1 / options if options else 0,
    )


def prior_confidence(shape: Shape) -> float:
    logit = INTERCEPT + math.fsum(weight * feature for weight, feature in zip(COEFFICIENTS, shape, strict=True))
    return 1 / (1 + math.exp(-logit))
