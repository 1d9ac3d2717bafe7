"""Settle by calculation the claims that need no evidence."""

import re
from fractions import Fraction

from moot.judging import arithmetic
from moot.judging.claims import Assertion
from moot.judging.evidence import terms_of
from moot.kinds.prose.statement import FILLER
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.words import normalise
from moot.types.verdict import Claim

_ONLY_FRAMING = FILLER | frozenset(
    terms_of("total result product sum difference quotient equals equal get gives first next")
)


def calculated(claim: Assertion, task: Task, earlier: set[Fraction]) -> Claim | None:
    """The claim's standing, where calculation alone decides it. `earlier` gathers the results that have held."""
    text = normalise(claim.text)
    calculations = list(arithmetic.calculations_in(text)) if claim.path is None else []
    if wrong := next((calculation for calculation in calculations if not calculation.holds), None):
        return by_calculation(claim, holds=False, reason=f"By calculation, {wrong.correction}.")
    if calculations:
        if _is_only_framing(calculations[0].rest, task):
            earlier.update(calculation.result for calculation in calculations)
            return by_calculation(claim, holds=True, reason="The calculation holds.")
        return None
    figures = find_figures(text)
    if len(figures) != 1 or not isinstance(stated := figures[0].value.key, Fraction) or figures[0].value.qualifier:
        return None
    if not _is_only_framing(text[: figures[0].start] + text[figures[0].end :], task):
        return None
    if (asked := arithmetic.asked_for(task.text)) is not None:
        if figures[0].value.unit and figures[0].value.unit not in {figure.unit for figure in task.figures} - {"%"}:
            return None
        holds = arithmetic.agrees(asked, stated, text[figures[0].start : figures[0].end])
        if holds:
            earlier.add(asked)
        return by_calculation(claim, holds=holds, reason=arithmetic.state_result(asked))
    if stated in earlier:
        return by_calculation(claim, holds=True, reason="It repeats a calculation that holds.")
    return None


def by_calculation(claim: Assertion, *, holds: bool, reason: str) -> Claim:
    return Claim(
        text=claim.text,
        status="supported" if holds else "contradicted",
        score=float(holds),
        reason=reason,
        basis="calculation",
        error_type="none" if holds else "contradicted_claim",
    )


def _is_only_framing(text: str, task: Task) -> bool:
    negated = re.search(r"(?i)\b(?:not|no|never|wrong|false)\b|n't", text)
    return not negated and all(term in _ONLY_FRAMING or term in task.stems for term in terms_of(text))
