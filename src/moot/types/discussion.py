"""A discussion's posts, and what is found in them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypedDict

from pydantic import ConfigDict, Field

from moot.types.base import Frozen

Tag = Literal["consensus", "dissent", "withdraw"]
Confidence = Literal["high", "medium", "low"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    body: str
    thread: str
    channel: str | None = None
    title: str = ""
    author: str | None = None
    """The account that posted it."""
    created: datetime | None = None
    opens_thread: bool = False
    id: str | None = None
    reply_to: str | None = None
    frame: int | None = None
    """Only in a deliberation."""
    reviews: str | None = None
    """In a deliberation, the synthesis that the contrarian was asked to attack."""


class ThresholdSettings(TypedDict, total=False):
    min_agents: int
    min_channels: int
    min_confidence: float
    majority: float
    min_threads: int


class Thresholds(Frozen):
    model_config = ConfigDict(extra="forbid")

    min_agents: int = Field(default=5, ge=1)
    min_channels: int = Field(default=3, ge=1)
    min_confidence: float = Field(default=0.7, ge=0, le=1)
    majority: float = Field(default=0.5, ge=0, lt=1)
    """The leading camp must hold more than this share of the standing signals and dissents."""
    min_threads: int = Field(default=10, ge=1)
    """For full marks in activity. It does not bear on resolving."""


class Signal(Frozen):
    tag: Tag
    synthesis: str
    """For a dissent, the objection."""
    confidence: Confidence
    weight: float
    agent: str
    channel: str | None
    discussion: int | str
    refs: tuple[int, ...]
    unknown_refs: tuple[int, ...]
    """Those that name no thread in the input."""
    relevance: float
    """The share of the question's words that its thread holds."""
    created: datetime | None
    in_opening_post: bool
    counted: bool
    reason: str | None
    """Why it did not count."""


class Camp(Frozen):
    synthesis: str
    agents: tuple[str, ...]
    channels: tuple[str, ...]
    weight: float


class Dissent(Frozen):
    agent: str
    text: str
    discussion: int | str
    kind: Literal["objection", "other_camp"]
    answered: bool | None = None
    """Of an objection."""


class Components(Frozen):
    signal_strength: float
    channel_diversity: float
    agent_diversity: float
    activity: float


class Convergence(Frozen):
    """How near a discussion is to one answer. The counts are those of the leading camp."""

    question: str
    score: int
    components: Components
    resolved: bool
    missing_codes: tuple[str, ...] = ()
    """A stable code for each of `missing`."""
    missing: tuple[str, ...]
    synthesis: str | None
    draws_on: Literal["several_posts", "one_post", "no_post"] | None
    signal_count: int
    weighted_score: float
    channels: tuple[str, ...]
    agents: tuple[str, ...]
    total_relevant_discussions: int
    camps: tuple[Camp, ...]
    dissent: tuple[Dissent, ...]
    signals: tuple[Signal, ...]
