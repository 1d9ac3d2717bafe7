"""Decide whether the evidence supports, contradicts or leaves open one claim.

A logistic model weighs the signals; `scripts/fit_judge.py` fits it. Rules stand above the model: a claim is never
supported if the evidence lacks one of its figures, if entailment is all but ruled out, or if the evidence conflicts.
"""

import math
from collections.abc import Iterator

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, terms_of
from moot.judging.signals import Bearing, Signals, ask, bearing_on
from moot.matching import conflicts
from moot.reading.statement import Statement
from moot.reading.task import Task
from moot.reading.words import normalise
from moot.types.protocols import Entailer
from moot.types.verdict import Claim, ClaimStatus, ErrorType

INTERCEPT = -0.464
COEFFICIENTS = Signals(entailed=0.13, not_contradicted=0.116, new_words_found=0.439, pairs_found=1.766)
SUPPORTED = 0.5
LEAST_ENTAILMENT = 0.03
CONTRADICTED = 0.85
SAME_SUBJECT = 0.5
"""The share of a claim's words that a passage must hold before it can contradict the claim."""
SAME_POINT = 0.75
"""The same, before it can outweigh support from elsewhere."""


def likelihood(signals: Signals) -> float:
    return 1 / (1 + math.exp(-INTERCEPT - math.fsum(w * s for w, s in zip(COEFFICIENTS, signals, strict=True))))


def is_ruled_out(bearing: Bearing) -> bool:
    entailment = bearing.entailment
    return bool(bearing.missing_figure) or entailment.entailed < LEAST_ENTAILMENT or entailment.contradicted > 0.5


def weigh(claim: Assertion, evidence: Evidence, task: Task, entailer: Entailer) -> Claim:
    bearing = bearing_on(claim, evidence, task, entailer)
    score = likelihood(bearing.signals) / (2 if is_ruled_out(bearing) else 1)

    def decided(status: ClaimStatus, passage: Passage, reason: str, error_type: ErrorType = "none") -> Claim:
        capped = score if status == "supported" else min(score, 0.49 if status == "unsupported" else 0.05)
        return Claim(
            text=claim.text,
            status=status,
            score=round(capped, 4),
            reason=reason,
            basis="evidence",
            quote=passage.quote,
            source=passage.source,
            start=passage.start,
            error_type=error_type,
        )

    def says(passage: Passage, *, against: bool) -> bool:
        found = ask(evidence.with_antecedent(passage), bearing.statement, claim, entailer)
        return found.contradicted >= CONTRADICTED if against else found.entailed >= CONTRADICTED

    closest = bearing.found[0]
    if score >= SUPPORTED:
        rival = next((passage for passage in _rivals(bearing, claim) if says(passage, against=True)), None)
        if rival is None:
            return decided("supported", closest, "The evidence supports it.")
        if rival is closest:
            return decided("unsupported", rival, "The closest evidence says something else.", "unsupported_claim")
        return decided("unsupported", rival, "The evidence conflicts on it.", "conflicting_evidence")
    on_the_subject = [passage for passage in bearing.found[:3] if _holds(passage, claim) >= SAME_SUBJECT]
    suspects = [*(on_the_subject if bearing.entailment.contradicted > 0.5 else ()), *_rivals(bearing, claim)]
    if against := next((passage for passage in suspects if says(passage, against=True)), None):
        others = (passage for passage in on_the_subject if passage is not against and not bearing.missing_figure)
        if any(says(passage, against=False) for passage in others):
            return decided("unsupported", against, "The evidence conflicts on it.", "conflicting_evidence")
        return decided("contradicted", against, "The evidence contradicts it.", "contradicted_claim")
    lack = f"give {bearing.missing_figure}" if bearing.missing_figure else "say so"
    return decided("unsupported", closest, f"The evidence does not {lack}.", "unsupported_claim")


def _holds(passage: Passage, claim: Assertion) -> float:
    """The share of the claim's words, figures aside, that stand in the passage."""
    words = {term for term in terms_of(claim.statement) if not term[0].isdigit()}
    return len(words.intersection(passage.terms)) / len(words) if words else 0.0


def _rivals(bearing: Bearing, claim: Assertion) -> Iterator[Passage]:
    """Up to two passages on the very same point that differ in a figure, a name, a negation or who does what."""
    task = Task()
    stated = Statement(bearing.statement, task)
    names = {word for phrase in stated.phrases if phrase.is_name for word in phrase.stems}
    words = {term for term in terms_of(claim.statement) if not term[0].isdigit()}
    count = 0
    for passage in bearing.found[:10]:
        lacking = words.difference(passage.terms)
        is_as_brief = len(passage.terms) <= len(words) + 3
        other_name = bool(words - names and lacking) and lacking <= names and is_as_brief
        if count >= 2 or not (other_name or _holds(passage, claim) >= SAME_POINT):
            continue
        other = Statement(normalise(passage.text), task)
        denies = (stated.denied & other.affirmed) or (other.denied & stated.affirmed)
        if other_name or bool(denies) != claim.denied or conflicts.differ_in_substance(stated, other):
            count += 1
            yield passage
