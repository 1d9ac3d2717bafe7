"""`ranking`: a list whose order counts. Rankings are pooled by their weighted pairwise majorities (Copeland)."""

import math
from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

from moot.kinds.base import Pool, PooledKind
from moot.kinds.lists.listed import Item, Items, ListKind
from moot.kinds.lists.reading import Listing
from moot.reading.task import Task
from moot.text.words import words_of

MOST_ITEMS_BY_PAIRS = 100
"""Longer rankings are pooled by each item's mean place, since pairs grow with the square."""
Entry = tuple[Item, int]
"""An item, and how often it has come before in its list. A step may be taken twice."""


class Ranking(ListKind, PooledKind[Items]):
    """Only the very same order supports the pool, since one swap can ruin a procedure."""

    name = "ranking"
    pool_name = "pooled order"

    def suits(self, listings: Sequence[Listing], task: Task) -> bool:
        """Where the task says nothing either way, an order that the replies show is taken to count."""
        asks_which = task.wants_many or {"who", "which"}.intersection(words_of(task.question))
        return task.wants_order or (not asks_which and any(listing.has_order for listing in listings))

    def key(self, items: Items) -> Hashable:
        return tuple(item.key for item in items)

    def pool(self, values: Sequence[Items], weights: Sequence[float], task: Task) -> Pool[Items]:
        """It holds the items that most of the weight lists."""
        orders: dict[Items, list[float]] = defaultdict(list)
        for items, weight in zip(values, weights, strict=True):
            orders[items].append(weight)
        votes = [(_places(items), math.fsum(shares)) for items, shares in sorted(orders.items())]
        half = math.fsum(weights) / 2 * (1 + 1e-9)
        if majority := [items for items, shares in orders.items() if math.fsum(shares) > half]:
            return Pool(majority[0], reach=0)
        listed: dict[Entry, list[tuple[int, float]]] = defaultdict(list)
        for places, weight in votes:
            for entry, place in places.items():
                listed[entry].append((place, weight))
        kept = [entry for entry, given in listed.items() if math.fsum(weight for _, weight in given) > half]

        def rank(entry: Entry) -> tuple[int, float, Entry]:
            rivals = kept if len(kept) <= MOST_ITEMS_BY_PAIRS else ()
            leads = (_lead(entry, rival, votes) for rival in rivals)
            mean_place = fmean([place for place, _ in listed[entry]], [weight for _, weight in listed[entry]])
            return -sum((lead > 0) - (lead < 0) for lead in leads), round(mean_place, 9), entry

        return Pool(tuple(item for item, _ in sorted(kept, key=rank)), reach=0)

    def distance(self, items: Items, pooled: Items) -> float:
        """The pairs in another order, and the items that only one of them has."""
        own, theirs = _places(items), _places(pooled)
        seen: list[int] = []
        swaps = 0
        for place in (theirs[entry] for entry in own if entry in theirs):
            swaps += len(seen) - bisect(seen, place)
            insort(seen, place)
        return swaps + len(own.keys() ^ theirs.keys())


def _places(items: Items) -> dict[Entry, int]:
    seen: Counter[Item] = Counter()
    places = {}
    for place, item in enumerate(items):
        places[item, seen[item]] = place
        seen[item] += 1
    return places


def _lead(one: Entry, other: Entry, votes: Sequence[tuple[dict[Entry, int], float]]) -> float:
    """The weight that puts `one` first, less that which puts `other` first. An item that is left out comes last."""
    gaps = ((places.get(other, len(places)) - places.get(one, len(places)), weight) for places, weight in votes)
    return round(math.fsum(math.copysign(weight, gap) for gap, weight in gaps if gap), 9)
