"""A deliberation's transcript, and its result."""

import json
from datetime import datetime
from typing import Any, Literal

from moot.types.base import Frozen
from moot.types.consensus import Consensus, Usage
from moot.types.discussion import Convergence, Dissent, Post, Thresholds
from moot.types.envelope import without_envelope
from moot.types.panel import Answer
from moot.types.vocabulary import Risk

BLIND_FRAME = 0
FIRST_SYNTHESIS_FRAME = 3
FIRST_SIGNAL_FRAME = 5
CONTRARIAN = "contrarian"
Stop = Literal["resolved", "frames", "budget", "no_replies"]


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


class Turn(Frozen):
    """One seat's reply, or failure, in one frame. Each later line of a transcript is one."""

    frame: int
    number: int
    """What other posts refer to it by."""
    channel: str | None = None
    answer: Answer
    reviews: str | None = None
    created: datetime
    usage: Usage
    charged: tuple[int, float] = (0, 0)
    """The tokens and cost held against the budget, which are the most possible where they are unknown."""

    @property
    def agent(self) -> str:
        return self.answer.agent_id

    @property
    def text(self) -> str | None:
        """None if the seat failed."""
        output = without_envelope(self.answer.output)
        if output is None or self.answer.status:
            return None
        # A blind vote may be JSON. Sorted, its answer comes before its reasoning, and survives shortening.
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, sort_keys=True)
        return text if text.strip() else None

    def as_post(self, question: str) -> Post:
        return Post(
            body=self.text or "",
            thread=str(self.number),
            channel=self.channel,
            title=question,
            author=self.agent,
            created=self.created,
            opens_thread=True,
            frame=self.frame,
            reviews=self.reviews,
        )


class Move(Frozen):
    agent: str
    blind: Any
    final: str | None
    moved: bool | None
    """None where it gave no blind answer or no last word, or the two could not be compared."""
    reason: str | None


class Frame(Frozen):
    number: int
    score: int
    posts: int
    failed: int
    synthesis: str | None


class Deliberation(Frozen):
    question: str
    resolved: bool
    stopped: Stop
    synthesis: str | None
    minority_report: tuple[Dissent, ...]
    false_consensus_risk: Risk
    reasons: tuple[str, ...]
    blind_vote: Consensus
    moves: tuple[Move, ...]
    convergence: Convergence
    frames: tuple[Frame, ...]
    cast: dict[str, str]
    turns: tuple[Turn, ...]
    usage: Usage
    transcript: str
