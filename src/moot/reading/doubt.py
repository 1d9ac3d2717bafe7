"""Whether a reply doubts its own answer."""

import re
from typing import NamedTuple

from moot.reading.literals import leaves
from moot.reading.reply import Reply
from moot.text.words import ends_of, expand_negations, finder_in, normalise

SURE_ENOUGH = 0.7
"""A stated confidence below this is doubt."""
UNSPECIFIED = 0.5
"""The confidence of a reply that doubts itself in words."""
_ENDS_CHARS = 300
"""A long reply is searched at its two ends. In between, second thoughts are only working."""
_LEVELS = {"very low": 0.15, "low": 0.3, "medium": 0.6, "moderate": 0.6}
_STATED = re.compile(
    r"""(?:confidence|certainty)(?:[ _](?:level|score))?\W{0,6}(?:is\ |of\ |about\ |~)*
        (?P<after>\d[\d.]*+\ ?+(?:%|/\ ?\d+)?+|(?:very\ low|low|medium|moderate)\b)
    | (?P<before>\d+\ ?%|very\ low|\blow)\ (?:confident|confidence(?!\ interval|\ level)|sure|certain)\b""",
    re.VERBOSE,
)
_HEDGE = re.compile(
    r"""(?<!\w)(?:(?:just|only|best|my|wild|educated|rough|a)\ guess\b
    | (?:i|just)(?:'m|\ am)?(?:\ \w+)?\ guess(?:ed|ing)\b
    | coin\ (?:flip|toss)(?=\)|$) | illegible | untested | unverified | from\ memory | made-up | is\ a\ placeholder
    | ^(?:maybe|perhaps|possibly|it\ (?:might|may|could)\ be)\b
    | i(?:'m|\ am)\ (?:not\ (?:\w+\ )?(?:sure|certain|confident)|unsure|uncertain)
    | (?:though|but)\ i\ (?:can|could)\ not\ \w+
    | i\ (?:could|may|might)\ be\ (?:wrong|mistaken)
    | (?:i|we)\ (?:have|did|could|can)\ not\ (?:\w+\ )?(?:run|test|verif|confirm|check|open|read\b|access)
    | tests?\ (?:(?:were|was|have|has)\ )?not\ (?:been\ |yet\ )*(?:run|executed))""",
    re.VERBOSE,
)
_CUES = (
    *("guess", "coin ", "illegible", "untest", "unverif", "memory", "made-up", "placeholder", "maybe", "perhaps"),
    *("possibly", "might be", "may be", "could be", "unsure", "uncertain"),
)
_STATING_CUES = ("confiden", "certain", " sure")
_UNABLE_CUES = ("i'm not", "i am not", "have not", "did not", "could not", "can not", "test")


class Doubt(NamedTuple):
    quote: str
    confidence: float


def doubt_in(reply: Reply) -> Doubt | None:
    fields = reply.data.values() if isinstance(reply.data, dict) else ()
    if fields and all(value in (None, "unknown", "Unknown", "N/A") for value in fields):
        return Doubt("every field is null or unknown", UNSPECIFIED)
    text = reply.text or "\n".join(f"{path}: {value}" for path, value in leaves(reply.data))
    if len(text) < 8:
        return None
    lower = normalise(ends_of(text, _ENDS_CHARS, "\n").lower())
    is_there = finder_in(lower)
    if is_there("n't") or is_there("cannot"):
        is_there = finder_in(lower := expand_negations(lower))
    if any(map(is_there, _STATING_CUES)):
        for stated in _STATED.finditer(lower):
            if (confidence := _as_share(stated["after"] or stated["before"])) < SURE_ENOUGH:
                return Doubt(stated[0], confidence)
    may_hedge = any(map(is_there, _CUES)) or (is_there("not ") and any(map(is_there, _UNABLE_CUES)))
    hedge = _HEDGE.search(lower) if may_hedge else None
    return Doubt(hedge[0], UNSPECIFIED) if hedge else None


def _as_share(written: str) -> float:
    """From "0.3", "30%", "3/10" or "low". A bare number above 1 is out of 10, or else of 100."""
    if written in _LEVELS:
        return _LEVELS[written]
    number, _, whole = written.rstrip("%. ").partition("/")
    try:
        size = float(number)
    except ValueError:
        return 1.0
    if whole:
        return size / float(whole) if float(whole) else 1.0
    if "%" in written or size > 10:
        return size / 100
    return size / 10 if size > 1 else size
