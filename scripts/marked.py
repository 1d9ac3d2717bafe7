"""Read the invented replies in `training`, whose sentences carry marks such as ⟦H|...⟧. Its README explains them."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from moot.reading.units import Unit, units_in

_MARKED = re.compile(r"⟦([^|⟧]{1,4})\|([^⟧]*)⟧")
PARTS = 6


class Mark(NamedTuple):
    label: str
    start: int
    end: int


class Marked(NamedTuple):
    """One reply."""

    text: str
    marks: list[Mark]

    def units(self) -> list[tuple[Unit, Unit | None, Mark | None]]:
        """Each unit, with the one before it and the mark that covers most of it."""
        found = units_in(self.text)
        return [(unit, before, self._mark_of(unit)) for unit, before in zip(found, [None, *found], strict=False)]

    def _mark_of(self, unit: Unit) -> Mark | None:
        def shared(mark: Mark) -> int:
            return min(mark.end, unit.start + len(unit.quote)) - max(mark.start, unit.start)

        touching = [mark for mark in self.marks if shared(mark) > 1]
        return max(touching, key=lambda mark: (mark.label == "H", shared(mark)), default=None)


class Example(NamedTuple):
    fields: list[str]
    """Those of its first line. The last is the task."""
    replies: list[Marked]

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.fields[-1])


def is_held_out(task: str) -> bool:
    """Whether the task is among the one in six that no adapter is trained on."""
    return zlib.crc32(task.encode()) % PARTS == 0


def entries_in(path: Path) -> list[str]:
    """Each starts on a line that opens with `===`."""
    return re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]


def examples_in(path: Path) -> Iterator[Example]:
    for entry in entries_in(path):
        first_line, _, body = entry.partition("\n")
        replies = re.split(r"(?m)^---\s*$", body) if body.startswith("---") else [body]
        yield Example(first_line.split(" / ", 2), [_unmarked(reply.strip()) for reply in replies if reply.strip()])


def _unmarked(source: str) -> Marked:
    text, marks, end = "", [], 0
    for found in _MARKED.finditer(source):
        text += source[end : found.start()]
        marks.append(Mark(found[1], len(text), len(text) + len(found[2])))
        text, end = text + found[2], found.end()
    return Marked(text + source[end:], marks)
