"""Find the passages that may say otherwise than a claim, however well another passage supports it."""

import re
from collections.abc import Iterator
from itertools import islice

from moot.judging.claims import Assertion
from moot.judging.evidence import Passage, terms_of
from moot.judging.signals import EvidenceMatch
from moot.kinds.prose import conflicts
from moot.kinds.prose.statement import Statement
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.value import same_value
from moot.text.words import normalise

SAME_POINT = 0.75
"""The share of a claim's words that a passage must hold to be on the very same point."""


def words_held(passage: Passage, claim: Assertion) -> float:
    """The share of the claim's words, figures aside, that stand in the passage."""
    words = _words(claim.statement)
    return len(words.intersection(passage.terms)) / len(words) if words else 0.0


def rivals(matched: EvidenceMatch, claim: Assertion, task: Task) -> list[Passage]:
    """Up to two, for the entailment model to confirm."""
    found = (*_better_answers(matched, claim), *_on_the_same_point(matched, claim, task))
    return list(islice(dict.fromkeys(found), 2))


def _on_the_same_point(matched: EvidenceMatch, claim: Assertion, task: Task) -> Iterator[Passage]:
    """The passages that differ from the claim in one word, name, figure or negation, or in who does what."""
    stated = Statement(matched.statement, Task())
    words = _words(claim.statement)
    names = [set(phrase.stems) for phrase in stated.phrases if phrase.is_name]
    subject = {
        term for term in terms_of(claim.statement) if term in task.names or (term in task.stems and term[0].isdigit())
    }
    for passage in matched.found[:10]:
        if not subject <= set(passage.terms):
            continue
        lacking, own = words.difference(passage.terms), _words(passage.text) - words
        one_thing = any(lacking <= name for name in names) if len(lacking) > 1 else len(lacking) == 1
        if one_thing and lacking != words and 0 < len(own) <= len(lacking) + 1:
            yield passage
        elif words_held(passage, claim) >= SAME_POINT:
            other = Statement(normalise(passage.text), Task())
            denies = (stated.denied & other.affirmed) or (other.denied & stated.affirmed)
            if bool(denies) != claim.denied or conflicts.differ_in_substance(stated, other):
                yield passage


def _better_answers(matched: EvidenceMatch, claim: Assertion) -> Iterator[Passage]:
    """The passages that lack a bare answer, yet fit the question better than any passage that has it."""
    answer = set(terms_of(claim.answer or ""))
    question = set(terms_of(claim.statement)) - answer
    holding = [question.intersection(passage.terms) for passage in matched.found if answer <= set(passage.terms)]
    for passage in matched.found[:10] if answer and holding else ():
        if (
            all(fit < question.intersection(passage.terms) for fit in holding)
            and len(passage.terms) <= 2 * len(question) + 2
        ):
            yield passage


def takes_the_wrong_figure(claim: Assertion, passage: Passage) -> bool:
    """Whether the question's words stand beside another figure of the passage, and not beside the claimed one."""
    claimed = find_figures(normalise(claim.answer or ""))
    if len(claimed) != 1 or claimed[0].value.kind not in ("number", "quantity") or len(passage.figures) < 2:
        return False
    question = set(terms_of(claim.statement)) - set(terms_of(claim.answer or ""))
    text = normalise(passage.text)
    beside: dict[bool, list[bool]] = {True: [], False: []}
    for figure in passage.figures:
        before = terms_of(re.split(r"[,;(]| and ", text[: figure.start])[-1])[-2:]
        after = terms_of(re.split(r"[,;)]| and ", text[figure.start :])[0])[:3]
        if figure.value.kind == claimed[0].value.kind:
            beside[same_value(figure.value, claimed[0].value)].append(bool(question.intersection(before + after)))
    return bool(beside[True]) and not any(beside[True]) and any(beside[False])


def _words(text: str) -> set[str]:
    return {term for term in terms_of(text) if not term[0].isdigit()}
