"""Outputs to judge, from JSON or from a table with a row an output or a column an agent."""

from functools import partial
from itertools import chain, islice
from typing import Any

from moot.errors import InputError, UsageError
from moot.files.column_traits import SAMPLED_ROWS, is_prose
from moot.files.columns import (
    ANSWER_HEADINGS,
    PANEL_HEADINGS,
    Columns,
    column_named,
    fields_by_key,
    find_columns,
    known_keys,
)
from moot.files.headings import is_headed_as_an_id, is_side_heading
from moot.files.item import Item
from moot.files.json_rows import table_of_objects
from moot.files.layout import InputSettings
from moot.files.reader import Items, JsonLayout, read_input
from moot.files.row_store import stored
from moot.files.table import NOT_A_TABLE, Row, Table, TableSource, column_key, read_table
from moot.files.text import Source
from moot.files.values import CellReader

_SHARED = ("task", "evidence", "criteria", "checks")
_HEADINGS = {field: PANEL_HEADINGS[field] for field in ("id", *_SHARED)} | {"agent_output": ANSWER_HEADINGS["output"]}
_RETRIEVAL_HEADINGS = {
    "task": "user_input",
    "evidence": "context contexts retrieved_context retrieved_contexts retrieval_context",
}
_FIELDS = fields_by_key(_HEADINGS) | fields_by_key(_RETRIEVAL_HEADINGS)
_LEAST_WORDS_OF_EVIDENCE = 5


def read_submissions(source: Source, settings: InputSettings) -> Items:
    """Each output as raw data, still to be checked by `Submission.parse`."""
    return read_input(source, settings, partial(_from_table, settings=settings), partial(_from_json, settings=settings))


def _from_json(items: Items, _: JsonLayout, settings: InputSettings) -> Items:
    """Objects in moot's own terms stream as they are. Those with another name for the output are a table."""
    head = list(islice(items, 1))
    if not head:
        return items
    fields = {_FIELDS.get(column_key(key)) for key in head[0].data} if isinstance(head[0].data, dict) else set()
    is_renamed = "agent_output" in fields and not {"agentoutput", "output"} & set(map(column_key, head[0].data or ()))
    if is_renamed or settings.agents or settings.layout.columns:
        return _rows(table_of_objects(chain(head, items), line=head[0].line), settings)
    return (item.then(_with_its_evidence) for item in chain(head, items))


def _with_its_evidence(data: Any) -> Any:
    """An object's `contexts` are its evidence, unless it has that key too."""
    if not isinstance(data, dict) or "evidence" in map(column_key, data):
        return data
    keys = [key for key in data if _FIELDS.get(column_key(key)) == "evidence" and data[key] is not None]
    if len(keys) > 1:
        raise InputError(f"{keys[0]!r} and {keys[1]!r} could both be the evidence; give --columns evidence=KEY")
    return data | {"evidence": data[keys[0]]} if keys else data


def _from_table(source: TableSource, settings: InputSettings) -> Items:
    table = read_table(source, known_keys(_FIELDS, settings))
    if table is None:
        raise UsageError(NOT_A_TABLE)
    return _rows(table, settings)


def _rows(table: Table, settings: InputSettings) -> Items:
    with stored(table) as rows:
        columns = find_columns(table.header, _FIELDS, settings)
        agents = [column_named(table.header, name) for name in settings.agents]
        if not agents and "agent_output" not in columns.at:
            raise columns.refusal(
                'there is no "agent_output" column',
                "Name it with --columns agent_output=HEADING; for a column an agent, name those with --agents",
            )
        outputs = agents or [columns.at["agent_output"]]
        spare = [at for at in columns.unknown if at not in agents and table.header.cells[at]]
        headed = [at for at in spare if is_headed_as_an_id(table.header.cells[at])]
        ids = columns.ids if columns.ids or "id" in columns.stated else headed[:1]
        if unused := [at for at in spare if at not in ids]:
            _refuse_unread_evidence(columns, unused, list(islice(rows, SAMPLED_ROWS)))
            settings.note(
                f"not read: {columns.names(unused)}; to read one, give a flag such as --columns evidence=HEADING"
            )
        reader = CellReader(table, rows, outputs, settings)
        for row in rows:
            name = table.name_of([row], ids)
            for at in outputs:
                own_name = f"{row.line if name is None else name}/{table.header.cells[at]}" if agents else name
                yield _submission(row, at, own_name, columns, reader)


def _refuse_unread_evidence(columns: Columns, unused: list[int], sample: list[Row]) -> None:
    """Without its evidence, a false claim would only be unsupported."""
    if "evidence" in columns.at or "evidence" in columns.stated:
        return
    for at in unused:
        is_long = is_prose((row.cells[at] for row in sample), least_words=_LEAST_WORDS_OF_EVIDENCE)
        if is_long and not is_side_heading(columns.header.cells[at]):
            or_task = "" if "task" in columns.at else f"; if it is the task, {columns.flag('task', at)}"
            raise columns.refusal(
                f"no column is known to be the evidence, and {columns.names([at])} may be",
                f"If it is, give {columns.flag('evidence', at)}{or_task}; if there is none, --columns evidence=",
            )


def _submission(row: Row, at: int, name: str | int | None, columns: Columns, reader: CellReader) -> Item[Any]:
    if row.failure:
        return Item(row.line, name, failure=row.failure)
    try:
        fields = {field: reader.field(row, columns.at[field], field) for field in _SHARED if field in columns.at}
        output = reader.answer(row, at, task=fields.get("task"))
    except InputError as error:
        return Item(row.line, name, failure=error)
    given = {field: value for field, value in fields.items() if value is not None}
    return Item(row.line, name, given | {"id": name, "agent_output": output})
