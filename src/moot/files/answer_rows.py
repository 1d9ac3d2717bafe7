"""Panels from a table. One with a column an agent is first turned into one with a row an answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from moot.errors import InputError, MootError, UsageError
from moot.files import cells
from moot.files.grouping import group_rows
from moot.files.item import Item
from moot.files.table import Row, Table, column_key, read_table
from moot.files.text import Line
from moot.files.wide_rows import as_answer_rows
from moot.types.base import MAX_ANSWERS
from moot.types.panel import RecordedPanel
from moot.types.settings import SETTINGS

_PANEL_HEADINGS = {name: name for name in SETTINGS} | {
    "id": "id panel_id task_id question_id item_id case_id prompt_id qid panel item",
    "task": "task question prompt query problem",
    "options": "options choices",
    "expected": "expected expected_answer correct_answer gold gold_answer ground_truth reference truth",
    "evidence": "evidence",
}
_ANSWER_HEADINGS = {
    "agent_id": "agent_id agent agent_name seat voter judge rater worker annotator reviewer",
    "output": "output outputs answer answers response reply completion agent_output model_output vote choice",
    "model": "model model_name model_id llm",
    "sources": "sources source",
    "saw": "saw seen",
    "weight": "weight",
    "cost": "cost",
    "correct": "correct is_correct",
}
_FIELD_OF = {
    column_key(heading): field
    for field, headings in (_PANEL_HEADINGS | _ANSWER_HEADINGS).items()
    for heading in headings.split()
}
_TEXT_FIELDS = frozenset({"id", "task", "agent_id", "output", "expected", "evidence"})
_FIELD_PATH = re.compile(r"(?:answers\[(?P<seat>\d*)\]\.)?(?P<field>signals\..+|\w+)")
_SIGNAL_HEADING = re.compile(r"signals?[._](?P<name>.+)", re.IGNORECASE | re.DOTALL)
_SIGNAL = "signals."
"""With a signal's name after it, the field of that signal's column."""


def read_answer_rows(lines: Iterator[Line], agents: Sequence[str] = ()) -> Iterator[Item[RecordedPanel]]:
    table = read_table(lines, _FIELD_OF.keys() | set(map(column_key, agents)))
    if table is None:
        raise UsageError("the input is not JSON, JSON Lines, or a table with a header")
    return table_panels(table, agents)


def table_panels(table: Table, agents: Sequence[str] = ()) -> Iterator[Item[RecordedPanel]]:
    """A long table has a row an answer. Any other, or one whose `agents` are named, has a column an agent."""
    at = _find_columns(table.header)
    if agents or not {"output", "agent_id"} & at.keys():
        shared = {index: field for field, index in at.items() if field in _PANEL_HEADINGS}
        table, items = as_answer_rows(table, shared, agents)
        columns = _Columns(table, {field: index for index, field in enumerate(table.header.cells)})
        yield from map(columns.panel, items)
        return
    if "output" not in at:
        seen = ", ".join(repr(heading[:30]) for heading in table.header.cells[:12])
        raise UsageError(
            f'no "output" column among {seen}; for a column an agent, name them with --agents', line=table.header.line
        )
    at |= _signal_columns(table.header)
    columns = _Columns(table, at)
    panels = (list(islice(rows, MAX_ANSWERS + 1)) for rows in group_rows(table.rows, at.get("id"), at.get("task")))
    first = list(islice(panels, 20))
    if (
        len(first) > 1
        and all(len(rows) == 1 for rows in first)
        and "agent_id" not in at
        and len(table.header.cells) > len(at) + 1
    ):
        raise UsageError(
            f"with {table.header.cells[at['output']]!r} as the output, each panel would "
            "have one "
            "answer; if other columns are agents, name them with --agents",
            line=table.header.line,
        )
    yield from map(columns.panel, chain(first, panels))


def _find_columns(header: Row) -> dict[str, int]:
    found: dict[str, list[int]] = {}
    for index, heading in enumerate(header.cells):
        if field := _FIELD_OF.get(column_key(heading)):
            found.setdefault(field, []).append(index)
    # What "label" or "text" holds depends on what else is there.
    by_agent = "agent_id" in found or "model" in found
    for field, headings in (
        ("output", ("rating", "score", "label", "verdict", "text")),
        ("expected", ("label",)),
        ("task", ("text",)),
    ):
        taken = {index for indexes in found.values() for index in indexes}
        fitting = [at for at, heading in enumerate(header.cells) if column_key(heading) in headings and at not in taken]
        if fitting and field not in found and (by_agent if field == "output" else not by_agent or field == "task"):
            found[field] = fitting
    columns = {}
    for field, indexes in found.items():
        exact = [index for index in indexes if column_key(header.cells[index]) == column_key(field)]
        synonyms = [index for index in indexes if index not in exact]
        # Beside a column such as question_id, a plain id numbers the rows.
        first, *rivals = (synonyms or exact) if field == "id" else (exact or synonyms)
        if rivals:
            pair = f"{header.cells[first]!r} and {header.cells[rivals[0]]!r}"
            raise UsageError(f"columns {pair} could both be the {field}; rename one", line=header.line)
        columns[field] = first
    return columns


def _signal_columns(header: Row) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(header.cells):
        if named := _SIGNAL_HEADING.fullmatch(heading):
            name = named["name"].strip()
        elif column_key(heading) == "logprob":
            name = "logprob"
        else:
            continue
        if (first := columns.setdefault(_SIGNAL + name, index)) != index:
            pair = f"{header.cells[first]!r} and {heading!r}"
            raise UsageError(f"columns {pair} could both be the signal {name}; rename one", line=header.line)
    return columns


@dataclass(frozen=True)
class _Columns:
    table: Table
    at: dict[str, int]

    def panel(self, rows: list[Row]) -> Item[RecordedPanel]:
        names = (row.cells[self.at["id"]] for row in rows if "id" in self.at)
        item: Item[RecordedPanel] = Item(rows[0].line, next(filter(None, names), None))
        if len(rows) > MAX_ANSWERS:
            return item.failed(f"the panel has more than the limit of {MAX_ANSWERS:,} answers")
        try:
            return Item(item.line, item.id, self._build(rows))
        except InputError as error:
            return Item(item.line, item.id, failure=error)

    def _build(self, rows: list[Row]) -> RecordedPanel:
        if spoiled := next((row.failure for row in rows if row.failure), None):
            raise spoiled
        seats = list(filter(self._is_seat, rows))
        if not seats:
            raise InputError("has no agent and no output; remove it if it is a note or a total", line=rows[0].line)
        answers = [{field: self._value(row, field) for field in _ANSWER_HEADINGS} | self._signals(row) for row in seats]
        if "agent_id" not in self.at and len({answer["model"] for answer in answers}) == len(answers):
            answers = [answer | {"agent_id": answer["model"]} for answer in answers]
        self._check_names(seats)
        shared = {field: self._shared_value(rows, field) for field in _PANEL_HEADINGS}
        try:
            return RecordedPanel.parse(shared | {"answers": answers})
        except InputError as error:
            raise self._in_table_terms(error, seats) from None

    def _signals(self, row: Row) -> dict[str, Any]:
        values = {
            field.removeprefix(_SIGNAL): self._value(row, field) for field in self.at if field.startswith(_SIGNAL)
        }
        given = {name: value for name, value in values.items() if value is not None}
        return {"signals": given} if given else {}

    def _is_seat(self, row: Row) -> bool:
        """Where agents are named, a row with neither agent nor output only heads a panel."""
        return "agent_id" not in self.at or any(self._value(row, field) for field in ("agent_id", "model", "output"))

    def _shared_value(self, rows: list[Row], field: str) -> Any:
        """A panel's field, which may be written on any of its rows but must not differ among them."""
        given = [(row, value) for row in rows if (value := self._value(row, field)) is not None]
        for row, value in given[1:]:
            if str(value).split() != str(given[0][1]).split():
                raise self._in_cell(InputError(f"differs from line {given[0][0].line} of the same panel"), row, field)
        return given[0][1] if given else None

    def _value(self, row: Row, field: str) -> Any:
        cell = row.cells[self.at[field]] if field in self.at else ""
        if field == "output":
            return None if cell.lower() in ("nan", "#n/a", "<na>") else cell
        if not cell or (field not in _TEXT_FIELDS and cells.is_placeholder(cell)):
            return None
        decimal_mark = "," if self.table.delimiter == ";" else "."
        try:
            if field in SETTINGS:
                return cells.read_setting(field, cell, decimal_mark=decimal_mark)
            if field.startswith(_SIGNAL):
                return cells.read_number(cell, decimal_mark=decimal_mark)
            match field:
                case "weight" | "cost":
                    return cells.read_number(cell, decimal_mark=decimal_mark)
                case "sources" | "saw":
                    return cells.read_list(cell)
                case "correct":
                    return cells.read_truth(cell)
                case "expected":
                    return cells.read_list_or_text(cell)
        except InputError as error:
            raise self._in_cell(error, row, field) from None
        return cell

    def _check_names(self, seats: list[Row]) -> None:
        first_on: dict[str, int] = {}
        for row in seats:
            if (name := self._value(row, "agent_id")) in first_on:
                raise self._in_cell(InputError(f"{name!r} is already used on line {first_on[name]}"), row, "agent_id")
            if name:
                first_on[name] = row.line

    def _in_cell(self, error: InputError, row: Row, field: str) -> InputError:
        return error.at(line=row.line, column=self.table.header.cells[self.at[field]] if field in self.at else None)

    def _in_table_terms(self, error: MootError, rows: list[Row]) -> InputError:
        """A panel's error, with a path such as `answers[2].weight` turned into a line and a column."""
        placed = error.recast(InputError)
        placed.others = tuple(self._in_table_terms(other, rows) for other in error.others)
        path = _FIELD_PATH.match(error.place.field or "")
        if path is None or (field := path["field"]) not in self.at:
            return placed.at(line=rows[0].line)
        filled = (row for row in rows if row.cells[self.at[field]])
        return self._in_cell(placed, rows[int(path["seat"])] if path["seat"] else next(filled, rows[0]), field)
