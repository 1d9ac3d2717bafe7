"""The audit of a history of panels."""

from typing import Any, Literal

from moot.types.base import Frozen
from moot.types.choice_audit import ChoiceAudit
from moot.types.profile import Estimate


class AgentAudit(Frozen):
    agent_id: str
    model: str | None
    tasks: int
    """Those on which it voted."""
    accuracy: Estimate | None
    """None with no labels."""
    loss_without: float
    """How much of the panel's `measure` is lost without it, on held-out rows. Below 0, the panel does better."""
    echo_group: int | None
    """An index into `echo_groups`."""
    random: bool
    """Whether it answers no better than chance, so that its disagreement is noise and no independence."""
    harshness: float | None = None
    """For ratings, how far it rates below the other judges."""
    correlation: float | None = None
    """For ratings, with the mean of the other judges."""


class PairAudit(Frozen):
    agents: tuple[str, str]
    tasks: int
    agreement: float
    beyond_chance: float
    """Cohen's kappa: 0 is what their habits alone would give, and 1 is always."""
    echo: float
    """From 0 to 1, how far they agree beyond what their skill explains."""
    same_mistake: float | None
    """With labels: of the tasks that either got wrong, the share on which both gave the same wrong answer."""


class SizePoint(Frozen):
    size: int
    measure: Estimate
    """For the best panel of this size, chosen and weighted on other rows."""
    majority: float
    """The same for a plain majority of a random panel of this size."""


class AcceptancePoint(Frozen):
    accepted: float
    """The share of panels, most confident first."""
    error: float


class Mistake(Frozen):
    id: str | int | None
    task: str
    value: Any
    expected: Any
    agents: int


class HistoryAudit(Frozen):
    kind: Literal["history"] = "history"
    finding: str
    notes: tuple[str, ...]
    panels: int
    labelled: int
    seats: int
    effective_votes: float
    """How many independent agents the seats are worth."""
    measure: Literal["accuracy", "agreement"]
    """What `by_size` and `loss_without` measure. With no labels it is agreement with the whole panel's echo-discounted
    result, which is not accuracy."""
    agents: tuple[AgentAudit, ...]
    """Ordered so that agents which echo each other stand side by side."""
    pairs: tuple[PairAudit, ...]
    """Most echoing first. Pairs with no task in common are left out."""
    echo_groups: tuple[tuple[str, ...], ...]
    recommended: tuple[str, ...]
    """The smallest panel that does as well as all."""
    by_size: tuple[SizePoint, ...]
    panel: Estimate | None
    majority: Estimate | None
    best_agent: Estimate | None
    """With labels, the held-out accuracy of the weighted panel, of a plain majority, and of the best member alone."""
    acceptance: tuple[AcceptancePoint, ...]
    """With labels, error against the share accepted, on held-out rows."""
    unanimous_mistakes: tuple[Mistake, ...]
    """The worst few: those on which the most agents voted."""
    unanimous_wrong: int
    alpha: float | None = None
    """For ratings, Krippendorff's alpha (ordinal)."""
    concerns: ChoiceAudit | None = None
    """Where answers state their concerns: how far those overlap, and what each further agent adds."""
