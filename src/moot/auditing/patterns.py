"""A concept map's patterns, read as JavaScript reads them with only the `i` flag, under a time limit."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from moot.errors import UsageError

SECONDS_A_PATTERN = 1.0
SECONDS_A_CONCERN = 0.001
MAX_SIZE = 100_000
"""The largest size of a pattern with its counted repeats written out, as the engine does when it compiles one."""

_SPECIAL = r"\\^$.*+?()\[\]{}|"
_LITERAL = rf"(?:[^{_SPECIAL}]|\\[{_SPECIAL}])++"
_EXACT = re.compile(rf"\^\(\?:({_LITERAL}(?:\|{_LITERAL})*+)\)\$")
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|c[A-Za-z]|.)"
_TOKEN = re.compile(rf"\\k<\w+>|{_ESCAPE}|\[(?:\\.|[^\]\\])*+\]|\{{(\d+)(?:,\d*)?\}}|.", re.DOTALL)
_IN_CLASS = re.compile(rf"{_ESCAPE}|\[", re.DOTALL)
_CLASS_ESCAPES = {r"\d": "0-9", r"\w": "A-Za-z0-9_"}
_RESPELT = {
    **{escape: f"(?a:{escape})" for escape in (r"\d", r"\D", r"\w", r"\W", r"\b", r"\B")},
    "[^]": r"[\s\S]",
    "[]": "(?!)",
    "{": r"\{",
}


class Hit(NamedTuple):
    concept: str
    concern: str
    inside_word: bool


def exact_pattern(concerns: Iterable[str]) -> str:
    escaped = (re.sub(f"[{_SPECIAL}]", r"\\\g<0>", concern) for concern in concerns)
    return f"^(?:{'|'.join(escaped)})$"


def hits(patterns: Mapping[str, str], concerns: Sequence[str]) -> Iterator[Hit]:
    spellings: dict[str, list[str]] = {}
    for concern in concerns:
        spellings.setdefault(concern.lower(), []).append(concern)
    for concept, pattern in patterns.items():
        # A saved map has a pattern a group. Looking them up spares trying each on every concern.
        if exact := _EXACT.fullmatch(pattern):
            texts = dict.fromkeys(re.sub(r"\\(.)", r"\1", text).lower() for text in re.findall(_LITERAL, exact[1]))
            yield from (Hit(concept, concern, False) for text in texts for concern in spellings.get(text, ()))
        else:
            yield from _search(concept, pattern, concerns)


def _search(concept: str, pattern: str, concerns: Sequence[str]) -> Iterator[Hit]:
    try:
        search = regex.compile(_translate(pattern), regex.IGNORECASE | regex.VERSION0).search
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        cause = getattr(error, "msg", error)
        raise UsageError(f"concept {concept[:60]!r}: its pattern cannot be used: {cause}") from None
    if (found := search("\0")) and not found[0] and "(?" not in pattern:
        raise UsageError(f"concept {concept[:60]!r}: its pattern matches any text at all; look for a stray |")
    deadline = time.monotonic() + SECONDS_A_PATTERN + SECONDS_A_CONCERN * len(concerns)
    for concern in concerns:
        try:
            # By position, as keywords slow a call that is made millions of times.
            found = search(concern, None, None, False, False, SECONDS_A_PATTERN)
            if time.monotonic() > deadline:
                raise TimeoutError
        except (TimeoutError, MemoryError):
            raise UsageError(
                f"concept {concept[:60]!r}: its pattern passed the time limit at {concern[:60]!r}; "
                "simplify it, above all any repeat inside a repeat"
            ) from None
        if found:
            start = found.start()
            edge = concern[start - 1 : start + 1] if start else ""
            yield Hit(concept, concern, len(edge) == 2 and edge.isascii() and edge.isalpha())


def _translate(pattern: str) -> str:
    """The pattern as `regex` spells it. `sizes` has the written-out size of each group that is still open."""
    parts, sizes, last = [], [0], 0
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text == "(":
            sizes.append(0)
        elif text == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        else:
            last = last * int(token[1]) if token[1] else 1  # A count repeats the last item.
            sizes[-1] += last
        if sizes[-1] > MAX_SIZE:
            raise ValueError(f"with its repeats written out, it is longer than the limit of {MAX_SIZE:,}")
        parts.append(_respell(text))
    return "".join(parts)


def _respell(token: str) -> str:
    if token in _RESPELT:
        return _RESPELT[token]
    if token.startswith(r"\k<"):
        return rf"\g{token[2:]}"
    if token.startswith("["):
        return "[" + _IN_CLASS.sub(lambda inner: _CLASS_ESCAPES.get(inner[0]) or _escape(inner[0]), token[1:])
    return _escape(token) if token.startswith("\\") else token


def _escape(token: str) -> str:
    if token == "[":
        return r"\["
    if len(token) == 3:  # A control character, such as \cJ.
        return rf"\x{ord(token[2]) % 32:02x}"
    # To JavaScript, an escaped letter with no meaning is that letter.
    return token[1] if len(token) == 2 and token[1].isalpha() and token[1] not in "bfnrtvsSDW" else token
