"""Group values so that every two members of a group are the same."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import cache
from itertools import combinations
from typing import TypeVar

from moot.kinds.base import Comparer, Kind, Relation

T = TypeVar("T")
MOST_RIVALS = 40


def cluster_values(values: Mapping[int, T], kind: Kind[T], comparer: Comparer[T]) -> list[list[int]]:
    """The seats of `values`, by cluster. The result depends on what was said, never on its order.

    Sameness does not chain: a value joins a cluster only if it is the same as every member. One that is the same as
    two that conflict ("5" beside "5 km" and "5 m") could mean either, so it stands alone.
    """
    if comparer.first_member_decides:
        return _by_first_member(values, comparer)
    identical: dict[Hashable, list[int]] = defaultdict(list)
    for seat, value in values.items():
        identical[kind.key(value)].append(seat)
    groups = [identical[key] for key in sorted(identical, key=lambda key: (-len(identical[key]), *by_content(key)))]
    if comparer.keys_decide:
        return groups
    samples = [min((values[seat] for seat in group), key=lambda value: str(kind.show(value))) for group in groups]

    @cache
    def relation(low: int, high: int) -> Relation:
        return comparer.compare(samples[low], samples[high])

    def same(one: int, other: int) -> bool:
        return relation(min(one, other), max(one, other)) is Relation.SAME

    def is_ambiguous(one: int) -> bool:
        matches = [other for other in range(len(groups)) if other != one and same(one, other)]
        return any(relation(low, high) is Relation.CONFLICT for low, high in combinations(matches[:MOST_RIVALS], 2))

    clusters: list[list[int]] = []
    alone: list[list[int]] = []
    for one in range(len(groups)):
        if is_ambiguous(one):
            alone.append([one])
        elif home := next((members for members in clusters if all(same(one, other) for other in members)), None):
            home.append(one)
        else:
            clusters.append([one])
    return [[seat for member in members for seat in groups[member]] for members in clusters + alone]


def by_content(key: Hashable) -> tuple[int, str]:
    """An order for keys that is the same in every process."""
    written = repr(sorted(map(repr, key)) if isinstance(key, frozenset) else key)
    return len(written), written


def _by_first_member(values: Mapping[int, T], comparer: Comparer[T]) -> list[list[int]]:
    clusters: list[list[int]] = []
    for seat, value in values.items():
        homes = (members for members in clusters if comparer.compare(value, values[members[0]]) is Relation.SAME)
        if home := next(homes, None):
            home.append(seat)
        else:
            clusters.append([seat])
    return clusters
