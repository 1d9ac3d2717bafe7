"""Tell a file's layout from its content, never its name, and stream its items."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice, tee
from typing import Any, Literal

from moot.errors import UsageError
from moot.files.item import Item
from moot.files.json_items import read_json_document, read_json_lines
from moot.files.layout import InputSettings
from moot.files.packing import seekable, unpack
from moot.files.table import Grid, TableSource
from moot.files.text import Line, Source, decode, open_source, split_lines

Items = Iterator[Item[Any]]
JsonLayout = Literal["lines", "object", "array"]

_LOOK_AHEAD_LINES = 50
_OBJECT_START = re.compile(r'\{\s*"')
_DOCUMENT_START = re.compile(r'[{\[]$|\[\s*\{\s*"')
_ARRAY_START = re.compile(r'\[\s*(?:[\[\]{"\d-]|true|false|null|$)')


def read_items(
    source: Source, *, encoding: str = "utf-8", from_table: Callable[[Iterator[Line]], Items] | None = None
) -> Items:
    """The items of one JSON object, a JSON array or JSON Lines, in order, as they are read.

    `from_table` makes items of a CSV or TSV file's lines; without it, tables are refused. A bad item carries its
    error. A file that cannot be read at all, or holds nothing, raises `UsageError`.
    """

    def from_lines(table: TableSource) -> Items:
        if from_table is None or isinstance(table, Grid):
            raise UsageError("the input is not JSON or JSON Lines" + (", CSV or TSV" if from_table else ""))
        return from_table(table)

    return read_input(source, InputSettings(encoding=encoding), from_lines)


def read_input(
    source: Source,
    settings: InputSettings,
    from_table: Callable[[TableSource], Items],
    from_json: Callable[[Items, JsonLayout], Items] | None = None,
) -> Items:
    """The items of a file of any format. `from_json` may regroup the values of a JSON file."""
    with open_source(source) as stream, ExitStack() as stack:
        found, chunks = unpack(stream)
        if settings.layout.sheet is not None and found != "xlsx":
            raise UsageError("--sheet takes an xlsx workbook, and the input is none")
        if found == "xlsx":
            from moot.files.workbook import read_sheet

            items = from_table(read_sheet(stack.enter_context(seekable(chunks)), settings.layout.sheet))
        elif found == "parquet":
            from moot.files.parquet import read_parquet

            items = from_table(read_parquet(stack.enter_context(seekable(chunks))))
        else:
            pieces, ahead = tee(decode(chunks, settings.encoding))
            layout = _layout(split_lines(ahead))
            del ahead  # Or it would keep every piece in memory.
            if layout == "table":
                items = from_table(split_lines(pieces))
            else:
                items = read_json_lines(split_lines(pieces)) if layout == "lines" else read_json_document(pieces)
                items = from_json(items, layout) if from_json else items
        first = next(items, None)
        if first is None:
            raise UsageError("the input holds no items")
        yield first
        yield from items


def _layout(lines: Iterator[Line]) -> JsonLayout | Literal["table"]:
    filled = (line for line in lines if line.oversized or line.text.strip())
    first = next(filled, None)
    if first is None:
        raise UsageError("the input is empty")
    start = first.text.strip()
    if first.oversized:
        return "array" if start.startswith("[") else "lines"
    if _is_whole(start, "{"):
        return "lines"
    rest = [line.text.rstrip() for line in islice(filled, _LOOK_AHEAD_LINES)]
    if (rest and _is_whole(start, "[")) or _has_line_of_its_own([start, *rest]):
        return "lines"
    if "\0" in start:
        raise UsageError(
            "the input is not plain text; save a workbook as xlsx or CSV, unpack an archive other than gzip, "
            "or for UTF-16 with no byte-order mark pass --encoding utf-16"
        )
    if start.startswith("{"):
        return "object"
    if _ARRAY_START.match(start):
        return "array"
    if start.startswith(("```", "//", "/*", "#")) and any(map(_DOCUMENT_START.match, rest)):
        raise UsageError(f"JSON takes no comments or code fences; remove {start[:20]!r}", line=first.number)
    return "table"


def _has_line_of_its_own(lines: list[str]) -> bool:
    """Whether a later line is a whole object that cannot be part of a document: JSON Lines with a bad first line."""
    for before, line, after in zip(lines, lines[1:], [*lines[2:], ""], strict=False):
        is_continuation = before.endswith(("[", ",", ":"))
        # The last line seen may be an array's last element, with its bracket just out of sight.
        nothing_closes_it = after.startswith("{") or (not after and len(lines) == 2)
        if (nothing_closes_it or not is_continuation) and _OBJECT_START.match(line) and _is_whole(line, "{"):
            return lines[0] != "["
    return False


def _is_whole(text: str, opening: str) -> bool:
    if not text.startswith(opening):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True
