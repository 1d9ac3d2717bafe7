"""Many panels from wherever users keep them: a file, a frame, or a list."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from moot.errors import InputError, UsageError
from moot.files import Item
from moot.files.answer_rows import table_panels
from moot.files.frames import DataFrame, frame_table, is_frame
from moot.files.layout import InputSettings, TableLayout, named_answers
from moot.files.panels import as_panel, read_panel_data
from moot.types.panel import RecordedPanel

T = TypeVar("T")
PanelSource = str | os.PathLike[str] | DataFrame | Iterable[object]
"""The path of a file, a pandas or Polars frame, or an iterable of panels."""


def input_settings(
    agents: Sequence[str], layout: TableLayout | None, scoring: Mapping[str, object], notes: list[str] | None = None
) -> InputSettings:
    """`scoring` are the run's settings. What the reader concludes for itself is added to `notes`, or else logged."""
    keep = logging.getLogger("moot").warning if notes is None else notes.append
    return InputSettings(
        agents=agents,
        layout=layout or TableLayout(),
        named_answers=named_answers(scoring),
        note=lambda note: keep(_with_keywords(note)),
    )


def panels_in(source: PanelSource, settings: InputSettings) -> Iterator[Item[RecordedPanel]]:
    if isinstance(source, str | os.PathLike):
        try:
            yield from (item.then(as_panel) for item in read_panel_data(os.fspath(source), settings))
        except UsageError as error:
            raise UsageError(_with_keywords(error.cause)).at(**error.place._asdict()) from None
    elif is_frame(source):
        try:
            yield from table_panels(frame_table(source), settings)
        except UsageError as error:
            raise UsageError(_with_keywords(error.cause)) from None
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        for index, data in enumerate(source):
            name = data.get("id") if isinstance(data, Mapping) else getattr(data, "id", None)
            try:
                yield Item(index, name, RecordedPanel.parse(data))
            except InputError as error:
                yield Item(index, name).failed(error)
    else:
        raise UsageError("many panels should be a list of them, a frame, or the path of a file")


def add_each(source: PanelSource, settings: InputSettings, add: Callable[[RecordedPanel], object]) -> None:
    """Hand over every panel, for one result from them all. The first bad one raises."""
    for item in panels_in(source, settings):
        if failure := in_own_terms(item.then(add), source).failure:
            raise failure


def in_own_terms(item: Item[T], source: PanelSource) -> Item[T]:
    """An error's place as the source counts: a file has lines, a frame rows, and a list panels."""
    if item.failure is None or isinstance(source, str | os.PathLike):
        return item
    position = {"row" if is_frame(source) else "panel": item.failure.place.line}
    return replace(item, failure=item.failure.at(line=None, **position))


def _with_keywords(message: str) -> str:
    """A message that names flags, for a caller who has keywords."""
    message = message.replace("--agents", "agents=[...]")
    if re.search(r"--(?:columns|sheet|missing|decimal-mark)", message):
        message += (
            '. In Python, such flags are fields of a layout, as in layout=moot.TableLayout(columns={"id": "doc"})'
        )
    return message
