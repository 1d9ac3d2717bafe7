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
    """The 95% intervals of a `ConditionAudit`, from resampling tasks. Each is None with fewer than 6 tasks.

    >>> condition, *_ = moot.audit().per_condition.values()
    >>> low, high = condition.intervals.choice_agreement
    >>> low <= condition.choice_agreement <= high
    True
    """

    choice_agreement: Interval | None
    """The interval of the share of pairs with the same choice."""
    concern_overlap: Interval | None
    """The interval of the overlap of two agents' concepts."""
    mean_union_size: Interval | None
    """The interval of the number of distinct concepts in a task."""
    marginal_concerns_by_position: tuple[Interval | None, ...]
    """An interval for what each further agent adds."""


class ConditionAudit(_Camel):
    """The figures of one condition: one panel that was asked every task.

    >>> rows = [
    ...     {"task": "vendor", "agent": "ann", "choice": "a", "concerns": ["Too pricey"]},
    ...     {"task": "vendor", "agent": "bo", "choice": "a", "concerns": ["Too pricey", "May ship late"]},
    ... ]
    >>> condition = moot.audit(rows, match="rules").per_condition["all"]
    >>> condition.concern_overlap, condition.marginal_concerns_by_position
    (0.5, (1.5, 0.5))
    """

    name: str
    """The name that is shown for the condition."""
    agents: int
    """The number of agents that answered each task."""
    choice_agreement: float | None
    """The share of pairs of agents with the same choice. None with one agent."""
    chance_agreement: float | None
    """The share that chance would give. None where the number of options is unknown."""
    concern_overlap: float | None
    """The mean Jaccard similarity of two agents' concepts. None with one agent, or no concerns."""
    mean_union_size: float
    """The mean number of distinct concepts in a task."""
    marginal_concerns_by_position: tuple[float, ...]
    """The new concepts from the first to the last agent, averaged over all orders of asking."""
    intervals: ConditionIntervals
    """A 95% interval for each figure."""


class TaskAudit(_Camel):
    """The figures of one task, with all conditions pooled.

    >>> rows = [
    ...     {"task": "vendor", "agent": "ann", "choice": "a", "concerns": ["Too pricey"]},
    ...     {"task": "vendor", "agent": "bo", "choice": "a", "concerns": ["Too pricey", "May ship late"]},
    ... ]
    >>> task = moot.audit(rows, match="rules").per_task["vendor"]
    >>> task.counts, task.union
    ({'a': 2}, 2)
    """

    counts: dict[str, int]
    """How many answers made each choice, the commonest first."""
    agreement: float | None
    """The share of pairs of answers with the same choice."""
    union: int
    """The number of distinct concepts that were raised."""
    most_shared: tuple[str, ...]
    """Up to three concepts that the most answers raised."""
    raised_by: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (pydantic copies it)
    """By concept, the agents that raised it; the most shared concept first."""


class OverallAudit(_Camel):
    """The agreement on choices over all tasks and conditions.

    >>> rows = [
    ...     {"task": "vendor", "agent": "ann", "choice": "a", "concerns": ["Too pricey"]},
    ...     {"task": "vendor", "agent": "bo", "choice": "a", "concerns": ["Too pricey", "May ship late"]},
    ... ]
    >>> overall = moot.audit(rows, match="rules", options=["a", "b"]).overall
    >>> overall.choice_agreement, overall.random_reference
    (1.0, 0.5)
    """

    choice_agreement: float | None
    """The share of pairs of answers to one task that make the same choice."""
    random_reference: float | None
    """The share that chance would give. None where the number of options is unknown."""
    answers: int
    """The number of answers."""
    choice_agreement_interval: Interval | None = None
    """The 95% interval of `choice_agreement`. None with fewer than 6 tasks."""
    within_condition_agreement: float | None = None
    """Like `choice_agreement`, but without the pairs that cross conditions."""


class ConditionDifference(_Camel):
    """One condition's figure minus another's, on the same tasks.

    >>> difference = moot.audit().differences[0]
    >>> difference.figure, difference.first != difference.second
    ('choiceAgreement', True)
    """

    first: str
    """The key of one condition in `per_condition`."""
    second: str
    """The key of the condition whose figure is subtracted."""
    figure: str
    """`choiceAgreement`, `concernOverlap` or `meanUnionSize`."""
    value: float
    """The first condition's figure minus the second's."""
    interval: Interval | None
    """The 95% interval of `value`, where one can be given."""
    clear: bool
    """Whether the interval leaves out zero."""


class ChoiceAudit(_Camel):
    """The audit of agents' choices and concerns: how far they agree, and what each further agent adds.

    >>> rows = [
    ...     {"task": "vendor", "agent": "ann", "choice": "a", "concerns": ["Too pricey"]},
    ...     {"task": "vendor", "agent": "bo", "choice": "a", "concerns": ["Too pricey", "May ship late"]},
    ... ]
    >>> audit = moot.audit(rows, concepts={"cost": "pricey", "delay": "late"})
    >>> audit.concepts
    {'cost': ('Too pricey',), 'delay': ('May ship late',)}
    """

    kind: Literal["choices"] = "choices"
    """Tells this result from a `HistoryAudit`."""
    finding: str
    """The result in one sentence."""
    one_opinion: str = ""
    """Whether a panel is one opinion counted several times, in a sentence."""
    notes: tuple[str, ...]
    """What limits the finding."""
    run: str | None
    """The name of the run, where the input gives one."""
    per_condition: dict[str, ConditionAudit]
    """The figures of each condition. Rows with no condition are under `all`."""
    per_task: dict[str, TaskAudit]
    """The figures of each task."""
    overall: OverallAudit
    """The agreement over all tasks and conditions."""
    concepts: dict[str, tuple[str, ...]]
    """Each concept, and the concerns that fell under it."""
    differences: tuple[ConditionDifference, ...] = ()
    """Each pair of conditions, compared on each figure."""
    grouped_by: Literal["map", "meaning", "rules"] = "map"
    """How concerns were grouped into concepts."""
    patterns: dict[str, str] = Field(default={}, exclude=True, repr=False)
    """Each concept's pattern, from the map that was given."""
