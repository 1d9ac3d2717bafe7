"""Decide whether the evidence supports, contradicts or leaves open one claim.

A logistic model weighs the signals; `scripts/fit_judge.py` fits it. Rules stand above the model: a claim is never
supported if the evidence lacks one of its figures, or has it in another row, or more likely contradicts the claim, or
sets a condition that it drops, or conflicts on it.
"""

import math
import re
from typing import NamedTuple

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, as_premise, terms_of
from moot.judging.overreach import find_overreach
from moot.judging.rivals import SAME_POINT, is_not_free_of, rivals, swaps_the_roles, takes_the_wrong_figure, words_held
from moot.judging.scope import row_that_was_meant, section_that_says_it
from moot.judging.signals import Retrieved, Signals, as_asked, ask, find_evidence, signals_of
from moot.judging.silence import passage_that_does_say
from moot.reading.task import Task
from moot.types.protocols import Entailer, Entailment
from moot.types.verdict import Claim, ClaimStatus, ErrorType


class Weights(NamedTuple):
    intercept: float
    signals: Signals
    company: float
    """For the logarithm of the number of claims. The weakest of many sound ones looks worse than one alone."""


ADAPTED = Weights(-0.308, Signals(0.498, 0.06, 0.084, 0.412, 0.901), 0.15)
PLAIN = Weights(-1.061, Signals(0.304, 0.233, 1.044, 0.943, 1.568), 0.0)
"""For an entailment model of the user's own."""
MOST_COMPANY = 4
"""More claims than this earn no more allowance, so padding cannot carry a false one."""
SUPPORTED = 0.5
BARE_ENTAILMENT = 0.15
"""A bare value shares its few words with the evidence even when it is wrong, so entailment must carry it."""
CONTRADICTED = 0.7
SAME_SUBJECT = 0.5
"""The share of a claim's words that a passage must hold before it can contradict the claim."""
WIDER_PREMISE_WORDS = 190
SURE_ALONE, PLAINLY_NOT = 0.73, 0.011
"""Where the adapter is less sure than the first, the model without it must find more entailment than the second."""


class Measured(NamedTuple):
    retrieved: Retrieved
    entailment: Entailment
    signals: Signals
    is_ruled_out: bool


def measure(claim: Assertion, evidence: Evidence, task: Task, entailer: Entailer) -> Measured:
    """A claim in doubt is tried again: with the condition that follows it, and against more of the evidence."""

    def tried(retrieved: Retrieved) -> tuple[Retrieved, Entailment]:
        return retrieved, ask(claim, retrieved.shown, retrieved.figures, task, entailer)

    retrieved, entailment = tried(find_evidence(claim, evidence, task))
    if entailment.entailed < SUPPORTED and not retrieved.figures.missing:
        again = []
        if claim.condition and not claim.denied:
            whole = f"{retrieved.figures.statement} {claim.condition}"
            again.append(retrieved._replace(figures=retrieved.figures._replace(statement=whole)))
        wider = find_evidence(claim, evidence, task, WIDER_PREMISE_WORDS)
        if len(wider.shown) > len(retrieved.shown) and entailment.contradicted < CONTRADICTED:
            again.append(wider)
        tries = [(retrieved, entailment), *(tried(each) for each in again if not each.figures.missing)]
        retrieved, entailment = max(tries, key=lambda each: each[1].entailed)
    # The adapter is too ready to take silence for a no, so where the evidence lacks a word the plain model must agree.
    lacks_a_word = not all(term in evidence for term in terms_of(claim.statement))
    if claim.denied and lacks_a_word and not _has_a_cell_that_denies(retrieved.found[0], claim):
        [plainly] = entailer.entail([(as_premise(retrieved.shown), claim.statement)])
        if plainly.contradicted < SUPPORTED:
            entailment = Entailment(plainly.contradicted, plainly.neutral, plainly.entailed)
    lacks_entailment = claim.is_restated and entailment.entailed < BARE_ENTAILMENT
    is_ruled_out = bool(retrieved.figures.missing) or lacks_entailment or entailment.contradicted > 0.5
    if entailer.takes_adapter and not is_ruled_out and not claim.denied and entailment.entailed < SURE_ALONE:
        [plainly] = entailer.entail([as_asked(claim, retrieved.shown, retrieved.figures, task, adapted=False)])
        is_ruled_out = plainly.entailed < PLAINLY_NOT
    return Measured(retrieved, entailment, signals_of(claim, retrieved, entailment, evidence, task), is_ruled_out)


def _has_a_cell_that_denies(passage: Passage, claim: Assertion) -> bool:
    names = (set(terms_of(name)) for name in re.findall(r"(?i)([^;:]+) is (?:no|false)[;.]", passage.text))
    return any(name and name <= set(terms_of(claim.statement)) for name in names)


def likelihood(signals: Signals, weights: Weights, among: int) -> float:
    allowance = weights.company * math.log(min(among, MOST_COMPANY))
    weighed = math.fsum(weight * signal for weight, signal in zip(weights.signals, signals, strict=True))
    return 1 / (1 + math.exp(-weights.intercept - weighed - allowance))


def weigh(claim: Assertion, evidence: Evidence, task: Task, entailer: Entailer, *, among: int = 1) -> Claim:
    """`among` is the number of claims in its output."""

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

    if claim.is_label and (named := evidence.naming(claim.answer or "")):
        score = 0.9
        return decided("supported", named, "The evidence names it.")
    retrieved, entailment, signals, is_ruled_out = measure(claim, evidence, task, entailer)
    score = likelihood(signals, ADAPTED if entailer.takes_adapter else PLAIN, among) / (2 if is_ruled_out else 1)

    def says(passage: Passage, *, against: bool) -> bool:
        found = ask(claim, evidence.with_context(passage), retrieved.figures, task, entailer)
        return (found.contradicted if against else found.entailed) >= CONTRADICTED

    closest, missing = retrieved.found[0], retrieved.figures.missing
    meant = None if retrieved.figures.sums else row_that_was_meant(claim, retrieved.found, task)
    if meant:
        return decided("contradicted", meant, "The evidence gives that figure for another row.", "contradicted_claim")
    if swaps_the_roles(claim, closest) or is_not_free_of(claim, closest):
        return decided("contradicted", closest, "The evidence says the opposite.", "contradicted_claim")
    if telling := passage_that_does_say(claim, retrieved.found, evidence, task):
        return decided("unsupported", telling, "The evidence does speak of it.", "unsupported_claim")
    if other := section_that_says_it(claim, retrieved.found):
        return decided("unsupported", other, f'The evidence says so only under "{other.heading}".', "unsupported_claim")
    if score >= SUPPORTED and (overreach := find_overreach(claim, retrieved.found, evidence, task)):
        return decided("unsupported", *overreach, "unsupported_claim")
    if score >= SUPPORTED:
        # The closest passage alone may hold only a part of a claim that several support.
        held = {term for each in retrieved.shown for term in each.terms}.intersection(terms_of(claim.text))
        held = {term for term in held if not term[0].isdigit()}
        others = [each for each in rivals(retrieved, claim, task) if each is not closest or held <= set(each.terms)]
        rival = next((passage for passage in others if says(passage, against=True)), None)
        if rival is None and not takes_the_wrong_figure(claim, closest):
            return decided("supported", closest, "The evidence supports it.")
        if rival is None or rival is closest:
            return decided("unsupported", closest, "The closest evidence says something else.", "unsupported_claim")
        return decided("unsupported", rival, "The evidence conflicts on it.", "conflicting_evidence")
    on_the_subject = [passage for passage in retrieved.found[:3] if words_held(passage, claim) >= SAME_SUBJECT]
    suspects = [*(on_the_subject if entailment.contradicted > 0.5 else ()), *rivals(retrieved, claim, task)]
    if against := next((passage for passage in suspects if says(passage, against=True)), None):
        rest = (each for each in on_the_subject if each is not against and not each.is_beside(against))
        rest = (each for each in rest if words_held(each, claim) >= SAME_POINT)
        if not missing and any(says(passage, against=False) for passage in rest):
            return decided("unsupported", against, "The evidence conflicts on it.", "conflicting_evidence")
        return decided("contradicted", against, "The evidence contradicts it.", "contradicted_claim")
    lack = f"give {missing}" if missing else "say so"
    return decided("unsupported", closest, f"The evidence does not {lack}.", "unsupported_claim")
