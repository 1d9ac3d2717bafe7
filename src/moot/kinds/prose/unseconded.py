"""What agreeing replies say besides the answer that they agree on."""

from collections import Counter
from collections.abc import Iterator, Sequence

from moot.reading.reply import Reply
from moot.reading.sentences import Sentence


def unseconded_claim(replies: Sequence[Reply], answers: Sequence[str], shown: int) -> str | None:
    """A lone claim in the reply that is handed over, or else in two of the others."""
    lone = lone_claims(replies, answers, fewest_new_words=2)
    return lone.get(shown) or (next(iter(lone.values())) if len(lone) > 1 else None)


def lone_claims(replies: Sequence[Reply], answers: Sequence[str], *, fewest_new_words: int) -> dict[int, str]:
    """By reply, its first sentence whose words no other reply has.

    `answers` holds the words that each reply was counted on.
    """
    task = replies[0].task
    words = [task.content_of(reply.text) for reply in replies]
    users = Counter(word for own in words for word in own)
    lone = {}
    for at, (reply, answer) in enumerate(zip(replies, answers, strict=True)):
        for sentence in _claims(reply):
            new = task.content_of(sentence.text) - task.stems - task.content_of(answer)
            others = (theirs for other, theirs in enumerate(words) if other != at)
            is_shared = all(users[word] > (word in words[at]) for word in new)
            if len(new) >= fewest_new_words and not (is_shared and any(new <= theirs for theirs in others)):
                lone[at] = sentence.quote
                break
    return lone


def unseconded_detail(replies: Sequence[Reply], answers: Sequence[str]) -> str | None:
    """Code, a table's row or a list's item with a word or a figure that no other reply has."""
    task = replies[0].task
    words = [task.content_of(reply.text) for reply in replies]
    users = Counter(word for own in words for word in own)
    for reply, answer, own in zip(replies, answers, words, strict=True):
        known = task.stems | task.content_of(answer)
        for text in (block.text for block in reply.blocks if block.type in ("code", "row", "item")):
            if any(users[word] <= (word in own) for word in task.content_of(text) - known):
                return text
    return None


def remark_on_data(reply: Reply) -> str | None:
    """A claim in the prose around a JSON value, such as "Page 2 is missing."."""
    if not any(map(str.isalpha, reply.text)):
        return None
    if reply.text[0] in "{[":
        prose = reply.text[max(reply.text.rfind("}"), reply.text.rfind("]")) + 1 :]
        return prose.strip() or None
    return next((each.quote for each in _claims(reply) if not {"{", "}", '"'}.intersection(each.text)), None)


def _claims(reply: Reply) -> Iterator[Sentence]:
    return (sentence for sentence in reply.sentences if sentence.is_a_claim)
