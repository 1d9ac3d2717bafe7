"""`rating`: a place on an ordered scale. Ratings are pooled by a weighted median."""

import math
import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from moot.kinds.base import Pool, PooledKind
from moot.kinds.choice import Choice
from moot.kinds.values.reading import read_value
from moot.reading.final_answer import after_correction, unwrap
from moot.reading.reply import Reading, Reply, off_scale, parse_reply, unreadable
from moot.reading.task import Task
from moot.text.numbers import NUMBER_WORDS, parse_number_words, parse_numeral, show_number
from moot.text.words import plain

_NUMBER = r"-?\d{1,6}(?:[.,]\d{1,6})?"
_RANGE = rf"({_NUMBER})(?: \([^)]{{1,40}}\))? ?(?:-|to|and|\.\.) ?({_NUMBER})"
_ASKS_RANGE = re.compile(
    rf"(?i)(?:\bfrom |\bbetween |\bscale(?: of|:)? |\(|\b(?:rate|score|rating)(?: it)?,? ){_RANGE}"
)
_ALONE = rf"(?<![\d./-])({_NUMBER})(?![.,]?\d| ?(?:-|or|to) ?\d)"
_STATED = (
    re.compile(rf"\[\[({_NUMBER})\]\]"),
    re.compile(rf"""(?:final|overall)[ _]?(?:rating|score|grade)?["']?(?: ?[:=]| is| of)\s*["']?{_ALONE}""", re.I),
    re.compile(rf"""\b(?:rating|score|grade)["']?(?: ?[:=]| is| of)\s*["']?{_ALONE}""", re.I),
    re.compile(rf"(?<!or )(?<!to ){_ALONE} ?(?:/ ?\d+|out of \d+|stars?\b)", re.I),
    re.compile(rf"\b(?:give|gave|rate|score)s? (?:it|this|th\w+ \w+)(?: as)?(?: an?)? {_ALONE}", re.I),
)
_IN_PASSING = re.compile(rf"(?i)(?:^|\b(?:is|it's|say|deserves|an?|solid) )({_NUMBER})(?:\W*$|\.?\s*\n|(?:[.,:]| -) )")
_USUAL_LEVELS = 5
_ANY_AMOUNT = Task("How much?")
_RATING_KEYS = ("rating", "score", "grade")
_HEDGE = re.compile(r"\W*\d+ ?(?:-|or|to) ?\d+\W*")


class Scale(NamedTuple):
    low: Fraction | None = None
    high: Fraction | None = None
    words: tuple[str, ...] = ()
    """The options, lowest first, where the ratings are words."""


class Rated(NamedTuple):
    """One rating."""

    given: float
    """Its place on the scale."""
    shown: str
    is_word: bool = False
    corrected: float | None = None
    """What an even-handed judge would have given, where a profile tells."""

    @property
    def place(self) -> float:
        return self.given if self.corrected is None else self.corrected


class Rating(PooledKind[Rated]):
    """A 4 against a 5 is near agreement."""

    name = "rating"
    pool_name = "median"

    def read(self, reply: Reply, task: Task) -> Reading[Rated]:
        scale = scale_of(task)
        if not scale.words:
            return _read_number(reply, scale)
        word = Choice().read(reply, task)
        if word.value is None:
            return Reading(status=word.status, reason=word.reason)
        return Reading(Rated(scale.words.index(word.value) + 1, word.value, is_word=True))

    def key(self, rated: Rated) -> Hashable:
        return rated.given

    def show(self, rated: Rated) -> str:
        return rated.shown

    def label(self, rated: Rated) -> str:
        return "choice" if rated.is_word else "number"

    def count_options(self, values: Sequence[Rated], task: Task) -> int:
        return len(task.options)

    def corrected(self, rated: Rated, correction: Callable[[float], float]) -> Rated:
        return rated._replace(corrected=correction(rated.given))

    def distance(self, rated: Rated, pooled: Rated) -> float:
        return rated.place - pooled.place

    def pool(self, values: Sequence[Rated], weights: Sequence[float], task: Task) -> Pool[Rated]:
        scale, given, places = scale_of(task), [rated.given for rated in values], [rated.place for rated in values]
        step = step_of(scale, given)
        lower, upper = weighted_median(places, weights)
        if values[0].corrected is None:
            estimate, reach = (lower + upper) / 2, step
            median = lower if scale.words else estimate
        else:
            estimate, reach = smooth_median(places, weights, step), 1.5 * step  # They fall between the steps.
            median = _on_scale(estimate, scale, given)
        shown = scale.words[round(median) - 1] if scale.words else show_number(Fraction(repr(round(median, 6))))
        levels = _USUAL_LEVELS
        if scale.low is not None and scale.high is not None:
            levels = int((scale.high - scale.low) / Fraction(repr(step))) + 1
        return Pool(Rated(median, shown), step, reach, levels, estimate, is_tie=upper - lower > 2 * step)


def step_of(scale: Scale, ratings: Sequence[float]) -> float:
    """How far apart two ratings may be and still be near: one point, or a tenth of a long or fine scale."""
    low, high = (
        (min(0.0, *ratings), max(ratings)) if scale.low is None or scale.high is None else (scale.low, scale.high)
    )
    if high - low <= 1 and (scale.low is not None or any(rating % 1 for rating in ratings)):
        return 0.1
    return 1.0 if high - low <= 10 else float(high - low) / 10


def weighted_median(ratings: Sequence[float], weights: Sequence[float]) -> tuple[float, float]:
    """The lower and the upper median, which differ only where the weight splits evenly."""
    ordered = sorted((rating, weight) for rating, weight in zip(ratings, weights, strict=True) if weight > 0)
    totals = list(accumulate(weight for _, weight in ordered))
    half, slack = totals[-1] / 2, totals[-1] * 1e-9
    lower = next(rating for (rating, _), total in zip(ordered, totals, strict=True) if total >= half - slack)
    return lower, next(rating for (rating, _), total in zip(ordered, totals, strict=True) if total > half + slack)


def smooth_median(ratings: Sequence[float], weights: Sequence[float], step: float) -> float:
    """The weighted median with each rating spread over a step either way, which undoes their rounding."""
    low, high = min(ratings) - step, max(ratings) + step
    for _ in range(30):
        middle = (low + high) / 2
        pull = math.fsum(w * max(-step, min(rating - middle, step)) for rating, w in zip(ratings, weights, strict=True))
        low, high = (middle, high) if pull > 0 else (low, middle)
    return (low + high) / 2


def _on_scale(estimate: float, scale: Scale, given: Sequence[float]) -> float:
    low = min(1.0, *given) if scale.low is None else float(scale.low)
    high = max(5.0, *given) if scale.high is None else float(scale.high)
    return max(low, min(round(estimate, 2 if any(rating % 1 for rating in given) else 0), high))


@lru_cache(maxsize=8)
def scale_of(task: Task) -> Scale:
    """From the options, or from a range such as "from 1 to 5" in the task."""
    names = [option.value for option in task.options]
    if names and not all(re.fullmatch(_NUMBER, name) for name in names):
        return Scale(Fraction(1), Fraction(len(names)), tuple(names))
    asked = _ASKS_RANGE.search(task.text[:600]) or _ASKS_RANGE.search(task.text[-600:])
    ends = sorted(
        number for name in names or (asked.groups() if asked else ()) if (number := _number(name)) is not None
    )
    return Scale(ends[0], ends[-1]) if ends and ends[0] < ends[-1] else Scale()


def _read_number(reply: Reply, scale: Scale) -> Reading[Rated]:
    if reply.data is not None:
        if isinstance(output := unwrap(reply.data), dict):
            output = next((value for key, value in output.items() if key.lower() in _RATING_KEYS), output)
        reply = parse_reply(output, _ANY_AMOUNT)
    reading = read_value(reply, _ANY_AMOUNT)
    stated = reading.value
    rating = stated.value.key if stated and not stated.value.qualifier else None
    if reply.text and not reply.text.isdigit() and reading.status not in ("empty", "refused", "truncated"):
        text = plain(reply.text)
        text = re.sub(
            r"(?i)\b(?:on )?(?:a|the) scale (?:of|from) \d+ ?(?:-|to) ?\d+,?", "", after_correction(text) or text
        )
        text = re.sub(rf"(?i)\b({NUMBER_WORDS})(?= out of| stars?)|(?<=out of )(five|ten)", _in_digits, text)
        if labelled := next((found for pattern in _STATED if (found := pattern.findall(text))), None):
            rating = _number(labelled[-1]) if len(set(labelled)) == 1 else None
        elif stars := re.fullmatch(r"(★+)☆*", text):
            rating = Fraction(len(stars[1]))
        elif _HEDGE.fullmatch(text) or (stated and stated.statement) or not isinstance(rating, Fraction):
            said = _IN_PASSING.search(text.strip())
            rating = _number(said[1]) if said else None
        out_of = {_number(top) for top in re.findall(r"\d ?(?:/ ?|out of )(\d+)", text)}
        if scale.high is not None and out_of and scale.high not in out_of:
            return off_scale("it rates on another scale")
    if stated is None and rating is None:
        return Reading(status=reading.status, reason=reading.reason)
    if not isinstance(rating, Fraction):
        return unreadable("it gives no single rating")
    if scale.low is not None and scale.high is not None and not scale.low <= rating <= scale.high:
        return off_scale(f"its rating, {show_number(rating)[:20]}, is off the scale")
    if abs(rating) > 10**9:
        return unreadable("its rating is too large to be one")
    return Reading(Rated(float(rating), show_number(rating)))


def _in_digits(words: re.Match[str]) -> str:
    return str(parse_number_words(words[0]) or words[0])


def _number(written: str) -> Fraction | None:
    size = parse_numeral(written.removeprefix("-").replace(",", "."))
    return -size if size is not None and written.startswith("-") else size
