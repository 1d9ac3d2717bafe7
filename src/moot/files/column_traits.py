"""What a column's cells show about it, where moot does not know the heading."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from moot.files.cells import is_placeholder
from moot.files.headings import meaning_of
from moot.files.table import Row, cells_at

Sort = Literal["numbers", "times", "addresses", "questions", "lists", "truth values", "text"]

SAMPLED_ROWS = 2_000
ENOUGH_TO_TELL = 8
"""So many rows or panels that a pattern in all of them is no accident."""
_SORTS: dict[Sort, re.Pattern[str]] = {
    "numbers": re.compile(r"[-+]?[\d.,]*\d(?:e[-+]?\d+)?\s?%?", re.IGNORECASE),
    "times": re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[T ]\d\d?:\d\d.{0,25}"),
    "addresses": re.compile(r"[^\s@]+@[^\s@]+|https?://\S+"),
    "questions": re.compile(r".*\?", re.DOTALL),
    "truth values": re.compile("true|false", re.IGNORECASE),
    "lists": re.compile(r"\[.*\]", re.DOTALL),
}


class SampledPanels:
    """The sampled rows, in the groups that some columns make. Without such columns they are one group."""

    def __init__(self, sample: Sequence[Row], key: Sequence[int], voter_at: int | None) -> None:
        self._sample, self._voter_at = sample, voter_at
        groups: dict[tuple[str, ...], list[Row]] = {}
        name: tuple[str, ...] = ()
        for row in sample:
            if any(cells := tuple(row.cells[at] for at in key)):
                name = cells
            groups.setdefault(name, []).append(row)
        self.shared = [rows for rows in groups.values() if len(rows) > 1]
        """The groups of more than one row."""

    def cells(self, at: int) -> list[str]:
        return cells_at(self._sample, at)

    def varies(self, at: int) -> bool:
        return any(len(set(_votes(rows, at))) > 1 for rows in self.shared)

    def ever_agrees(self, at: int) -> bool:
        return any(len(set(votes := _votes(rows, at))) < len(votes) for rows in self.shared)

    def mostly_meet(self, one: int, other: int) -> bool:
        """Whether the columns share a value in half of the panels, as votes and the right answer do."""
        met = sum(not set(_votes(rows, one)).isdisjoint(_votes(rows, other)) for rows in self.shared)
        return 2 * met >= len(self.shared) > 0

    def follows_the_voter(self, at: int) -> bool:
        """Whether each voter always has the same cell, as with a provider's name."""
        if self._voter_at is None:
            return False
        voters = self.cells(self._voter_at)
        return len(set(zip(voters, self.cells(at), strict=True))) == len(set(voters)) < len(voters)

    def seat_each_voter_once(self) -> bool:
        at = self._voter_at
        if at is None or len(self.shared) < 2:
            return False
        return all(len({row.cells[at] for row in rows}) == len(rows) for rows in self.shared)


def could_be_answers(heading: str, cells: Sequence[str]) -> bool:
    if not heading or meaning_of(heading) in ("id", "side", "expected"):
        return False
    return any(cells) and sort_of(cells) != "times"


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if not is_placeholder(cell)]


def sort_of(cells: Iterable[str]) -> Sort:
    """What nine in ten of the filled cells hold."""
    counts = Counter(_sort_of_cell(cell) for cell in filled(cells))
    return next((sort for sort, count in counts.items() if count >= 0.9 * counts.total()), "text")


def is_prose(cells: Iterable[str], *, least_words: int) -> bool:
    given = filled(cells)
    return 2 * sum(len(cell.split(maxsplit=least_words)) >= least_words for cell in given) > len(given)


def comparable(cell: str) -> str:
    return cell.casefold().removesuffix(".0")


def _votes(rows: Sequence[Row], at: int) -> list[str]:
    return list(map(comparable, filled(row.cells[at] for row in rows)))


def _sort_of_cell(cell: str) -> Sort:
    ends = cell if len(cell) <= 200 else cell[:100] + cell[-100:]
    return next((sort for sort, pattern in _SORTS.items() if pattern.fullmatch(ends)), "text")
