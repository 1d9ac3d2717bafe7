"""Where the words of a synthesis came from."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from moot.deliberation.markup import tags_in
from moot.deliberation.seat_reply import draft_in
from moot.deliberation.standing import Stand, number_of
from moot.deliberation.substance import ABOUT_TALKING, content_words
from moot.types.discussion import Post, Source

MOST_SOURCES = 8
DrawsOn = Literal["several_posts", "one_post", "no_post"]


class Origin(NamedTuple):
    draws_on: DrawsOn
    sources: tuple[Source, ...]


def origin_of(
    synthesis: str, question: str, stands: Sequence[Stand], posts: Sequence[Post], agents: Sequence[str]
) -> Origin:
    """The sources lie before the synthesis first appears. A cited post counts only if it has some of the words."""
    drafts = [(at, draft) for at, post in enumerate(posts) if post.is_draft and (draft := draft_in(post.body))]
    appearances = [*drafts, *((stand.at, stand.tagged) for stand in stands)]
    first, tagged = next((at, tagged) for at, tagged in appearances if tagged.text == synthesis)
    wanted = content_words(synthesis) - content_words(question) - ABOUT_TALKING or content_words(synthesis)
    # Other signals would only repeat it.
    held = {
        (at, wanted & content_words(paragraph))
        for at, post in enumerate(posts[:first])
        for paragraph in post.body.split("\n\n")
        if not tags_in(paragraph) and not post.is_draft
    }
    cited = {at for at, words in held if words and number_of(posts[at]) in tagged.refs and posts[at].opens_thread}
    found = sorted(cited | _covering(wanted, held))
    sources = tuple(Source(agent=agents[at], discussion=number_of(posts[at]), post=at) for at in found)
    return Origin(_spread(wanted, {words for _, words in held} or {frozenset()}), sources[:MOST_SOURCES])


def _covering(wanted: frozenset[str], held: Collection[tuple[int, frozenset[str]]]) -> set[int]:
    """The posts that each add most to the words found so far, until none adds two."""
    chosen: set[int] = set()
    while held and len(chosen) < MOST_SOURCES:
        at, words = min(held, key=lambda each: (-len(each[1] & wanted), each[0], sorted(each[1])))
        if len(words & wanted) < 2:
            break
        chosen.add(at)
        wanted -= words
    return chosen


def _spread(wanted: frozenset[str], found: Collection[frozenset[str]]) -> DrawsOn:
    """How many earlier passages it takes to hold nearly all the words that the synthesis adds to the question."""
    first = max(found, key=lambda words: (len(words), sorted(words)))
    if first and len(first) >= 0.8 * len(wanted):
        return "one_post"
    elsewhere = max(len(words - first) for words in found)
    if elsewhere >= min(max(0.15 * len(wanted), 1), 4) and len(first) >= 2:
        return "several_posts"
    return "one_post" if first and len(first) >= len(wanted) / 2 else "no_post"
