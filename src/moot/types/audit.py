"""The audit of a history of panels."""

from typing import Any, Literal

from moot.types.base import Frozen
from moot.types.choice_audit import ChoiceAudit
from moot.types.profile import Estimate


class AgentAudit(Frozen):
    """What the audit of a history found about one agent.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> {agent.agent_id: agent.accuracy.value for agent in moot.audit(history).agents}["agent-2"]
    0.5
    """

    agent_id: str
    """The agent's id in the history."""
    model: str | None
    """The agent's model, where the history names one."""
    tasks: int
    """The number of tasks on which the agent voted."""
    accuracy: Estimate | None
    """The share of the agent's votes that were right. None with no labels."""
    loss_without: float
    """How much of the panel's `measure` is lost without the agent, on held-out rows. Below 0, the panel gains."""
    echo_group: int | None
    """An index into the audit's `echo_groups`. None if the agent echoes no other."""
    random: bool
    """Whether the agent does no better than chance, so that its disagreement is noise and not independence."""
    harshness: float | None = None
    """For ratings, how far the agent rates below the other judges."""
    correlation: float | None = None
    """For ratings, the correlation of the agent's ratings with the mean of the other judges."""


class PairAudit(Frozen):
    """How far two agents of a history agree, and whether they err together.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> pair = moot.audit(history).pairs[0]
    >>> pair.agents, pair.agreement, pair.same_mistake
    (('agent-2', 'agent-3'), 1.0, 1.0)
    """

    agents: tuple[str, str]
    """The ids of the two agents."""
    tasks: int
    """The number of tasks on which both voted."""
    agreement: float
    """The share of those tasks on which both gave the same answer."""
    beyond_chance: float
    """Cohen's kappa: 0 is what their habits alone would give, and 1 is always."""
    echo: float
    """From 0 to 1, how far they agree beyond what their skill explains."""
    same_mistake: float | None
    """With labels: of the tasks that either got wrong, the share on which both gave the same wrong answer."""


class SizePoint(Frozen):
    """How well a panel of one size does.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> point = moot.audit(history).by_size[0]
    >>> point.size, point.measure.value
    (1, 1.0)
    """

    size: int
    """The number of seats."""
    measure: Estimate
    """The audit's `measure` for the best panel of this size, chosen and weighted on other rows."""
    majority: float
    """The audit's `measure` for a plain majority of a random panel of this size."""


class AcceptancePoint(Frozen):
    """The error that is left when only the most confident results are accepted.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.audit(history).acceptance[-1]
    AcceptancePoint(accepted=1.0, error=0.0)
    """

    accepted: float
    """The share of panels that are accepted, most confident first."""
    error: float
    """The share of the accepted panels whose winner is wrong."""


class UnanimousMistake(Frozen):
    """A panel on which every vote was for the same wrong answer.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> history.append({"id": "trap", "expected": 7, "answers": [9, 9, 9]})
    >>> [mistake] = moot.audit(history).unanimous_mistakes
    >>> mistake.id, mistake.expected, mistake.agents
    ('trap', 7, 3)
    """

    id: str | int | None
    """The panel's id."""
    task: str
    """The first 500 characters of the task."""
    value: Any
    """The answer that the agents gave."""
    expected: Any
    """The panel's label."""
    agents: int
    """The number of agents that voted."""


class HistoryAudit(Frozen):
    """The audit of a history of panels: how many independent opinions it holds, and which agents to keep.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> audit = moot.audit(history)
    >>> audit.seats, audit.recommended, audit.echo_groups
    (3, ('agent-1',), (('agent-2', 'agent-3'),))
    """

    kind: Literal["history"] = "history"
    """Tells this result from a `ChoiceAudit`."""
    finding: str
    """The result in one sentence."""
    notes: tuple[str, ...]
    """What to bear in mind when reading the figures."""
    panels: int
    """The number of panels that were audited."""
    labelled: int
    """The number of those that say what was right."""
    seats: int
    """The number of agents."""
    effective_votes: float
    """How many independent agents the seats are worth."""
    measure: Literal["accuracy", "agreement"]
    """What `by_size` and `loss_without` measure. With no labels it is agreement with the whole panel's echo-discounted
    result, which is not accuracy."""
    agents: tuple[AgentAudit, ...]
    """An entry for each agent, ordered so that agents which echo each other stand side by side."""
    pairs: tuple[PairAudit, ...]
    """The pairs of agents, most echoing first. Pairs with no task in common are left out."""
    echo_groups: tuple[tuple[str, ...], ...]
    """The ids in each group of agents that echo each other."""
    recommended: tuple[str, ...]
    """The ids of the smallest panel that does as well as the whole."""
    by_size: tuple[SizePoint, ...]
    """How the best panel of each size does."""
    panel: Estimate | None
    """The held-out accuracy of the weighted panel. None with no labels."""
    majority: Estimate | None
    """The accuracy of a plain majority. None with no labels."""
    best_agent: Estimate | None
    """The held-out accuracy of the best member alone. None with no labels."""
    acceptance: tuple[AcceptancePoint, ...]
    """With labels, error against the share accepted, on held-out rows."""
    unanimous_mistakes: tuple[UnanimousMistake, ...]
    """The ten unanimous mistakes on which the most agents voted."""
    unanimous_wrong: int
    """The number of panels on which every vote was for one wrong answer."""
    alpha: float | None = None
    """For ratings, Krippendorff's alpha (ordinal)."""
    concerns: ChoiceAudit | None = None
    """Where answers state their concerns: how far those overlap, and what each further agent adds."""
