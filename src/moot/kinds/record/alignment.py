"""Line up the items of several agents' lists, so that each row is one item as each agent gave it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any

from moot.kinds.record.fields import field_value
from moot.reading.literals import canonical, leaves

ALIKE = 1 / 3
"""The share of fields that two items must have in common to be the same item."""
MAX_CANDIDATES = 40
"""An item is compared with about this many rows: those that share its rarest facts, and lie nearest."""

Facts = frozenset[tuple[str, Hashable]]
AlignedItems = dict[int, int]
"""From a list's index to the place of its item."""


def align(lists: Mapping[int, Sequence[dict[str, Any]]], key: str | None) -> list[AlignedItems]:
    """Rows in the order that the lists suggest. Items with the same `key` field go together, and others by content."""
    facts = {owner: [_facts(item) for item in items] for owner, items in lists.items()}
    rows: list[AlignedItems] = []
    rows_with: dict[tuple[str, Hashable], list[int]] = defaultdict(list)
    for owner in sorted(lists, key=lambda owner: (-len(lists[owner]), canonical(list(lists[owner])))):
        candidates = []
        for place, own in enumerate(facts[owner]):
            sharing = [rows_with[fact] for fact in own if fact in rows_with]
            for number in _likely_rows(sharing, place) | ({place} if place < len(rows) else set()):
                likeness = max(_likeness(own, facts[other][at], key) for other, at in rows[number].items())
                if likeness >= ALIKE:
                    candidates.append((-likeness, abs(place - min(rows[number].values())), place, number))
        placed: dict[int, int] = {}
        for _, _, place, number in sorted(candidates):
            if place not in placed and owner not in rows[number]:
                placed[place] = number
                rows[number][owner] = place
        for place, own in enumerate(facts[owner]):
            if place not in placed:
                placed[place] = len(rows)
                rows.append({owner: place})
            for fact in own:
                at = bisect_left(rows_with[fact], placed[place])
                if rows_with[fact][at : at + 1] != [placed[place]]:
                    rows_with[fact].insert(at, placed[place])
    return sorted(rows, key=lambda row: fmean(row.values()))


def _likely_rows(sharing: Sequence[list[int]], place: int) -> set[int]:
    """`sharing` holds, for each of an item's facts, the rows that have it, in order."""
    likely: set[int] = set()
    for found in sorted(sharing, key=lambda found: (len(found), found[:MAX_CANDIDATES])):
        if len(likely) >= MAX_CANDIDATES or (likely and len(found) > MAX_CANDIDATES):
            break
        start = max(min(bisect_left(found, place) - MAX_CANDIDATES // 2, len(found) - MAX_CANDIDATES), 0)
        likely.update(found[start : start + MAX_CANDIDATES])
    return likely


def _facts(item: dict[str, Any]) -> Facts:
    return frozenset(
        (path, field_value(path.rpartition(".")[2], value).key) for path, value in leaves(item) if value is not None
    )


def _likeness(one: Facts, other: Facts, key: str | None) -> float:
    keys = [fact for facts in (one, other) for fact in facts if fact[0] == key]
    share = len(one & other) / max(len(one), len(other)) if one or other else 1.0
    if len(keys) == 2:
        return 1 + share if keys[0] == keys[1] else 0
    return share
