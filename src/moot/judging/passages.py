"""Cut a piece of evidence into statements that can each be read alone: sentences, tables' rows and JSON values."""

import csv
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moot.judging.field_names import label_path, spoken_path
from moot.reading.literals import leaves, value_at
from moot.text.words import plain, sentences_of

PASSAGE_WORDS = 70
CELLS_A_STATEMENT = 6
_MAX_ROW_CHARS, _MAX_HEADING_CHARS = 4_000, 120
_PIECE = re.compile(rf"(?:\S{{1,200}}\s*){{1,{PASSAGE_WORDS}}}")
_LINE = re.compile(r"[^\r\n]+")
_HEADING = re.compile(r" {0,3}(#{1,6}) +(\S.*)|\*\*([^*]+[^*.!])\*\*:? *")
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) ")
_RULE = re.compile(r"[\s|:+=-]+")
_COLUMN_NAME = re.compile(r"(?:[^\s:]+(?: [^\s:]+){0,5}(?<![.!]))?")
Row = tuple[re.Match[str], list[str]]


class Piece(NamedTuple):
    text: str
    """What the model reads."""
    quote: str
    start: int | None
    """Where the quote is in its source."""
    heading: str = ""
    """The headings and the lead-in that it stands under."""
    row: str = ""
    """The name of its row in a table, or of its item in a JSON list."""
    table: str = ""
    """Equal for the rows of one table, and the items of one list."""
    is_step: bool = False
    """Whether it is an item of a numbered list."""


def pieces_of(source: str) -> Iterator[Piece]:
    if (record := _as_json(source)) is not None:
        return _fields(record, source)
    return _in_text(source)


def row_in_words(cells: Sequence[tuple[str, str]]) -> str:
    """Each cell with the name of its column."""
    return "; ".join(f"{name.replace('_', ' ')} is {cell}" if name else cell for name, cell in cells if cell) + "."


def joined_headings(*headings: str) -> str:
    return ": ".join(filter(None, headings))


def _in_text(source: str) -> Iterator[Piece]:
    lines = [found for found in _LINE.finditer(source) if found[0].strip()]
    headings: dict[int, str] = {}
    lead_in, at = "", 0
    while at < len(lines):
        line = lines[at][0]
        section = [headings[level] for level in sorted(headings)][-2:]
        if table := _table_at(lines, at):
            yield from _rows(table, joined_headings(*section, lead_in))
            at = bisect_right(lines, table[-1][0].start(), key=lambda each: each.start())
            continue
        at += 1
        if len(line) <= _MAX_HEADING_CHARS and (found := _HEADING.fullmatch(line)):
            level = len(found[1] or "#######")
            headings = {other: text for other, text in headings.items() if other < level}
            headings[level], lead_in = plain(found[2] or found[3]).rstrip(":"), ""
            if headings[level]:  # A heading may be all that says something, as a headline does.
                yield Piece(headings[level], line.strip(), lines[at - 1].start() + len(line) - len(line.lstrip()))
        elif (record := _as_json(line)) is not None:
            yield from _fields(record, "", heading=joined_headings(*section, lead_in), name=str(at))
        else:
            is_item = bool(_ITEM.match(line))
            heading = joined_headings(*section, lead_in if is_item else "")
            is_step = is_item and line.lstrip()[0].isdigit()
            for sentence, start in _sentences(line):
                place = lines[at - 1].start() + start
                yield Piece(plain(sentence) or sentence, sentence, place, heading, is_step=is_step)
            if not is_item:
                lead_in = plain(line).rstrip(": ") if line.rstrip().endswith(":") and len(line) <= 200 else ""


def _table_at(lines: Sequence[re.Match[str]], at: int) -> list[Row] | None:
    """A line of names, and the lines after it that have as many cells. In Markdown, CSV or the like."""
    first = lines[at][0]
    for delimiter in (each for each in "|\t;," if each in first and len(first) <= _MAX_ROW_CHARS):
        names = _cells(first, delimiter)
        is_spaced_as_prose = delimiter in ";," and f"{delimiter} " in first and len(names) < 3
        if len(names) < 2 or is_spaced_as_prose or (delimiter != "|" and not all(map(_COLUMN_NAME.fullmatch, names))):
            continue
        rows, has_a_rule = [(lines[at], names)], False
        for line in (lines[later] for later in range(at + 1, len(lines))):
            if _RULE.fullmatch(line[0]):
                has_a_rule = True
            elif len(line[0]) <= _MAX_ROW_CHARS and len(cells := _cells(line[0], delimiter)) == len(names):
                is_after_a_gap = line.string.count("\n", rows[-1][0].end(), line.start()) > 1
                if is_after_a_gap and len(rows) > 1:
                    break
                rows.append((line, cells))
            else:
                break
        has_names = has_a_rule or not any(":" in name or name[:1].isdigit() for name in names[:2])
        if len(rows) > 1 and has_names and (has_a_rule or len(rows) * len(names) >= 6):
            return rows
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    else:
        cells = next(csv.reader([line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _rows(table: Sequence[Row], heading: str) -> Iterator[Piece]:
    """A wide row makes several statements, each with the row's name."""
    (header, names), *rows = table
    for line, cells in rows:
        first, *rest = ((plain(name), plain(cell) or cell) for name, cell in zip(names, cells, strict=True))
        for at in range(0, len(rest), CELLS_A_STATEMENT):
            text = row_in_words([first, *rest[at : at + CELLS_A_STATEMENT]])
            yield Piece(text, line[0], line.start(), heading, first[1], str(header.start()))


def _fields(record: object, source: str, heading: str = "", name: str = "") -> Iterator[Piece]:
    for path, value in leaves(record):
        written = value if isinstance(value, str) else json.dumps(value)
        if written.count(" ") > 12:
            for sentence, _ in _sentences(written):
                start = source.find(sentence) if len(source) < 100_000 else -1
                yield Piece(sentence, sentence, start if start >= 0 else None, heading)
        else:
            plainly = {"true": "yes", "false": "no", "null": "unknown"}.get(written) or _padded_times(written)
            text = f"The {spoken_path(path, record)} is {plainly}."
            label = label_path(path, record)
            row, table = (str(value_at(record, label)), f"{name}.{label}".rsplit(".", 2)[0]) if label else ("", "")
            yield Piece(text, f"{path}: {written}", None, heading, row, table)


def _sentences(text: str) -> Iterator[tuple[str, int]]:
    start = 0
    for sentence in sentences_of(text):
        start = max(text.find(sentence, start), start)
        for piece in _PIECE.finditer(sentence):
            if re.search(r"\w", piece[0]):
                yield piece[0].strip(), start + piece.start()
        start += len(sentence)


def _as_json(source: str) -> object:
    if not source.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None


def _padded_times(value: str) -> str:
    """A span of clock times, such as "9:0-17:30", as prose would give it."""
    span = re.fullmatch(r"([012]?\d):([0-5]?\d) ?- ?([012]?\d):([0-5]?\d)", value)
    return "from {}:{:0>2} to {}:{:0>2}".format(*span.groups()) if span else value
