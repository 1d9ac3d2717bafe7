"""What a tally goes by: how much each seat weighs, how sure a winner is, and what may be accepted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from moot.kinds.base import is_built_in
from moot.tally import risk
from moot.tally.grouping import Grouped
from moot.tally.nearness import Support, support_of, work_confidence
from moot.tally.prior import Shape, prior_confidence, shape_of
from moot.tally.voices import Voices
from moot.tally.weighing import WeighedCluster, Weigher
from moot.types.panel import Answer
from moot.types.reasons import Reason
from moot.types.vocabulary import Strategy

Correction = Callable[[Answer, float], float]
"""From a judge's rating to what an even-handed judge would have given."""


class Basis(Weigher, Protocol):
    def confidence(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> float:
        """The probability that the first cluster is right."""

    def assess(self, grouped: Grouped, clusters: Sequence[WeighedCluster], confidence: float) -> risk.Assessment:
        """The risk of a vote that is decided."""

    def notes(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> list[Reason]:
        """What else bears on the result."""

    def source(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> Reason:
        """Where the confidence comes from."""

    def for_part(self, topic: str) -> "Basis":
        """The basis for the vote on one part of the answers."""

    @property
    def is_calibrated(self) -> bool:
        """Whether its confidence was fitted on labels of this very unit."""

    def for_pool(self) -> "Basis":
        """The basis for votes that are pooled."""

    @property
    def correction(self) -> Correction | None:
        """What undoes each judge's harshness, where that is known."""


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

    def confidence(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> float:
        if grouped.kind.has_similarity and is_built_in(grouped.kind):
            return work_confidence(grouped.kind.name, work_support(grouped, clusters))
        return prior_confidence(vote_shape(grouped, [cluster.voices.total for cluster in clusters]))

    def assess(self, grouped: Grouped, clusters: Sequence[WeighedCluster], confidence: float) -> risk.Assessment:
        return (
            risk.assess_overlap(grouped, clusters[0])
            if grouped.match == "overlap"
            else risk.assess_by_prior(grouped, clusters, confidence)
        )

    def notes(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> list[Reason]:
        return risk.discounts(clusters)

    def source(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> Reason:
        return Reason("prior_confidence", "Confidence is a prior from other people's tasks; yours may be harder.")

    def for_part(self, topic: str) -> Basis:
        return self

    @property
    def is_calibrated(self) -> bool:
        return False

    def for_pool(self) -> Basis:
        return self

    @property
    def correction(self) -> None:
        return None


def total(weights: Sequence[float]) -> float:
    """A sum without the last digits' noise, so that equal clusters tie."""
    return float(f"{math.fsum(weights):.10g}")


def vote_shape(grouped: Grouped, voices: Sequence[float]) -> Shape:
    refusals = sum(reading.status == "refused" for reading in grouped.readings) / len(grouped.answers)
    return shape_of(voices, len(grouped.answers) - len(grouped.votes), grouped.options, refusals)


def work_support(grouped: Grouped, clusters: Sequence[WeighedCluster]) -> Support:
    silent = len(grouped.answers) - len(grouped.votes)
    return support_of([cluster.voices.total for cluster in clusters], clusters[0].near_voices, silent)
