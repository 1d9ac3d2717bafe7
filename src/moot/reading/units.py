"""A reply as a row of small units, none left out: its sentences, its tables' rows, and the texts in its JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from moot.reading.reply import Reply
from moot.text.markdown import Block, Line, parse_blocks
from moot.text.words import normalise, sentences_of, unhumped, without_citations, words_of

Place = Literal["paragraph", "item", "row", "heading", "code"]
_MOST_WORDS_OF_A_TITLE = 6
_REPORTS_IN_CODE = re.compile(
    r"\b[1-9]\d* (?:failed|failing|failures?)\b|^\W*(?:BUILD )?FAIL(?:ED|URE)?\b|^(?:CRITICAL|HIGH|MEDIUM)\b:? \w"
    r"|(?:#|//) ?(?:BUG|FIXME|SECURITY)\b"
)
"""A failed run, a scanner's finding, or a fault that is flagged in a comment."""
_SIGNS = {
    "✅": "yes",
    "✔": "yes",
    "✓": "yes",
    "☑": "yes",
    "❌": "no",
    "✗": "no",
    "✘": "no",
    "⚠": "warning",
    "🔴": "[severe]",
}
"""Those that say something. A model's vocabulary has none of them."""


@dataclass(frozen=True)
class Unit:
    text: str
    """Plain. For a row, its cells."""
    quote: str
    """Exactly as the reply has it."""
    place: Place = "paragraph"
    passage: int = 0
    """Units of one paragraph, row or outer list item have the same number."""
    heading: str = ""
    """The heading, the lead-in or the JSON key that it stands under."""
    cells: tuple[tuple[str, str], ...] = ()
    """For a row, each column's name and the cell in it."""
    start: int = -1
    """Where `quote` is in the reply's text; -1 in JSON."""

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.text)


def units_of(reply: Reply) -> list[Unit]:
    """Code is no unit, but for a line that reports a fault. Prose around a JSON value is."""
    if reply.data is None:
        return units_in(reply.text)
    found = [unit for key, text in _texts_in(reply.data, "") for unit in units_in(text, key)]
    around = [unit for unit in units_in(reply.text) if not {"{", "}", '"'}.intersection(unit.text)]
    return [*found, *around]


def units_in(text: str, heading: str = "", *, with_code: bool = False) -> list[Unit]:
    """`with_code` makes a unit of every line of code."""
    units: list[Unit] = []
    section, header, passage, end = heading, list[str](), 0, 0
    for block in parse_blocks(text):
        opens_passage = block.depth == (1 if block.type == "item" else 0)
        passage += opens_passage
        if block.type == "header":
            header = [_plain(line.text) for line in block.lines]
            continue
        for said, quote, place, cells in _pieces(block, header, with_code):
            start = text.find(quote, end)
            end = max(start, end)
            is_title = place == "heading" or (not block.depth and _is_a_title(said, quote, block))
            start, quote = _with_its_marks(text, start, quote)
            # A lead-in holds for its list alone, and a heading for its whole section.
            heading = section if place == "paragraph" and not is_title else heading
            units.append(Unit(said, quote, "heading" if is_title else place, passage, heading, cells, start))
            if is_title or (said.endswith(":") and not block.depth):
                heading = said.rstrip(":")
                section = heading if is_title else section
    return units


def _with_its_marks(text: str, start: int, quote: str) -> tuple[int, str]:
    """A quote that opens or ends in code or in bold takes the marks in."""
    if start < 0:
        return start, quote
    before, after = text[max(start - 4, 0) : start], text[start + len(quote) :][:4]
    opening, closing = before[len(before.rstrip("*`")) :], after[: len(after) - len(after.lstrip("*`"))]
    return start - len(opening), opening + quote + closing


def _pieces(
    block: Block, header: Sequence[str], with_code: bool
) -> Iterator[tuple[str, str, Place, tuple[tuple[str, str], ...]]]:
    if block.type == "row":
        filled = [line for line in block.lines if line.text.strip()]
        cells = tuple((name, _plain(line.text)) for name, line in zip(header, block.lines, strict=False))
        yield " | ".join(cell for _, cell in cells if cell), filled[0].source_up_to(filled[-1]), "row", cells
    elif block.type == "code" and block.is_fenced:
        for code in (line.text.strip() for line in block.lines):
            if (with_code and code) or _REPORTS_IN_CODE.search(code[:300]):
                yield _plain(code.lstrip("#/ ")), code, "code", ()
    else:
        place: Place = "item" if block.depth else "heading" if block.type == "heading" else "paragraph"
        box = {True: "done: ", False: "not done: ", None: ""}[block.is_ticked]
        for line in _joined_where_wrapped(block.lines):
            for said, quote in _sentences(line):
                yield box + said, quote, place, ()
                box = ""


def _joined_where_wrapped(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A line that opens in lower case goes on from one that stops in mid-sentence."""
    run: list[Line] = []
    for line in (each for each in lines if each.text.strip()):
        if run and not (line.text.lstrip()[0].islower() and run[-1].text.rstrip()[-1] not in ".!?:"):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _sentences(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    text = " ".join(line.text for line in lines)
    end = 0
    for written in sentences_of(text):
        start = max(text.find(written, end), end)
        end = start + len(written)
        if any(map(str.isalnum, said := _plain(written))):
            yield said, _source_of(lines, start, end)


def _source_of(lines: Sequence[Line], start: int, end: int) -> str:
    """Of a span of the lines, as they are joined by spaces."""
    offset, first = 0, None
    for line in lines:
        if first is None and start < offset + len(line.text):
            first = line, start - offset
        if first and end <= offset + len(line.text):
            return first[0].source_across(first[1], line, end - offset)
        offset += len(line.text) + 1
    return lines[0].source_up_to(lines[-1])


def _plain(text: str) -> str:
    text = without_citations(normalise(text))
    if not text.isascii():
        text = "".join(
            f" {_SIGNS[each]} " if each in _SIGNS else each for each in text if each in _SIGNS or _is_text(each)
        )
    return " ".join(text.split())


def _is_text(character: str) -> bool:
    return not (0x2600 <= ord(character) <= 0x27BF or ord(character) >= 0x1F000 or character == "\ufe0f")


def _is_a_title(said: str, quote: str, block: Block) -> bool:
    """A few words on a line of their own, in bold or before a colon."""
    if block.type != "paragraph" or len(said.split()) > _MOST_WORDS_OF_A_TITLE or re.search(r": \S", said):
        return False
    line = next((each for each in block.lines if len(each.text) < 500 and _plain(each.text) == said), None)
    if line is None:
        return False
    return said.endswith(":") or (sum(end - start for start, end in line.bold) >= len(said) and said[-1] not in ".!")


def _texts_in(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each text with the name of its field. A record's short fields, such as a severity, go into that name."""
    if isinstance(value, list):
        for item in value:
            yield from _texts_in(item, key)
    elif isinstance(value, dict):
        short = [each for each in value.values() if isinstance(each, str) and " " not in each.strip()]
        for name, inner in value.items():
            words = " ".join(words_of(unhumped(str(name)).replace("_", " ")))
            is_prose = isinstance(inner, str) and inner not in short
            yield from _texts_in(inner, " ".join([key, *short[:3]] if key and is_prose else [key, words]).strip())
    elif isinstance(value, str) and " " in value.strip():
        yield key, value
    elif value is not None:
        yield "", f"{key}: {value if isinstance(value, str) else json.dumps(value)}"
