"""Whether two pieces of advice recommend one thing."""

import re

from moot.kinds.prose.statement import MAX_CHARS, Statement
from moot.reading.reservations import is_conditional
from moot.text.words import ENGLISH, stem, word_set, words_of

_END_OF_CLAIM = re.compile(
    r"[.;:!]\s|\s[—–]\s|,?\s(?:because|(?:since|as) (?:it|we|they)|for its)\s|,\s(?:since|as|given)\s"
)
_ENDORSING = word_set(
    """a an the we i d would our us you let s lets it is should must will to for on with use using adopt choose pick go
    run best right fit choice option answer recommend suggest my"""
)
_ASKS_FOR_A_CHOICE = re.compile(r"(?i)\b(?:(?:which|what)(?: \w+){0,4}|who) should\b[^?]*\?\s*$")
_ASKS_MORE = re.compile(r"(?i)\b(?:why|and (?:how|what|which|when|where|who))\b")
_ONLY_A_REASON = re.compile(
    r"(?:,? (?:because|(?:since|as) (?:it|we|they)|for its) [^,.;:\n]*|[.;:] [Ii]t(?:'?s)? [^,.;:\n]*)?\.?"
)
"""One clause and nothing after it. "Since March" is no reason, and a clause set off by commas is followed by more."""
_TURNS = re.compile(
    r"(?i)\b(?:but|however|instead|actually|although|though|otherwise|or|then|also|not|cannot|never|no|too|wrong|"
    r"worse|worst|second|out|avoid)\b|n't|\?"
)


def claim_of(advice: str) -> str:
    """Without its reasons."""
    return _END_OF_CLAIM.split(advice, maxsplit=1)[0]


def name_one_choice(one: str, other: str, question: str) -> bool:
    """Whether both open by endorsing one thing, as "Postgres is the best choice" and "Use Postgres for billing" do."""
    short, long = sorted(map(_choice_in, (one, other)), key=len)
    may_restate = len(short) == 1 and not re.search(r"\bor\b", question)
    asked = re.split(r"[.!:\n]\s", question.strip())[-1]
    given = set(map(stem, words_of(asked))) - ENGLISH.function_words if may_restate else set()
    return bool(short) and [word for word in long if word in short or word not in given] == short


def _choice_in(advice: str) -> list[str]:
    """A capital in mid-sentence marks a name, as in "plan A" and "use Go"."""
    words = re.findall(r"[^\W_]+", claim_of(advice))
    return [
        stem(word) for at, word in enumerate(words) if (word if at and word != "I" else word.lower()) not in _ENDORSING
    ]


def recommend_the_same(one: Statement, other: Statement) -> bool:
    """Only where the task asks for a choice and nothing else, and each gives at most one plain reason."""
    question = one.task.text[-300:]
    if _ASKS_MORE.search(question) or not _ASKS_FOR_A_CHOICE.search(question):
        return False
    for text in (one.text, other.text):
        reasons = text[len(claim_of(text)) :]
        if (
            len(text) > MAX_CHARS
            or is_conditional(text)
            or _TURNS.search(reasons)
            or not _ONLY_A_REASON.fullmatch(reasons)
        ):
            return False
    signs = [re.findall(r"[+#]+", claim_of(statement.text)) for statement in (one, other)]  # C, C++ and C#
    return signs[0] == signs[1] and name_one_choice(one.text, other.text, question)
