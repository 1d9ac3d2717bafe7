"""Whether a dissent has been answered: by the seats' own word where they were asked, and else by the later posts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.deliberation.camps import Grouper
from moot.deliberation.markup import own_paragraphs
from moot.deliberation.meanings import MAX_CHARS, Meanings
from moot.deliberation.seat_reply import fields_in
from moot.deliberation.standing import Stand, number_of
from moot.deliberation.substance import content_words
from moot.types.discussion import Post

FEWEST_WORDS = 2
RELATED, RELATED_IF_AIMED = 0.25, 0.05
MOST_REPLIES_READ = 12


class Reply(NamedTuple):
    agent: str
    post: Post


def who_answered(raised: Sequence[Stand], replies: Sequence[Reply], meanings: Meanings) -> str | None:
    """`raised` are the times that one agent made the objection, and `replies` are others' posts since the first."""
    first = raised[0]
    seen = [reply for reply in replies if _could_see(reply.post, first.post) and not reply.post.is_hidden]
    numbers = {number_of(each.post) for each in raised}
    rulings = {
        reply.agent: ruling  # Each seat's latest.
        for reply in seen
        if reply.post.frame is not None
        for number, ruling in fields_in(reply.post.body).rulings.items()
        if number in numbers
    }
    if rulings:
        if 2 * sum(ruling.is_answered for ruling in rulings.values()) <= len(rulings):
            return None
        # A show of hands is no answer: one of them must say what the answer is.
        for agent, ruling in rulings.items():
            grounds = ruling.grounds.removeprefix("because ")
            says_something = ruling.is_answered and len(content_words(grounds)) >= FEWEST_WORDS
            if says_something and meanings.are_grounds(raised[-1].tagged.text, grounds):
                return agent
    return _by_their_words(raised, seen, meanings)


def _could_see(post: Post, earlier: Post) -> bool:
    """The posts of one frame are written at once."""
    return post.frame is None or earlier.frame is None or post.frame > earlier.frame


def _by_their_words(raised: Sequence[Stand], replies: Sequence[Reply], meanings: Meanings) -> str | None:
    """The model reads the replies that point at the objection, and then those that are nearest to it."""
    objection, dissenter = raised[-1].tagged.text, raised[-1].agent
    pointers = [f"@{re.escape(dissenter)}"]
    if len(dissenter) > 2:  # A shorter name may be an ordinary word.
        pointers.append(re.escape(dissenter))
    pointers += [f"#{re.escape(each.post.thread)}" for each in raised if each.post.opens_thread]
    points = re.compile(rf"(?<![\w-])(?:{'|'.join(pointers)})(?![\w-])", re.IGNORECASE)
    ids, words = {each.post.id for each in raised} - {None}, content_words(objection)
    candidates = []
    for agent, post in replies:
        # In plain text, nothing marks a quotation of the objection.
        own = [text for text in own_paragraphs(post.body) if not (post.is_plain_text and text in raised[-1].post.body)]
        is_aimed = post.reply_to in ids or any(map(points.search, own))
        whole = " ".join(own)
        best = sorted(own, key=lambda text: (not points.search(text), -len(words & content_words(text))))[:2]
        for passage in [whole] if len(whole) <= MAX_CHARS else best:
            says_something = len(content_words(points.sub("", passage)) - words) >= FEWEST_WORDS
            if says_something and (is_aimed or len(replies) <= MOST_REPLIES_READ or words & content_words(passage)):
                nearness = meanings.similarity(objection, passage)
                if nearness >= (RELATED_IF_AIMED if is_aimed else RELATED):
                    candidates.append((not is_aimed, -nearness, agent, passage))
    read = sorted(candidates)[:MOST_REPLIES_READ]
    return next((agent for *_, agent, passage in read if meanings.answers(objection, passage)), None)


def who_gave_way(raised: Stand, stands: Sequence[Stand], leading: Sequence[Stand], grouper: Grouper) -> str | None:
    """An objection is met too where those that it opposed have come over to a position that it supports."""
    before = [each for each in stands if each.tagged.tag == "consensus" and each.at < raised.at]
    synthesis = leading[0].tagged.text if leading else None
    if not synthesis or any(each.at < raised.at or not _could_see(each.post, raised.post) for each in leading):
        return None
    held = {each.agent: each.tagged.text for each in before}
    movers = [each.agent for each in leading if each.agent in held]
    if not movers or any(grouper.agree(held[agent], synthesis) for agent in movers):
        return None
    return movers[0] if grouper.agree(raised.tagged.text, synthesis) else None


def is_repeat(objection: str, earlier: str) -> bool:
    """Whether it adds next to nothing to an earlier one, and so is answered where that is."""
    words = content_words(objection)
    return len(words - content_words(earlier)) <= min(0.2 * len(words), 2)
