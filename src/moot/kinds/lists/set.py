"""`set`: a list whose order does not count. It is voted on item by item."""

from collections.abc import Hashable, Mapping
from typing import Any

from moot.kinds.base import Kind, Part, Path, SplitKind
from moot.kinds.lists.listed import Items, ListKind
from moot.reading.reply import Reply
from moot.reading.task import Task

MAX_OMISSIONS = 100_000
"""Where the lists leave out each other's items more often than this, they are compared whole."""


class Membership(Kind[bool]):
    """Whether a list holds one item."""

    name = "item"

    def read(self, reply: Reply, task: Task) -> None:
        """Only `Set.split` makes its values."""

    def show(self, is_listed: bool) -> bool | None:
        return is_listed or None


class Set(ListKind, SplitKind[Items]):
    """A list that leaves an item out votes against it."""

    name = "set"
    part_name = "item"

    def key(self, items: Items) -> Hashable:
        return frozenset(item.key for item in items)

    def show(self, items: Items) -> list[str]:
        return sorted({item.name for item in items})

    def split(self, values: Mapping[int, Items], align_by: Mapping[str, str]) -> list[Part]:
        listed = {seat: {item.name for item in items} for seat, items in values.items()}
        every_name = sorted(set().union(*listed.values()))
        if len(every_name) * len(listed) - sum(map(len, listed.values())) > MAX_OMISSIONS:
            return []
        parts = []
        for name in every_name:
            votes = {seat: name in names for seat, names in listed.items()}
            parts.append(Part((name,), Membership(), votes, frozenset(seat for seat in votes if not votes[seat])))
        return parts

    def assemble(self, winners: Mapping[Path, Any]) -> list[str]:
        return sorted(str(name) for (name,) in winners)
