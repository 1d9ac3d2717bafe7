"""Choices and concerns from a table with a row an answer."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from moot.errors import InputError
from moot.files.cells import is_missing_marker, is_placeholder, list_in, read_list
from moot.files.columns import column_named, fields_by_key, known_keys, stated_headings
from moot.files.layout import InputSettings
from moot.files.table import Row, Table, TableSource, column_key, read_table
from moot.types.choice_study import ChoiceRow

_HEADINGS = {
    "task": "task taskid question questionid",
    "cond": "cond condition",
    "agent": "agent agentid agentname",
    "choice": "choice",
    "concerns": "concerns",
    "options": "options",
}
_FIELD_OF = fields_by_key(_HEADINGS)
_ONE_CONCERN = re.compile(r"concern\d*|concerns\d+")
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d\d?[.)])\s+")


@lru_cache(maxsize=1024)
def field_of(heading: str) -> str | None:
    return _FIELD_OF.get(column_key(heading))


def names_choices(headings: Iterable[str]) -> bool:
    """Whether these are the keys of choices and concerns. One such name alone may be a history's own column."""
    fields = {"concerns" if _ONE_CONCERN.fullmatch(column_key(name)) else field_of(name) for name in headings}
    return len(fields & {"cond", "choice", "concerns"}) > 1


def stated_for_choices(settings: InputSettings) -> dict[str, list[str]]:
    """The stated headings, unless they are of a history's fields."""
    is_ours = all(map(field_of, settings.layout.columns))
    return stated_headings(settings.layout, _FIELD_OF) if is_ours else {}


def read_choice_table(source: TableSource, settings: InputSettings) -> Table | None:
    table = read_table(source, known_keys(_FIELD_OF, settings))
    return table and with_stated_headings(table, settings)


def with_stated_headings(table: Table, settings: InputSettings) -> Table:
    stated = stated_for_choices(settings)
    headings = ["" if field_of(heading) in stated else heading for heading in table.header.cells]
    for field, names in stated.items():
        for name in names:
            headings[column_named(table.header, name)] = field
    return replace(table, header=table.header._replace(cells=headings))


def table_rows(table: Table, settings: InputSettings) -> tuple[ChoiceRow, ...]:
    at = _columns(table.header)
    singles = [index for index, name in enumerate(table.header.cells) if _ONE_CONCERN.fullmatch(column_key(name))]
    rows = list(table.rows)
    # Concerns are prose, so commas never part them, and semicolons only in a file that uses nothing else.
    lists = [row.cells[at["concerns"]] for row in rows] if "concerns" in at else []
    separator = next((mark for mark in "|\n" if any(mark in cell for cell in lists if cell[:1] != "[")), ";")

    def parse(row: Row) -> ChoiceRow:
        if row.failure:
            raise row.failure
        fields: dict[str, Any] = {field: row.cells[index] for field, index in at.items()}
        fields["choice"] = re.sub(r"^(\d+)\.0$", r"\1", fields["choice"])  # As a column of floats is saved.
        try:
            if "concerns" in at or singles:
                apart = [row.cells[index] for index in singles if not is_placeholder(row.cells[index])]
                fields["concerns"] = _concerns(fields.get("concerns", ""), separator) + apart
            if "options" in at:
                cell = fields["options"]
                fields["options"] = [] if is_placeholder(cell) else read_list(cell)
            if _is_missing(fields["choice"], [*fields.get("options", ()), *settings.named_answers], settings):
                cause = f"is {fields['choice']!r}, which is no choice unless it is among the options"
                raise InputError(cause, field="choice")
            return ChoiceRow.parse({**fields, "place": table.place(row)})
        except InputError as error:
            raise InputError(f"{table.place(row)}: {error}") from None

    return tuple(map(parse, rows))


def _is_missing(choice: str, options: list[object], settings: InputSettings) -> bool:
    if settings.layout.missing is not None:
        return choice in settings.layout.missing
    return is_missing_marker(choice) and choice.casefold() not in (str(option).casefold() for option in options)


def _columns(header: Row) -> dict[str, int]:
    at, keys_seen = {}, [column_key(heading) for heading in header.cells]
    for field, keys in _HEADINGS.items():
        for key in reversed(keys.split()):  # So that the format's own name holds.
            found = [index for index, seen in enumerate(keys_seen) if seen == key]
            if len(found) > 1:
                raise InputError(f"the header has {header.cells[found[0]]!r} more than once")
            if found:
                at[field] = found[0]
    if "cond" not in at and "panel" in keys_seen:
        at["cond"] = keys_seen.index("panel")
    if missing := [field for field in ("task", "agent", "choice") if field not in at]:
        seen = ", ".join(repr(heading[:30]) for heading in header.cells[:12])
        raise InputError(
            f'the header has no "{missing[0]}" column among {seen}; name it with --columns {missing[0]}=HEADING'
        )
    return at


def _concerns(cell: str, separator: str) -> list[Any]:
    if is_placeholder(cell) or column_key(cell) in ("noconcerns", "none"):
        return []
    if (listed := list_in(cell)) is not None:
        return listed
    if cell.startswith(('["', "['", "[“", '{"')):
        raise InputError('concerns: should be a JSON list of texts, such as ["a", "b"], or a|b')
    return [_LIST_MARK.sub("", entry) for entry in cell.split(separator)]
