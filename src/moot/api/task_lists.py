"""A live panel's run over many tasks."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moot.api.results import Results
from moot.api.sources import in_own_terms
from moot.batch.identity import identify
from moot.batch.journal import open_journal
from moot.batch.shared_fields import with_shared
from moot.batch.votes import MAX_CONCURRENCY, Batch
from moot.errors import InputError, UsageError
from moot.files.item import Item
from moot.files.tasks import TaskRow, as_task, plain_tools, read_tasks
from moot.types.base import clean_json

if TYPE_CHECKING:
    from moot.api.panel import Panel

TaskSource = str | os.PathLike[str] | Iterable[str | Sequence[Any] | Mapping[str, Any]]
"""The path of a file of tasks, or the tasks."""


@contextmanager
def open_batch(panel: "Panel", tasks: Sequence[Item[TaskRow]], out: Path | None) -> Iterator[Batch]:
    """A run that goes on from `out`."""
    with open_journal(out, identify(panel.keywords)) as journal:
        yield Batch(tasks, journal, panel.vote_and_record, panel.budget)


def vote_on_tasks(
    panel: "Panel",
    source: TaskSource,
    shared: Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None,
    concurrency: int,
) -> Results:
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise UsageError(f"should be from 1 to {MAX_CONCURRENCY}", field="concurrency")
    tasks = [item.then(partial(with_shared, dict(shared))).then(_with_plain_data) for item in _tasks_in(source)]
    with open_batch(panel, tasks, None if out is None else Path(out)) as batch:
        return Results(in_own_terms(result, source) for result in batch.run(concurrency, lambda ended: None))


def _tasks_in(source: TaskSource) -> Iterator[Item[TaskRow]]:
    if isinstance(source, str | os.PathLike):
        yield from read_tasks(os.fspath(source))
        return
    # Iterating over a dict or a frame would pay for its keys as tasks.
    if hasattr(source, "keys") or not isinstance(source, Iterable):
        raise UsageError("should be a list of tasks, or the path of a file", field="tasks")
    for index, task in enumerate(source):
        row: TaskRow = dict(task) if isinstance(task, Mapping) else {"task": task}
        yield Item(index, row.get("id"), row).then(as_task)


def _with_plain_data(task: TaskRow) -> TaskRow:
    """The task with its tools, context and label as JSON, since a vote history holds them or their digest."""
    plain = dict(task)
    if "tools" in task:
        plain["tools"] = plain_tools(task["tools"])
    for name in task.keys() & {"context", "expected"}:
        try:
            plain[name] = clean_json(task[name])
        except ValueError as error:
            raise InputError(str(error), field=name) from None
    return plain
