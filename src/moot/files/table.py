"""The header and rows of a CSV or TSV file, as spreadsheets save them. What the rows mean is decided elsewhere."""

import csv
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from moot.errors import InputError, UsageError
from moot.files.text import BAD_BYTE_MARK, BAD_BYTES, MAX_ITEM_CHARACTERS, TOO_LARGE, Line

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_MAX_HEADER_CHARACTERS = 100_000
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]
    """A trimmed cell for each heading."""
    failure: InputError | None = None
    """What is wrong, with its place. The cells are then a best guess, good for telling whose row it was."""


@dataclass(frozen=True)
class Table:
    header: Row
    delimiter: str
    rows: Iterator[Row]


def column_key(heading: str) -> str:
    """A heading without its letter case, spacing and punctuation: `Agent ID` and `agent_id` are both `agentid`."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_table(lines: Iterator[Line], known_keys: Container[str]) -> Table | None:
    """The table whose header is the early line with the most known headings, or else with the most cells."""
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    declared = _DECLARED_DELIMITER.fullmatch(head[0].text) if head else None
    # A header cell may be wrapped over several lines, but a title's stray quote must not swallow the header.
    candidates = (
        (index, delimiter, *_leading_record(head[index : index + 5], delimiter))
        for index in range(len(head))
        for delimiter in (declared[1] if declared else _DELIMITERS)
    )
    table, best = None, (0, 1)
    for index, delimiter, headings, span in candidates:
        known = sum(column_key(heading) in known_keys for heading in headings)
        while headings and not headings[-1]:
            headings.pop()
        if (merit := (known, 0 if known else len(headings))) > best:
            header = Row(head[index].number, headings)
            table, best = Table(header, delimiter, _rows(chain(head[index + span :], lines), header, delimiter)), merit
    return table


def _leading_record(lines: list[Line], delimiter: str) -> tuple[list[str], int]:
    """The cells of the first record, read leniently, and how many lines it takes."""
    texts = [line.text[: _MAX_HEADER_CHARACTERS // len(lines)] + "\n" for line in lines]
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)], reader.line_num


def _rows(lines: Iterator[Line], header: Row, delimiter: str) -> Iterator[Row]:
    record: list[Line] = []

    def feed() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line.text + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM_CHARACTERS))
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    width = len(header.cells)
    while True:
        record.clear()
        try:
            cells, cause = [cell.strip() for cell in next(reader)], None
        except StopIteration:
            return
        except csv.Error:
            cause = 'a quoted cell is not closed properly; write a quote inside a cell as ""'
            if len(record) > 1:
                # Any panel may have had rows among the lines that the quote swallowed.
                raise UsageError(cause, line=record[0].number) from None
            cells, _ = _leading_record(record, delimiter)
        if any(line.oversized for line in record):
            cause = TOO_LARGE
        elif any(cells[width:]) and not cause:
            cause = f"has more cells than the header's {width}; put quotes around a cell that holds {delimiter!r}"
        cells = cells[:width] + [""] * (width - len(cells))
        is_filler = not any(cells) or cells == header.cells or (len(record) == 1 and record[0].text.strip() == "```")
        if cause or not is_filler:
            yield _checked(record[0].number, cells, header, cause)


def _checked(line: int, cells: list[str], header: Row, cause: str | None) -> Row:
    for heading, cell in zip(header.cells, cells, strict=True):
        if BAD_BYTE_MARK in cell:
            readable = [cell.replace(BAD_BYTE_MARK, "\ufffd") for cell in cells]
            return Row(line, readable, InputError(BAD_BYTES, line=line, column=heading))
    return Row(line, cells, InputError(cause, line=line) if cause else None)
