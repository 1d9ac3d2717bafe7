"""Which of a sentence's figures is its answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from moot.kinds.prose.statement import Statement
from moot.kinds.values.stated import Stated
from moot.reading.final_answer import after_correction
from moot.reading.task import Task
from moot.text.expressions import without_latex
from moot.text.figures import Figure
from moot.text.numbers import parse_number_words
from moot.text.value import AMOUNTS, Value, is_year
from moot.text.words import stem, words_of

_INTRODUCES_RESULT = re.compile(
    r"(?:[=≈:]|'s|\b(?:is|are|was|were|be|equals?|gets?|gives?|makes?|leaves?|totals?|total of|"
    r"comes to))\W*(?:about |approximately |exactly )?$"
)
_CONCLUDES = re.compile(r"\b(?:so|thus|hence|giving|making|leaving|round(?:s|ed|ing)? (?:up|down|to))\b")
_SETS_THE_SCENE = re.compile(
    r"(?:After|With|Since|Although|While|Given|From|Starting|Out of) (?:[^,]|,(?=\d))+, (?=[a-z])"
)
_IN_OTHER_TERMS = re.compile(r",? or (?:about|roughly|approximately)|, or ")
_SPELT_TWICE = re.compile(r"\b[a-z-]+ \((\d+)\)(?= [a-z])")
_CLAUSE_BREAK = re.compile(r"[,;] (?!\d{4})|\s[-—]+\s|—| \(|\) | (?=(?:because|since|which|so|but|assuming|while|if) )")
PREFERS = re.compile(
    r"(?i)\b(?:but|however|though|still|that said|to be safe|in practice)\b[^;]{0,60}?"
    r"\b(?:i(?:'d| would| recommend| suggest)|you should|go with|make (?:it|that))\b"
)
"""Turns from a figure to one that the author would go by instead."""


def figure_in(
    text: str, bold: Sequence[str], task: Task, types: tuple[str, ...], *, is_the_answer: bool = False
) -> tuple[bool, Stated | None]:
    """Whether the sentence offers figures of those types, and the one that it gives, with its clause."""
    text = _SPELT_TWICE.sub(_once, without_latex(text) if "\\" in text else text)
    later = after_correction(text) or ((turn := PREFERS.search(text)) and text[turn.end() :])
    if later and (found := figure_in(later, bold, task, types))[1]:
        return found
    statement = Statement(text, task)
    offered = _offered(statement, types)
    spans = [_SPELT_TWICE.sub(_once, f"{span} x")[:-2] for span in bold]
    stressed = [each for each, _ in offered if any(stands_in(each, span, statement.expanded) for span in spans)]
    new = _candidates(offered, statement, types)
    candidates = [each for each in new if each in stressed] or stressed or new
    # "Tales 3 had 3 discs" has no new figure, yet only one that counts something.
    candidates = candidates or [each for each, _ in offered if each.value.noun and len(offered) > 1][-1:]
    # The answer may be quoted from the task, where the sentence that states it has no other figure.
    candidates = candidates or ([offered[0][0]] if is_the_answer and len(offered) == 1 else [])
    chosen = _single_out(candidates, statement)
    if chosen is None:
        return bool(candidates), None
    return True, Stated(chosen.value, Statement(clause_around(chosen, statement.expanded), task))


def _once(spelt_twice: re.Match[str]) -> str:
    """ "Sixty (60)" is one figure."""
    word = spelt_twice[0].partition(" ")[0]
    return spelt_twice[1] if parse_number_words(word) == int(spelt_twice[1]) else spelt_twice[0]


def stands_in(figure: Figure, span: str, text: str) -> bool:
    start = text.find(span, max(figure.start - len(span), 0))
    return 0 <= start < figure.end and figure.start < start + len(span)


def clause_around(figure: Figure, text: str) -> str:
    start = max((found.end() for found in _CLAUSE_BREAK.finditer(text, 0, figure.start)), default=0)
    end = _CLAUSE_BREAK.search(text, figure.end)
    return text[start : end.start() if end else None].strip()


def gives_an_amount(statement: Statement) -> bool:
    """Whether it adds one amount to the task and no name; or any amount, where the task sets a sum."""
    names = any(phrase.is_name and (phrase.start or len(phrase.stems) > 1) for phrase in statement.phrases)
    amounts = [
        each for each in _candidates(_offered(statement, AMOUNTS), statement, AMOUNTS) if each.value.unit != "th"
    ]
    is_worked_out = statement.task.sets_a_sum and bool(amounts)
    return is_worked_out or (not names and len(amounts) == 1 and not is_year(amounts[0].value))


def share_a_numbered_term(statements: Sequence[Statement]) -> bool:
    """Whether most put one word before a bare number, and the question does not, as in "type 1 diabetes"."""
    labels = Counter(label for statement in statements for label in set(_labels_of_numbers(statement)))
    return any(2 * count > len(statements) and count > 1 for count in labels.values())


def _labels_of_numbers(statement: Statement) -> Iterator[str]:
    for before, token in pairwise(statement.tokens):
        is_bare = token.role == "figure" and token.novel and token.text.isdigit()
        if is_bare and before.role == "word" and before.stem not in statement.task.asked:
            yield before.stem


def _offered(statement: Statement, types: tuple[str, ...]) -> list[tuple[Figure, bool]]:
    """Its figures of those types that it does not deny, each with whether it is new to the task."""
    tokens = [token for token in statement.tokens if token.role == "figure"]

    def fits(value: Value) -> bool:
        return value.kind in types or ("date" in types and (is_year(value) or value.unit in ("AD", "BC")))

    pairs = zip(statement.figures, tokens, strict=True)
    return [(figure, token.novel) for figure, token in pairs if fits(figure.value) and not token.denied]


def _candidates(offered: Sequence[tuple[Figure, bool]], statement: Statement, types: tuple[str, ...]) -> list[Figure]:
    novel = [figure for figure, is_new in offered if is_new]
    if types == AMOUNTS:
        plain = [figure for figure in novel if figure.value.unit != "th"]
        novel = [figure for figure in plain if not is_year(figure.value)] or plain or novel
    stated = [figure for figure, _ in offered if _INTRODUCES_RESULT.search(statement.expanded[: figure.start][-30:])]
    may_quote = all(is_aside(figure, statement.expanded) for figure in novel) or "=" in statement.text
    return novel + [figure for figure in stated[-1:] if figure not in novel and may_quote]


def is_aside(figure: Figure, text: str) -> bool:
    return text.count("(", 0, figure.start) != text.count(")", 0, figure.start)


def _is_a_result(figure: Figure, text: str) -> bool:
    return text[: figure.start].rstrip(" $").endswith(("=", "≈"))


def is_one_of_two(figure: Figure, text: str) -> bool:
    """Whether it is one end of a range or one of two guesses, and so not the answer."""
    joined = r"(?:-|to|or|and|through)"
    before, after = text[: figure.start][-20:], text[figure.end :]
    return bool(re.match(rf" ?{joined} ?[$€£]?\d", after) or re.search(rf"\d\S* ?{joined} ?$", before))


def _single_out(candidates: list[Figure], statement: Statement) -> Figure | None:
    text = statement.expanded
    if not candidates:
        return None
    candidates = [figure for figure in candidates if not is_aside(figure, text)] or candidates
    if setting := _SETS_THE_SCENE.match(text):
        candidates = [figure for figure in candidates if figure.start >= setting.end()] or candidates
    concluding = list(_CONCLUDES.finditer(text, candidates[0].end))
    if concluding and len(last := [f for f in candidates if f.start >= concluding[-1].end()]) == 1:
        return last[0]
    if len(candidates) > 1 and _IN_OTHER_TERMS.match(text, candidates[0].end):
        return candidates[0]
    is_a_calculation = _is_a_result(candidates[-1], text)
    if any(is_one_of_two(figure, text) for figure in (candidates[-1:] if is_a_calculation else candidates)):
        return None
    if len({(figure.value.key, figure.value.unit) for figure in candidates}) == 1:
        return candidates[0]
    results = [figure for figure in candidates if _is_a_result(figure, text)]
    if results:
        return max(results, key=lambda figure: figure.start)
    if " or " in text[candidates[0].end : candidates[-1].start]:
        return None
    asked_for = [
        f for f in candidates if _task_words(words_of(f"{text[f.start : f.end]} {f.value.noun}"), statement.task)
    ]
    stated = [figure for figure in candidates if _INTRODUCES_RESULT.search(text[: figure.start][-30:])]
    # "Introduced in 2.3 and fixed in 2.4", where the task asks what fixed it.
    echoing = [f for f in candidates if _task_words(words_of(text[: f.start][-40:])[-2:], statement.task)]
    return next((group[0] for group in (asked_for, echoing, stated) if len(group) == 1), None)


def _task_words(words: list[str], task: Task) -> bool:
    return any(stem(word) in task.stems and word not in task.language.function_words for word in words)


def as_asked(value: Value, task: Task) -> Value:
    """A date, where only the year was asked for, is its year. "At most 6", where the most was asked for, is 6.

    Pounds are money in a task that has prices in pounds and no weights.
    """
    if value.kind == "date" and task.wants == "year" and isinstance(value.key, tuple) and value.key[0]:
        return value._replace(kind="number", key=Fraction(value.key[0]), shown=str(value.key[0]))
    if value.unit == "lb" and {each.unit for each in task.figures} & {"GBP", "lb", "kg", "g", "oz"} == {"GBP"}:
        return value._replace(unit="GBP", shown=value.shown.replace(" lb", " GBP"))
    if value.qualifier and value.qualifier in task.bounds_asked:
        return value._replace(qualifier="", shown=value.shown.removeprefix(value.qualifier).strip())
    return value
