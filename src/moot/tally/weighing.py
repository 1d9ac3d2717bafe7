"""Weigh each cluster, choose what stands for it, and rank them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from moot.tally.grouping import Grouped, as_text
from moot.tally.voices import Voices
from moot.types.panel import Answer
from moot.types.vocabulary import Strategy


@dataclass(frozen=True, slots=True)
class WeighedCluster:
    members: tuple[int, ...]
    """Indexes into the panel's answers."""
    voices: Voices
    weight: float
    representative: int
    """The member whose whole reply stands for the cluster."""
    shown: Any
    """The cluster's answer, as JSON."""


class Weigher(Protocol):
    @property
    def strategy(self) -> Strategy: ...

    def weigh(self, seats: Sequence[Answer], voices: Voices) -> float:
        """The weight of one cluster."""


def rank_clusters(grouped: Grouped, weigher: Weigher) -> list[WeighedCluster]:
    """Heaviest first; equal weights are ordered by content."""
    heed_weights = weigher.strategy != "majority_vote"
    by_order = grouped.comparer.first_member_decides
    clusters = []
    for members in grouped.clusters:
        seats = [grouped.answers[seat] for seat in members]
        voices = grouped.authors.voices(members, heed_weights=heed_weights, on_a_part=grouped.whole is not None)
        clearest = representative = members[0]
        if len(members) > 1 and not by_order:
            clearest = _clearest(members, grouped)
            representative = clearest if grouped.whole else _most_typical(members, clearest, grouped)
        weight = weigher.weigh(seats, voices)
        clusters.append(WeighedCluster(tuple(members), voices, weight, representative, grouped.shown[clearest]))

    def rank(cluster: WeighedCluster) -> tuple[float, float, str, str]:
        return -cluster.weight, -cluster.voices.total, as_text(cluster.shown), grouped.written[cluster.representative]

    if len(clusters) == 1:
        return clusters
    return sorted(clusters, key=(lambda cluster: -cluster.weight) if by_order else rank)


def _clearest(members: Sequence[int], grouped: Grouped) -> int:
    """The member with the least vague value, spelt as most members spell it."""
    spellings = {seat: as_text(grouped.shown[seat]) for seat in members}
    counts = Counter(spellings.values())

    def rank(seat: int) -> tuple[int, int, int, str]:
        spelling = spellings[seat]
        return grouped.kind.vagueness(grouped.votes[seat]), -counts[spelling], len(spelling), spelling

    return min(members, key=rank)


def _most_typical(members: Sequence[int], clearest: int, grouped: Grouped) -> int:
    """The member that says what most others say, and of those the most concise."""
    if grouped.kind.own_words(grouped.votes[clearest]) is None:
        answer = as_text(grouped.shown[clearest])
        typicality = {seat: int(as_text(grouped.shown[seat]) == answer) for seat in members}
    else:
        words = {seat: grouped.kind.own_words(grouped.votes[seat]) or () for seat in members}
        counts = Counter(word for own in words.values() for word in own)
        # A word counts in favour where most members use it, and against where few do.
        typicality = {seat: sum(2 * counts[word] - len(members) for word in words[seat]) for seat in members}

    def rank(seat: int) -> tuple[int, int, str, str]:
        reply = grouped.written[seat]
        return -typicality[seat], len(reply), reply, grouped.answers[seat].agent_id

    return min(members, key=rank)
