"""`estimate` and `probability`: figures that agents need not give alike. They are pooled robustly."""

import json
import math
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median
from typing import Any, NamedTuple

from moot.kinds.base import Models, Pool, PooledKind
from moot.kinds.rating import smooth_median, weighted_median
from moot.kinds.values.reading import read_value
from moot.reading.final_answer import after_correction, is_commentary, unwrap
from moot.reading.reply import Reading, Reply, off_scale, parse_reply, unreadable
from moot.reading.task import Task
from moot.text import units
from moot.text.figures import find_figures
from moot.text.numbers import show_number
from moot.text.value import AMOUNTS, Value, is_year
from moot.text.words import mentions, normalise, plain

NEAR_PROBABILITY, PULL_OF_A_PROBABILITY = 0.1, 0.25
"""Forecasts this close to the pool support it; one further off than the second pulls on it no harder."""
NEAR_SHARE = 0.2
"""Estimates within this share of the pool support it."""
_LARGEST = 10**60
_NUMBER = r"\d[\d,]*(?:\.\d+)?|\.\d+"
_RANGE = re.compile(
    rf"(?i)(?:between (?=\S+(?: \w+)? and ))?"
    rf"([$€£]?)({_NUMBER})([kMB%]| \w+)?(?: ?- ?| to | and )[$€£]?({_NUMBER})"
)
_SOFTENER = re.compile(r"(?i)\b(?:about|around|roughly|approximately|approx\.?|nearly|some|circa) (?=[$€£]?\d)|[~≈] ?")
_NAMES_THE_FIGURE = re.compile(r"(?i)prob|likel|chance|forecast|estimate|predict|^p$|^p_|odds")
_ON_ANOTHER_SCALE = re.compile(r"(?i)\d ?(?:/ ?|out of )(?:5|10)\b(?! (?:chance|times|odds))|\d stars?\b")
_ONE_IN = re.compile(r"(?i)\b(\d+|one)[ -]in[ -](\d[\d,]*)\b")
_ASKS_FOR_A_FORECAST = re.compile(
    r"(?i)\bhow likely\b|\b(?:forecast|estimate|your)\b[^.?]{0,40}(?:probab|likel|chance|odds)"
    r"|probab\w+\W+(?:from|between) 0"
)
_SPEAKS_OF_THE_FUTURE = re.compile(r"(?i)(?:probability|likelihood|chances?|odds)\b.{0,200}\b(?:will|by|before|next)\b")
_ASKS_FOR_AN_ESTIMATE = re.compile(
    r"(?i)(?:^|[.:?!] |\b(?:your|an|rough|best|please|you) )estimate\b|\bballpark\b|\broughly how\b"
)
_ANY_AMOUNT = Task("How much?")


class Figure(NamedTuple):
    amount: float
    unit: str = ""

    @property
    def written(self) -> str:
        number = show_number(Fraction(f"{self.amount:.6g}"))
        return f"{number}{'' if self.unit == '%' else ' '}{self.unit}".strip()


class Scaled(NamedTuple):
    """A panel's figures and its label on a scale that all tasks share, for a profile to learn from."""

    places: tuple[float, ...]
    true_place: float | None
    step: float
    right_between: tuple[float, float] | None
    """The pooled figures that count as right."""


class FigureKind(PooledKind[Figure]):
    @abstractmethod
    def scaled(self, figures: Sequence[Figure], label: Any, task: Task) -> Scaled | None:
        """None where the label cannot be read."""

    def read(self, reply: Reply, task: Task) -> Reading[Figure]:
        return self.read_all([reply], task, Models())[0]

    def key(self, figure: Figure) -> Hashable:
        return f"{figure.amount:.9g}"

    def distance(self, figure: Figure, pooled: Figure) -> float:
        return figure.amount - pooled.amount


class Probability(FigureKind):
    """75% and 0.75 are one forecast. The pool is a weighted mean in which no forecast pulls without limit."""

    name = "probability"
    pool_name = "pooled probability"

    @property
    def plural(self) -> str:
        return "probabilities"

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Figure]]:
        stated = [_stated_in(reply, is_a_chance=True) for reply in replies]
        bare = [each.value.amount for each in stated if each.value and not each.value.unit]
        in_percent = bool(re.search(r"(?i)percent|\bin %|\b0 ?(?:-|to|and) ?100\b", task.question)) or (
            not re.search(r"\b0 ?(?:-|to|and) ?1\b", task.text) and 2 * sum(amount > 10 for amount in bare) > len(bare)
        )
        return [_as_probability(each, in_percent) for each in stated]

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Figure]] | None:
        """A sum in probability has one right answer, which must not be averaged with wrong ones."""
        if not mentions(task.text[:400].lower(), ("probab", "likel", "chance", "odds")) or task.options_given:
            return None
        is_asked = _ASKS_FOR_A_FORECAST.search(task.text[:400])
        has_givens = any(value.kind in AMOUNTS and not is_year(value) for value in task.figures)
        if not (is_asked or (_SPEAKS_OF_THE_FUTURE.search(task.question) and not has_givens)):
            return None
        if any(
            re.search(r"\\frac|\d/\d+\b(?!/)(?<!/10)(?<!/5)|= ?\d", reply.answer[-60:])
            for reply in replies
            if reply.data is None
        ):
            return None
        return _if_most_are_read(self.read_all(replies, task, models), replies)

    def show(self, figure: Figure) -> float:
        return float(f"{figure.amount:.4g}") if figure.amount < 0.5 else round(figure.amount, 6)

    def pool(self, values: Sequence[Figure], weights: Sequence[float], task: Task) -> Pool[Figure]:
        amounts = [figure.amount for figure in values]
        # Where two camps are far apart, any figure between them balances, and the middle is taken.
        mirrored = -smooth_median([-amount for amount in amounts], weights, PULL_OF_A_PROBABILITY)
        pooled = round((smooth_median(amounts, weights, PULL_OF_A_PROBABILITY) + mirrored) / 2, 4)
        pooled = min(max(pooled, min(amounts)), max(amounts))
        is_nobodys = all(abs(amount - pooled) > PULL_OF_A_PROBABILITY for amount in amounts)
        return Pool(Figure(pooled), NEAR_PROBABILITY, estimate=pooled, is_tie=is_nobodys, is_a_mean=True)

    def scaled(self, figures: Sequence[Figure], label: Any, task: Task) -> Scaled | None:
        """The label is what happened, or a probability. A forecast of what happened is right if it is over a half."""
        places = tuple(figure.amount for figure in figures)
        if label in (None, ""):
            return Scaled(places, None, NEAR_PROBABILITY, None)
        outcome = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}.get(str(label).lower())
        given = Figure(outcome) if outcome is not None else self.read(parse_reply(label, task), task).value
        if given is None:
            return None
        reach = 0.4999 if given.amount in (0, 1) else NEAR_PROBABILITY
        return Scaled(places, given.amount, 2 * reach, (given.amount - reach, given.amount + reach))


class Estimate(FigureKind):
    """Amounts are converted to the panel's commonest unit, and the pool is their weighted median."""

    name = "estimate"
    pool_name = "median"

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Figure]]:
        stated = [_stated_in(reply, is_a_chance=False) for reply in replies]
        given = Counter(each.value.unit for each in stated if each.value and each.value.unit)
        convertible = {unit: sum(n for other, n in given.items() if _in_unit(Figure(1, other), unit)) for unit in given}
        unit = max(sorted(given), key=lambda unit: (convertible[unit], given[unit]), default="")
        stray = off_scale(f"its figure cannot be converted to {unit}")
        return [
            each if each.value is None else replace(each, value=same) if (same := _in_unit(each.value, unit)) else stray
            for each in stated
        ]

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Figure]] | None:
        if not mentions(task.text[-400:].lower(), ("estimate", "ballpark", "roughly")) or task.options:
            return None
        is_asked = _ASKS_FOR_AN_ESTIMATE.search(task.text[-400:]) and task.wants in (None, "amount")
        return _if_most_are_read(self.read_all(replies, task, models), replies) if is_asked else None

    def show(self, figure: Figure) -> str:
        return figure.written

    def pool(self, values: Sequence[Figure], weights: Sequence[float], task: Task) -> Pool[Figure]:
        lower, upper = weighted_median([figure.amount for figure in values], weights)
        middle = (lower + upper) / 2
        step = NEAR_SHARE * abs(middle) or 1e-6
        return Pool(Figure(middle, values[0].unit), step, estimate=middle, is_tie=upper - lower > 2 * step)

    def scaled(self, figures: Sequence[Figure], label: Any, task: Task) -> Scaled | None:
        """Each as its distance from the panel's median, as a share of that."""
        centre = median([figure.amount for figure in figures] or [1])
        unit = figures[0].unit if figures else ""

        def place(amount: float) -> float:
            return math.asinh((amount - centre) / (abs(centre) or 1))

        places = tuple(place(figure.amount) for figure in figures)
        if label in (None, ""):
            return Scaled(places, None, NEAR_SHARE, None)
        stated = _stated_in(parse_reply(label, task), is_a_chance=False).value
        if stated is None or (truth := _in_unit(stated, unit or stated.unit)) is None:
            return None
        reach = NEAR_SHARE * abs(truth.amount)
        return Scaled(places, place(truth.amount), NEAR_SHARE, (truth.amount - reach, truth.amount + reach))


def _if_most_are_read(readings: list[Reading[Figure]], replies: Sequence[Reply]) -> list[Reading[Figure]] | None:
    read = sum(each.value is not None for each in readings)
    return readings if 2 * read > sum(not reply.no_vote for reply in replies) else None


def _in_unit(figure: Figure, unit: str) -> Figure | None:
    """A bare figure is taken to be in the panel's unit."""
    if figure.unit in ("", unit):
        return Figure(figure.amount, unit)
    (amount, base), (zero, other_base), (one, _) = (
        units.in_base_units(Fraction(number), name)
        for number, name in ((figure.amount, figure.unit), (0, unit), (1, unit))
    )
    return Figure(float((amount - zero) / (one - zero)), unit) if base == other_base else None


def _as_probability(reading: Reading[Figure], in_percent: bool) -> Reading[Figure]:
    if reading.value is None:
        return reading
    amount, unit = reading.value
    is_percent = unit == "%" or (in_percent and not unit and not 0 < amount < 1)
    share = amount / 100 if is_percent else amount
    if unit not in ("", "%") or not 0 <= share <= 1:
        return off_scale(f"its figure, {reading.value.written[:20]}, is on another scale")
    return replace(reading, value=Figure(share))


def _stated_in(reply: Reply, *, is_a_chance: bool) -> Reading[Figure]:
    """The one figure that a reply gives as its answer. A range stands for its middle."""
    if reply.no_vote:
        return reply.no_vote
    if reply.data is not None:
        answer = _field_with_the_figure(unwrap(reply.data))
        if isinstance(answer, bool | dict | list | None):
            return unreadable("it gives no single figure")
        reply = parse_reply(answer if isinstance(answer, str) else json.dumps(answer), reply.task)
    text = reply.answer if reply.marked else after_correction(reply.text) or reply.text
    if is_a_chance and _ON_ANOTHER_SCALE.search(text) and "%" not in text:
        return off_scale("it rates on another scale")
    text = _RANGE.sub(_middle_of, _SOFTENER.sub("", normalise(text[-20_000:])))
    if is_a_chance:
        text = _ONE_IN.sub(
            lambda odds: (
                f"{100 * int(odds[1].lower().replace('one', '1')) / (int(odds[2].replace(',', '')[:15]) or 1):f}%"
            ),
            text,
        )
    value, quote = _answer_in(text, reply.task, is_a_chance)
    if value is None or not isinstance(value.key, Fraction) or abs(value.key) > _LARGEST:
        return unreadable("it gives no single figure")
    bound = quote if value.qualifier else None
    unit = value.unit or (value.noun if is_a_chance and value.noun in ("star", "stars") else "")
    return Reading(Figure(float(value.key), unit), quote=quote if quote in reply.text else None, reservation=bound)


def _field_with_the_figure(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    named = [
        value
        for key, value in data.items()
        if _NAMES_THE_FIGURE.search(key) and re.search(r"\d", str(value)) and len(str(value)) < 60
    ]
    rest = [value for key, value in data.items() if key != "unit" and not is_commentary(key)]
    found = named or rest
    unit = data.get("unit")
    return (f"{found[0]} {unit}" if isinstance(unit, str) else found[0]) if len(found) == 1 else None


def _middle_of(ends: re.Match[str]) -> str:
    sign, low, between, high = ends[1], float(ends[2].replace(",", "")), ends[3] or "", float(ends[4].replace(",", ""))
    is_a_list = " and " in ends[0] and not ends[0].lower().startswith("between")
    is_repeated = ends.string.startswith(between, ends.end())
    is_a_date = re.fullmatch(r"(?:19|20)\d\d", ends[2]) and not sign
    if is_a_list or is_a_date or not is_repeated or not low < high < _LARGEST:
        return ends[0]
    return f"{sign}{(low + high) / 2:f}".rstrip("0").rstrip(".")


def _answer_in(text: str, task: Task, is_a_chance: bool) -> tuple[Value | None, str]:
    """For a forecast, the last figure that is called one comes before any other percentage."""
    if is_a_chance:
        for line in reversed(re.split(r"(?<=[.!?])\s+(?=[A-Z*])|\n", text)):
            figures = [each for each in find_figures(plain(line)) if _may_be_a_chance(each.value)]
            is_own = re.search(
                r"(?i)\b(?:I|my|final|overall|put)\b|\*\*|^\W*(?:probability|forecast|estimate)\W*:", line
            )
            if len(figures) == 1 and is_own and not re.search(r"(?i)\b(?:not|confiden\w+|if)\b|n't", line):
                return figures[0].value, line.strip()
    reading = read_value(parse_reply(text, _ANY_AMOUNT), _ANY_AMOUNT)
    value = reading.value.value if reading.value else None
    return (value if value and value.kind in AMOUNTS else None), reading.quote or text


def _may_be_a_chance(value: Value) -> bool:
    is_a_share = value.kind == "number" and isinstance(value.key, Fraction) and 0 < value.key < 1
    return is_a_share or value.unit == "%"
