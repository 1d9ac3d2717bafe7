"""What a tally goes by: how much each seat weighs, how sure a winner is, and what may be accepted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from moot.matching.grouping import Grouped
from moot.tally import risk
from moot.tally.camps import Camp, Scales
from moot.tally.prior import Shape, prior_confidence, shape_of
from moot.tally.voices import Voices
from moot.types.panel import Answer
from moot.types.vocabulary import Strategy


class Basis(Scales, Protocol):
    def confidence(self, grouped: Grouped, camps: Sequence[Camp]) -> float:
        """The probability that the first camp is right."""

    def assess(self, grouped: Grouped, camps: Sequence[Camp], confidence: float) -> risk.Assessment:
        """The risk of a vote that is decided."""

    def notes(self, grouped: Grouped, camps: Sequence[Camp]) -> list[str]:
        """Further reasons. The last says where the confidence comes from."""


@dataclass(frozen=True, slots=True)
class Prior:
    """The basis when nothing is known of the agents."""

    strategy: Strategy = "independent_vote"

    def weigh(self, seats: Sequence[Answer], voices: Voices) -> float:
        if self.strategy == "majority_vote":
            return len(seats)
        if self.strategy == "weighted_vote":
            return float(sum(Fraction(repr(seat.weight)) for seat in seats))  # Exact, so 0.1 + 0.2 ties with 0.3.
        return total([seat.weight * worth for seat, worth in zip(seats, voices.worth, strict=True)])

    def confidence(self, grouped: Grouped, camps: Sequence[Camp]) -> float:
        return prior_confidence(vote_shape(grouped, [camp.voices.total for camp in camps]))

    def assess(self, grouped: Grouped, camps: Sequence[Camp], confidence: float) -> risk.Assessment:
        return (
            risk.assess_overlap(grouped, camps[0]) if grouped.match == "overlap" else risk.assess(camps[0], confidence)
        )

    def notes(self, grouped: Grouped, camps: Sequence[Camp]) -> list[str]:
        return [*risk.discounts(camps), "Confidence is a prior from other people's tasks; yours may be harder."]


def total(weights: Sequence[float]) -> float:
    """A sum without the last digits' noise, so that equal clusters tie."""
    return float(f"{math.fsum(weights):.10g}")


def vote_shape(grouped: Grouped, voices: Sequence[float]) -> Shape:
    return shape_of(voices, sum(reading.value is None for reading in grouped.readings), grouped.options)
