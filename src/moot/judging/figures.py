"""Hold a claim's figures against the evidence's: equal, rounded, or calculated in one step."""

import calendar
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from moot.judging.arithmetic import agrees
from moot.judging.claims import Assertion
from moot.judging.evidence import Passage, terms_of
from moot.reading.task import Task
from moot.text.figures import Figure, find_figures
from moot.text.units import CURRENCY_CODES, CURRENCY_SIGNS
from moot.text.value import AMOUNTS, Value, same_value
from moot.text.words import normalise

MOST_OPERANDS = 24
_IMPLIED = {
    r"\b(?:half|twice|double|both|return|round.trip)\b": 2,
    r"\bquarter": 4,
    r"\b(?:year|annual).*month|month.*(?:year|annual)": 12,
}
"""Words that stand for a number in a sum."""
_DOLLARS = {code for sign, code in CURRENCY_SIGNS.items() if "$" in sign}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_BOUNDS = re.compile(r"(?i)\b(?:than|above|over|exceed\w*|beyond|under|below|within|up to|least|most|after)\b|[<>+]")
_ROUGHLY = re.compile(r"(?i)\b(?:about|around|approximately|roughly|nearly|almost|some) $|~$")


class Figures(NamedTuple):
    statement: str
    """The claim, with its figures spelt as the evidence spells them, since models do not convert units."""
    respelt: list[tuple[str, str]]
    missing: str | None
    """A figure of the claim that the evidence does not give."""
    sums: list[str]
    """For each figure that one step of arithmetic gives, that step. The model says if it is the right one."""


class _Operand(NamedTuple):
    size: Fraction
    unit: str
    written: str
    is_mentioned: bool
    """Whether the output or the question names it."""


def check_figures(claim: Assertion, found: Sequence[Passage], shown: Sequence[Passage], task: Task) -> Figures:
    """`found` are the passages that bear on the claim, and `shown` those that the model is to read."""
    statement, passages = normalise(claim.statement), [*shown, *found]
    # A heading's own figures are judged with the heading.
    own_from = 0 if claim.is_restated else len(statement) - len(normalise(claim.text))
    scores = re.findall(r"\b\d\d?-\d\d?\b(?!-)(?<!\d{4}-\d\d-\d\d)", statement)
    text = " ".join(normalise(passage.text) for passage in passages)
    missing = next((score for score in scores if score not in text and "-".join(score.split("-")[::-1]) in text), None)
    given = [(passage, other) for passage in passages for other in passage.figures]
    lacking: list[Figure] = []
    respelt, spelt = [], statement
    for figure in (each for each in reversed(find_figures(statement)) if each.start >= own_from):
        equals = [(passage, other) for passage, other in given if gives(other.value, figure.value)]
        written = statement[figure.start : figure.end]
        equal = next((each for each in equals if each[1].value.unit or _fits_its_money(figure, written, each[0])), None)
        if equals and not equal:
            missing = written
            continue
        if equal and _is_spelt_otherwise(figure.value, equal[1].value):
            spelling = normalise(equal[0].in_full)[equal[1].start : equal[1].end]
            spelt = spelt[: figure.start] + spelling + spelt[figure.end :]
            respelt.append((written, spelling))
        elif not equal and not any(same_value(figure.value, other) for other in task.figures):
            lacking.insert(0, figure)
    sums = _calculated(lacking, statement, claim, shown, task) if lacking else {}
    for figure in (each for each in lacking if each not in sums):
        if not _is_excused(figure, statement, passages):
            missing = statement[figure.start : figure.end]
    return Figures(spelt, respelt, missing, list(sums.values()))


def _fits_its_money(figure: Figure, written: str, passage: Passage) -> bool:
    """Whether a bare number of the passage can be in the figure's currency."""
    currency = figure.value.unit.partition("/")[0]
    meant = _DOLLARS if written.startswith("$") else {currency}
    return currency not in CURRENCY_CODES or not passage.currencies or not passage.currencies.isdisjoint(meant)


def _is_spelt_otherwise(claimed: Value, source: Value) -> bool:
    """In another unit or form. Between equal numbers the model is to see the words, such as "a month"."""
    if claimed.unit in CURRENCY_CODES and claimed.qualifier == source.qualifier:
        return source.unit in ("", claimed.unit)
    if claimed.kind != source.kind or claimed.qualifier != source.qualifier:
        return False
    return claimed.kind in ("time", "date") or (claimed.kind == "quantity" and claimed.key != source.key)


def _calculated(
    lacking: Sequence[Figure], statement: str, claim: Assertion, shown: Sequence[Passage], task: Task
) -> dict[Figure, str]:
    """The step that gives each figure, where one does. A result may serve in the next step, as an output's own does."""
    mentioned = [each for each in _operands_in(statement, True) if all(each.size != one.value.key for one in lacking)]
    mentioned += [*_operands_in(normalise(claim.said_earlier), True), *_operands_in(task.text[-400:], True)]
    given = [each for passage in shown for each in _operands_in(normalise(passage.in_full), False)]
    context = " ".join([statement, task.text[-400:], *(passage.text for passage in shown)]).lower()
    implied = [
        _Operand(Fraction(size), "", str(size), False) for words, size in _IMPLIED.items() if re.search(words, context)
    ]
    sums: dict[Figure, str] = dict(_spans_of_time(lacking, statement, shown))
    for figure in [*lacking, *lacking]:  # The second pass can use the results of the first.
        distinct = {(each.size, each.unit): each for each in reversed([*mentioned, *implied, *given])}
        operands = [each for each in reversed(distinct.values()) if each.size != figure.value.key][:MOST_OPERANDS]
        is_a_count_in_words = figure.value.kind == "number" and statement[figure.start].isalpha()
        if figure not in sums and not is_a_count_in_words and (step := _one_step_to(figure, statement, operands)):
            sums[figure] = step
            mentioned += _operands_in(statement[figure.start : figure.end], True)
    return sums


def _spans_of_time(lacking: Sequence[Figure], statement: str, shown: Sequence[Passage]) -> Iterator[tuple[Figure, str]]:
    """The durations that lie between two clock times of the evidence."""
    times = (str(each.value.key)[:5] for passage in shown for each in passage.figures if each.value.kind == "time")
    minutes = {time: 60 * int(time[:2]) + int(time[3:]) for time in list(times)[:MOST_OPERANDS]}
    for figure in (each for each in lacking if each.value.unit in ("min", "h")):
        for start, end in permutations(minutes, 2):
            if same_value(figure.value, Value("quantity", Fraction((minutes[end] - minutes[start]) % 1440), "", "min")):
                yield figure, f"from {start} to {end} is {statement[figure.start : figure.end]}"
                break


def _operands_in(text: str, is_mentioned: bool) -> list[_Operand]:
    return [
        _Operand(value.key, value.unit, text[start:end], is_mentioned)
        for value, start, end in find_figures(text)
        if value.kind in AMOUNTS and isinstance(value.key, Fraction) and value.key
    ]


def _one_step_to(figure: Figure, statement: str, operands: Sequence[_Operand]) -> str | None:
    """The step whose operands the output names, where there is a choice."""
    value, written = figure.value, statement[figure.start : figure.end]
    if value.kind not in AMOUNTS or not isinstance(value.key, Fraction) or value.qualifier:
        return None
    roughly = _is_rough(figure, statement)
    pairs = sorted(permutations(operands, 2), key=lambda pair: -sum(each.is_mentioned for each in pair))
    if value.unit == "%" and (rest := next((o for o in operands if o.unit == "%" and o.size + value.key == 100), None)):
        return f"100% minus {rest.written} is {written}"
    for one, other in pairs:
        for result, step in _steps(one, other, value.unit):
            if agrees(result, value.key, written, roughly=roughly):
                return f"{step} is {written}"
    return None


def _is_rough(figure: Figure, statement: str) -> bool:
    return bool(_ROUGHLY.search(statement[: figure.start][-16:]))


def _steps(one: _Operand, other: _Operand, unit: str) -> Iterator[tuple[Fraction, str]]:
    """The steps of arithmetic on two operands that can give a result in that unit."""
    a, b = one.size, other.size
    are_alike = one.unit == other.unit or not (one.unit and other.unit)
    keeps_the_unit = not unit or not one.unit or unit == one.unit
    # "$85 more" may be the difference of two monthly prices.
    are_rates_of_it = one.unit == other.unit and one.unit.startswith(f"{unit}/")
    if are_rates_of_it or (are_alike and keeps_the_unit and (not unit or other.unit in ("", unit))):
        yield a + b, f"{one.written} plus {other.written}"
        yield a - b, f"{one.written} minus {other.written}"
    if other.unit == "%" and one.unit != "%" and keeps_the_unit:
        yield a * b / 100, f"{other.written} of {one.written}"
        yield a * (1 + b / 100), f"{one.written} plus {other.written}"
        yield a * (1 - b / 100), f"{one.written} less {other.written}"
    elif unit == "%" and are_alike and one.unit != "%":
        yield 100 * a / b, f"{one.written} out of {other.written}"
        yield 100 * abs(b - a) / a, f"the change from {one.written} to {other.written}"
    elif keeps_the_unit and (one.unit != other.unit or not unit or not one.unit):
        if one.unit != other.unit or not one.unit:
            yield a * b, f"{one.written} times {other.written}"
        yield a / b, f"{one.written} divided by {other.written}"


def dates_in_words(statement: str) -> list[str]:
    """The statement's dates in words, so that a search for 2024-04-02 finds "2 April 2024"."""
    dates = re.findall(r"\b\d{4}-(0[1-9]|1[0-2])-(\d\d)\b", statement)
    return [f"{int(day)} {calendar.month_name[int(month)]}" for month, day in dates]


def gives(source: Value, claimed: Value) -> bool:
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


def passages_that_give(claimed: Value, passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if any(gives(figure.value, claimed) for figure in passage.figures)]


def _is_excused(figure: Figure, statement: str, passages: list[Passage]) -> bool:
    """A figure need not stand in the evidence if it rounds or bounds one that does."""
    value, written = figure.value, statement[figure.start : figure.end]
    given = [other.value for passage in passages for other in passage.figures]
    if value.kind in ("identifier", "version", "date"):
        return set(terms_of(written)) <= {term for passage in passages for term in passage.terms}
    if not isinstance(value.key, Fraction):
        return False
    sizes = [other.key for other in given if isinstance(other.key, Fraction) and other.unit in ("", value.unit)]
    # A table may give its scale once, in a heading.
    if any(word in written and value.key / scale in sizes for word, scale in _SCALES.items()):
        return True
    if value.qualifier and value.key in sizes:
        holding = (each for each in passages if any(other.value.key == value.key for other in each.figures))
        return any(_BOUNDS.search(passage.text) for passage in holding)
    if value.qualifier:
        # "More than 400" rounds 450. It does not stand for another limit, or for a figure far from it.
        exact = [other.key for other in given if other.key in sizes and not other.qualifier]
        low, high = (value.key, 2 * value.key) if value.qualifier[0] == ">" else (value.key / 2, value.key)
        return any(isinstance(size, Fraction) and low < size < high for size in exact)
    if _is_rough(figure, statement):
        return any(abs(size - value.key) <= abs(value.key) / 10 for size in sizes)
    # A small count in words may be the writer's own count of a list: "two colleges".
    return not re.search(r"\d", written) and value.kind == "number" and value.key <= 10
