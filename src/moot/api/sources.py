"""Many panels from wherever users keep them: a file, a frame, or a list."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from moot.errors import InputError, UsageError
from moot.files import Item, read_panels
from moot.files.answer_rows import table_panels
from moot.files.frames import DataFrame, frame_table, is_frame
from moot.types.panel import RecordedPanel

T = TypeVar("T")
PanelSource = str | os.PathLike[str] | DataFrame | Iterable[object]
"""The path of a file, a pandas or Polars frame, or an iterable of panels."""


def panels_in(source: PanelSource, agents: Sequence[str] = ()) -> Iterator[Item[RecordedPanel]]:
    """`agents` names the agents' columns in a wide table."""
    if isinstance(source, str | os.PathLike):
        yield from read_panels(os.fspath(source), agents=agents)
    elif is_frame(source):
        try:
            yield from table_panels(frame_table(source), agents)
        except UsageError as error:
            raise UsageError(error.cause.replace("--agents", "agents=[...]")) from None
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        for index, data in enumerate(source):
            name = data.get("id") if isinstance(data, Mapping) else getattr(data, "id", None)
            try:
                yield Item(index, name, RecordedPanel.parse(data))
            except InputError as error:
                yield Item(index, name).failed(error)
    else:
        raise UsageError("many panels should be a list of them, a frame, or the path of a file")


def add_each(source: PanelSource, agents: Sequence[str], add: Callable[[RecordedPanel], object]) -> None:
    """Hand over every panel, for one result from them all. The first bad one raises."""
    for item in panels_in(source, agents):
        if failure := in_own_terms(item.then(add), source).failure:
            raise failure


def in_own_terms(item: Item[T], source: PanelSource) -> Item[T]:
    """An error's place as the source counts: a file has lines, a frame rows, and a list panels."""
    if item.failure is None or isinstance(source, str | os.PathLike):
        return item
    position = {"row" if is_frame(source) else "panel": item.failure.place.line}
    return replace(item, failure=item.failure.at(line=None, **position))
