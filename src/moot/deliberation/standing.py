"""Who signalled what, and which signals still stand."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from moot.deliberation.camps import Meanings
from moot.deliberation.markup import MAX_SYNTHESIS_CHARS, Tagged, byline, tags_in, without_bylines
from moot.deliberation.substance import content_words, emptiness, is_noncommittal
from moot.types.deliberation import FIRST_SIGNAL_FRAME
from moot.types.discussion import Post

UNKNOWN_AGENT = "unknown"
WEIGHTS = {"high": 1.0, "medium": 0.6, "low": 0.3}
ON_TOPIC_WORDS = 0.5
ON_TOPIC_SIMILARITY = 0.35
UNTITLED_SIMILARITY = 0.2
"""With no title, nothing says that the thread is about something else."""
_BARE_ANSWER = re.compile(r"(?i)(?:yes|no)\W*$")
_OFF_TOPIC = "neither it nor its thread is about the question"


@dataclass
class Stand:
    """One tag in one post."""

    at: int
    """The post's place in the discussion."""
    post: Post
    agent: str
    tagged: Tagged
    reason: str | None = None
    """Why it does not count."""

    @property
    def weight(self) -> float:
        return WEIGHTS[self.tagged.confidence]


def dominant_account(posts: Sequence[Post]) -> list[str | None]:
    """The account, if any, that made more than half of the posts."""
    counts = Counter(post.author and post.author.casefold() for post in posts)
    return [author for author, count in counts.items() if 2 * count > len(posts)]


def agent_of(post: Post, relays: Collection[str | None]) -> str:
    if post.frame is not None:
        return post.author or UNKNOWN_AGENT
    account = post.author and post.author.casefold()
    return ((account in relays and byline(post.body)) or account or UNKNOWN_AGENT).casefold()


def is_in_time(post: Post, since: datetime | None) -> bool:
    return since is None or (post.created is not None and post.created >= since)


def thread_relevance(posts: Sequence[Post], question: str) -> dict[str, float]:
    """For each thread, the share of the question's words that it holds."""
    asked = content_words(question)
    held: dict[str, set[str]] = {}
    for post in posts:
        words = held.setdefault(post.thread, set())
        if len(words) < len(asked):
            words |= asked & content_words(f"{post.title}\n{post.body}")
    return {thread: len(words) / max(len(asked), 1) for thread, words in held.items()}


def find_stands(
    posts: Sequence[Post],
    agents: Sequence[str],
    question: str,
    since: datetime | None,
    relevance: Mapping[str, float],
    meanings: Meanings,
) -> list[Stand]:
    """Every tag, in order. Those with no `reason` stand: an agent's latest, at most."""

    def why_not(post: Post, tagged: Tagged) -> str | None:
        if not is_in_time(post, since):
            return (
                "it is older than the question" if post.created else "it has no time, so may be older than the question"
            )
        if post.frame is not None and post.frame < FIRST_SIGNAL_FRAME:
            return f"signals count from frame {FIRST_SIGNAL_FRAME}"
        if tagged.tag != "consensus":
            return None  # A doubt about where an objection belongs must not clear the way.
        if not tagged.text:
            return "it states no synthesis"
        if is_noncommittal(tagged.text):
            return "it asks or reports, and commits to nothing"
        if relevance[post.thread] > ON_TOPIC_WORDS or (not post.title and _BARE_ANSWER.match(tagged.text)):
            return None
        least = ON_TOPIC_SIMILARITY if post.title else UNTITLED_SIMILARITY
        return None if meanings.similarity(question, tagged.text) >= least else _OFF_TOPIC

    stands = [
        Stand(at, post, agent, tagged, why_not(post, tagged))
        for at, (post, agent) in enumerate(zip(posts, agents, strict=True))
        for tagged in _tags_of(post, question)
    ]
    latest: dict[str, Stand] = {}
    for stand in (stand for stand in stands if stand.reason is None):
        withdraws = stand.tagged.tag == "withdraw"
        if (earlier := latest.get(stand.agent)) and earlier.reason is None:
            earlier.reason = "the agent withdrew it" if withdraws else "the agent signalled again later"
        latest[stand.agent] = stand
        stand.reason = "it is a withdrawal" if withdraws else None
    return stands


def _tags_of(post: Post, question: str) -> list[Tagged]:
    tags = [
        tagged._replace(text=f"{tagged.text} {tagged.sequel}")
        if tagged.sequel and emptiness(tagged.text, question)
        else tagged
        for tagged in tags_in(post.body)
    ]
    if not tags and post.reviews:
        # It was asked to attack the synthesis, and did not stand behind it.
        return [Tagged("dissent", without_bylines(post.body)[:MAX_SYNTHESIS_CHARS], "medium", ())]
    if not tags and post.opens_thread and post.frame is None:
        return [tagged for tagged in tags_in(post.title) if tagged.tag == "dissent"]
    return tags
