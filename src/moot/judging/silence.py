"""Claims that the sources do not cover something."""

import re
from collections.abc import Sequence

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, terms_of
from moot.reading.task import Task
from moot.text.units import CURRENCY_CODES
from moot.text.words import words_of

_OF_TELLING = frozenset(
    terms_of(
        "document documents documentation source passage context evidence information article record policy text say "
        "mention specify state cover give find list provided available whether anything unfortunately"
    )
)
_SILENT_SOURCES = re.compile(
    r"(?i)\b(?:doc\w*|sources?|passages?|context|evidence|information|articles?|records?|polic(?:y|ies)|text)\b"
    r"[^.]{0,40}\b(?:do(?:es)?(?: not|n't)|is silent|are silent|gives? no|says? nothing)\b"
    r"|\b(?:not|n't|no|nothing)\b[^.]{0,100}\bin the (?:\w+ ){0,2}(?:doc\w*|sources?|passages?|context|information)\b"
)
_AMOUNT_ASKED = re.compile(
    r"\bhow (?P<amount>long|much) (?P<subject>[^,.;]+?) (?:will )?(?:takes?|lasts?|costs?|(?:is|are)(?: [a-z]+)?)"
    r"(?: for)?[,.;]"
)
_DURATIONS = frozenset({"s", "min", "h", "day", "business days", "week", "month", "year"})


def is_about_the_sources(claim: str) -> bool:
    """Whether the claim says that the sources do not cover something, which is an answer where it is true."""
    return bool(_SILENT_SOURCES.search(claim))


def passage_that_does_say(claim: Assertion, found: Sequence[Passage], evidence: Evidence, task: Task) -> Passage | None:
    """A passage that has every word of what is said to be missing, or a word of like meaning."""
    if not is_about_the_sources(claim.text):
        return None
    subject = _subject_of(claim.text) or _subject_of(task.question)
    telling = (passage for passage in found[:3] if all(evidence.has_a_word_like(word, passage) for word in subject))
    return (next(telling, None) or _passage_with_the_amount(claim, found, evidence)) if subject else None


def _passage_with_the_amount(claim: Assertion, found: Sequence[Passage], evidence: Evidence) -> Passage | None:
    """For "how long X takes", a passage on X that gives a duration, whatever its verb. Likewise for "how much"."""
    if not (asked := _AMOUNT_ASKED.search(claim.text)) or not (subject := _subject_of(asked["subject"])):
        return None
    units = _DURATIONS if asked["amount"] == "long" else CURRENCY_CODES
    for passage in found[:3]:
        has_one = any(figure.value.unit.partition("/")[0] in units for figure in passage.figures)
        if has_one and all(evidence.has_a_word_like(word, passage) for word in subject):
            return passage
    return None


def _subject_of(text: str) -> list[str]:
    return [word for word in words_of(text) if set(terms_of(word)) - _OF_TELLING]
