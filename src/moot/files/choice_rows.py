"""Choices and concerns from JSON: agent-quorum-check's answers file, or its rows alone."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from string import ascii_lowercase
from typing import Any

from moot.errors import InputError
from moot.files.choice_table import field_of, names_choices, read_choice_table, stated_for_choices, table_rows
from moot.files.item import Item
from moot.files.json_rows import with_stated_keys
from moot.files.layout import InputSettings
from moot.files.reader import Items, read_input
from moot.files.table import NOT_A_TABLE, TableSource
from moot.files.text import Source
from moot.types.choice_study import ChoiceRow, ChoiceStudy, StudyHeader

LOOK_AHEAD = 20
_OPTION_LABEL = re.compile(r"(?<!\w)\(([a-z])\)", re.IGNORECASE)


def read_choices(source: Source, settings: InputSettings, *, insist: bool = False) -> ChoiceStudy | None:
    """The file's choices, or None if it holds something else. With `insist`, it must hold choices."""

    def from_table(cells: TableSource) -> Items:
        table = read_choice_table(cells, settings)
        if table and (insist or names_choices(table.header.cells)):
            yield Item(table.header.line, data=ChoiceStudy(table_rows(table, settings)))
        else:
            yield Item(1)

    def from_json(objects: Items, _: object) -> Items:
        return (item.then(partial(with_stated_keys, stated=stated_for_choices(settings))) for item in objects)

    items = read_input(source, settings, from_table, from_json)
    head = list(islice(items, LOOK_AHEAD))
    if isinstance(head[0].data, ChoiceStudy):
        return head[0].data
    if head[0].failure and (insist or len(head) == 1):
        raise head[0].failure
    if is_answers_file(head[0].data) or (insist and isinstance(head[0].data, dict) and "answers" in head[0].data):
        if len(head) > 1:
            raise InputError("more follows the answers; put every row in one list of answers", line=head[1].line)
        return study_of_document(head[0].data or {})
    if insist and head[0].data is None:
        raise InputError(NOT_A_TABLE)
    if insist or any(is_choice_row(item.data) for item in head):
        return ChoiceStudy(tuple(map(_row_of_item, chain(head, items))))
    return None


def is_choice_row(data: object) -> bool:
    return isinstance(data, Mapping) and names_choices(map(str, data))


def is_answers_file(data: object) -> bool:
    if not isinstance(data, Mapping):
        return False
    rows = data.get("answers")
    return "conditionNames" in data or (isinstance(rows, list | tuple) and any(map(is_choice_row, rows[:LOOK_AHEAD])))


def study_of_rows(rows: Iterable[object], place: str = "row {}") -> ChoiceStudy:
    return ChoiceStudy(tuple(_row(place.format(index), row) for index, row in enumerate(rows)))


def study_of_document(document: Mapping[str, Any]) -> ChoiceStudy:
    if not isinstance(rows := document.get("answers"), list | tuple):
        raise InputError("should be a list of rows, each with task, cond, agent, choice and concerns", field="answers")
    given = {key: document[key] for key in ("run", "conditionNames", "options") if document.get(key) not in (None, "")}
    tasks = _options_by_task(document.get("tasks"))
    if isinstance(given.get("options"), Mapping):
        tasks |= given.pop("options")
    header = StudyHeader.parse({**given, "tasks": tasks})
    return replace(
        study_of_rows(rows, "answers[{}]"),
        run=header.run,
        condition_names=header.conditionNames,
        task_options=header.tasks,
        options=header.options,
    )


def _options_by_task(tasks: Any) -> dict[Any, Any]:
    """Each task's options, from a list of tasks with ids or an object by id. Any other shape is ignored."""
    if isinstance(tasks, list | tuple):
        tasks = {str(task["id"]): task for task in tasks if isinstance(task, Mapping) and "id" in task}
    return {name: _options_of(task) for name, task in tasks.items()} if isinstance(tasks, Mapping) else {}


def _options_of(task: object) -> object:
    if isinstance(task, Mapping):
        if options := task.get("options"):
            return list(options) if isinstance(options, Mapping) else options
        task = task.get("text")
    if not isinstance(task, str):
        return task or ()
    labels = set(_OPTION_LABEL.findall(task.lower()))
    letters = list(takewhile(labels.__contains__, ascii_lowercase))
    return letters if len(letters) > 1 else ()


def _row_of_item(item: Item[Any]) -> ChoiceRow:
    if item.failure:
        raise item.failure
    return _row(f"line {item.line}", item.data)


def _row(place: str, data: object) -> ChoiceRow:
    if not isinstance(data, Mapping):
        raise InputError(f"{place}: should be an object with task, cond, agent, choice and concerns")
    fields = {field: value for key, value in data.items() if (field := field_of(str(key)))}
    # Where two keys could be one field, as `task` and `task_id` could, the format's own name holds.
    fields |= {field: data[field] for field in fields if field in data}
    try:
        return ChoiceRow.parse({**fields, "options": fields.get("options") or (), "place": place})
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
