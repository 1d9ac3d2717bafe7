"""Tasks for a live panel: JSON, JSON Lines, a table with a task column, or plain text with a task a line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from moot.errors import InputError, UsageError
from moot.files.cells import is_missing_marker, is_placeholder, read_setting
from moot.files.columns import find_columns, known_keys, shown, stated_headings
from moot.files.item import Item
from moot.files.json_items import read_json_lines
from moot.files.json_rows import with_stated_keys
from moot.files.layout import InputSettings, TableLayout
from moot.files.messages import read_messages
from moot.files.reader import Items, read_input
from moot.files.table import Grid, Row, Table, TableSource, column_key, read_table
from moot.files.text import BAD_BYTE_MARK, BAD_BYTES, TOO_LARGE, Line, Source
from moot.types.base import respell_keys
from moot.types.settings import SETTINGS
from moot.types.tools import listed_tools

TaskRow = dict[str, Any]
"""`task`, as text or as messages, and the fields that go with it."""

_FIELDS = ("id", "task", "context", "schema", "expected", *SETTINGS)
_SYNONYMS = {"question": "task", "prompt": "task", "choices": "options", "task_id": "id", "question_id": "id"}
_COLUMNS = {column_key(name): _SYNONYMS.get(name, name) for name in (*_FIELDS, *_SYNONYMS)}
_COLUMNS |= {"tasks": "task", "questions": "task", "messages": "messages"}
_JSON_STRING = re.compile(r'\s*"(?:[^"\\]|\\.)*+"\s*')


def read_tasks(
    source: Source, *, encoding: str = "utf-8", layout: TableLayout | None = None
) -> Iterator[Item[TaskRow]]:
    settings = InputSettings(encoding=encoding, layout=layout or TableLayout())
    stated = stated_headings(settings.layout, _COLUMNS)
    must_be_table = bool(stated) or str(source).lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    from_text = partial(_from_text, settings=settings, must_be_table=must_be_table)

    def from_json(items: Items, _: object) -> Items:
        for item in items:
            renamed = item.then(partial(with_stated_keys, stated=stated))
            name = renamed.data.get("id") if "id" in stated and isinstance(renamed.data, dict) else None
            yield replace(renamed, id=name) if isinstance(name, str | int) else renamed

    for item in read_input(source, settings, from_text, from_json):
        yield item.then(as_task)


def as_task(data: object) -> TaskRow:
    if not isinstance(data, str | dict):
        raise InputError('should be a text, or an object with "task" or "messages"')
    try:
        row: TaskRow = respell_keys(data, _FIELDS, _SYNONYMS) if isinstance(data, dict) else {"task": data}
    except ValueError as error:
        raise InputError(str(error)) from None
    task, messages = row.get("task"), row.get("messages")
    if task is None and messages is not None:
        row["task"] = read_messages(messages)
    elif isinstance(messages, list | tuple) and messages:
        raise InputError(
            "cannot go with a `task`; make the task the last user message, or leave one out", field="messages"
        )
    elif isinstance(task, list | tuple):
        row["task"] = read_messages(task, "task")
    elif not isinstance(task, str) or not task.strip():
        raise InputError("should be text, and not empty", field="task")
    row["tools"] = plain_tools(row.get("tools")) or None
    if not isinstance(row.get("schema"), dict | None):
        raise InputError("should be a JSON schema, as an object", field="schema")
    return {name: row[name] for name in _FIELDS if row.get(name) is not None}


def plain_tools(tools: object) -> list[dict[str, Any]]:
    """The same JSON, whichever provider's form they came in."""
    try:
        return [tool.model_dump() for tool in listed_tools(tools)]
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error), field="tools") from None


def _from_text(source: TableSource, *, settings: InputSettings, must_be_table: bool) -> Items:
    lines = [] if isinstance(source, Grid) else list(source)
    filled = [line for line in lines if line.oversized or line.text.strip()]
    must_be_table = must_be_table or isinstance(source, Grid)
    table = read_table(source if isinstance(source, Grid) else iter(lines), known_keys(_COLUMNS, settings))
    if table and (must_be_table or _is_header(table.header, filled[0])):
        return _from_table(table, settings)
    # Read as plain text, a table's header and every row would be paid for as tasks.
    if must_be_table:
        raise UsageError("the table has no column named task; add a header, or name it with --columns task=HEADING")
    if _JSON_STRING.fullmatch(filled[0].text) and all(line.text.lstrip()[:1] in '"{' for line in filled):
        return read_json_lines(filled)
    return map(_from_line, filled)


def _is_header(row: Row, first: Line) -> bool:
    """A task may hold a word such as "scale" between commas, but it does not begin a table."""
    known = sum(column_key(cell) in _COLUMNS for cell in row.cells)
    is_terse = all(len(cell.split()) <= 3 and "?" not in cell for cell in row.cells)
    return known > 1 or (known == 1 and is_terse and row.line == first.number)


def _from_line(line: Line) -> Item[Any]:
    if line.oversized or BAD_BYTE_MARK in line.text:
        return Item(line.number).failed(TOO_LARGE if line.oversized else BAD_BYTES)
    return Item(line.number, data=line.text.strip())


def _from_table(table: Table, settings: InputSettings) -> Items:
    header = table.header
    columns = find_columns(header, _COLUMNS, settings)
    if "task" not in columns.at and "messages" not in columns.at:
        cause = f"the table has no column named task, only {shown(header.cells)}; name it with --columns task=HEADING"
        raise UsageError(cause, line=header.line)
    taken = {*columns.at, *columns.stated, *(["id"] if columns.ids else [])}
    others = {header.cells[at]: None for at in columns.unknown}
    try:
        respell_keys(others, tuple(name for name in _FIELDS if name not in taken), {})
    except ValueError as error:
        raise UsageError(str(error), line=header.line) from None
    for row in table.rows:
        cells = {
            name: row.cells[at] for name, at in columns.at.items() if row.cells[at] and name in (*_FIELDS, "messages")
        }
        if (name := table.name_of([row], columns.ids)) is not None:
            cells["id"] = str(name)
        yield Item(row.line, name, None if row.failure else cells, row.failure).then(_read_cells)


def _read_cells(cells: dict[str, str]) -> TaskRow:
    task: TaskRow = {}
    for name, cell in sorted(cells.items(), key=lambda entry: entry[0] != "options"):
        if name == "task" and cell.startswith("#") and is_missing_marker(cell):
            raise InputError(f"is {cell!r}, a spreadsheet's error", field="task")
        may_be_meant = name in ("id", "task") or cell in task.get("options", ()) or cell.lower() == "none"
        if is_placeholder(cell) and (name == "options" or not may_be_meant):
            continue
        try:
            task[name] = _read_cell(name, cell)
        except (ValueError, RecursionError) as error:
            raise InputError(str(error), field=name) from None
    return task


def _read_cell(name: str, cell: str) -> object:
    if name == "quorum":
        return cell  # Vote histories hold a digest of each task, with its quorum as it was written.
    if name in SETTINGS:
        return read_setting(name, cell)
    return json.loads(cell) if name == "schema" or (name == "messages" and re.match(r"\s*\[\s*\{", cell)) else cell
