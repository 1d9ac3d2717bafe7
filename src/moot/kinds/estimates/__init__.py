"""`estimate` and `probability`: figures that agents need not give alike. They are pooled robustly."""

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
from moot.kinds.estimates.stated import Figure, figure_in
from moot.kinds.rating import smooth_median, weighted_median
from moot.reading.reply import Reading, Reply, off_scale, parse_reply
from moot.reading.task import Task
from moot.text import units
from moot.text.value import AMOUNTS, is_year
from moot.text.words import ENGLISH, mentions, words_of
from moot.types.protocols import Entailer, Entailment

NEAR_PROBABILITY, PULL_OF_A_PROBABILITY = 0.1, 0.25
"""Forecasts this close to the pool support it; one further off than the second pulls on it no harder."""
NEAR_SHARE = 0.2
"""Estimates within this share of the pool support it."""
_ASKS_FOR_A_FORECAST = re.compile(
    r"(?i)\bhow likely\b|\b(?:forecast|estimate|your)\b[^.?]{0,40}(?:probab|likel|chance|odds)"
    r"|probab\w+\W+(?:from|between) 0"
)
_IS_WORKED_OUT = re.compile(r"\\frac|\d/\d+\b(?!/)(?<!/10)(?<!/5)|= ?\d")
_PLAINLY = 0.8
_SOUNDS_LIKE_A_GUESS = re.compile(r"(?i)\b(?:I|my|maybe|probably|perhaps|risk)\b")
_ASKS_FOR_AN_ESTIMATE = re.compile(
    r"(?i)(?:^|[.:?!] |\b(?:your|an|rough|best|please|you) )estimate\b|\bballpark\b|\broughly how\b"
)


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
        stated = [figure_in(reply, is_a_chance=True) for reply in replies]
        bare = [each.value.amount for each in stated if each.value and not each.value.unit]
        in_percent = bool(re.search(r"(?i)percent|\bin %|\b0 ?(?:-|to|and) ?100\b", task.question)) or (
            not re.search(r"\b0 ?(?:-|to|and) ?1\b", task.text) and 2 * sum(amount > 10 for amount in bare) > len(bare)
        )
        return [_for_the_event_asked(_as_probability(each, in_percent), task, models.entailer) for each in stated]

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Figure]] | None:
        """A sum in probability has one right answer, which must not be averaged with wrong ones."""
        if not mentions(task.text[:400].lower(), ("probab", "likel", "chance", "odds")) or task.options_given:
            return None
        is_asked = _ASKS_FOR_A_FORECAST.search(task.text[:400])
        has_givens = any(value.kind in AMOUNTS and not is_year(value) for value in task.figures)
        are_guesses = any(_SOUNDS_LIKE_A_GUESS.search(reply.text[:300]) for reply in replies)
        asks_the_chance = re.search(r"(?i)\bwhat\b.{0,12}\b(?:probability|likelihood|chances?|odds)\b", task.question)
        if not (is_asked or (asks_the_chance and not has_givens and (are_guesses or " will " in task.question))):
            return None
        if any(_IS_WORKED_OUT.search(reply.answer[-60:]) for reply in replies if reply.data is None):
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
        stated = [figure_in(reply, is_a_chance=False) for reply in replies]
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
        stated = figure_in(parse_reply(label, task), is_a_chance=False).value
        if stated is None or (truth := _in_unit(stated, unit or stated.unit)) is None:
            return None
        reach = NEAR_SHARE * abs(truth.amount)
        return Scaled(places, place(truth.amount), NEAR_SHARE, (truth.amount - reach, truth.amount + reach))


def _if_most_are_read(readings: list[Reading[Figure]], replies: Sequence[Reply]) -> list[Reading[Figure]] | None:
    read = sum(each.value is not None for each in readings)
    return readings if read and 3 * read >= sum(not reply.no_vote for reply in replies) else None


def _in_unit(figure: Figure, unit: str) -> Figure | None:
    """A bare figure is taken to be in the panel's unit."""
    is_money_without_its_period = figure.unit in units.CURRENCY_CODES and unit.partition("/")[0] == figure.unit
    if figure.unit in ("", unit) or is_money_without_its_period:
        return Figure(figure.amount, unit)
    (amount, base), (zero, other_base), (one, _) = (
        units.in_base_units(Fraction(number), name)
        for number, name in ((figure.amount, figure.unit), (0, unit), (1, unit))
    )
    return Figure(float((amount - zero) / (one - zero)), unit) if base == other_base else None


def _as_probability(reading: Reading[Figure], in_percent: bool) -> Reading[Figure]:
    if reading.value is None:
        return reading
    amount, unit, event = reading.value
    is_percent = unit == "%" or (in_percent and not unit and not 0 < amount < 1)
    share = amount / 100 if is_percent else amount
    if unit not in ("", "%") or not 0 <= share <= 1:
        return off_scale(f"its figure, {reading.value.written[:20]}, is on another scale")
    return replace(reading, value=Figure(share, "", event))


def _for_the_event_asked(reading: Reading[Figure], task: Task, entailer: Entailer | None) -> Reading[Figure]:
    """ "A 10% chance that it fails" is 90% that it succeeds. Where that is in doubt, the pool is not accepted."""
    if reading.value is None or not (event := reading.value.event):
        return reading
    asked = re.sub(r"(?i)^.*?\b(?:that|to|of|chances?|likely is(?: it)?)\b(?: that| to| of)? ", "", task.question)
    is_denied = not ENGLISH.negations.isdisjoint(words_of(event))
    if is_denied and task.content_of(event) <= task.stems and ENGLISH.negations.isdisjoint(words_of(asked)):
        found = Entailment(0, 0, 1)
    else:
        found = entailer.entail([(event, asked)])[0] if entailer else Entailment(0, 1, 0)
    amount = round(1 - reading.value.amount, 12) if found.contradicted > _PLAINLY else reading.value.amount
    # The model takes unrelated events for opposed ones too, so only a plain denial is trusted.
    is_sure = found.entailed > _PLAINLY or found.contradicted == 1
    return replace(reading, value=Figure(amount), reservation=reading.reservation if is_sure else event)
