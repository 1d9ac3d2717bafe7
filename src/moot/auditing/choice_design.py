"""Check that a study is complete, and work out each task's options."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from moot.errors import InputError
from moot.text.words import normalise
from moot.types.base import MAX_ANSWERS
from moot.types.choice_study import MAX_CONDITIONS, ChoiceRow, ChoiceStudy

_LABEL = re.compile(r"(?:option )?\(?(\w)\)?")

Cells = dict[str, dict[str, list[ChoiceRow]]]
"""The rows by condition, then by task."""


@dataclass(frozen=True)
class Design:
    cells: Cells
    by_task: dict[str, list[ChoiceRow]]
    chance: float | None
    """The mean over tasks of 1/k, for k options."""
    tasks_without_options: int


@lru_cache(maxsize=4096)
def choice_key(choice: str) -> str:
    """One spelling for `a`, `A`, `(a)` and `Option A.`"""
    text = " ".join(normalise(choice).casefold().split())
    text = text.removesuffix(".") or text
    return label[1] if (label := _LABEL.fullmatch(text)) else text


def design_of(study: ChoiceStudy) -> Design:
    if not study.rows:
        raise InputError("there are no answers to audit")
    cells = _cells(study)
    by_task: dict[str, list[ChoiceRow]] = {}
    for row in study.rows:
        by_task.setdefault(row.task, []).append(row)
    for condition, tasks in cells.items():
        _require_complete(condition, tasks, by_task)
    if all(len(rows) < 2 for rows in by_task.values()):
        raise InputError(f"{study.rows[0].place}: each task has one answer, and an audit compares at least two")
    given = {task: _option_count(task, rows, study) for task, rows in by_task.items()}
    seen = _choices_seen({task: rows for task, rows in by_task.items() if not given[task]})
    counts = [given[task] or seen[task] for task in by_task]
    chance = sum(1 / count for count in counts) / len(counts) if min(counts) > 1 else None
    return Design(cells, by_task, chance, len(seen))


def _cells(study: ChoiceStudy) -> Cells:
    cells: Cells = {}
    places: dict[tuple[str, str, str], ChoiceRow] = {}
    has_concerns = any(row.concerns is not None for row in study.rows)
    has_conditions = any("cond" in row.model_fields_set for row in study.rows)
    for row in study.rows:
        if has_concerns and row.concerns is None:
            raise InputError(f"{row.place}: concerns: is required, as other rows have it; write [] for none")
        if has_conditions and "cond" not in row.model_fields_set:
            raise InputError(f"{row.place}: cond: is required, as other rows have it")
        if (key := (row.cond, row.task, row.agent)) in places:
            raise InputError(
                f"{row.place}: agent {row.agent[:60]!r} already answered task {row.task[:60]!r} under condition "
                f"{row.cond[:60]!r}, at {places[key].place}; give each seat its own name"
            )
        places[key] = row
        cell = cells.setdefault(row.cond, {}).setdefault(row.task, [])
        cell.append(row)
        if len(cells) > MAX_CONDITIONS:
            raise InputError(f"{row.place}: passes the limit of {MAX_CONDITIONS} conditions")
        if len(cell) > MAX_ANSWERS:
            raise InputError(f"{row.place}: passes the limit of {MAX_ANSWERS:,} agents a condition")
    return cells


def _require_complete(condition: str, tasks: dict[str, list[ChoiceRow]], by_task: dict[str, list[ChoiceRow]]) -> None:
    """Agents' names may change from task to task, but not their number."""
    fullest = max(tasks.values(), key=len)
    for task, rows in by_task.items():
        if task not in tasks:
            raise InputError(
                f"{rows[0].place}: task {task[:60]!r} is answered here, but condition {condition[:60]!r} skips it; "
                "add those answers, or remove the task"
            )
        if len(tasks[task]) < len(fullest):
            present = {row.agent for row in tasks[task]}
            absent = next(row for row in fullest if row.agent not in present)
            raise InputError(
                f"{absent.place}: agent {absent.agent[:60]!r} of condition {condition[:60]!r} answers here, but skips "
                f"task {task[:60]!r} ({tasks[task][0].place}); add that answer, or remove the task"
            )


def _option_count(task: str, rows: list[ChoiceRow], study: ChoiceStudy) -> int:
    """0 when the task's options are not given."""
    options = next((row.options for row in rows if row.options), study.task_options.get(task) or study.options)
    keys = set(map(choice_key, options))
    if len(keys) == 1:
        raise InputError(f"{rows[0].place}: task {task[:60]!r} has only one option; list them all, as a|b|c")
    for row in rows if keys else ():
        if row.options and row.options != options and set(map(choice_key, row.options)) != keys:
            raise InputError(f"{row.place}: options: differ from those given earlier for task {task[:60]!r}")
        if choice_key(row.choice) not in keys:
            raise InputError(f"{row.place}: choice: {row.choice[:60]!r} is not one of {', '.join(options)[:200]}")
    return len(keys)


def _choices_seen(by_task: Mapping[str, list[ChoiceRow]]) -> dict[str, int]:
    """How many options each task seems to have. Tasks that share a choice are taken to share all their options."""
    parent: dict[str, str] = {}

    def root(key: str) -> str:
        while parent.setdefault(key, key) != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for rows in by_task.values():
        for row in rows:
            parent[root(choice_key(row.choice))] = root(choice_key(rows[0].choice))
    sizes = Counter(map(root, list(parent)))
    return {task: sizes[root(choice_key(rows[0].choice))] for task, rows in by_task.items()}
