"""Recorded panels from a file of any layout."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from moot.errors import InputError
from moot.files.item import Item
from moot.files.layout import InputSettings, TableLayout
from moot.files.reader import Items, JsonLayout, read_input
from moot.files.table import TableSource, column_key
from moot.files.text import Source
from moot.types.base import MAX_ANSWERS
from moot.types.envelope import open_envelope
from moot.types.panel import RecordedPanel


def read_panels(
    source: Source, *, encoding: str = "utf-8", agents: Sequence[str] = (), layout: TableLayout | None = None
) -> Iterator[Item[RecordedPanel]]:
    """Each panel of a file, in order. `agents` picks a wide table's columns, and `layout` states the rest."""
    settings = InputSettings(encoding=encoding, agents=agents, layout=layout or TableLayout())
    return (item.then(as_panel) for item in read_panel_data(source, settings))


def read_panel_data(source: Source, settings: InputSettings) -> Items:
    """The file's panels as raw data, each still to be checked by `as_panel`."""
    return read_input(source, settings, partial(_from_table, settings=settings), partial(_from_json, settings=settings))


def as_panel(data: object) -> RecordedPanel:
    if isinstance(data, list):
        data = {"answers": data}
    if not isinstance(data, dict | RecordedPanel):
        raise InputError('should be a panel: an object with "answers", or a list of answers')
    return RecordedPanel.parse(data)


def _from_table(source: TableSource, settings: InputSettings) -> Items:
    from moot.files.answer_rows import read_answer_rows

    return read_answer_rows(source, settings)


def _from_json(elements: Items, layout: JsonLayout, settings: InputSettings) -> Items:
    """Panels as they are, objects as the rows of a table, and any other array of answers as one panel."""
    head: list[Item[Any]] = []
    for element in elements:
        head.append(element)
        if _is_panel(element.data):
            return chain(head, elements)
        if len(head) > MAX_ANSWERS:
            break
    is_array = layout == "array"
    parsed = [element.data for element in head if element.failure is None]
    is_stated = bool(settings.agents or settings.layout.columns)
    are_rows = _are_rows(parsed, is_array=is_array) and (is_array or len(head) > 1)
    if (is_stated and parsed) or are_rows or _list_their_answers(parsed):
        from moot.files.answer_rows import table_panels
        from moot.files.json_rows import table_of_objects

        may_be_one_panel = is_array and any(map(_is_answer, parsed))
        table = table_of_objects(chain(head, elements), line=head[0].line, may_be_one_panel=may_be_one_panel)
        return table_panels(table, settings)
    if not is_array or not any(map(_is_answer, parsed)):
        return chain(head, elements)
    whole: Item[Any] = Item(head[0].line, data=parsed)
    if len(head) > MAX_ANSWERS:
        whole = whole.failed(f"the array has more than the limit of {MAX_ANSWERS:,} answers; none of them was scored")
    elif failure := next((element.failure for element in head if element.failure), None):
        whole = Item(whole.line, failure=failure)
    return iter([whole.then(_one_panel)])


def _are_rows(elements: list[Any], *, is_array: bool) -> bool:
    """Whether they are objects that hold more than a panel's own fields, and are not SDKs' replies."""
    from moot.files.columns import PANEL_FIELDS, PANEL_HEADINGS

    objects = [element for element in elements if isinstance(element, dict)]
    if any(map(open_envelope, objects)) or (is_array and len(objects) < len(elements)):
        return False
    fields = [PANEL_FIELDS.get(key) for key in {column_key(key) for element in objects for key in element}]
    return "output" in fields or sum(field not in PANEL_HEADINGS for field in fields) > 1


def _list_their_answers(elements: list[Any]) -> bool:
    """Whether each is an object with a list under an unknown key, or an object under one such as "responses"."""
    from moot.files.columns import PANEL_FIELDS
    from moot.files.headings import is_plural_of_output

    def may_list_answers(key: str, value: object) -> bool:
        if isinstance(value, dict):
            return is_plural_of_output(key)
        return isinstance(value, list) and PANEL_FIELDS.get(column_key(key)) in (None, "output")

    def has_a_list(element: object) -> bool:
        if not isinstance(element, dict) or _is_answer(element):
            return False
        return any(may_list_answers(key, value) for key, value in element.items())

    return bool(elements) and all(map(has_a_list, elements))


def _one_panel(answers: list[Any]) -> dict[str, Any]:
    """Bare replies and SDKs' replies. Each of the latter has an `id` of its own, but no other name for a panel."""
    from moot.files.columns import PANEL_FIELDS
    from moot.files.headings import is_headed_as_an_id

    objects = [answer for answer in answers if isinstance(answer, dict)]
    has_envelopes = any(map(open_envelope, objects))
    for key in dict.fromkeys(key for answer in objects for key in answer):
        sizes = Counter(str(answer[key]) for answer in objects if answer.get(key) is not None).values()
        field = PANEL_FIELDS.get(column_key(key))
        if field in ("id", "task") and key != "id":
            parts_them = len(sizes) > 1
        else:
            may_be_an_id = key == "id" or (field is None and (is_headed_as_an_id(key) or not has_envelopes))
            parts_them = may_be_an_id and sum(size > 1 for size in sizes) > 1
        if parts_them:
            raise InputError(f'{key}: differs among these answers; give each task an object with its own "answers"')
    return {"task": next((answer["task"] for answer in objects if answer.get("task")), ""), "answers": answers}


def _is_panel(data: object) -> bool:
    if isinstance(data, dict):
        return "answers" in data or any(key.strip().lower() == "answers" for key in data)
    return isinstance(data, list)


def _is_answer(data: object) -> bool:
    if isinstance(data, dict):
        return "output" in data or open_envelope(data) is not None
    return data is not None
