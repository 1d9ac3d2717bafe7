"""What a reply says once it has given its answer, and whether that takes the answer back."""

import re

from moot.reading.final_answer import is_commentary, is_correction
from moot.reading.literals import leaves
from moot.reading.reply import Reply
from moot.text.words import normalise, plain, sentences_of

_MOST_CHARS = 3_000
_RETRACTS = re.compile(
    r"""(?ix)\b(?:take\ (?:that|it|this)\ back | (?:disregard|ignore|forget)\ (?:that|this|the\ above|my\b|what\ i)
        | i\ (?:misread|misunderstood|miscounted|forgot|overlooked|was\ looking\ at) | make\ that
        | (?:that|this|my)(?:\ \w+)?\ (?:is|was)\ (?:wrong|incorrect|outdated))
    | ^\W*(?:edit|update|correction|erratum|p\.?s\.?)\W"""
)


def sentences_after(reply: Reply, quote: str | None) -> list[str]:
    """Those that follow the words that the vote rests on, or the reply's JSON."""
    text = reply.text
    if reply.data is not None:
        rest = text[text.rfind("}") + 1 :].replace("```", "")
    elif reply.marked and (not quote or quote in reply.answer):
        rest = text[reply.marked.end :]
    else:
        rest = text.rpartition(quote)[2] if quote and quote in text else ""
    return _sentences(rest)


def commentary_in(reply: Reply) -> list[str]:
    """The sentences of its JSON fields of reasoning."""
    if reply.data is None:
        return []
    remarks = (value for path, value in leaves(reply.data) if isinstance(value, str) and is_commentary(str(path)))
    return _sentences("\n".join(remarks))


def retraction_in(reply: Reply, quote: str | None) -> str | None:
    later = sentences_after(reply, quote)
    return next((sentence for sentence in later if _RETRACTS.search(sentence) or is_correction(sentence)), None)


def _sentences(text: str) -> list[str]:
    return sentences_of(plain(normalise(text[:_MOST_CHARS]))) if any(map(str.isalpha, text)) else []
