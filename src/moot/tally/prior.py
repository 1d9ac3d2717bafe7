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
    """The leader's part of all voices. One more voice, and half of each silent seat, stand for "none of these"."""
    runner_up: float
    log_voices: float
    chance: float
    """One over the number of options, or 0 where answers are open."""
    chance_by_voices: float
    """With few options, each further voice adds less: wrong agents have nowhere else to go."""
    has_options: float
    """1 where they are fixed. A wrong option is often written to tempt."""
    refusals: float
    """The share of seats that declined. A task that some will not answer is one that others guess at."""


LEAD_OVER_CHANCE = 0.2
INTERCEPT = -2.016
COEFFICIENTS = Shape(
    share=5.98,
    runner_up=-0.91,
    log_voices=0.407,
    chance=0.592,
    chance_by_voices=-2.129,
    has_options=-0.552,
    refusals=-2.864,
)
MAX_VOICES = 8
"""The panels behind the fit have few clusters larger than this, so more voices earn no more."""


def shape_of(voices: Sequence[float], silent: int, options: int, refusals: float) -> Shape:
    """`voices` has one item a cluster, the leader first."""
    total = math.fsum(voices) + silent / 2 + 1
    log_voices = math.log(min(voices[0], MAX_VOICES))
    chance = 1 / options if options else 0
    share, runner_up = voices[0] / total, max(voices[1:], default=0) / total
    return Shape(share, runner_up, log_voices, chance, chance * log_voices, float(options > 0), refusals)


def prior_confidence(shape: Shape) -> float:
    logit = INTERCEPT + math.fsum(weight * feature for weight, feature in zip(COEFFICIENTS, shape, strict=True))
    # Among fixed options, the leader of a vote is taken to be a little better than a guess, at the least.
    least = (
        shape.chance * (1 + LEAD_OVER_CHANCE * (shape.share - shape.runner_up)) if shape.share > shape.runner_up else 0
    )
    return max(1 / (1 + math.exp(-logit)), least)
