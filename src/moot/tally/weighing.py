"""Weigh each cluster, choose what stands for it, and rank them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from moot.tally.grouping import Grouped, as_text
from moot.tally.nearness import LENT_SHARE, nearness
from moot.tally.voices import Voices
from moot.types.panel import Answer
from moot.types.verification import Verification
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
    verification: Verification | None = None
    near_weight: float = 0.0
    """The weight of the other clusters, each as far as it is near this one."""
    near_voices: float = 0.0
    support: float | None = None
    """What it is ranked by in place of its weight, where near answers can decide."""

    @property
    def is_refuted(self) -> bool:
        return self.verification is not None and self.verification.passed is False

    @property
    def rank(self) -> tuple[int, float]:
        """By the user's own check alone. The higher, the better."""
        if (found := self.verification) is None:
            return 0, 0
        return {True: 1, None: 0, False: -1}[found.passed], -math.inf if found.score is None else found.score

    @property
    def standing(self) -> tuple[float, ...]:
        """Clusters with the same standing tie."""
        return *self.rank, self.weight if self.support is None else self.support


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
            spellings = {seat: as_text(grouped.shown[seat]) for seat in members}
            clearest = _clearest(spellings, grouped)
            representative = clearest if grouped.whole else _most_typical(spellings, clearest, grouped)
        weight = weigher.weigh(seats, voices)
        clusters.append(
            WeighedCluster(
                tuple(members), voices, weight, representative, grouped.shown[clearest], grouped.verified.get(clearest)
            )
        )

    def by_content(cluster: WeighedCluster) -> tuple[float, float, str, str]:
        return -cluster.weight, -cluster.voices.total, as_text(cluster.shown), grouped.written[cluster.representative]

    if len(clusters) <= 1:
        return clusters
    clusters.sort(key=(lambda cluster: -cluster.weight) if by_order else by_content)
    if grouped.kind.has_similarity:
        clusters = _with_near_support(clusters, grouped, weigher)
    if grouped.kind.has_similarity or grouped.verified:
        clusters.sort(key=lambda cluster: (*cluster.standing, cluster.near_weight), reverse=True)
    return clusters


def _with_near_support(clusters: Sequence[WeighedCluster], grouped: Grouped, weigher: Weigher) -> list[WeighedCluster]:
    """Echoes are discounted across the whole panel, since samples of one model write near work, and seldom the same."""
    voters = sorted(grouped.votes)
    everyone = grouped.authors.voices(voters, heed_weights=weigher.strategy != "majority_vote", on_a_part=False)
    worth = dict(zip(voters, everyone.worth, strict=True))
    voices = [Voices(tuple(worth[seat] for seat in each.members), (), 1, False) for each in clusters]
    weights = [
        weigher.weigh([grouped.answers[seat] for seat in each.members], own)
        for each, own in zip(clusters, voices, strict=True)
    ]
    rows = nearness(grouped, [each.representative for each in clusters])
    supported = []
    for cluster, own, row in zip(clusters, weights, rows, strict=True):
        near_weight = round(math.fsum(near * weight for near, weight in zip(row, weights, strict=False)), 9)
        near_voices = math.fsum(near * each.total for near, each in zip(row, voices, strict=False))
        support = round(own + LENT_SHARE * near_weight, 9) if cluster.weight else 0
        if 2 * cluster.weight > math.fsum(each.weight for each in clusters):
            support = math.inf  # A majority needs no loan.
        decides = grouped.kind.has_many_right_answers
        supported.append(
            replace(cluster, near_weight=near_weight, near_voices=near_voices, support=support if decides else None)
        )
    return supported


def _clearest(spellings: Mapping[int, str], grouped: Grouped) -> int:
    """The member with the least vague value, spelt as most members spell it. `spellings` has each member's."""
    counts = Counter(spellings.values())

    def rank(seat: int) -> tuple[int, int, int, str]:
        spelling = spellings[seat]
        return grouped.kind.vagueness(grouped.votes[seat]), -counts[spelling], len(spelling), spelling

    return min(spellings, key=rank)


def _most_typical(spellings: Mapping[int, str], clearest: int, grouped: Grouped) -> int:
    """The member that says what most others say, and of those the most concise."""
    if grouped.kind.own_words(grouped.votes[clearest]) is None:
        typical = [seat for seat, spelling in spellings.items() if spelling == spellings[clearest]]
    else:
        words = {seat: grouped.kind.own_words(grouped.votes[seat]) or () for seat in spellings}
        counts = Counter(word for own in words.values() for word in own)
        # A word counts in favour where most members use it, and against where few do.
        typicality = {seat: sum(2 * counts[word] - len(words) for word in own) for seat, own in words.items()}
        most = max(typicality.values())
        typical = [seat for seat in typicality if typicality[seat] == most]
    written, answers = grouped.written, grouped.answers
    return min(typical, key=lambda seat: (len(written[seat]), written[seat], answers[seat].agent_id))
