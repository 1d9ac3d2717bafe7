"""Signals that their authors take back in words, with no tag."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from moot.deliberation.markup import own_paragraphs
from moot.deliberation.meanings import MAX_CHARS, Meanings
from moot.deliberation.standing import WITHDRAWN, Stand, signer_of
from moot.deliberation.substance import content_words
from moot.text.words import sentences_of
from moot.types.discussion import Post

TAKEN_BACK = "the agent took it back later"
FEWEST_SHARED_WORDS, NEAR, SHORT_REPLY_CHARS = 2, 0.5, 900
_AFTERTHOUGHT = re.compile(r"(?i)\W*(?:edit|update|correction)\b")
_OF_ONESELF = re.compile(r"\b(?:I|[Mm]y|me|mine)\b")
_OWN_SIGNAL = re.compile(
    r"(?i)\bmy (?:\w+ )?(?:signal|vote|support|backing|consensus|recommendation)\b"
    r"|\bI(?: \w+|'\w+){0,2} (?:withdraw|retract|no longer|chang\w+ my mind|take (?:\w+ )?back)"
)
_DROPS_AN_OBJECTION = re.compile(
    r"(?i)(?:^|[.!,;:—] ?|\bso )I(?:'m| am| hereby)? (?:withdraw|retract|drop)(?:p?ing)? "
    r"(?:my|the) (?:\w+ )?(?:objection|dissent)(?:[.!]|$)"
)


def take_back(stands: Sequence[Stand], posts: Sequence[Post], agents: Sequence[str], meanings: Meanings) -> None:
    """Give a `reason` to each standing tag that a later post by its author withdraws."""
    by_agent: dict[str, list[int]] = defaultdict(list)
    for at, agent in enumerate(agents):
        by_agent[agent].append(at)
    for stand in (stand for stand in stands if stand.reason is None):
        later = [posts[at] for at in by_agent[stand.agent] if at > stand.at]
        if stand.tagged.tag == "dissent":
            if any(_drops_the_objection(stand, post) for post in later):
                stand.reason = WITHDRAWN
        elif any(meanings.retracts(stand.tagged.text, passage) for passage in _passages(stand, later, meanings)):
            stand.reason = TAKEN_BACK


def _drops_the_objection(stand: Stand, post: Post) -> bool:
    """This clears the way, so it takes the plainest words, from one who is surely the objector."""
    is_the_objector = post.author is not None and signer_of(post, stand.agent) == signer_of(stand.post, stand.agent)
    return is_the_objector and not post.is_hidden and any(map(_DROPS_AN_OBJECTION.search, own_paragraphs(post.body)))


def _passages(stand: Stand, later: Sequence[Post], meanings: Meanings) -> Iterator[str]:
    """A short reply in the same discussion is read whole. In an essay or elsewhere, a sentence must bear on it."""
    yield from filter(_AFTERTHOUGHT.match, own_paragraphs(stand.post.body)[1:])
    signal, words = stand.tagged.text, content_words(stand.tagged.text)

    def turns_on_it(sentence: str) -> bool:
        is_near = len(words & content_words(sentence)) >= FEWEST_SHARED_WORDS and _OF_ONESELF.search(sentence)
        return (
            bool(is_near) and meanings.similarity(signal, sentence) >= NEAR and meanings.contradicts(sentence, signal)
        )

    for post in later:
        sentences = [sentence for paragraph in own_paragraphs(post.body) for sentence in sentences_of(paragraph)]
        is_elsewhere = bool(post.title) and post.title not in (stand.post.title, meanings.question)
        if sum(map(len, sentences)) <= SHORT_REPLY_CHARS and not is_elsewhere:
            yield from _stretches(sentences)
        else:
            yield from (each for each in sentences if _OWN_SIGNAL.search(each) or turns_on_it(each))


def _stretches(sentences: Sequence[str]) -> Iterator[str]:
    """Runs of whole sentences, each short enough for the model to see all of it."""
    stretch = ""
    for sentence in sentences:
        if stretch and len(stretch) + len(sentence) >= MAX_CHARS:
            yield stretch
            stretch = ""
        stretch = f"{stretch} {sentence}".lstrip()
    if stretch:
        yield stretch
