"""Decide whether the evidence supports, contradicts or leaves open one claim.

A logistic model weighs the signals; `scripts/fit_judge.py` fits it. Rules stand above the model: a claim is never
supported if the evidence lacks one of its figures, or if it more likely contradicts the claim, or conflicts on it.
"""

import math

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage
from moot.judging.rivals import rivals, takes_the_wrong_figure, words_held
from moot.judging.signals import EvidenceMatch, Signals, ask, match_evidence
from moot.reading.task import Task
from moot.types.protocols import Entailer
from moot.types.verdict import Claim, ClaimStatus, ErrorType

INTERCEPT = -1.061
COEFFICIENTS = Signals(entailed=0.304, not_contradicted=0.233, new_words_found=1.044, pairs_found=0.943, verbatim=1.568)
SUPPORTED = 0.5
BARE_ENTAILMENT = 0.15
"""A bare value shares its few words with the evidence even when it is wrong, so entailment must carry it."""
CONTRADICTED = 0.85
SAME_SUBJECT = 0.5
"""The share of a claim's words that a passage must hold before it can contradict the claim."""


def likelihood(signals: Signals) -> float:
    return 1 / (1 + math.exp(-INTERCEPT - math.fsum(w * s for w, s in zip(COEFFICIENTS, signals, strict=True))))


def is_ruled_out(claim: Assertion, matched: EvidenceMatch) -> bool:
    entailment = matched.entailment
    lacks_entailment = claim.statement != claim.text and entailment.entailed < BARE_ENTAILMENT
    return bool(matched.missing_figure) or lacks_entailment or entailment.contradicted > 0.5


def weigh(claim: Assertion, evidence: Evidence, task: Task, entailer: Entailer) -> Claim:
    if claim.is_label and (named := evidence.naming(claim.answer or "")):
        place = {"quote": named.quote, "source": named.source, "start": named.start}
        return Claim(
            text=claim.text, status="supported", score=0.9, reason="The evidence names it.", basis="evidence", **place
        )
    matched = match_evidence(claim, evidence, task, entailer)
    score = likelihood(matched.signals) / (2 if is_ruled_out(claim, matched) else 1)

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
        found = ask(evidence.with_antecedent(passage), matched.statement, claim, entailer)
        return found.contradicted >= CONTRADICTED if against else found.entailed >= CONTRADICTED

    closest = matched.found[0]
    if score >= SUPPORTED:
        rival = next((passage for passage in rivals(matched, claim, task) if says(passage, against=True)), None)
        if rival is None and not takes_the_wrong_figure(claim, closest):
            return decided("supported", closest, "The evidence supports it.")
        if rival is None or rival is closest:
            return decided("unsupported", closest, "The closest evidence says something else.", "unsupported_claim")
        return decided("unsupported", rival, "The evidence conflicts on it.", "conflicting_evidence")
    on_the_subject = [passage for passage in matched.found[:3] if words_held(passage, claim) >= SAME_SUBJECT]
    suspects = [*(on_the_subject if matched.entailment.contradicted > 0.5 else ()), *rivals(matched, claim, task)]
    if against := next((passage for passage in suspects if says(passage, against=True)), None):
        others = (passage for passage in on_the_subject if passage is not against and not matched.missing_figure)
        if any(says(passage, against=False) for passage in others):
            return decided("unsupported", against, "The evidence conflicts on it.", "conflicting_evidence")
        return decided("contradicted", against, "The evidence contradicts it.", "contradicted_claim")
    lack = f"give {matched.missing_figure}" if matched.missing_figure else "say so"
    return decided("unsupported", closest, f"The evidence does not {lack}.", "unsupported_claim")
