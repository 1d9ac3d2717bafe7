"""Tell a file's layout from its content, never its name, and stream its items."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice, tee
from typing import Any, Literal

from moot.errors import UsageError
from moot.files.item import Item
from moot.files.json_items import read_json_document, read_json_lines
from moot.files.text import Line, Source, decode, open_source, split_lines

Items = Iterator[Item[Any]]
Layout = Literal["lines", "object", "array", "table"]

_LOOK_AHEAD_LINES = 50
_OBJECT_START = re.compile(r'\{\s*"')
_ARRAY_START = re.compile(r'\[\s*(?:[\[\]{"\d-]|true|false|null|$)')


def read_items(
    source: Source,
    *,
    encoding: str = "utf-8",
    from_table: Callable[[Iterator[Line]], Items] | None = None,
    from_array: Callable[[Items], Items] | None = None,
) -> Items:
    """The items of one JSON object, a JSON array or JSON Lines, in order, as they are read.

    `from_table` makes items of a CSV or TSV file's lines; without it, tables are refused. `from_array` may regroup
    the elements of a top-level array. A bad item carries its error. A file that cannot be read at all, or holds
    nothing, raises `UsageError`.
    """
    with open_source(source) as stream:
        pieces, ahead = tee(decode(stream, encoding))
        layout = _layout(split_lines(ahead))
        del ahead  # Or it would keep every piece in memory.
        if layout == "lines":
            items = read_json_lines(split_lines(pieces))
        elif layout == "table":
            if from_table is None:
                raise UsageError("the input is not JSON or JSON Lines")
            items = from_table(split_lines(pieces))
        else:
            items = read_json_document(pieces)
            if layout == "array" and from_array:
                items = from_array(items)
        first = next(items, None)
        if first is None:
            raise UsageError("the input holds no items")
        yield first
        yield from items


def _layout(lines: Iterator[Line]) -> Layout:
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
    if start.startswith("PK\x03\x04") or "\0" in start:
        raise UsageError(
            "the input is not plain text; export a workbook as CSV, unpack an archive, "
            "or for UTF-16 with no byte-order mark pass --encoding utf-16"
        )
    if start.startswith("{"):
        return "object"
    if _ARRAY_START.match(start):
        return "array"
    if start.startswith(("```", "//", "/*", "#")) and any(line in ("{", "[") for line in rest):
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
