"""Group values so that every two members of a group are the same."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import chain, combinations, zip_longest
from typing import TypeVar

from moot.kinds.base import Comparer, Kind, Relation

T = TypeVar("T")
MOST_RIVALS = 40
"""Up to this many different values, every pair is compared."""
MOST_NEIGHBOURS, MOST_POPULAR = 12, 4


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

    is_large = comparer.handles is not None and len(groups) > MOST_RIVALS
    everyone = range(len(groups))
    near = _neighbours(groups, samples, comparer) if is_large else [everyone] * len(groups)

    def is_ambiguous(one: int) -> bool:
        matches = [other for other in near[one] if other != one and same(one, other)]
        return any(relation(low, high) is Relation.CONFLICT for low, high in combinations(matches[:MOST_RIVALS], 2))

    def fits(one: int, members: list[int]) -> bool:
        if is_large and len(members) > MOST_RIVALS:
            members = [*members[:MOST_NEIGHBOURS], *members[-MOST_NEIGHBOURS:]]
        return all(same(one, other) for other in members)

    clusters: list[list[int]] = []
    alone: list[list[int]] = []
    home_of: dict[int, int] = {}
    for one in everyone:
        if is_ambiguous(one):
            alone.append([one])
            continue
        homes = sorted({home_of[other] for other in near[one] if other in home_of})
        home_of[one] = next((home for home in homes if fits(one, clusters[home])), len(clusters))
        if home_of[one] == len(clusters):
            clusters.append([])
        clusters[home_of[one]].append(one)
    return [[seat for member in members for seat in groups[member]] for members in clusters + alone]


def _neighbours(groups: Sequence[list[int]], samples: Sequence[T], comparer: Comparer[T]) -> list[Sequence[int]]:
    """For each value, the few worth comparing it with: the most popular, and the first holders of each handle."""
    assert comparer.handles
    handles = [set(comparer.handles(sample)) for sample in samples]
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for one, own in enumerate(handles):
        for handle in own:
            holders[handle].append(one)
    popular = [one for one in range(MOST_POPULAR) if len(groups[one]) > len(groups[MOST_POPULAR])]
    near: list[Sequence[int]] = []
    for one, own in enumerate(handles):
        rarest_first = sorted((len(holders[handle]), holders[handle][:MOST_NEIGHBOURS]) for handle in own)
        in_turn = chain.from_iterable(
            zip_longest(*(first for count, first in rarest_first if count > 1), fillvalue=one)
        )
        others = [other for other in dict.fromkeys(in_turn) if other != one]
        near.append(sorted({*popular, *others[:MOST_NEIGHBOURS]}))
    return near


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
