"""Find the words of a reply that back or oppose each point."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple

from moot.reading.literals import NotALiteralError
from moot.reading.no_vote import without_thinking
from moot.reading.own_reader import json_in
from moot.types.envelope import without_envelope
from moot.types.points import Point

_MOST_PLACES_TRIED = 100
_PRECEDENCE = ("disputed", "agreed", "lone")


class Mark(NamedTuple):
    number: int
    """The point's number, from 1."""
    standing: str
    opposes: bool
    quote: str


class Piece(NamedTuple):
    text: str
    standing: str | None = None
    ending: Sequence[Mark] = ()
    """The marks whose words end here."""


class MarkedReply(NamedTuple):
    pieces: list[Piece]
    """Joined, they are the whole reply."""
    unplaced: list[Mark]
    """The marks whose words are not in the reply letter for letter."""


def mark_reply(output: Any, agent_id: str, points: Sequence[Point]) -> MarkedReply:
    marks = [
        Mark(number, point.standing, opposes, said.quote)
        for number, point in enumerate(points, 1)
        for opposes, side in ((False, point.support), (True, point.against))
        for said in side
        if said.agent_id == agent_id and said.quote
    ]
    text = _as_text(output, marks)
    spans: dict[Mark, range] = {}
    for mark in marks:
        if span := _find(mark.quote, text, taken=set(spans.values())):
            spans[mark] = span
    edges = sorted({0, len(text), *(edge for span in spans.values() for edge in (span.start, span.stop))})
    pieces = []
    for start, end in pairwise(edges):
        covering = [mark for mark, span in spans.items() if start in span]
        standing = min((mark.standing for mark in covering), key=_PRECEDENCE.index, default=None)
        pieces.append(Piece(text[start:end], standing, [mark for mark in covering if spans[mark].stop == end]))
    return MarkedReply(pieces, [mark for mark in marks if mark not in spans])


def _find(quote: str, text: str, taken: set[range]) -> range | None:
    """The same words may also stand inside a longer sentence, which says something else."""

    def rank(span: range) -> tuple[bool, int]:
        before, after = text[max(span.start - 3, 0) : span.start], text[span.stop : span.stop + 2]
        goes_on = bool(re.search(r"\w ?\Z", before)) + bool(quote[-1].isalnum() and re.match(r" ?\w", after))
        return span in taken, goes_on

    places = islice(re.finditer(re.escape(quote), text), _MOST_PLACES_TRIED)
    return min((range(*found.span()) for found in places), key=rank, default=None)


def _as_text(output: Any, marks: Sequence[Mark]) -> str:
    """JSON is laid out without its escapes, since quotes have none."""
    output = without_envelope(output)
    if not isinstance(output, str):
        return "" if output is None else "\n".join(_outline(output))
    text = without_thinking(output) or output
    if text.lstrip().startswith(("{", "[")) and text.rstrip().endswith(("}", "]")):
        with suppress(NotALiteralError):
            if any(mark.quote not in text for mark in marks):
                return "\n".join(_outline(json_in(text)))
    return text


def _outline(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            if isinstance(inner, dict | list) and inner:
                yield f"{key}:"
                yield from (f"  {line}" for line in _outline(inner))
            else:
                yield f"{key}: {next(_outline(inner))}"
    elif isinstance(value, list) and value:
        for item in value:
            yield from (f"{'  ' if at else '- '}{line}" for at, line in enumerate(_outline(item)))
    else:
        yield "none" if value in (None, [], {}) else str(value)
