"""What a voting node takes from a graph's state."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from moot.errors import InputError
from moot.types.base import clean_json

_MISSING = object()


def state_fields(state: object) -> Mapping[str, Any]:
    if (found := _fields_of(state)) is None:
        raise InputError(
            f"should be a mapping, a pydantic model or a dataclass, not {type(state).__name__}", field="state"
        )
    return found


def goal_in(state: Mapping[str, object]) -> str | None:
    goal = state.get("goal") or state.get("task")
    return goal if isinstance(goal, str) and goal.strip() else None


def task_in(state: Mapping[str, object]) -> str:
    if (goal := goal_in(state)) is None:
        raise InputError("needs a `goal` or a `task`, as text, or `messages`", field="state")
    constraints = state.get("constraints") or ()
    constraints = (constraints,) if isinstance(constraints, str) else constraints
    if not isinstance(constraints, Sequence) or not all(isinstance(each, str) for each in constraints):
        raise InputError("should be text or a list of texts", field="state.constraints")
    # On one line, since a list in a task may be read as its options.
    return f"Constraints: {'; '.join(constraints)}\n\n{goal}" if constraints else goal


def visible_memory(state: Mapping[str, object], read_keys: Sequence[str], hidden: Collection[str]) -> dict[str, Any]:
    """The parts that `read_keys` name, nested as they were. `*` leaves out the `hidden` keys."""
    # cycgraph keeps its keys under `memory`, and LangGraph at the top.
    inner = _fields_of(state.get("memory"))
    readable = {**(inner or {}), **state}
    paths = {tuple(key.split(".")) for key in read_keys if key != "*"}
    if "*" in read_keys:
        paths |= {(key,) for key in readable if key not in hidden and not (key == "memory" and inner is not None)}
    memory: dict[str, Any] = {}
    for path in sorted(paths):
        is_covered = any(path[:length] in paths for length in range(1, len(path)))
        if is_covered or any(map(_is_private, path)) or (value := _value_at(readable, path)) is _MISSING:
            continue
        parent = memory
        for step in path[:-1]:
            parent = parent.setdefault(step, {})
        parent[path[-1]] = _without_private(as_json(value, f"state.{'.'.join(path)}"))
    return memory


def as_json(value: object, place: str) -> object:
    try:
        return clean_json(to_jsonable_python(value, by_alias=False))
    except ValueError as error:
        raise InputError(f"cannot be shown to the voters: {error}", field=place) from None


def _fields_of(value: object) -> Mapping[str, Any] | None:
    if isinstance(value, BaseModel):
        return dict(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value if isinstance(value, Mapping) else None


def _value_at(value: object, path: Sequence[str]) -> object:
    for step in path:
        if isinstance(value, list | tuple):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else _MISSING
        else:
            value = (_fields_of(value) or {}).get(step, _MISSING)
    return value


def _is_private(key: str) -> bool:
    return key.startswith("_")


def _without_private(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_private(inner) for key, inner in value.items() if not _is_private(key)}
    return list(map(_without_private, value)) if isinstance(value, list) else value
