"""Measure how the evidence bears on one statement: by entailment, by shared words, and by figures."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, Query, as_premise, terms_of
from moot.judging.figures import Figures, check_figures, dates_in_words
from moot.judging.scope import in_scope
from moot.kinds.values.literal import YES_NO
from moot.reading.task import Task
from moot.text.words import normalise
from moot.types.protocols import Entailer, Entailment

PREMISE_WORDS = 95
MAX_QUESTION_CHARS = 300


class Signals(NamedTuple):
    """Each is larger where support is likelier. None depends on the length of the output as such."""

    entailed: float
    """The log-odds of entailment from the most relevant passages."""
    not_contradicted: float
    new_words_found: float
    """The share of its words, beyond the task's, that stand anywhere in the evidence."""
    pairs_found: float
    """The share of the claim's adjacent pairs of words that the passages found for it hold."""
    verbatim: float
    """Whether its words stand there in an unbroken run."""


class Retrieved(NamedTuple):
    """The evidence on one claim."""

    found: list[Passage]
    """The best first."""
    shown: list[Passage]
    """Those that the model reads."""
    figures: Figures


def query_for(claim: Assertion, task: Task) -> Query:
    statement = normalise(claim.statement)
    terms = terms_of(" ".join([statement, *dates_in_words(statement)]))
    question = task.text[-MAX_QUESTION_CHARS:]
    text = f"{claim.before or question} {statement}" if len(terms) < 4 and not claim.is_restated else statement
    return Query(text, terms, terms_of(f"{claim.before} {question}"))


def find_evidence(claim: Assertion, evidence: Evidence, task: Task, words: int = PREMISE_WORDS) -> Retrieved:
    query = query_for(claim, task)
    found = evidence.search(query)
    shown = in_scope(claim, evidence.gather(query, found, words), task)
    return Retrieved(list(found), shown, check_figures(claim, list(found)[:12], shown, task))


def as_asked(
    claim: Assertion, passages: Sequence[Passage], figures: Figures, task: Task, *, adapted: bool = True
) -> tuple[str, str]:
    """The words before a claim may stand in its premise, since they are judged too and the weakest claim decides."""
    parts = [as_premise(passages), *(f"By calculation, {step}." for step in figures.sums)]
    # Only the adapter has learnt that a question asserts nothing.
    if task.text and (adapted or claim.answer):
        parts.append(f"Question: {task.text[-MAX_QUESTION_CHARS:]}")
    if claim.before:
        parts.append(f"Reply so far: {claim.before[-MAX_QUESTION_CHARS:]}")
    return " ".join(parts), figures.statement


def as_asked_if_a_claim(sentence: str) -> tuple[str, str]:
    return f"The assistant wrote: {sentence}", "That states a fact or makes a promise."


def ask(claim: Assertion, passages: Sequence[Passage], figures: Figures, task: Task, entailer: Entailer) -> Entailment:
    adapted = entailer.takes_adapter
    pair = as_asked(claim, passages, figures, task, adapted=adapted)
    [found] = entailer.entail([pair], adapter="grounding" if adapted else None)
    return Entailment(found.contradicted, found.neutral, found.entailed) if claim.denied else found


def signals_of(
    claim: Assertion, retrieved: Retrieved, entailment: Entailment, evidence: Evidence, task: Task
) -> Signals:
    nearby = [term for passage in retrieved.shown for term in passage.terms]
    written = normalise(claim.answer or claim.text)
    own = terms_of(reduce(lambda text, change: text.replace(*change), retrieved.figures.respelt, written))
    if claim.text.lower() in YES_NO or own in ([], ["true"], ["fals"]):
        own = terms_of(retrieved.figures.statement)
    new = [term for term in own if term not in task.stems] or own
    pairs = set(pairwise(own)) or {(term, term) for term in own}
    near_pairs = set(pairwise(nearby)) | {(term, term) for term in nearby}
    return Signals(
        entailed=_log(entailment.entailed) - _log(1 - entailment.entailed),
        not_contradicted=-_log(entailment.contradicted),
        new_words_found=_share([term in evidence for term in new]),
        pairs_found=_share([pair in near_pairs for pair in pairs]),
        verbatim=bool(own) and f" {' '.join(own)} " in f" {' '.join(nearby)} ",
    )


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


def _log(probability: float) -> float:
    return math.log(max(probability, 1e-6))
