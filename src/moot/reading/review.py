"""What each unit of a review does to its verdict: it approves, it holds back, or neither.

To hold back is to require a change, set a condition, report a serious fault that stands or tests that fail or were
not run, or admit to not having seen the thing. The default entailment model tells this through a low-rank adapter,
which `scripts/fit_reviews.py` fits. A model of words has a share in it, and without the adapter tells it alone.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.reading.severity import severity_named, severity_of
from moot.reading.task import Task
from moot.reading.units import Unit
from moot.reading.word_model import chance_that
from moot.types.protocols import Entailer

MOST_UNITS = 400
"""A longer review is not heard out, and so gives no approval."""
HOLDS_BACK, HOLDS_BACK_ALONE, HOLDS_BACK_BY_WORDS, APPROVES = 0.4, 0.75, 0.3, 0.9
"""The chances from which a unit counts as doing so."""
SHARE_OF_WORDS = 0.4
IF_CALLED_GRAVE = 0.1
"""What its author calls grave holds back at this share of those chances. It may still be "None", or mended."""
IF_CALLED_A_NIT = 1.5
"""What its author calls a nit takes that many times those chances."""
_WORTH_A_SECOND_LOOK, _CHARS_OF_A_TASK = 0.02, 90
_HYPOTHESIS = "There is still a problem."
"""Through the adapter, a unit that holds back entails it, and one that approves contradicts it."""
_SAYS_NONE = re.compile(r"(?i)(?:[^:]{0,40}: )?\W*(?:none(?: \w+)?|nothing|n/a|no|0|false)\W*")
_OF_THE_OLD_CODE = re.compile(r"(?i)\b(?:before|without|old|on main)\b")
_MAY_NOT_STAND = re.compile(
    r"(?i)^(?:\S+ ){0,4}(?:no|not|none|nothing|zero|\w+n't)\b"
    r"|\b(?:fix(?:ed|es)|resolve[ds]|addresse[ds]|closes|done|now|no longer)\b"
)
"""Without such words, what is filed as grave holds back on its author's word."""


class Heard(NamedTuple):
    unit: Unit
    doubt: float
    """From 1 up, it holds back."""
    approves: bool = False


def hear(units: Sequence[Unit], task: Task, entailer: Entailer | None) -> list[Heard]:
    by_words = [chance_that("holds_back", unit, before) for unit, before in zip(units, [None, *units], strict=False)]
    if units and entailer and entailer.takes_adapter:
        return _by_the_model(units, by_words, task, entailer)
    return [
        Heard(unit, _weighed(chance / HOLDS_BACK_BY_WORDS, unit)) for unit, chance in zip(units, by_words, strict=True)
    ]


def _by_the_model(units: Sequence[Unit], by_words: Sequence[float], task: Task, entailer: Entailer) -> list[Heard]:
    """Each unit is judged alone. A suspect is judged again with its neighbours, which may say that it is fixed."""
    alone = entailer.entail(list(map(as_asked_alone, units)), adapter="review")
    chances = [each.entailed for each in alone]
    suspects = [
        at for at, chance in enumerate(chances) if chance >= _WORTH_A_SECOND_LOOK or by_words[at] >= HOLDS_BACK_BY_WORDS
    ]
    windows = [as_asked_in_context(window_of(units, at), task) for at in suspects]
    for at, in_context in zip(suspects, entailer.entail(windows, adapter="review"), strict=True):
        chances[at] = _mean_by_odds(chances[at], in_context.entailed, 0.5)
    # The two models err on different sentences, but words cannot overrule an adapter that is sure.
    doubts = [
        max(_mean_by_odds(chance, words, SHARE_OF_WORDS) / HOLDS_BACK, chance / HOLDS_BACK_ALONE)
        for chance, words in zip(chances, by_words, strict=True)
    ]
    return [
        Heard(unit, _weighed(doubt, unit), each.contradicted >= APPROVES)
        for unit, doubt, each in zip(units, doubts, alone, strict=True)
    ]


def _mean_by_odds(one: float, other: float, share_of_other: float) -> float:
    holds = math.pow(one, 1 - share_of_other) * math.pow(other, share_of_other)
    does_not = math.pow(1 - one, 1 - share_of_other) * math.pow(1 - other, share_of_other)
    return holds / max(holds + does_not, 1e-12)


def _weighed(doubt: float, unit: Unit) -> float:
    if unit.place == "code" and not _OF_THE_OLD_CODE.search(unit.heading):
        return max(doubt, 1)
    severity = severity_of(unit)
    if severity not in ("high", "critical"):
        return doubt / IF_CALLED_A_NIT if severity == "nit" else doubt
    # A heading such as "Blocking issues" holds back only through what stands under it.
    is_only_a_label = (unit.place == "heading" or unit.text.endswith(":")) and len(unit.words) <= 4
    if is_only_a_label or _SAYS_NONE.fullmatch(unit.text):
        return 0
    is_filed = unit.place == "item" or severity_named(unit.text.partition(":")[0]) is not None
    least = 1 if is_filed and not _MAY_NOT_STAND.search(unit.text) else 0
    return max(doubt / IF_CALLED_GRAVE, least)


def window_of(units: Sequence[Unit], at: int) -> list[Unit]:
    """A unit, with up to two on either side that are of its paragraph."""
    return [each for each in units[max(at - 2, 0) : at + 3] if each.passage == units[at].passage]


def as_asked_alone(unit: Unit) -> tuple[str, str]:
    return _spoken([unit]), _HYPOTHESIS


def as_asked_in_context(window: Sequence[Unit], task: Task) -> tuple[str, str]:
    request = task.text.strip().partition("\n")[0].partition(". ")[0]
    return f"Asked: {request[:_CHARS_OF_A_TASK]}. Reply: {_spoken(window)}", _HYPOTHESIS


def _spoken(units: Sequence[Unit]) -> str:
    said = " ".join("; ".join(f"{column}: {cell}" for column, cell in unit.cells) or unit.text for unit in units)
    return f"{units[0].heading[:60]}: {said}" if units[0].heading else said
