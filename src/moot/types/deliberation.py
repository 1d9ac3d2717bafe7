"""A deliberation's transcript, and its result."""

import json
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field

from moot.types.base import Frozen
from moot.types.consensus import Consensus, Usage
from moot.types.discussion import Convergence, Dissent, Post, Source, Thresholds
from moot.types.envelope import without_envelope
from moot.types.panel import Answer
from moot.types.vocabulary import Risk

BLIND_FRAME = 0
FIRST_SYNTHESIS_FRAME = 3
FIRST_SIGNAL_FRAME = 5
CONTRARIAN = "contrarian"
Stop = Literal["resolved", "stalled", "frames", "budget", "no_replies"]


class Archetype(NamedTuple):
    role: str
    """What a seat that plays it is told to do."""
    agrees: str = ""
    """How readily it is told to agree."""


class Setup(Frozen):
    """A transcript's first line: all that a resumed run must have in common with it."""

    question: str
    cast: dict[str, str]
    """Each agent's archetype, in seat order."""
    seats: str
    """A digest of the seats and of what they are shown."""
    channels: tuple[str, ...]
    thresholds: Thresholds

    @property
    def contrarians(self) -> list[str]:
        return [agent for agent, archetype in self.cast.items() if archetype == CONTRARIAN]

    @property
    def reachable_thresholds(self) -> Thresholds:
        return self.thresholds.within_reach(len(self.cast), len(self.channels))


class Turn(Frozen):
    """One seat's reply, or failure, in one frame. Each line of a transcript after the first is a turn.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "MySQL"}
    >>> turn = moot.deliberate(seats, "Which database?", frames=1).turns[0]
    >>> turn.frame, turn.agent, turn.text
    (0, 'ann', 'Postgres')
    """

    frame: int
    """The round, from 1. Frame 0 is the blind vote."""
    number: int
    """The number by which other posts refer to this one."""
    channel: str | None = None
    """Where the reply was posted. None in the blind vote."""
    answer: Answer
    """The reply, or why there is none."""
    reviews: str | None = None
    """In a challenge, the position that the contrarian was asked to attack."""
    positions: dict[int, str] | None = None
    """In a signalling frame, the positions that the seat was shown, by number."""
    is_draft: bool = False
    """Whether it is the draft that is put to the panel."""
    created: datetime
    """When the reply came."""
    usage: Usage
    """What the turn took."""
    charged: tuple[int, float] = (0, 0)
    """The tokens and cost held against the budget. Where they are unknown, the most that they could be."""

    @property
    def agent(self) -> str:
        """The seat's id."""
        return self.answer.agent_id

    @property
    def text(self) -> str | None:
        """The text of the reply. None if the seat failed."""
        output = without_envelope(self.answer.output)
        if output is None or self.answer.status:
            return None
        # A blind vote may be JSON. Sorted, its answer comes before its reasoning, and survives shortening.
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, sort_keys=True)
        return text if text.strip() else None


def post_of(turn: Turn, question: str) -> Post:
    """The turn as a post that opens its own thread."""
    return Post(
        body=turn.text or "",
        thread=str(turn.number),
        channel=turn.channel,
        title=question,
        author=turn.agent,
        created=turn.created,
        opens_thread=True,
        frame=turn.frame,
        reviews=turn.reviews,
        positions=turn.positions,
        is_draft=turn.is_draft,
    )


class AgentMove(Frozen):
    """Whether one agent changed its mind between the blind vote and the end of a deliberation.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "MySQL"}
    >>> move = moot.deliberate(seats, "Which database?", frames=1).moves[0]
    >>> move.agent, move.blind, move.moved
    ('ann', 'Postgres', None)
    """

    agent: str
    """The agent's id."""
    blind: Any
    """The agent's answer in the blind vote."""
    final: str | None
    """The agent's last signal or objection. None if it gave none."""
    moved: bool | None
    """Whether the two differ. None where one is missing, or they could not be compared."""
    reason: str | None
    """The reason that the agent gave for changing its mind, if any."""
    deference: str | None = None
    """What it said in place of a reason, such as that the others agree."""


class Position(Frozen):
    """An answer that was on the table in a deliberation.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "Postgres"}
    >>> [position] = moot.deliberate(seats, "Which database?", frames=5).positions
    >>> position.number, position.text
    (1, 'Postgres')
    """

    number: int
    """Seats back it as `P1`, `P2` and so on."""
    text: str
    """What it says."""
    origin: Literal["draft", "blind_vote", "signal"]
    """Where it came from."""


class Stance(Frozen):
    """Where one seat stood after a signalling frame.

    >>> seats = {"ann": lambda prompt: "[CONSENSUS] Use Postgres.", "bo": lambda prompt: "Missing: a load test."}
    >>> stances = moot.deliberate(seats, "Which database?", frames=5).frames[-1].stances
    >>> stances["ann"].kind, stances["bo"].text
    ('backs', 'a load test.')
    """

    kind: Literal["backs", "objects", "waits", "silent", "failed"]
    """A seat that `waits` has said what it is missing. One that is `silent` replied, and took no stance."""
    position: int | None = None
    """The number of the position that it backs."""
    text: str | None = None
    """Its objection, or what it is missing."""


class FrameSummary(Frozen):
    """Where a deliberation stood after one frame, or round of posts.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "MySQL"}
    >>> [frame] = moot.deliberate(seats, "Which database?", frames=1).frames
    >>> frame.number, frame.posts, frame.failed
    (1, 2, 0)
    """

    number: int
    """The round, from 1."""
    score: int
    """The convergence score so far, from 0 to 100."""
    posts: int
    """The number of replies in this frame."""
    failed: int
    """The number of calls in this frame that gave no reply."""
    synthesis: str | None
    """The leading camp's text so far, if there is a camp."""
    stances: dict[str, Stance] = Field(default_factory=dict)
    """Where each seat stood. Empty before the first signalling frame."""


class Deliberation(Frozen):
    """The result of `moot.deliberate`: what the seats came to, and how far to trust it.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "MySQL"}
    >>> result = moot.deliberate(seats, "Which database?", frames=1)
    >>> result.resolved, result.blind_vote.status, result.false_consensus_risk
    (False, 'tie', 'high')
    """

    question: str
    """The question that was discussed."""
    resolved: bool
    """Whether the discussion settled on one answer."""
    stopped: Stop
    """Why the run ended: `resolved`, `stalled`, the limit of `frames` or `budget`, or `no_replies`."""
    synthesis: str | None
    """The leading camp's text: a synthesis if it is resolved, and else only the leading position. None with no camp."""
    sources: tuple[Source, ...] = ()
    """The posts that the synthesis cites or takes its words from."""
    positions: tuple[Position, ...] = ()
    """Every position that was on the table."""
    minority_report: tuple[Dissent, ...]
    """The objections, and the agents in other camps."""
    false_consensus_risk: Risk
    """The risk that the agents only followed each other: `low`, `medium` or `high`."""
    reasons: tuple[str, ...]
    """Sentences that explain the risk."""
    blind_vote: Consensus
    """The consensus before any discussion."""
    moves: tuple[AgentMove, ...]
    """For each agent, whether it changed its mind."""
    convergence: Convergence
    """The final score in full."""
    frames: tuple[FrameSummary, ...]
    """A summary of each round."""
    cast: dict[str, str]
    """Each agent's archetype."""
    turns: tuple[Turn, ...]
    """Every reply and failure, in order."""
    usage: Usage
    """What the whole deliberation took."""
    transcript: str
    """The path of the transcript."""
    memory: str | None = None
    """The folder of the agents' memory files. None if the run had no memory."""
