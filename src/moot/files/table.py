"""The header and rows of a table, as spreadsheets save them. What the rows mean is decided elsewhere."""

import csv
import json
import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from numbers import Real
from typing import Any, NamedTuple

from moot.errors import InputError, UsageError
from moot.files.text import BAD_BYTE_MARK, BAD_BYTES, MAX_ITEM_CHARACTERS, TOO_LARGE, Line

NOT_A_TABLE = "the input is not JSON, JSON Lines, or a table with a header"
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
    values: dict[int, Any] | None = None
    """By column, what the cells were made from where the format has types: a number or a list, say."""

    def value(self, at: int) -> Any:
        return self.values.get(at, self.cells[at]) if self.values else self.cells[at]


@dataclass(frozen=True)
class Table:
    header: Row
    delimiter: str
    """Empty in a format that has none."""
    rows: Iterator[Row]
    is_json: bool = False
    may_be_one_panel: bool = False
    """Whether it is a JSON array of answers, which is one panel unless its keys say otherwise."""
    unit: str = "line"
    """What its rows are counted in."""
    index: Sequence[int] = ()
    """The columns that pandas holds as a named index."""

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.line}"

    def in_cell(self, error: InputError, row: Row, at: int) -> InputError:
        """The error, with the cell's line and heading as its place."""
        return error.at(line=row.line, column=self.header.cells[at])

    def name_of(self, rows: Sequence[Row], id_at: Sequence[int]) -> str | int | None:
        """The id of these rows. Several columns are joined by slashes, and JSON's number stays a number."""
        for row in rows:
            if self.is_json and len(id_at) == 1 and type(number := row.value(id_at[0])) is int:
                return number
            if any(row.cells[at] for at in id_at):
                return "/".join(row.cells[at] for at in id_at)
        return None


@dataclass(frozen=True)
class Grid:
    """Cells that need no splitting. Without a `header`, it lies among the early rows, as on a sheet."""

    rows: Iterator[Row]
    header: Row | None = None
    index: Sequence[int] = ()


TableSource = Iterator[Line] | Grid


def cells_at(rows: Iterable[Row], at: int) -> list[str]:
    """One column of these rows."""
    return [row.cells[at] for row in rows]


def typed_row(line: int, values: Iterable[object]) -> Row:
    plain = list(map(_plain_value, values))
    typed = {at: value for at, value in enumerate(plain) if not isinstance(value, str | None)}
    return Row(line, list(map(cell_text, plain)), None, typed)


def cell_text(value: object) -> str:
    """A JSON value as a cell of CSV would hold it."""
    if isinstance(value, str):
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)


def as_single_precision(value: object) -> object:
    """Seven digits are all that a column of 32-bit floats holds. A missing value stays as it is."""
    return float(f"{value:.7g}") if isinstance(value, Real) else value


def _plain_value(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float):
        # The last digits of a computed value are noise: a sheet shows 0.1 + 0.2 as 0.3.
        return int(value) if value.is_integer() else float(f"{value:.15g}")
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dict | list | tuple):
        return json.loads(json.dumps(value, default=_plain_value))
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    return None if str(value) in ("<NA>", "NaT") else str(value).removesuffix(" 00:00:00")


def column_key(heading: str) -> str:
    """A heading without its letter case, spacing and punctuation: `Agent ID` and `agent_id` are both `agentid`."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_table(source: TableSource, known_keys: Container[str]) -> Table | None:
    """The table whose header is the early line with the most known headings, or else with the most cells."""
    if isinstance(source, Grid):
        return _table_of_grid(source, known_keys)
    head = list(islice(source, _HEADER_WITHIN_LINES))
    declared = _DECLARED_DELIMITER.fullmatch(head[0].text) if head else None
    # A header cell may be wrapped over several lines, but a title's stray quote must not swallow the header.
    candidates = [
        _Candidate(index, delimiter, *_leading_record(head[index : index + 5], delimiter))
        for index in range(len(head))
        for delimiter in (declared[1] if declared else _DELIMITERS)
    ]
    if (best := _likeliest_header(candidates, known_keys)) is None:
        return None
    header = Row(head[best.start].number, best.cells)
    return Table(header, best.delimiter, _rows(chain(head[best.start + best.span :], source), header, best.delimiter))


class _Candidate(NamedTuple):
    start: int
    delimiter: str
    cells: list[str]
    span: int


def _likeliest_header(candidates: list[_Candidate], known_keys: Container[str]) -> _Candidate | None:
    widths = {(each.start, each.delimiter): sum(map(bool, each.cells)) for each in candidates}
    best, best_merit = None, (0, 1)
    for candidate in candidates:
        start, delimiter, headings, _ = candidate
        while headings and not headings[-1]:
            headings.pop()
        known = sum(column_key(heading) in known_keys for heading in headings)
        # Below two rows as full as its own, one word such as "reviewer" is a cell, and no heading.
        if known == 1 and all(widths.get((start - up, delimiter)) == len(headings) > 1 for up in (1, 2)):
            continue
        if (merit := (known, 0 if known else len(headings))) > best_merit:
            best, best_merit = candidate, merit
    return best


def _table_of_grid(grid: Grid, known_keys: Container[str]) -> Table | None:
    filled = (row for row in grid.rows if any(row.cells))
    if grid.header:
        return Table(grid.header, "", filled, index=grid.index)
    head = list(islice(filled, _HEADER_WITHIN_LINES))
    candidates = [_Candidate(index, "", list(row.cells), 1) for index, row in enumerate(head)]
    if (best := _likeliest_header(candidates, known_keys)) is None:
        return None
    header, width = Row(head[best.start].line, best.cells), len(best.cells)

    def rows() -> Iterator[Row]:
        for row in chain(head[best.start + 1 :], filled):
            cause = "has a cell to the right of the last heading; give its column a heading"
            failure = InputError(cause, line=row.line) if any(row.cells[width:]) else None
            if row.cells[:width] != header.cells:
                yield row._replace(cells=row.cells[:width], failure=failure)

    return Table(header, "", rows())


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
