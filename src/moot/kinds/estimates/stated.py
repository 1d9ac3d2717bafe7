"""The one figure that a reply gives as its estimate or its forecast, among those that it only reasons with."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from moot.kinds.prose.conflicts import FALLING, RISING
from moot.reading.final_answer import after_correction, is_commentary, unwrap
from moot.reading.reply import Reading, Reply, off_scale, unreadable
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.numbers import parse_number_words, show_number
from moot.text.value import AMOUNTS, Value, is_year
from moot.text.words import ENGLISH, expand_negations, normalise, plain, sentences_of, stem, words_of

_LARGEST, _MOST_CHARS = 10**60, 20_000
_NUMBER = r"\d[\d,]*(?:\.\d+)?|\.\d+"
_RANGE = re.compile(rf"(?i)(between )?([$€£]?)({_NUMBER})([kMB%]| \w+)?( ?- ?| to | and )[$€£]?({_NUMBER})")
_SOFTENER = re.compile(r"(?i)\b(?:about|around|roughly|approximately|approx\.?|nearly|some|maybe) (?=[$€£]?\d)|[~≈] ?")
_ONE_IN = re.compile(r"(?i)\b(\d{1,9}|one|two|three|nine)[ -]in[ -](\d[\d,]{0,14}|two|three|four|five|ten|twenty)\b")
_ON_ANOTHER_SCALE = re.compile(r"(?i)\d ?(?:/ ?|out of )(?:5|10)\b(?! (?:chance|times|odds))|\d stars?\b")
_NAMES_THE_FIGURE = re.compile(r"(?i)prob|likel|chance|forecast|estimate|predict|^p$|^p_|odds")
_CLAUSE_BREAK = re.compile(r"[;()]|,? (?=(?:but|so|though|although|while|and I|give or take|(?:up|down) from)\b)|, ")
_GIVES_IT = re.compile(
    r"(?i)\b(?:I|my|so|final|overall|total|expect|estimate|most likely|chance|probability|comes to)\b"
)
_SETS_IT_ASIDE = re.compile(
    r"(?i)\b(?:from|if|was|took|today|now|case|base rate|give or take|confidence|sure of)\b|^\W*not\b"
)
_OF_AN_EVENT = re.compile(
    r"(?i)(?:%|percent|\d) (?:chance|probability|likel\w+|risk|confident|sure|certain)(?: that| of)? (\w.*)"
    r"|\b(?:chance|probability|likelihood|risk) (?:that|of) (\w.*?) (?:is|at)\b"
)
_SAYS_NOTHING_OF_THE_EVENT = frozenset(map(stem, ("happen", "occur", "true", "yes", "overall", "here")))


class Figure(NamedTuple):
    amount: float
    unit: str = ""
    event: str = ""
    """For a chance, what it is said to be the chance of, where the question does not use those words."""

    @property
    def written(self) -> str:
        number = show_number(Fraction(f"{self.amount:.6g}"))
        return f"{number}{'' if self.unit == '%' else ' '}{self.unit}".strip()


class _Candidate(NamedTuple):
    merit: float
    value: Value
    clause: str


def figure_in(reply: Reply, *, is_a_chance: bool) -> Reading[Figure]:
    """A range stands for its middle, and a fall for a negative change."""
    if reply.no_vote:
        return reply.no_vote
    if (text := _answer_text(reply)) is None:
        return unreadable("it gives no single figure")
    if is_a_chance and _ON_ANOTHER_SCALE.search(text) and "%" not in text:
        return off_scale("it rates on another scale")
    text = _RANGE.sub(_middle_of, _SOFTENER.sub("circa ", normalise(text[-_MOST_CHARS:])))
    found = sorted(
        _candidates(_ONE_IN.sub(_as_percent, text) if is_a_chance else text, reply.task, is_a_chance),
        key=lambda each: -each.merit,
    )
    if not found or any(each.merit == found[0].merit and each.value.key != found[0].value.key for each in found):
        return unreadable("it gives no single figure")
    _, value, clause = found[0]
    assert isinstance(value.key, Fraction)
    figure = Figure(float(value.key), value.unit, _event_in(clause, text, reply.task) if is_a_chance else "")
    if not is_a_chance and _is_a_fall(clause, reply.task):
        figure = figure._replace(amount=-abs(figure.amount))
    quote = clause if clause in reply.text else None
    return Reading(figure, quote=quote, reservation=clause if value.qualifier else None)


def _answer_text(reply: Reply) -> str | None:
    if reply.data is None:
        return reply.answer if reply.marked else after_correction(reply.text) or reply.text
    answer = _field_with_the_figure(unwrap(reply.data))
    if isinstance(answer, bool | dict | list | None):
        return None
    return answer if isinstance(answer, str) else f"{Decimal(str(answer)):f}"  # With no exponent.


def _field_with_the_figure(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    short = {key: value for key, value in data.items() if len(str(value)) < 60 and re.search(r"\d", str(value))}
    named = [value for key, value in short.items() if _NAMES_THE_FIGURE.search(key)]
    found = named or [value for key, value in data.items() if key != "unit" and not is_commentary(key)]
    if len(found) != 1:
        return None
    return f"{found[0]} {data['unit']}" if isinstance(data.get("unit"), str) else found[0]


def _middle_of(ends: re.Match[str]) -> str:
    between, sign, first, unit, link, last = ends.groups("")
    low, high = (Decimal(number.replace(",", "")) for number in (first, last))
    is_a_list = link == " and " and not between
    is_a_date = re.fullmatch(r"(?:19|20)\d\d", first) and not sign
    if is_a_list or is_a_date or not ends.string.startswith(unit, ends.end()) or not low < high < _LARGEST:
        return ends[0]
    return f"circa {sign}{((low + high) / 2).normalize():f}"


def _as_percent(odds: re.Match[str]) -> str:
    part, whole = (parse_number_words(each) or int(each.replace(",", "")) for each in map(str.lower, odds.groups()))
    return f"{float(100 * part / whole):f}%" if whole else odds[0]


def _candidates(text: str, task: Task, is_a_chance: bool) -> Iterator[_Candidate]:
    """A figure is likelier to be the answer in a clause that says "I" or "so", or that says nothing else."""
    for sentence in sentences_of(text)[-60:]:
        for clause in filter(None, map(str.strip, _CLAUSE_BREAK.split(sentence))):
            words = plain(clause)
            for value, start, end in find_figures(words):
                if value.kind not in AMOUNTS or not isinstance(value.key, Fraction) or abs(value.key) > _LARGEST:
                    continue
                own_words = task.content_of(f"{words[:start]} {words[end:]}") - task.stems - {"circa"}
                merit = 3 * bool(_GIVES_IT.search(words)) + 2 * (not own_words) - 4 * bool(_SETS_IT_ASIDE.search(words))
                merit += 4 * ("**" in clause) + words[:start].endswith("circa ") - 3 * (is_year(value) and bool(start))
                if is_a_chance and value.unit != "%" and not (value.kind == "number" and 0 <= value.key <= 1):
                    merit -= 6
                is_given = any((value.key, value.unit) == (each.key, each.unit) for each in task.figures)
                yield _Candidate(merit - 2 * is_given, value, clause)


def _event_in(clause: str, text: str, task: Task) -> str:
    """Empty where it is plainly the event that was asked about."""
    named = _OF_AN_EVENT.search(plain(clause))
    event = expand_negations(named[1] or named[2]).rstrip(".") if named else ""
    if not named and (
        likely := re.search(r"(?i)\b(?:most likely|probably) (?!about|circa|not\b|so\b)([a-z][^,.;\d]*)", text)
    ):
        event = likely[1]
    is_denied = ENGLISH.negations.intersection(words_of(event))
    return event if is_denied or task.content_of(event) - task.stems - _SAYS_NOTHING_OF_THE_EVENT else ""


def _is_a_fall(clause: str, task: Task) -> bool:
    """Where the task asks how far something falls, a fall is positive."""
    stems = set(map(stem, words_of(clause)))
    is_a_level = re.search(r"(?i)\b(?:to|at) (?:circa )?\W?\d", clause)
    return bool(stems & FALLING) and not (stems & RISING or task.stems & FALLING or is_a_level)
