"""Replies that give one figure may still differ in what they go on to say of it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from moot.kinds.prose import conflicts
from moot.kinds.prose.statement import Statement
from moot.kinds.values.stated import Stated
from moot.reading.afterwords import commentary_in, sentences_after
from moot.reading.reply import Reply
from moot.text import english
from moot.text.value import AMOUNTS, same_value
from moot.text.words import words_of

_SENTENCES_ON_A_FIGURE = 2
_MOST_REMARKS_BY_PAIRS = 12
_FAMILIES = [
    {name: re.compile(pattern, re.IGNORECASE) for name, pattern in family.items()}
    for family in (
        {
            "once": r"\bone[- ](?:time|off)\b",
            "day": r"\bdaily|\b(?:per|each|every) day",
            "week": r"\bweekly|\b(?:per|each|every) week",
            "month": r"\bmonthly|\b(?:per|each|every) month",
            "quarter": r"\bquarterly|\b(?:per|each|every) quarter",
            "year": r"\b(?:annual|year)ly|\b(?:per|each|every) year",
        },
        {"up": "[📈▲↑⬆]", "down": "[📉▼↓⬇]"},
        {
            "dollars": r"\busd\b|dollars",
            "euros": r"\beur(?:os)?\b",
            "pounds": r"\bgbp\b|sterling",
            "yen": r"\b(?:jpy|yen)\b",
        },
    )
]
_SYMBOL = re.compile(r"[^\w\0-\x7f]")
_PAYER = re.compile(r"(?i)\b(\w+) (?:pays|owes|covers|bears)\b|\b(?:paid|payable|borne) by (?:the )?(\w+)")
_OFFERS_ANOTHER = re.compile(r"(?i)^\W*(?:note|caveat|in practice)\b|\bso \W?[\d.,]+\W*$")


def qualifier_in_doubt(winners: Sequence[tuple[Stated, Reply]], quotes: Sequence[str | None]) -> str | None:
    """A sentence that sets another figure against the answer, or qualifies it otherwise than another reply does."""
    said: list[Statement] = []
    for (stated, reply), quote in zip(winners, quotes, strict=True):
        later = [*commentary_in(reply), *sentences_after(reply, quote)]
        if rival := next(_rivals(stated, reply, later), None):
            return rival
        symbols = [] if reply.text.isascii() else _SYMBOL.findall(reply.text, 0, 200)
        if words := " ".join([*symbols, *later[:_SENTENCES_ON_A_FIGURE]]):
            said.append(Statement(words, reply.task))
    # Pairs grow with the square, so each later remark is set against the first few only.
    pairs = ((one, other) for at, one in enumerate(said[:_MOST_REMARKS_BY_PAIRS]) for other in said[at + 1 :])
    return next((other.text for one, other in pairs if _differ(one, other)), None)


def _rivals(stated: Stated, reply: Reply, later: Sequence[str]) -> Iterator[str]:
    """Sentences that turn to a new figure of the same sort."""
    answer = stated.value
    for sentence in later[-1:] if reply.data is not None else later:
        if _OFFERS_ANOTHER.search(sentence) or english.TURNS.intersection(words_of(sentence)):
            figures = Statement(sentence, reply.task).new_figures[-1:]
            alike = (each for each in figures if each.kind in (AMOUNTS if answer.kind in AMOUNTS else (answer.kind,)))
            if any(each.unit in ("", answer.unit) and not same_value(each, answer) for each in alike):
                yield sentence


def _differ(one: Statement, other: Statement) -> bool:
    pairs = zip(_qualifiers(one.text), _qualifiers(other.text), strict=True)
    return any(
        first and second and first.isdisjoint(second) for first, second in pairs
    ) or conflicts.points_the_other_way(one, other)


@lru_cache(maxsize=64)
def _qualifiers(text: str) -> list[set[str]]:
    """The members of each family that the text names, and last who pays."""
    named = [{name for name, pattern in family.items() if pattern.search(text)} for family in _FAMILIES]
    return [*named, {(subject or agent).lower() for subject, agent in _PAYER.findall(text)}]
