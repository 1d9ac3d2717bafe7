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
_QUESTION = re.compile(r"(?:^|(?<=[.!?\n]))[^.!?\n]*+\?")
_STILL_OPEN = re.compile(r"(?i)\b(?:nobody|no one|not|yet to)\b(?: \w+){0,2} (?:answer|address)|\bunanswered\b")


def is_later(post: Post, than: Post) -> bool:
    """Whether a post that comes after another could have seen it. The posts of one frame are written at once."""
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
    if len(dissenter) > 2:
        pointers.append(re.escape(dissenter))
    if post.opens_thread:
        pointers.append(f"#{re.escape(post.thread)}")
    points = re.compile(rf"(?<![\w-])(?:{'|'.join(pointers)})(?![\w-])", re.IGNORECASE)
    for reply in (reply for reply in later if not reply.is_hidden):
        text = _NOT_AN_ANSWER.sub("", without_bylines(reply.body))
        if reply.is_plain_text:  # Nothing marks a quotation of the objection.
            text = "\n\n".join(line for line in text.split("\n\n") if line not in objection and line not in post.body)
        is_aimed = (post.id is not None and reply.reply_to == post.id) or points.search(text)
        text = _QUESTION.sub("", text)
        said = content_words(points.sub("", text)) - common
        takes_it_up = len(said & own) >= max(min(2, len(own)), len(own) / 3, 1)
        if len(said - own) < (2 if takes_it_up else FEWEST_WORDS) or not (takes_it_up or is_aimed):
            continue
        # The paragraph that points at it, or else the one with most of its words.
        passage = max(text.split("\n\n"), key=lambda part: (bool(points.search(part)), len(content_words(part) & own)))
        is_related = takes_it_up or meanings.similarity(objection, points.sub("", passage)) >= RELATED
        if is_related and not _only_seconds(passage, objection, meanings):
            return True
    return False


def _only_seconds(passage: str, objection: str, meanings: Meanings) -> bool:
    if _STILL_OPEN.search(passage):
        return True
    return not _GOES_ON.search(passage) and bool(
        _SECONDS.search(passage) or meanings.entail(passage, objection).entailed >= 0.5
    )


def is_repeat(objection: str, earlier: str) -> bool:
    words = content_words(objection)
    return len(words & content_words(earlier)) >= 0.8 * len(words)
