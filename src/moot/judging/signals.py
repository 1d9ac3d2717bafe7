"""Measure how the evidence bears on one statement: by entailment, by shared words, and by figures."""

import calendar
import math
import re
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, terms_of
from moot.kinds.values.literal import YES_NO
from moot.reading.task import Task
from moot.text.figures import Figure, find_figures
from moot.text.value import Value, same_value
from moot.text.words import normalise
from moot.types.protocols import Entailer, Entailment

PREMISE_WORDS = 120
ONE_PASSAGE = 0.6
_ROUGHLY = re.compile(r"(?i)\b(?:about|around|approximately|roughly|nearly|almost|some) $|~$")


class Signals(NamedTuple):
    """Each is larger where support is likelier. None depends on the length of the output as such."""

    entailed: float
    """The log-probability of entailment from the most relevant passages."""
    not_contradicted: float
    new_words_found: float
    """The share of its words, beyond the task's, that stand anywhere in the evidence."""
    pairs_found: float
    """The share of the claim's adjacent pairs of words that the passages found for it hold."""
    verbatim: float
    """Whether its words stand there in an unbroken run."""


class EvidenceMatch(NamedTuple):
    signals: Signals
    entailment: Entailment
    missing_figure: str | None
    """A figure of the statement that the relevant evidence does not give."""
    statement: str
    """The claim, with its figures spelt as the evidence spells them."""
    found: list[Passage]


def match_evidence(claim: Assertion, evidence: Evidence, task: Task, entailer: Entailer) -> EvidenceMatch:
    statement = normalise(claim.statement)
    terms = terms_of(" ".join([statement, *_dates_in_words(statement)]))
    found = evidence.search(terms)
    gathered = evidence.gather(terms, found, PREMISE_WORDS)
    statement, missing, respelt = _align_figures(statement, [*found[:12], *gathered], task)
    terms = terms_of(statement)
    # Passages on other matters confuse the model, so one that holds most of the words is tried alone first.
    entailment = None
    if _share([term in found[0].terms for term in terms]) >= ONE_PASSAGE:
        entailment = ask(evidence.with_antecedent(found[0]), statement, claim, entailer)
    if entailment is None or (entailment.entailed < 0.8 and missing is None):
        entailment = ask(gathered, statement, claim, entailer)

    # A long question states facts of its own, which the answer does not claim. Granting them lets it be judged alone.
    asked = [term in evidence for term in terms_of(task.text[-400:])]
    if (
        claim.answer
        and not claim.path
        and not missing
        and entailment.entailed < 0.8
        and len(asked) > 3
        and _share(asked) > 0.5
    ):
        granted = ask(evidence.gather(terms, found, 180), statement, claim, entailer, question=task.text[-400:])
        entailment = max(entailment, granted, key=lambda found: found.entailed)

    nearby = [term for passage in gathered for term in passage.terms]
    own = terms_of(reduce(lambda text, change: text.replace(*change), respelt, normalise(claim.answer or claim.text)))
    own = terms if claim.text.lower() in YES_NO or own in (["true"], ["fals"]) else own
    new = [term for term in own if term not in task.stems] or own
    pairs = set(pairwise(own)) or {(term, term) for term in own}
    near_pairs = set(pairwise(nearby)) | {(term, term) for term in nearby}
    signals = Signals(
        entailed=_log(entailment.entailed),
        not_contradicted=-_log(entailment.contradicted),
        new_words_found=_share([term in evidence for term in new]),
        pairs_found=_share([pair in near_pairs for pair in pairs]),
        verbatim=bool(own) and f" {' '.join(own)} " in f" {' '.join(nearby)} ",
    )
    return EvidenceMatch(signals, entailment, missing, statement, found)


def ask(
    passages: list[Passage], statement: str, claim: Assertion, entailer: Entailer, question: str = ""
) -> Entailment:
    premise = " ".join(p.text if p.text[-1] in '.!?"' else p.text + "." for p in passages)
    (found,) = entailer.entail([(f"{premise} {question}".strip(), statement)])
    return Entailment(found.contradicted, found.neutral, found.entailed) if claim.denied else found


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


def _log(probability: float) -> float:
    return math.log(max(probability, 1e-6))


def _align_figures(
    statement: str, passages: list[Passage], task: Task
) -> tuple[str, str | None, list[tuple[str, str]]]:
    """Respell each figure as the evidence does, since models do not convert units; and name one that it lacks."""
    scores = re.findall(r"\b\d\d?-\d\d?\b(?!-)(?<!\d{4}-\d\d-\d\d)", statement)
    text = " ".join(normalise(passage.text) for passage in passages)
    missing = next((score for score in scores if score not in text and "-".join(score.split("-")[::-1]) in text), None)
    respelt = []
    for figure in reversed(find_figures(statement)):
        written = statement[figure.start : figure.end]
        rivals = [(passage, other) for passage in passages for other in passage.figures]
        equal = next(((p, other) for p, other in rivals if _gives(other.value, figure.value)), None)
        if equal and figure.value.kind in ("quantity", "time", "date") and equal[1].value.kind == figure.value.kind:
            spelling = normalise(equal[0].text)[equal[1].start : equal[1].end]
            if not (figure.value.qualifier or equal[1].value.qualifier):
                statement = statement[: figure.start] + spelling + statement[figure.end :]
                respelt.append((written, spelling))
        elif not (equal or _is_excused(figure, statement, [other.value for _, other in rivals], passages, task)):
            missing = written
    return statement, missing, respelt


def _dates_in_words(statement: str) -> list[str]:
    """The statement's dates in words, so that a search for 2024-04-02 finds "2 April 2024"."""
    dates = re.findall(r"\b\d{4}-(0[1-9]|1[0-2])-(\d\d)\b", statement)
    return [f"{int(day)} {calendar.month_name[int(month)]}" for month, day in dates]


def _gives(source: Value, claimed: Value) -> bool:
    """Whether the source's figure is the claimed one, or a more exact form of it."""
    if claimed.kind == "date" and isinstance(claimed.key, tuple) and claimed.key[0] and source.kind == "date":
        return (
            isinstance(source.key, tuple)
            and all(a == b or not a for a, b in zip(claimed.key[1:], source.key[1:], strict=True))
            and source.key[0] in (None, claimed.key[0])
        )
    if claimed.kind == "date" and source.kind != "date":
        return False
    if claimed.qualifier in (">", "<") and source.qualifier != claimed.qualifier:
        return False
    if source.kind == "version" and claimed.kind == "number":
        return source.shown in (claimed.shown, f"{claimed.shown}0") or source.key == claimed.shown
    if source.unit == "°" and claimed.unit.startswith("°"):
        source = source._replace(unit=claimed.unit)
    return same_value(source._replace(noun="", qualifier=""), claimed._replace(noun="", qualifier=""))


def _is_excused(figure: Figure, statement: str, given: list[Value], passages: list[Passage], task: Task) -> bool:
    """A figure need not stand in the evidence if the task gave it, or it rounds or bounds one that does."""
    value, written = figure.value, statement[figure.start : figure.end]
    if any(same_value(value, other) for other in task.figures):
        return True
    if value.kind in ("identifier", "version", "date"):
        return set(terms_of(written)) <= {term for passage in passages for term in passage.terms}
    if not isinstance(value.key, Fraction):
        return False
    sizes = [other.key for other in given if isinstance(other.key, Fraction) and other.unit in ("", value.unit)]
    if value.qualifier and value.key not in sizes:
        return any(size > value.key if value.qualifier[0] == ">" else size < value.key for size in sizes)
    if _ROUGHLY.search(statement[: figure.start][-16:]):
        return any(abs(size - value.key) <= abs(value.key) / 10 for size in sizes)
    # A small count in words may be the writer's own count of a list: "two colleges".
    return not re.search(r"\d", written) and value.kind == "number" and value.key <= 10
