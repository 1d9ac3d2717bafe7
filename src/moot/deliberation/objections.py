"""Whether a dissent has been answered."""

import re
from collections.abc import Sequence

from moot.deliberation.markup import without_bylines
from moot.deliberation.substance import content_words
from moot.types.discussion import Post

FEWEST_WORDS = 3
_NOT_AN_ANSWER = re.compile(r"(?im)^\W{0,4}(?:builds on|confidence)\b.*$|^ {0,3}>.*$|\[consensus\]")


def is_later(post: Post, than: Post) -> bool:
    """For posts already in order. Those of one frame are written at once, so none has seen another."""
    return post.frame is None or than.frame is None or post.frame > than.frame


def is_answered(objection: str, dissenter: str, post: Post, later: Sequence[Post], background: str) -> bool:
    """Whether one of others' `later` posts points at the objection and says something, or takes up its own words.

    `background` is what any post would mention: the question and the leading synthesis.
    """
    common = content_words(background)
    own = content_words(objection) - common
    pointers = [rf"@{re.escape(dissenter)}"]
    pointers += [re.escape(dissenter)] * (len(dissenter) > 2)
    pointers += [f"#{re.escape(post.thread)}"] * post.opens_thread
    points = re.compile(rf"(?<![\w-])(?:{'|'.join(pointers)})(?![\w-])", re.IGNORECASE)
    for reply in later:
        text = _NOT_AN_ANSWER.sub("", without_bylines(reply.body))
        said = content_words(points.sub("", text)) - common
        is_aimed = (post.id is not None and reply.reply_to == post.id) or points.search(text)
        takes_it_up = len(said & own) >= max(min(2, len(own)), len(own) / 3, 1)
        if len(said - own) >= (FEWEST_WORDS if is_aimed and not takes_it_up else 2) and (is_aimed or takes_it_up):
            return True
    return False


def is_repeat(objection: str, earlier: str) -> bool:
    words = content_words(objection)
    return len(words & content_words(earlier)) >= 0.8 * len(words)
