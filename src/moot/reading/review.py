"""What each unit of a review does to its verdict: it approves, it holds back, or neither.

To hold back is to require a change, set a condition, report a serious fault that stands or tests that fail or were
not run, or admit to not having seen the thing. The default entailment model tells this through a low-rank adapter,
which `scripts/fit_reviews.py` fits. Without that model, a model of words does, and less well.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.reading.severity import severity_of
from moot.reading.units import Unit
from moot.reading.word_model import chance_that
from moot.types.protocols import Entailer

MOST_UNITS = 400
"""A longer review is not heard out, and so gives no approval."""
HOLDS_BACK, HOLDS_BACK_BY_WORDS, APPROVES = 0.5, 0.5, 0.9
"""The chances from which a unit counts as doing so."""
IF_CALLED_GRAVE = 0.1
"""What its author calls grave holds back at this share of those chances. It may still be "None", or mended."""
_CHARS_OF_CONTEXT, _CHARS_OF_A_UNIT = 110, 320
_SAYS_NONE = re.compile(r"(?i)(?:[^:]{0,40}: )?\W*(?:none(?: \w+)?|nothing|n/a|no|0|false)\W*")


class Heard(NamedTuple):
    unit: Unit
    doubt: float
    """From 1 up, it holds back."""
    approves: bool = False


def hear(units: Sequence[Unit], entailer: Entailer | None) -> list[Heard]:
    in_context = list(zip(units, [None, *units], strict=False))
    if units and entailer and entailer.takes_adapter:
        asked = [as_asked(unit, before) for unit, before in in_context]
        # The end of a long sentence may hold its condition.
        ends = {
            at: (asked[at][0], unit.text[-_CHARS_OF_A_UNIT:])
            for at, unit in enumerate(units)
            if len(unit.text) > _CHARS_OF_A_UNIT
        }
        found = entailer.entail([*asked, *ends.values()], adapter="review")
        at_the_end = {at: each.contradicted for at, each in zip(ends, found[len(units) :], strict=True)}
        doubts = [
            max(each.contradicted, at_the_end.get(at, 0)) / HOLDS_BACK for at, each in enumerate(found[: len(units)])
        ]
        approvals = [each.entailed >= APPROVES for each in found]
    else:
        doubts = [chance_that("holds_back", unit, before) / HOLDS_BACK_BY_WORDS for unit, before in in_context]
        approvals = [False] * len(units)
    return [
        Heard(unit, _weighed(doubt, unit), approves)
        for unit, doubt, approves in zip(units, doubts, approvals, strict=False)
    ]


def _weighed(doubt: float, unit: Unit) -> float:
    if severity_of(unit) not in ("high", "critical"):
        return doubt
    # A heading such as "Blocking issues" holds back only through what stands under it.
    is_only_a_label = unit.place == "heading" and len(unit.words) <= 4
    return 0 if is_only_a_label or _SAYS_NONE.fullmatch(unit.text) else doubt / IF_CALLED_GRAVE


def as_asked(unit: Unit, before: Unit | None) -> tuple[str, str]:
    """A unit as the model is given it."""
    said = "; ".join(f"{column}: {cell}" for column, cell in unit.cells) or unit.text
    return (f"{unit.heading[:60]}: " if unit.heading else "") + said[:_CHARS_OF_A_UNIT], "There is still a problem."
