"""What an audit of choices takes: each agent's choice and concerns, on every task under every condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator, Field

from moot.types.base import Frozen, clean_text

MAX_CONDITIONS = 50
MAX_CONCERNS = 100
MAX_ENTRY_BYTES = 10_000
ONLY_CONDITION = "all"


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("should be text")
    return clean_text(value.strip(), MAX_ENTRY_BYTES)


def _name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or value != value:  # NaN, a frame's empty cell, is not equal to itself.
        raise ValueError("is empty")
    name = _text(str(value) if isinstance(value, int | float) else value)
    if not name:
        raise ValueError("is empty")
    return name


def _concerns(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(entry, str) for entry in value):
        raise ValueError('should be a list of texts, such as ["Too pricey"], or [] for none')
    if len(value) > MAX_CONCERNS:
        raise ValueError(f"has {len(value):,} entries; the limit is {MAX_CONCERNS}")
    return tuple(filter(None, map(_text, value)))


StudyName = Annotated[str, BeforeValidator(_name)]


class ChoiceRow(Frozen):
    place: str
    """Where the row was found, such as `line 5`."""
    task: StudyName
    cond: StudyName = ONLY_CONDITION
    agent: StudyName
    choice: StudyName
    concerns: Annotated[tuple[str, ...] | None, BeforeValidator(_concerns)] = None
    """None when concerns were not asked for."""
    options: tuple[StudyName, ...] = ()


class StudyHeader(Frozen):
    """What an answers file says beside its rows."""

    run: StudyName | None = None
    conditionNames: dict[StudyName, StudyName] = Field(default_factory=dict)
    options: tuple[StudyName, ...] = ()
    tasks: dict[StudyName, tuple[StudyName, ...]] = Field(default_factory=dict)


@dataclass(frozen=True)
class ChoiceStudy:
    rows: tuple[ChoiceRow, ...]
    run: str | None = None
    condition_names: Mapping[str, str] = field(default_factory=dict)
    task_options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    """The options of tasks that have none of their own."""
