"""Find the passages that may say otherwise than a claim, however well another passage supports it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from moot.judging.claims import Assertion
from moot.judging.evidence import Passage, terms_of
from moot.judging.signals import Retrieved
from moot.kinds.prose import conflicts
from moot.kinds.prose.statement import Statement
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.value import same_value
from moot.text.words import normalise

SAME_POINT = 0.75
"""The share of a claim's words that a passage must hold to be on the very same point."""
_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+)*")
_ACTS_ON = re.compile(
    r" (?:(?:must|shall|will|has|had|has to|is to|agreed to) )?(?!married|met|meets|plays?|played)[a-z]+ "
)


def words_held(passage: Passage, claim: Assertion) -> float:
    """The share of the claim's words, figures aside, that stand in the passage."""
    words = _words(claim.statement)
    return len(words.intersection(passage.terms)) / len(words) if words else 0.0


def rivals(retrieved: Retrieved, claim: Assertion, task: Task) -> list[Passage]:
    """Up to two passages, for the model to confirm. Another row, section or step is about something else."""
    closest = retrieved.found[0]
    found = (*_better_answers(retrieved, claim), *_on_the_same_point(retrieved, claim, task))
    others = (each for each in dict.fromkeys(found) if not each.is_beside(closest))
    return list(islice((each for each in others if not _are_two_steps(each, closest)), 2))


def _are_two_steps(one: Passage, other: Passage) -> bool:
    return one is not other and one.is_step and other.is_step and one.source == other.source


def _on_the_same_point(retrieved: Retrieved, claim: Assertion, task: Task) -> Iterator[Passage]:
    """The passages that differ from the claim in one word, name, figure or negation, or in who does what."""
    stated = Statement(retrieved.figures.statement, Task())
    words = _words(claim.statement)
    names = [set(phrase.stems) for phrase in stated.phrases if phrase.is_name]
    subject = {
        term for term in terms_of(claim.statement) if term in task.names or (term in task.stems and term[0].isdigit())
    }
    for passage in retrieved.found[:10]:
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


def _better_answers(retrieved: Retrieved, claim: Assertion) -> Iterator[Passage]:
    """The passages that lack a bare answer, yet fit the question better than any passage that has it."""
    answer = set(terms_of(claim.answer or ""))
    question = set(terms_of(claim.statement)) - answer
    holding = [question.intersection(passage.terms) for passage in retrieved.found if answer <= set(passage.terms)]
    for passage in retrieved.found[:10] if answer and holding else ():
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
    text = normalise(passage.in_full)
    beside: dict[bool, list[bool]] = {True: [], False: []}
    for figure in passage.figures:
        before = terms_of(re.split(r"[,;(]| and ", text[: figure.start])[-1])[-2:]
        after = terms_of(re.split(r"[,;)]| and ", text[figure.start :])[0])[:3]
        if figure.value.kind == claimed[0].value.kind:
            beside[same_value(figure.value, claimed[0].value)].append(bool(question.intersection(before + after)))
    return bool(beside[True]) and not any(beside[True]) and any(beside[False])


def _words(text: str) -> set[str]:
    return {term for term in terms_of(text) if not term[0].isdigit()}


def swaps_the_roles(claim: Assertion, passage: Passage) -> bool:
    """Whether it has one name doing to another what the passage has that other doing to the first."""
    claimed, given = _dealings(claim.statement), _dealings(passage.text)
    return any((other, verb, one) in given for one, verb, other in claimed - given)


def _dealings(text: str) -> set[tuple[str, str, str]]:
    """Two names with one verb between them, in the active voice."""
    names = list(_NAME.finditer(text[:1000]))
    between = ((one[0], text[one.end() : other.start()], other[0]) for one, other in pairwise(names))
    return {
        (one, terms[0], other)
        for one, words, other in between
        if _ACTS_ON.fullmatch(words) and len(terms := terms_of(words.split()[-1])) == 1
    }


def is_not_free_of(claim: Assertion, passage: Passage) -> bool:
    """Whether it says "nut-free" of what the passage gives nuts. The model does not take "-free" for a denial."""
    said = Statement(normalise(claim.text), Task())
    absent = set(terms_of(" ".join(re.findall(r"(\w+)-free\b", claim.text)))) - said.denied
    return not absent.isdisjoint(passage.terms) and not re.search(
        r"(?i)free\b|\b(?:no|not|without|false)\b", passage.text
    )
