"""Who signalled what, and which signals still stand."""

import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from moot.deliberation.camps import IN_DOUBT, Grouper
from moot.deliberation.markup import MAX_SYNTHESIS_CHARS, Tagged, byline, lines_around_tags, tags_in, without_bylines
from moot.deliberation.meanings import Meanings
from moot.deliberation.seat_reply import backing_in, fields_in, names_positions
from moot.deliberation.substance import content_words, is_noncommittal, sets_a_condition, why_empty
from moot.types.deliberation import FIRST_SIGNAL_FRAME
from moot.types.discussion import Post

UNKNOWN_AGENT = "unknown"
WEIGHTS = {"high": 1.0, "medium": 0.6, "low": 0.3}
ON_TOPIC_WORDS = 0.5
ON_TOPIC_SIMILARITY = 0.35
UNTITLED_SIMILARITY = 0.2
"""With no title, nothing says that the thread is about something else."""
_YES_OR_NO = re.compile(r"(?i)(?:yes|no)(?:\W*$|[.,;:!])")
MAY_BE_QUOTED = "it may be a quotation, and its Markdown is lost"
_OFF_TOPIC = "neither it nor its thread is about the question"
WITHDRAWN = "the agent withdrew it"
LAPSED = "it was not renewed in the last frame"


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
    is_new: bool = False
    """Whether its seat says that it is none of the positions that it was shown."""

    @property
    def weight(self) -> float:
        return WEIGHTS[self.tagged.confidence]


def number_of(post: Post) -> int | str:
    return int(post.thread) if post.thread.isdecimal() and len(post.thread) < 16 else post.thread


def account_of(post: Post) -> str:
    return (post.author or UNKNOWN_AGENT).casefold()


def agent_of(post: Post, relays: Collection[str]) -> str:
    """Anyone can write a byline, so it is believed only from an account that the user has named."""
    if post.frame is not None:
        return post.author or UNKNOWN_AGENT
    account = account_of(post)
    return ((account in relays and byline(post.body)) or account).casefold()


def ignored_bylines(posts: Sequence[Post], agents: Sequence[str]) -> dict[str, int]:
    """For each account, how many of its posts name an agent that was not believed. The most come first."""
    accounts = (account_of(post) for post, agent in zip(posts, agents, strict=True) if signer_of(post, agent) != agent)
    return dict(Counter(accounts).most_common())


def signer_of(post: Post, agent: str) -> str:
    """Who the post says that it is from, believed or not."""
    named = byline(post.body) if post.frame is None else None
    return named.casefold() if named else agent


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


def is_near_the_question(text: str, meanings: Meanings) -> bool:
    if _YES_OR_NO.match(text) or not content_words(text).isdisjoint(content_words(meanings.question)):
        return True
    return meanings.similarity(meanings.question, text) >= UNTITLED_SIMILARITY


def find_stands(
    posts: Sequence[Post],
    agents: Sequence[str],
    since: datetime | None,
    relevance: Mapping[str, float],
    grouper: Grouper,
) -> list[Stand]:
    """Every tag, in order. Those with no `reason` stand."""
    meanings = grouper.meanings

    def why_not(post: Post, tagged: Tagged) -> str | None:
        if not is_in_time(post, since):
            return (
                "it is older than the question" if post.created else "it has no time, so may be older than the question"
            )
        if post.frame is not None and post.frame < FIRST_SIGNAL_FRAME:
            return f"signals count from frame {FIRST_SIGNAL_FRAME}"
        if tagged.tag != "consensus":
            return None  # A doubt about where an objection belongs must not clear the way.
        if post.is_hidden:
            return "a moderator has hidden it"
        if not tagged.text:
            return "it states no synthesis"
        if is_noncommittal(tagged.text):
            return "it asks or reports, and commits to nothing"
        if relevance[post.thread] > ON_TOPIC_WORDS:
            return None
        if post.title:
            nearness = (meanings.similarity(meanings.question, text) for text in (post.title, tagged.text))
            return None if max(nearness) >= ON_TOPIC_SIMILARITY else _OFF_TOPIC
        # An answer need not have the question's words.
        is_off = not is_near_the_question(tagged.text, meanings) and meanings.side_of(tagged.text) == "off_the_subject"
        return _OFF_TOPIC if is_off else None

    stands = [
        Stand(at, post, agent, tagged)
        for at, (post, agent) in enumerate(zip(posts, agents, strict=True))
        for tagged in _tags_of(post)
    ]
    for stand in stands:
        _spell_out(stand, grouper)
        stand.reason = stand.reason or why_not(stand.post, stand.tagged)
    _doubt_quotations(stands)
    _keep_latest(stands)
    _let_lapse(stands, posts)
    _uphold(stands, posts)
    return stands


def _spell_out(stand: Stand, grouper: Grouper) -> None:
    """Give a signal the text of the position that it names, or the paragraph that it only leads up to."""
    tagged, shown = stand.tagged, stand.post.positions
    backing = backing_in(tagged.text) if shown is not None and tagged.tag == "consensus" else None
    text = backing.text if backing else tagged.text
    if shown is not None and backing and backing.number is not None:
        if backing.number not in shown:
            stand.reason = "it names a position that is not on the table"
        elif tagged.proviso or _strays_from(shown[backing.number], text, grouper):
            stand.reason = "its words do not back the position that it names"
        text = tagged.text if stand.reason else shown[backing.number]
    elif shown and backing and not backing.is_new and names_positions(text, shown):
        stand.reason = "it does not plainly back one position"
    elif tagged.sequel and tagged.tag == "consensus" and why_empty(text, grouper.meanings):
        text = f"{text} {tagged.sequel}"[:MAX_SYNTHESIS_CHARS].strip()
    if tagged.proviso and tagged.tag == "consensus" and not stand.reason and not sets_a_condition(text):
        text = f"On condition ({tagged.proviso.rstrip('.')}): {text}"
    stand.tagged, stand.is_new = tagged._replace(text=text), bool(backing and backing.is_new)


def _strays_from(position: str, remarks: str, grouper: Grouper) -> bool:
    """Whether the words after a position's number set a condition on it, or give another answer."""
    if not remarks.strip() or remarks.casefold().strip(" .()") in position.casefold():
        return False
    if sets_a_condition(remarks):
        return not sets_a_condition(position)
    is_a_reason = remarks.casefold().startswith(("because", "since", "as "))
    if is_a_reason or why_empty(remarks, grouper.meanings):
        return False
    return grouper.chance(position, remarks) <= IN_DOUBT[0]


def _let_lapse(stands: Sequence[Stand], posts: Sequence[Post]) -> None:
    """In a deliberation, support counts only in the frame in which it is given. An objection stays until answered."""
    last_frame = max((post.frame or 0 for post in posts), default=0)
    for stand in stands:
        if stand.reason is None and stand.tagged.tag == "consensus" and (stand.post.frame or last_frame) < last_frame:
            stand.reason = LAPSED


def _uphold(stands: Sequence[Stand], posts: Sequence[Post]) -> None:
    """An objection outlasts its seat's backing while that seat, or half of those that rule, say that it stands."""
    last = [post for post in posts if post.positions is not None and post.frame == posts[-1].frame]
    open_already = {stand.agent for stand in stands if stand.tagged.tag == "dissent" and stand.reason is None}
    for stand in (each for each in reversed(stands) if last and each.tagged.tag == "dissent"):
        given = ((post.author, fields_in(post.body).rulings.get(int(stand.post.thread))) for post in last)
        upheld = {author: not ruling.is_answered for author, ruling in given if ruling}
        is_upheld = upheld.get(stand.agent) or (upheld and 2 * sum(upheld.values()) >= len(upheld))
        if is_upheld and stand.agent not in open_already:
            stand.reason = None
            open_already.add(stand.agent)


def _doubt_quotations(stands: Sequence[Stand]) -> None:
    """In plain text, a tag may be quoted if a line leads in to it, or if it repeats an earlier one amid other words."""
    if not any(stand.post.is_plain_text for stand in stands):
        return
    earlier: list[str] = []  # Sorted, so that a quotation of a tag's first words is found too.
    for stand in stands:
        said = f"{stand.tagged.tag} {stand.tagged.text}"
        at = bisect_left(earlier, said)
        is_repeat = at < len(earlier) and earlier[at].startswith(said)
        if stand.post.is_plain_text and stand.reason is None and stand.tagged.tag != "dissent":
            prose, lead_ins = lines_around_tags(stand.post.body)
            has_other_words = prose or len(tags_in(stand.post.body)) > 1
            if (is_repeat and has_other_words) or any(line[-1] == ":" or line[-1].isalpha() for line in lead_ins):
                stand.reason = MAY_BE_QUOTED
        if not is_repeat:
            insort(earlier, said)


def _keep_latest(stands: Sequence[Stand]) -> None:
    """An agent's later tag replaces its signal. A dissent is replaced only by one that is surely from the same writer.

    One account may hold several writers: under bylines that are not believed, or as deleted accounts do.
    """
    signals: dict[str, Stand] = {}
    dissents: dict[tuple[str, str], Stand] = {}
    for stand in (stand for stand in stands if stand.reason is None):
        tag, writer = stand.tagged.tag, (stand.agent, signer_of(stand.post, stand.agent))
        replaced = [signals.pop(stand.agent, None)]
        is_anonymous = stand.post.author is None and writer[1] == UNKNOWN_AGENT
        if not is_anonymous and not (stand.post.is_hidden and tag == "withdraw"):
            replaced.append(dissents.pop(writer, None))
        for earlier in filter(None, replaced):
            earlier.reason = WITHDRAWN if tag == "withdraw" else "the agent signalled again later"
        if tag == "consensus":
            signals[stand.agent] = stand
        elif tag == "dissent":
            dissents[writer] = stand
        else:
            stand.reason = "it is a withdrawal"


def _tags_of(post: Post) -> list[Tagged]:
    tags = [] if post.is_draft else list(tags_in(post.body, was_asked=post.positions is not None))
    if not tags and post.reviews:
        # It was asked to attack the position, and did not stand behind it.
        return [Tagged("dissent", without_bylines(post.body)[:MAX_SYNTHESIS_CHARS], "medium", ())]
    if not tags and post.opens_thread and post.frame is None:
        return [tagged for tagged in tags_in(post.title) if tagged.tag == "dissent"]
    # A seat's reply is one act, so an objection in it is not undone by a tag that follows.
    return sorted(tags, key=lambda tagged: tagged.tag == "dissent") if post.frame is not None else tags
