"""Whether a dissent has been answered."""

import re
from collections.abc import Sequence

from moot.deliberation.camps import Meanings
from moot.deliberation.markup import without_bylines
from moot.deliberation.substance import content_words
from moot.types.discussion import Post

FEWEST_WORDS = 3
RELATED = 0.15
_SECONDS = re.compile(
    r"(?i)\+1\b|\b(?:I (?:\w+ )?(?:agree|share|second)|(?:is|are|'re) right|(?:good|fair|valid) (?:point|concern)|"
    r"same (?:concern|worry)|worries me|me too|exactly|agreed|seconded)\b"
)
_GOES_ON = re.compile(r"(?i)\b(?:but|however|yet|so|instead|therefore|we (?:will|can|could)|we'll|let's|propose)\b")
_NOT_AN_ANSWER = re.compile(r"(?im)^\W{0,4}(?:builds on|confidence)\b.*$|^ {0,3}>.*$|\[consensus\]")


def is_later(post: Post, than: Post) -> bool:
    """For posts already in order. Those of one frame are written at once, so none has seen another."""
    return post.frame is None or than.frame is None or post.frame > than.frame


def is_answered(
    objection: str, dissenter: str, post: Post, later: Sequence[Post], background: str, meanings: Meanings
) -> bool:
    """Whether one of others' `later` posts takes up the objection's words, or points at it and keeps to its subject.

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
        if _SECONDS.search(text) and not _GOES_ON.search(text):
            continue
        if takes_it_up and len(said - own) >= 2:
            return True
        if is_aimed and len(said - own) >= FEWEST_WORDS:
            passages = [part for part in text.split("\n\n") if points.search(part)] or [text]
            if any(meanings.similarity(objection, points.sub("", part)) >= RELATED for part in passages[:5]):
                return True
    return False


def is_repeat(objection: str, earlier: str) -> bool:
    words = content_words(objection)
    return len(words & content_words(earlier)) >= 0.8 * len(words)
