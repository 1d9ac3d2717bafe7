"""The result of scoring a panel."""

from typing import Any

from moot.types.base import Frozen
from moot.types.reasons import ReasonCode
from moot.types.vocabulary import BallotStatus, Decision, EngineName, Match, Risk, Status, Strategy


class Ballot(Frozen):
    """What one seat's reply came to."""

    agent_id: str
    status: BallotStatus
    value: Any = None
    kind: str | None = None
    reason: str | None = None
    """Why the reply is no vote."""
    voice: float = 0.0
    """What the seat is worth within its cluster once echoes are discounted, from 0 to 1."""
    echo: str | None = None
    """Why it is worth less than 1, such as "same model as b"."""
    model: str | None = None
    error: str | None = None
    note: str | None = None


class Cluster(Frozen):
    """The seats that gave one answer."""

    size: int
    agent_ids: tuple[str, ...]
    representative: Any
    """One member's whole reply."""
    representative_id: str
    value: Any
    weight: float
    """The cluster's tally under the strategy in use."""
    voices: float


class FieldVote(Frozen):
    """The vote on one field of a record."""

    value: Any
    agreement_score: float
    confidence: float
    dissenters: tuple[str, ...]
    """The agents that gave another value."""
    missing: tuple[str, ...]
    """Those that left the field out."""
    null: tuple[str, ...]
    alternatives: tuple[Any, ...]
    """The other values that were given."""
    alternatives_by: tuple[tuple[str, ...], ...] = ()
    """Who gave each of them."""


class Objection(Frozen):
    agent_id: str
    value: Any
    """What it voted for; None where its reply is no vote, as a conditional approval is not."""
    quote: str


class Usage(Frozen):
    """What a live vote took. None is unknown, which is not zero."""

    calls: int
    seconds: float
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None


class Consensus(Frozen):
    """The winner of a panel, how likely it is to be right, and what to do next."""

    id: str | int | None = None
    status: Status
    consensus_answer: Any
    value: Any
    agreement_score: float
    confidence: float
    independent_voices: float
    false_consensus_risk: Risk
    decision: Decision
    reasons: tuple[str, ...]
    reason_codes: tuple[ReasonCode, ...] = ()
    """One for each of `reasons`. Empty in a result that 0.1.0 stored, which also has no `kind` or `method`."""
    clusters: tuple[Cluster, ...]
    ballots: tuple[Ballot, ...]
    engine: EngineName = "deterministic"
    strategy: Strategy
    match: Match
    kind: str | None = None
    """The kind of answer that was voted on."""
    method: str | None = None
    """A fingerprint of the versions, models, profile and settings that decided the result."""

    passed: bool | None = None
    """Whether the gate lets it through. None with no `require`."""
    vetoed_by: tuple[str, ...] = ()
    objections: tuple[Objection, ...] = ()

    fields: dict[str, FieldVote] | None = None
    """By dotted path, where the ballots are records."""
    disputed: tuple[str, ...] = ()
    assembled: bool = False

    spread: float | None = None
    """For ratings, their weighted mean distance from `value`."""
    estimate: float | None = None
    """For ratings, `value` as a number, before it is rounded to the scale."""

    usage: Usage | None = None

    @property
    def stops_the_pipeline(self) -> bool:
        return self.passed is False or bool(self.vetoed_by)
