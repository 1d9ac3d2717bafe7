"""Panels from a table of any format, with a row an answer or a column an agent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from moot.errors import InputError, MootError, UsageError
from moot.files import cells
from moot.files.column_traits import SAMPLED_ROWS
from moot.files.columns import ANSWER_HEADINGS, PANEL_FIELDS, PANEL_HEADINGS, SIGNAL, Columns, find_columns, known_keys
from moot.files.footer import remove_footer
from moot.files.item import Item
from moot.files.layout import InputSettings, named_answers
from moot.files.listed_answers import column_of_listed_answers, field_listed_under
from moot.files.long_rows import group_into_panels
from moot.files.long_shape import with_numbered_samples, with_the_voter
from moot.files.output_column import with_the_output, with_the_shared_id
from moot.files.results import are_result_columns
from moot.files.row_store import stored
from moot.files.table import NOT_A_TABLE, Row, Table, TableSource, column_key, read_table
from moot.files.values import CellReader
from moot.files.wide_rows import voting_columns
from moot.types.base import MAX_ANSWERS
from moot.types.panel import RecordedPanel

_FIELD_PATH = re.compile(r"(?:answers\[(?P<seat>\d*)\]\.)?(?P<field>signals\..+|\w+)")


def read_answer_rows(source: TableSource, settings: InputSettings) -> Iterator[Item[RecordedPanel]]:
    table = read_table(source, known_keys(PANEL_FIELDS, settings))
    if table is None:
        raise UsageError(NOT_A_TABLE)
    return table_panels(table, settings)


def table_panels(table: Table, settings: InputSettings) -> Iterator[Item[RecordedPanel]]:
    """A long table has a row an answer. Any other, or one whose agents are named, has a column an agent."""
    with stored(table) as rows:
        if not rows.count:
            return
        columns = find_columns(table.header, PANEL_FIELDS, settings)
        if settings.agents and "output" in columns.stated:
            raise UsageError("give --agents for a column an agent, or --columns output= for a row an answer, not both")
        if not (settings.agents or columns.stated) and are_result_columns(table.header.cells):
            raise columns.refusal(
                "the input holds moot's results, and no answers",
                "Give the file that they came from, or name the answers with --agents or --columns output=HEADING",
            )
        footer = remove_footer(table, rows, columns, settings.note)
        sample = list(islice(rows, SAMPLED_ROWS))
        listed_at = column_of_listed_answers(columns, sample, settings)
        if listed_at is not None:
            settings = replace(settings, agents=[table.header.cells[listed_at]])
        if not settings.agents:
            for conclude in (with_the_voter, with_numbered_samples, with_the_shared_id, with_the_output):
                columns = conclude(columns, sample, settings.note)
        voters = _voters_beside_lists(columns)
        if settings.agents or not {"output", "agent_id"} & columns.at.keys():
            columns, agents = voting_columns(table, columns, sample, settings)
            panels: Iterator[list[Row]] = ([row] for row in rows)
        elif "output" in columns.at:
            columns, agents = group_into_panels(table, rows, columns, settings.note), []
            panels = rows.panels()
        else:
            raise columns.refusal(
                'there is no "output" column',
                "Name it with --columns output=HEADING; for a column an agent, name those with --agents",
            )
        numbers_at = [at for field, at in columns.at.items() if field in ("output", "expected", "weight", "cost")]
        numbers_at += [at for field, at in columns.at.items() if field.startswith(SIGNAL)]
        reader = CellReader(table, rows, numbers_at + agents, settings)
        yield from map(_PanelBuilder(table, columns, agents, reader, listed_at, voters).panel, panels)
        yield from footer


def _voters_beside_lists(columns: Columns) -> dict[str, int]:
    """The columns that say who gave listed answers: one `model` for all, or lists such as `models` and `agents`."""
    plurals = {field_listed_under(columns.header.cells[at]): at for at in columns.unknown}
    found = {field: plurals[field] for field in ("agent_id", "model") if field in plurals}
    return found | ({"model": columns.at["model"]} if "model" in columns.at else {})


class _Seat(NamedTuple):
    row: Row
    output_at: int


@dataclass(frozen=True)
class _PanelBuilder:
    table: Table
    columns: Columns
    agents: list[int]
    """The agents' columns, if the table is wide."""
    reader: CellReader
    listed_at: int | None
    """The column that lists each panel's answers, if there is one."""
    voters_at: dict[str, int]
    """The columns that name the voters of such a list, by field."""

    def panel(self, rows: list[Row]) -> Item[RecordedPanel]:
        item: Item[RecordedPanel] = Item(rows[0].line, self.table.name_of(rows, self.columns.ids))
        if len(rows) > MAX_ANSWERS:
            return item.failed(f"the panel has more than the limit of {MAX_ANSWERS:,} answers")
        try:
            return Item(item.line, item.id, self._build(item.id, rows))
        except InputError as error:
            return Item(item.line, item.id, failure=error)

    def _build(self, name: str | int | None, rows: list[Row]) -> RecordedPanel:
        if spoiled := next((row.failure for row in rows if row.failure), None):
            raise spoiled
        if self.agents:
            seats = [_Seat(rows[0], at) for at in self.agents]
        else:
            seats = [_Seat(row, self.columns.at["output"]) for row in rows if self._is_seat(row)]
        if not seats:
            raise InputError("has no agent and no output; remove it if it is a note or a total", line=rows[0].line)
        options = self._shared("options", rows, [self._value(row, "options") for row in rows])
        fields = [field for field in self.columns.at if field in PANEL_HEADINGS and field != "expected"]
        shared = {
            field: self._shared(field, rows, [self._value(row, field, options) for row in rows]) for field in fields
        }
        task, named = shared.get("task"), named_answers(shared)
        if "expected" in self.columns.at:
            shared["expected"] = self._shared("expected", rows, [self._expected(row, task, named) for row in rows])
        if self.listed_at is None:
            answers = [self._answer(seat, task, named) for seat in seats]
        else:
            answers = self._listed_answers(seats[0], task, named)
            seats *= len(answers)
        if not self.agents:
            self._name_seats(answers, seats)
        given = {field: value for field, value in shared.items() if value is not None}
        try:
            return RecordedPanel.parse(given | {"id": name, "answers": answers})
        except InputError as error:
            raise self._in_table_terms(error, rows, seats) from None

    def _answer(self, seat: _Seat, task: str | None, named: list[object]) -> dict[str, Any]:
        row, at = seat
        answer = {"output": self.reader.answer(row, at, task=task, named=named)}
        if answer["output"] is None and row.cells[at]:
            answer["note"] = f"the cell holds {row.cells[at]!r}, which marks a missing value"
        if self.agents:
            return answer | {"agent_id": self.table.header.cells[at]}
        if self.table.is_json and row.values is not None:
            # An object may hold any other field of an answer, such as its status.
            others = {
                self.table.header.cells[index]: row.values[index] for index in self._unknown if index in row.values
            }
            answer = others | answer if at in row.values else others
        signals = {}
        for field in self.columns.at:
            if field == "output" or field in PANEL_HEADINGS or (value := self._value(row, field)) is None:
                continue
            if field in ANSWER_HEADINGS:
                answer[field] = value
            else:
                signals[field.removeprefix(SIGNAL)] = value
        if signals:
            answer["signals"] = (answer["signals"] if isinstance(answer.get("signals"), dict) else {}) | signals
        return answer

    def _listed_answers(self, seat: _Seat, task: str | None, named: list[object]) -> list[dict[str, Any]]:
        row, at = seat
        by_agent = cells.object_in(row.cells[at]) or {}
        if not (listed := list(by_agent.values()) or cells.list_in(row.cells[at])):
            raise self.table.in_cell(InputError('should be a list of answers, such as ["a", "b"]'), row, at)
        answers = []
        for entry in listed:
            is_missing = isinstance(entry, str) and self.reader.is_missing(entry, task, named)
            is_whole = isinstance(entry, dict) and "output" in entry
            answers.append(dict(entry) if is_whole else {"output": None if is_missing else entry})
        for answer, agent in zip(answers, by_agent, strict=False):
            answer["agent_id"] = agent
        for field, voters_at in self.voters_at.items():
            cell = row.cells[voters_at]
            names = cells.list_in(cell) or [cell or None] * len(answers)
            if len(names) != len(answers):
                raise self.table.in_cell(
                    InputError(f"has {len(names)} names for {len(answers)} answers"), row, voters_at
                )
            for answer, name in zip(answers, names, strict=True):
                if name is not None:
                    answer.setdefault(field, name)
        return answers

    @cached_property
    def _unknown(self) -> list[int]:
        """The unknown columns, but for those whose own name the user has given to another column, or to none."""
        headings, stated = self.table.header.cells, self.columns.stated
        return [at for at in self.columns.unknown if PANEL_FIELDS.get(column_key(headings[at])) not in stated]

    def _expected(self, row: Row, task: str | None, named: list[object]) -> Any:
        at = self.columns.at["expected"]
        value = self.reader.answer(row, at, task=task, named=named) if row.cells[at] else None
        return cells.read_list_or_text(value) if isinstance(value, str) else value

    def _is_seat(self, row: Row) -> bool:
        """Where agents are named, a row with neither agent nor output only heads a panel."""
        at = self.columns.at
        if not {"agent_id", "model"} & at.keys() or self.table.is_json:
            return True
        return bool(row.cells[at["output"]] or self._value(row, "agent_id") or self._value(row, "model"))

    def _shared(self, field: str, rows: list[Row], values: list[Any]) -> Any:
        """A panel's field, which may be written on any of its rows but must not differ among them."""
        given = [(row, value) for row, value in zip(rows, values, strict=True) if value is not None]
        for row, value in given[1:]:
            if value != given[0][1] and str(value).split() != str(given[0][1]).split():
                cause = f"differs from {self.table.place(given[0][0])} of the same panel"
                raise self.table.in_cell(InputError(cause), row, self.columns.at[field])
        return given[0][1] if given else None

    def _value(self, row: Row, field: str, options: object = None) -> Any:
        if field not in self.columns.at:
            return None
        return self.reader.field(row, self.columns.at[field], field, options if isinstance(options, list) else ())

    def _name_seats(self, answers: list[dict[str, Any]], seats: list[_Seat]) -> None:
        """Models name the agents if they all differ. No agent may answer twice."""
        if "agent_id" not in self.columns.at:
            if len({str(answer.get("model")) for answer in answers}) == len(answers):
                for answer in answers:
                    answer.setdefault("agent_id", answer.get("model"))
            return
        first: dict[str, Row] = {}
        for answer, (row, _) in zip(answers, seats, strict=True):
            if (name := answer.get("agent_id")) and first.setdefault(str(name), row) is not row:
                cause = (
                    f"{name!r} is already used on {self.table.place(first[str(name)])}; "
                    "if these are different questions, name the columns that part them with --columns id=A,id=B"
                )
                raise self.table.in_cell(InputError(cause), row, self.columns.at["agent_id"])

    def _in_table_terms(self, error: MootError, rows: list[Row], seats: list[_Seat]) -> InputError:
        """A panel's error, with a path such as `answers[2].weight` turned into a line and a column."""
        placed = error.recast(InputError)
        placed.others = tuple(self._in_table_terms(other, rows, seats) for other in error.others)
        path = _FIELD_PATH.match(error.place.field or "")
        seat = seats[int(path["seat"])] if path and path["seat"] else None
        if path and seat and path["field"] == "output":
            return self.table.in_cell(placed, *seat)
        if path is None or (at := self.columns.at.get(path["field"])) is None:
            return placed.at(line=(seat.row if seat else rows[0]).line)
        return self.table.in_cell(
            placed, seat.row if seat else next((row for row in rows if row.cells[at]), rows[0]), at
        )
