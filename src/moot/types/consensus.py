"""The result of scoring a panel."""

from typing import Any

from moot.types.base import Frozen
from moot.types.points import Point
from moot.types.reasons import ReasonCode
from moot.types.verification import Verification
from moot.types.vocabulary import BallotStatus, Decision, EngineName, Match, ReadBy, Risk, Status, Strategy


class Ballot(Frozen):
    """What one seat's reply came to: a vote, or the reason that there is none.

    >>> result = moot.score("What is 6 * 7?", ["It comes to 42.", ""])
    >>> [(ballot.status, ballot.value) for ballot in result.ballots]
    [('voted', '42'), ('empty', None)]
    """

    agent_id: str
    """The seat's id."""
    status: BallotStatus
    """`voted`, or why the seat cast no vote."""
    value: Any = None
    """The final answer that was read from the reply. None with no vote."""
    kind: str | None = None
    """The kind of that answer, such as `number`."""
    reason: str | None = None
    """Why the reply is no vote."""
    quote: str | None = None
    """The words of the reply that `value` came from."""
    read_by: ReadBy | None = None
    """How they were found: the reply is only that, its author marked them, moot inferred them, or a chat model did."""
    voice: float = 0.0
    """What the seat is worth within its cluster once echoes are discounted, from 0 to 1."""
    echo: str | None = None
    """Why `voice` is less than 1, such as "same model as b"."""
    model: str | None = None
    """The model that wrote the reply, where known."""
    error: str | None = None
    """In a live vote, what went wrong with the call."""
    note: str | None = None
    """In a live vote, anything else of note, such as a setting that the server rejected."""


class Cluster(Frozen):
    """The seats that gave one answer.

    >>> leader = moot.score("How many legs has a cat?", ["4", "four", "5"]).clusters[0]
    >>> leader.value, leader.agent_ids
    ('4', ('agent-1', 'agent-2'))
    """

    size: int
    """The number of members."""
    agent_ids: tuple[str, ...]
    """The members' ids."""
    representative: Any
    """The whole reply of the most typical member."""
    representative_id: str
    """That member's id."""
    value: Any
    """The final answer alone."""
    weight: float
    """The cluster's tally under the strategy in use."""
    voices: float
    """How many independent opinions the members are worth, once echoes are discounted."""
    verification: Verification | None = None
    """What your own check said of it. None with no `verify`."""


class FieldVote(Frozen):
    """The vote on one field of a record.

    >>> answers = [{"output": {"total": total}} for total in (20, 20, 25)]
    >>> vote = moot.score("Extract the bill.", answers, by_field=True).fields["total"]
    >>> vote.value, vote.dissenters, vote.alternatives
    (20, ('agent-3',), (25,))
    """

    value: Any
    """The winning value."""
    agreement_score: float
    """The share of the seats that gave the winning value."""
    confidence: float
    """The probability that the winning value is right."""
    dissenters: tuple[str, ...]
    """The agents that gave another value."""
    missing: tuple[str, ...]
    """The agents that left the field out."""
    null: tuple[str, ...]
    """The agents that gave null."""
    alternatives: tuple[Any, ...]
    """The other values that were given."""
    alternatives_by: tuple[tuple[str, ...], ...] = ()
    """For each of `alternatives`, the agents that gave it."""


class Objection(Frozen):
    """A seat that did not vote for the value that a gate requires.

    >>> result = moot.score("Merge it?", ["approve", "approve", "block"], require="approve", veto="block")
    >>> [(objection.agent_id, objection.value) for objection in result.objections]
    [('agent-3', 'block')]
    """

    agent_id: str
    """The seat's id."""
    value: Any
    """The seat's vote. None where the reply is no vote, such as a conditional approval."""
    quote: str
    """The seat's objection, in its own words."""


class Usage(Frozen):
    """What a live vote took. A total is None if any call's share of it is unknown.

    >>> usage = moot.Panel({"ann": lambda prompt: "4", "bo": lambda prompt: "4"}).vote_sync("What is 2 + 2?").usage
    >>> usage.calls, usage.cost
    (2, None)
    """

    calls: int
    """The number of calls that were started."""
    seconds: float
    """The time from start to end."""
    input_tokens: int | None
    """The tokens that were sent."""
    output_tokens: int | None
    """The tokens that came back."""
    cost: float | None
    """The cost, in the currency of the seats' prices."""


class Consensus(Frozen):
    """The winner of a panel, how likely it is to be right, and what to do next.

    >>> result = moot.score("How many legs has a cat?", ["4", "four", "It has 4 legs.", "5"])
    >>> result.status, result.value, result.agreement_score
    ('decided', '4', 0.75)
    """

    id: str | int | None = None
    """The panel's id, if it has one."""
    status: Status
    """`decided`, `tie` or `no_quorum`."""
    consensus_answer: Any
    """The whole reply of the leading cluster's most typical member."""
    value: Any
    """The leading answer alone, such as "5 km" or a JSON value. None only with no vote at all."""
    agreement_score: float
    """The members of the leading cluster, as a share of the seats that were asked."""
    confidence: float
    """The probability that the leading answer is right."""
    independent_voices: float
    """What the leading cluster's members are worth, once echoes are discounted."""
    false_consensus_risk: Risk
    """The risk that the agreement is one mistake repeated: `low`, `medium` or `high`."""
    decision: Decision
    """`accept`, `verify` or `escalate`. `accept` means that the answer can be trusted, not that it is a yes."""
    reasons: tuple[str, ...]
    """Sentences that explain the result, the deciding one first."""
    reason_codes: tuple[ReasonCode, ...] = ()
    """A stable code for each of `reasons`. Empty in a result stored by 0.1.0, which also has no `kind` or `method`."""
    clusters: tuple[Cluster, ...]
    """The groups of seats that gave the same answer, the leader first."""
    ballots: tuple[Ballot, ...]
    """A ballot for each seat, in the panel's order."""
    engine: EngineName = "deterministic"
    """`llm` where a chat model took part, and otherwise `deterministic`."""
    strategy: Strategy
    """How votes were counted."""
    match: Match
    """How answers were compared."""
    kind: str | None = None
    """The kind of answer that was voted on."""
    method: str | None = None
    """A fingerprint of the versions, models, profile and settings that decided the result."""

    passed: bool | None = None
    """Whether the gate lets the result through. None with no `require` or `stop_on`."""
    vetoed_by: tuple[str, ...] = ()
    """The agents that cast a veto."""
    objections: tuple[Objection, ...] = ()
    """The seats that did not vote for the required value."""

    fields: dict[str, FieldVote] | None = None
    """For records and tool calls, the vote on each field or argument, by dotted path."""
    disputed: tuple[str, ...] = ()
    """For records, the paths with no safe winner, which a person should check; for calls, any that differ."""
    assembled: bool = False
    """For records, whether `value` was put together from fields, and no agent gave it whole."""

    spread: float | None = None
    """For ratings, estimates and probabilities, their weighted mean distance from `value`."""
    estimate: float | None = None
    """For those kinds, `value` as a number, before a rating is rounded to its scale."""

    points: tuple[Point, ...] | None = None
    """For findings and claims, each one with who backs and opposes it, the strongest first."""

    usage: Usage | None = None
    """What a live vote took. None for recorded answers."""

    @property
    def stops_the_pipeline(self) -> bool:
        """Whether a gate did not pass, or a veto was cast."""
        return self.passed is False or bool(self.vetoed_by)
