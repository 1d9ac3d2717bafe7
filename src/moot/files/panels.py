"""Recorded panels from a file of any layout."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from moot.errors import InputError
from moot.files.answer_rows import read_answer_rows
from moot.files.item import Item
from moot.files.reader import Items, read_items
from moot.files.text import Source
from moot.types.base import MAX_ANSWERS
from moot.types.envelope import open_envelope
from moot.types.panel import RecordedPanel


def read_panels(
    source: Source, *, encoding: str = "utf-8", agents: Sequence[str] = ()
) -> Iterator[Item[RecordedPanel]]:
    """Each panel of a JSON, JSON Lines, CSV or TSV file, in order. `agents` picks a wide table's columns."""
    return (item.then(as_panel) for item in read_panel_data(source, encoding=encoding, agents=agents))


def read_panel_data(source: Source, *, encoding: str, agents: Sequence[str]) -> Items:
    """The file's panels as raw data, each still to be checked by `as_panel`."""
    from_table = partial(read_answer_rows, agents=agents)
    return read_items(source, encoding=encoding, from_table=from_table, from_array=_panels_of_array)


def as_panel(data: object) -> RecordedPanel:
    if isinstance(data, list):
        data = {"answers": data}
    if not isinstance(data, dict | RecordedPanel):
        raise InputError('should be a panel: an object with "answers", or a list of answers')
    return RecordedPanel.parse(data)


def _panels_of_array(elements: Items) -> Items:
    """An array of panels as it is; an array of answers as one panel."""
    head: list[Item[Any]] = []
    for element in elements:
        head.append(element)
        if _is_panel(element.data):
            yield from chain(head, elements)
            return
        if len(head) > MAX_ANSWERS:
            break
    if not any(_is_answer(element.data) for element in head):
        yield from chain(head, elements)
    elif len(head) > MAX_ANSWERS:
        yield Item(head[0].line).failed(f"the array has more than the limit of {MAX_ANSWERS:,} answers")
    elif failure := next((element.failure for element in head if element.failure), None):
        yield Item(head[0].line, failure=failure)
    else:
        yield Item(head[0].line, data=[element.data for element in head]).then(_one_panel)


def _one_panel(answers: list[Any]) -> dict[str, Any]:
    tasks = [answer["task"] for answer in answers if isinstance(answer, dict) and answer.get("task")]
    if any(task != tasks[0] for task in tasks):
        raise InputError('task: differs among these answers; give each task an object with its own "answers"')
    return {"task": tasks[0] if tasks else "", "answers": answers}


def _is_panel(data: object) -> bool:
    return isinstance(data, list) or (isinstance(data, dict) and "answers" in data)


def _is_answer(data: object) -> bool:
    if isinstance(data, dict):
        return "output" in data or open_envelope(data) is not None
    return data is not None
