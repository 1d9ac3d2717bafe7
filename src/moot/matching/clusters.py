"""Group readings so that every two members of a group are the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from moot.matching.relation import Relation
from moot.reading.replies import WORDED, Reading

_PLAIN = ("choice", "yes_no", "number", "structured", "identifier", "expression", "version")
Compare = Callable[[Reading, Reading], Relation]


def cluster(readings: Sequence[Reading], compare: Compare, *, plain_values_differ: bool = False) -> list[list[int]]:
    """Indexes of the votes, by cluster. The result depends on what was said, never on its order.

    Sameness does not chain: a reading joins a cluster only if it is the same as every member. One that is the same as
    two that conflict ("5" beside "5 km" and "5 m") could mean either, so it stands alone. With `plain_values_differ`,
    bare values that are not identical are known to differ, and need no comparing.
    """
    identical: dict[Hashable, list[int]] = defaultdict(list)
    for index, reading in enumerate(readings):
        if reading.value is not None:
            identical[identity(reading)].append(index)
    groups = [identical[key] for key in sorted(identical, key=lambda key: (-len(identical[key]), *by_content(key)))]
    if plain_values_differ and all(_is_plain(readings[group[0]]) for group in groups):
        return groups
    samples = [
        min((readings[index] for index in group), key=lambda r: str(r.value and r.value.shown)) for group in groups
    ]

    @cache
    def relation(low: int, high: int) -> Relation:
        return compare(samples[low], samples[high])

    def same(one: int, other: int) -> bool:
        return relation(min(one, other), max(one, other)) is Relation.SAME

    def is_ambiguous(one: int) -> bool:
        matches = [other for other in range(len(groups)) if other != one and same(one, other)]
        return any(relation(low, high) is Relation.CONFLICT for low, high in combinations(matches[:40], 2))

    clusters: list[list[int]] = []
    alone: list[list[int]] = []
    for one in range(len(groups)):
        if is_ambiguous(one):
            alone.append([one])
        elif home := next((members for members in clusters if all(same(one, other) for other in members)), None):
            home.append(one)
        else:
            clusters.append([one])
    return [[index for member in members for index in groups[member]] for members in clusters + alone]


def _is_plain(reading: Reading) -> bool:
    value = reading.value
    return value is not None and value.kind in _PLAIN and not (reading.statement or value.unit or value.noun)


def identity(reading: Reading) -> Hashable:
    value = reading.value
    assert value is not None
    words = reading.statement.reply if reading.statement else ""
    key = value.key.as_integer_ratio() if type(value.key) is Fraction else value.key  # Fractions hash slowly.
    return value.kind, words if value.kind in WORDED else key, value.unit, value.noun, value.qualifier, words


def by_content(key: Hashable) -> tuple[int, str]:
    written = repr(key)
    return len(written), written
