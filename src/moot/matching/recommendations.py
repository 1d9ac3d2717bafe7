"""Whether two pieces of advice recommend one thing, whatever their reasons."""

import re

from moot.reading.reservations import is_conditional
from moot.reading.statement import MAX_CHARS, Statement
from moot.reading.words import ENGLISH, stem, word_set, words_of

_END_OF_CLAIM = re.compile(r"[.;:!]\s|\s[—–]\s|,?\s(?:because|since|as|given|for its)\s")
_ENDORSING = word_set(
    """a an the we i d would our us you let s lets it is should must will to for on with use using adopt choose pick go
    run best right choice option answer recommend suggest my"""
)
_ASKS_FOR_ONE = re.compile(r"(?i)\b(?:(?:which|what) (?!should)\w+(?: \w+){0,3}|which|who) should\b[^?]*\?\s*$")
_ASKS_WHAT_TO_DO = re.compile(r"(?i)\bwhat should\b[^?]*\?\s*$")
_ASKS_MORE = re.compile(r"(?i)\b(?:why|and (?:how|what|which|when|where|who))\b")
_TURNS = re.compile(
    r"(?i)\b(?:but|however|instead|actually|although|though|otherwise|alternatively|or|then|also|not|never|no)\b|n't|\?"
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
    """Only where the task asks for a choice and nothing else, and neither goes on to qualify its own."""
    question = one.task.text[-300:]
    asks_for_one = _ASKS_FOR_ONE.search(question)
    if _ASKS_MORE.search(question) or not (asks_for_one or _ASKS_WHAT_TO_DO.search(question)):
        return False
    for text in (one.text, other.text):
        reasons = text[len(claim_of(text)) :]
        # A further sentence may be a further step, where steps are asked for.
        is_only_a_reason = asks_for_one or re.fullmatch(r",? (?:because|since) [^.;\n]*\.?|", reasons)
        if len(text) > MAX_CHARS or is_conditional(text) or _TURNS.search(reasons) or not is_only_a_reason:
            return False
    signs = [re.findall(r"[+#]+", claim_of(statement.text)) for statement in (one, other)]  # C, C++ and C#
    return signs[0] == signs[1] and name_one_choice(one.text, other.text, question)
