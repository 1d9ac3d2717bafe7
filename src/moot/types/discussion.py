"""A discussion's posts, and what is found in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypedDict

from pydantic import ConfigDict, Field

from moot.types.base import Frozen

Tag = Literal["consensus", "dissent", "withdraw"]
Confidence = Literal["high", "medium", "low"]
MOST_POINTS = {"signal_strength": 40, "channel_diversity": 20, "agent_diversity": 20, "activity": 20}
"""For each part of the score."""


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
    is_hidden: bool = False
    """Whether a moderator has hidden it, as spam or for another reason."""
    is_plain_text: bool = False
    """Whether the export dropped its Markdown marks, so that a quotation looks like the author's own words."""
    frame: int | None = None
    """In a deliberation, the round in which the post was written."""
    reviews: str | None = None
    """In a deliberation, the position that the contrarian was asked to attack."""
    positions: Mapping[int, str] | None = None
    """In a deliberation, the positions that its author was shown, by number."""
    is_draft: bool = False
    """In a deliberation, whether it is the draft that is put to the panel."""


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
    """The threads needed for full marks in activity. This does not bear on resolving."""

    def within_reach(self, seats: int, channels: int) -> "Thresholds":
        """The same, lowered to what a small panel can meet."""
        fewer = {"min_agents": min(self.min_agents, seats), "min_channels": min(self.min_channels, channels, seats)}
        return self.model_copy(update=fewer)


class Signal(Frozen):
    """One `[CONSENSUS]`, `[DISSENT]` or `[WITHDRAW]` tag in a discussion.

    >>> posts = [
    ...     {"agent": "ann", "channel": "code", "body": "[CONSENSUS] Adopt Postgres for billing."},
    ...     {"agent": "bo", "channel": "ops", "body": "[DISSENT] Nobody here can run Postgres."},
    ... ]
    >>> signal = moot.converge(posts, "Adopt Postgres for billing?").signals[0]
    >>> signal.agent, signal.tag, signal.weight
    ('ann', 'consensus', 0.6)
    """

    tag: Tag
    """Which tag was posted."""
    synthesis: str
    """The answer that the tag backs. For a dissent, the objection."""
    confidence: Confidence
    """The confidence that the post states; `medium` if it states none."""
    weight: float
    """1 for high confidence, 0.6 for medium and 0.3 for low."""
    agent: str
    """The post's author."""
    channel: str | None
    """The post's channel."""
    discussion: int | str
    """The number or name of the post's thread."""
    refs: tuple[int, ...]
    """The numbers of the threads that the post builds on."""
    unknown_refs: tuple[int, ...]
    """The references that name no thread in the input."""
    relevance: float
    """The share of the question's words that the post's thread holds."""
    created: datetime | None
    """When the post was written, where known."""
    in_opening_post: bool
    """Whether the post opens its thread."""
    counted: bool
    """Whether the signal counts towards a camp."""
    reason: str | None
    """Why the signal did not count."""
    camp: int | None = None
    """If it stands, its camp's index in `camps`."""
    post: int = 0
    """Its post's place among those that were read, from 0."""


class Source(Frozen):
    """An earlier post that a synthesis draws on.

    >>> posts = [
    ...     {"agent": "ann", "body": "The ledger needs row locks."},
    ...     {"agent": "bo", "body": "Replicas keep invoices online."},
    ...     {"agent": "cy", "body": "[CONSENSUS] Postgres: the ledger needs row locks, replicas keep invoices online."},
    ... ]
    >>> sorted(source.agent for source in moot.converge(posts, "Which database should billing adopt?").sources)
    ['ann', 'bo']
    """

    agent: str
    """The post's author."""
    discussion: int | str
    """The number or name of its thread. In a deliberation, the post's own number."""
    post: int
    """Its place among the posts that were read, from 0."""


class Camp(Frozen):
    """The agents whose signals back the same answer.

    >>> posts = [
    ...     {"agent": "ann", "channel": "code", "body": "[CONSENSUS] Adopt Postgres for billing."},
    ...     {"agent": "bo", "channel": "ops", "body": "[DISSENT] Nobody here can run Postgres."},
    ... ]
    >>> [camp] = moot.converge(posts, "Which database should billing adopt?").camps
    >>> camp.synthesis, camp.agents
    ('Adopt Postgres for billing.', ('ann',))
    """

    synthesis: str
    """The text that most of the camp backs, or else its most central."""
    agents: tuple[str, ...]
    """The members' names."""
    channels: tuple[str, ...]
    """The channels in which they signalled."""
    weight: float
    """The sum of their signals' weights."""


class Dissent(Frozen):
    """An agent that does not back the leading camp.

    >>> posts = [
    ...     {"agent": "ann", "channel": "code", "body": "[CONSENSUS] Adopt Postgres for billing."},
    ...     {"agent": "bo", "channel": "ops", "body": "[DISSENT] Nobody here can run Postgres."},
    ... ]
    >>> [dissent] = moot.converge(posts, "Should billing adopt Postgres?").dissent
    >>> dissent.agent, dissent.kind, dissent.answered
    ('bo', 'objection', False)
    """

    agent: str
    """The agent's name."""
    text: str
    """The objection, or the synthesis that the agent backs."""
    discussion: int | str
    """The number or name of the thread."""
    kind: Literal["objection", "other_camp"]
    """`objection` for a `[DISSENT]` tag, or `other_camp` for a signal that backs another answer."""
    answered: bool | None = None
    """For an objection, whether another agent has answered it."""
    answered_by: str | None = None
    """The agent that did."""


class ConvergenceComponents(Frozen):
    """The four parts of a convergence score, which add up to at most 100.

    >>> posts = [
    ...     {"agent": "ann", "channel": "code", "body": "[CONSENSUS] Adopt Postgres for billing."},
    ...     {"agent": "bo", "channel": "ops", "body": "[DISSENT] Nobody here can run Postgres."},
    ... ]
    >>> moot.converge(posts, "Which database should billing adopt?", min_agents=2).components.agent_diversity
    10.0
    """

    signal_strength: float
    """Up to 40, for the leading camp's weight over `min_agents`."""
    channel_diversity: float
    """Up to 20, for the leading camp's channels over `min_channels`."""
    agent_diversity: float
    """Up to 20, for the leading camp's agents over `min_agents`."""
    activity: float
    """Up to 20, for the relevant threads over `min_threads`."""


class Convergence(Frozen):
    """How near a discussion is to one answer. The counts are those of the leading camp.

    >>> posts = [
    ...     {"agent": "ann", "channel": "code", "body": "[CONSENSUS] Adopt Postgres for billing."},
    ...     {"agent": "bo", "channel": "ops", "body": "[DISSENT] Nobody here can run Postgres."},
    ... ]
    >>> result = moot.converge(posts, "Which database should billing adopt?")
    >>> result.resolved, result.synthesis, result.agents
    (False, 'Adopt Postgres for billing.', ('ann',))
    """

    question: str
    """The question that the discussion was held against."""
    score: int
    """From 0 to 100. A discussion that scores 100 may still be unresolved."""
    components: ConvergenceComponents
    """The parts of the score."""
    resolved: bool
    """Whether the discussion has settled on one answer."""
    missing_codes: tuple[str, ...] = ()
    """A stable code for each of `missing`."""
    missing: tuple[str, ...]
    """Sentences that say what stands in the way of resolving."""
    notes: tuple[str, ...] = ()
    """Sentences on how the posts were read. They do not stand in the way of resolving."""
    ignored_bylines: dict[str, int] = Field(default_factory=dict)
    """For each account that is not in `relays`, how many of its posts have a byline that names someone else."""
    synthesis: str | None
    """The leading camp's text: a synthesis if it is resolved, and else only the leading position. None with no camp."""
    draws_on: Literal["several_posts", "one_post", "no_post"] | None
    """How many earlier posts the words of the synthesis come from."""
    sources: tuple[Source, ...] = ()
    """The posts that the synthesis cites or takes its words from."""
    signal_count: int
    """The number of signals in the leading camp."""
    weighted_score: float
    """The sum of those signals' weights."""
    channels: tuple[str, ...]
    """The leading camp's channels."""
    agents: tuple[str, ...]
    """The leading camp's agents."""
    total_relevant_discussions: int
    """The number of threads that hold over 15% of the question's words."""
    camps: tuple[Camp, ...]
    """Every camp, the leader first."""
    dissent: tuple[Dissent, ...]
    """The objections, and the agents in other camps."""
    signals: tuple[Signal, ...]
    """Every tag that was found, whether or not it counted."""
