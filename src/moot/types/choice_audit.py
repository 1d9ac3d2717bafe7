"""The audit of choices and concerns. In JSON its fields are in camel case, as agent-quorum-check names them."""

from typing import Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from moot.types.base import Frozen

Interval = tuple[float, float]
"""At 95%, from resampling tasks."""


class _Camel(Frozen):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, serialize_by_alias=True)


class ConditionIntervals(_Camel):
    choice_agreement: Interval | None
    concern_overlap: Interval | None
    mean_union_size: Interval | None
    marginal_concerns_by_position: tuple[Interval | None, ...]


class ConditionAudit(_Camel):
    name: str
    agents: int
    choice_agreement: float | None
    chance_agreement: float | None
    concern_overlap: float | None
    mean_union_size: float
    marginal_concerns_by_position: tuple[float, ...]
    intervals: ConditionIntervals


class TaskAudit(_Camel):
    counts: dict[str, int]
    agreement: float | None
    union: int
    most_shared: tuple[str, ...]


class Overall(_Camel):
    choice_agreement: float | None
    random_reference: float | None
    answers: int
    choice_agreement_interval: Interval | None = None
    within_condition_agreement: float | None = None
    """Leaves out the pairs that cross conditions, which `choice_agreement` counts."""


class Difference(_Camel):
    """One condition's figure less another's, on the same tasks."""

    first: str
    second: str
    figure: str
    value: float
    interval: Interval | None
    clear: bool
    """Whether the interval leaves out zero."""


class ChoiceAudit(_Camel):
    kind: Literal["choices"] = "choices"
    finding: str
    notes: tuple[str, ...]
    run: str | None
    per_condition: dict[str, ConditionAudit]
    per_task: dict[str, TaskAudit]
    overall: Overall
    concepts: dict[str, tuple[str, ...]]
    """Each concept, and the concerns that fell under it."""
    differences: tuple[Difference, ...] = ()
    grouped_by: Literal["map", "meaning", "rules"] = "map"
    patterns: dict[str, str] = Field(default={}, exclude=True, repr=False)
    """Of the map that was given."""
