"""`claims`: what a long answer states, sentence by sentence."""

import re
from collections.abc import Iterator

from moot.kinds.points.base import Odds, PointKind, Said
from moot.reading.final_answer import unwrap
from moot.reading.reply import Reply
from moot.reading.units import Unit, units_in, units_of
from moot.reading.word_model import chance_that

IS_A_CLAIM = 0.1
"""The chance from which a unit counts as one."""
_BETWEEN_CLAUSES = re.compile(r"; |, (?:and|but|while|whereas|although|though|yet) (?=(?:\S+ ){3})")
_FEWEST_WORDS_OF_A_CLAUSE = 4


class Claims(PointKind):
    """Only the agreed ones are handed over."""

    name = "claims"
    noun = "claim"
    odds = Odds(intercept=1.49, log_voices=1.07)
    hands_over_lone_points = False
    most_pairs_asked = 140

    def points_in(self, reply: Reply) -> list[Said]:
        inner = unwrap(reply.data)
        units = units_in(inner) if isinstance(inner, str) else units_of(reply)
        return [
            Said(text, quote, is_a_point=_is_a_claim(unit, before))
            for unit, before in zip(units, [None, *units], strict=False)
            if unit.place != "heading" and not unit.text.endswith((":", "?"))
            for text, quote in _clauses(unit)
        ]


def _is_a_claim(unit: Unit, before: Unit | None) -> bool:
    """Whatever does not speak of its author or its reader may be one."""
    is_about_the_reply = not {"i", "you", "me", "my", "your"}.isdisjoint(unit.words)
    return chance_that("is_a_claim", unit, before) >= (IS_A_CLAIM if is_about_the_reply else IS_A_CLAIM / 10)


def _clauses(unit: Unit) -> Iterator[tuple[str, str]]:
    """A sentence's main clauses, each with its quote. A list's "a, b, and c" is not parted."""
    texts, quotes = _BETWEEN_CLAUSES.split(unit.text), _BETWEEN_CLAUSES.split(unit.quote)
    stand_alone = all(len(text.split()) >= _FEWEST_WORDS_OF_A_CLAUSE for text in texts)
    if unit.cells or len(texts) != len(quotes) or not stand_alone or any(", " in text[-40:] for text in texts[:-1]):
        yield ": ".join(cell for _, cell in unit.cells if cell) or unit.text, unit.quote
    else:
        yield from zip(texts, quotes, strict=True)
