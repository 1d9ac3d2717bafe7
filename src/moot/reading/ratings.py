"""Read a reply as a rating on an ordered scale."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from moot.reading import no_vote
from moot.reading.final_answer import after_correction, unwrap
from moot.reading.numbers import NUMBER_WORDS, parse_number_words, parse_numeral, show_number
from moot.reading.replies import Reading, read_reply
from moot.reading.task import Task
from moot.reading.value import Value
from moot.reading.words import plain

_NUMBER = r"-?\d{1,6}(?:[.,]\d{1,6})?"
_RANGE = re.compile(rf"({_NUMBER})(?: \([^)]{{1,40}}\))? ?(?:-|to|and|\.\.) ?({_NUMBER})")
_ASKS_RANGE = re.compile(
    rf"(?:\bfrom |\bbetween |\bscale(?: of|:)? |\(|\b(?:rate|score|rating)(?: it)?,? ){_RANGE.pattern}", re.I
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
_HEDGE = re.compile(r"\W*\d+ ?(?:-|or|to) ?\d+\W*")


class Scale(NamedTuple):
    low: Fraction | None = None
    high: Fraction | None = None
    words: tuple[str, ...] = ()
    """The options, lowest first, where the ratings are words."""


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


def read_rating(output: Any, task: Task, scale: Scale) -> Reading:
    """A reading whose key is its place on the scale."""
    if scale.words:
        reading = read_reply(output, task)
        if reading.value is None:
            return reading
        return Reading("voted", reading.value._replace(key=Fraction(scale.words.index(reading.value.shown) + 1)))
    if isinstance(output := unwrap(output), dict):
        output = next((value for key, value in output.items() if key.lower() in ("rating", "score", "grade")), output)
    reading = read_reply(output, _ANY_AMOUNT)
    rating = reading.value.key if reading.value and not reading.value.qualifier else None
    if isinstance(output, str) and not output.isdigit() and reading.status not in ("empty", "refused", "truncated"):
        text = plain(no_vote.without_thinking(output) or "")
        text = re.sub(
            r"(?i)\b(?:on )?(?:a|the) scale (?:of|from) \d+ ?(?:-|to) ?\d+,?", "", after_correction(text) or text
        )
        text = re.sub(rf"(?i)\b({NUMBER_WORDS})(?= out of| stars?)|(?<=out of )(five|ten)", _in_digits, text)
        if stated := next((found for pattern in _STATED if (found := pattern.findall(text))), None):
            rating = _number(stated[-1]) if len(set(stated)) == 1 else None
        elif stars := re.fullmatch(r"(★+)☆*", text):
            rating = Fraction(len(stars[1]))
        elif _HEDGE.fullmatch(text) or reading.statement or not isinstance(rating, Fraction):
            said = _IN_PASSING.search(text.strip())
            rating = _number(said[1]) if said else None
        out_of = {_number(top) for top in re.findall(r"\d ?(?:/ ?|out of )(\d+)", text)}
        if scale.high is not None and out_of and scale.high not in out_of:
            return Reading("unreadable", reason="it rates on another scale")
    if reading.value is None and rating is None:
        return reading
    if not isinstance(rating, Fraction):
        return Reading("unreadable", reason="it gives no single rating")
    if scale.low is not None and scale.high is not None and not scale.low <= rating <= scale.high:
        return Reading("unreadable", reason=f"its rating, {show_number(rating)[:20]}, is off the scale")
    if abs(rating) > 10**9:
        return Reading("unreadable", reason="its rating is too large to be one")
    return Reading("voted", Value("number", rating, show_number(rating)))


def _in_digits(words: re.Match[str]) -> str:
    return str(parse_number_words(words[0]) or words[0])


def _number(written: str) -> Fraction | None:
    size = parse_numeral(written.removeprefix("-").replace(",", "."))
    return -size if size is not None and written.startswith("-") else size


_ANY_AMOUNT = Task("How much?")
