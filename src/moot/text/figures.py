"""Find the figures in a text: numbers, amounts, dates, times, versions and identifiers."""

import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from moot.text import dates, numbers, units
from moot.text.value import Value
from moot.text.words import ENGLISH, UNSPACED, Language, word_set


class Figure(NamedTuple):
    value: Value
    start: int
    end: int


_CURRENCY = "|".join(map(re.escape, (*units.CURRENCY_SIGNS, *sorted(units.CURRENCY_CODES))))
_LETTER = rf"[^\W\d_{UNSPACED}]"
_SCALE = rf"(?:[ -]?((?i:{'|'.join(sorted(numbers.SCALES, key=len, reverse=True))}))s?(?!{_LETTER}))"
_UNIT_WORD = rf"(?:°\ ?[CF]\b|[%°¢$€£¥₹]|{_LETTER}+(?:\^?[23]\b)?|時間|小时|公里|公斤|[円元米秒分天])"
_BOUNDS = {
    ">=": "at least|no less than|no fewer than|not less than|a minimum of|>=|≥|since|on or after",
    "<=": "at most|no more than|not more than|a maximum of|no later than|within|until|on or before|<=|≤"
    "|(?<!adds )(?<!add )(?<!rounds )(?<!round )(?<!rounded )(?<!it )(?<!that )up to",
    ">": "more than|greater than|over|above|exceeds?|after|later than|>",
    "<": "less than|fewer than|under|below|before|earlier than|<",
    "-": "minus|negative",
}
_NOT_NOUNS = ENGLISH.function_words | word_set("each total exactly only more less times ago left per")
_PARTS = {("h", "min"): 60, ("min", "s"): 60, ("ft", "inch"): 12, ("lb", "oz"): 16, ("USD", "¢"): 100}
_PERIODS = {"hourly": "h", "daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_PERIODS |= {"yearly": "year", "annually": "year"}
_PERIODS |= {f"every {count} months": "quarter" for count in ("3", "three")}
_PERIODS |= {f"every {count} months": "year" for count in ("12", "twelve")}
_PERIOD = re.compile(
    rf" (?:(?:an?|every|each) (hour|day|week|month|quarter|year)|({'|'.join(_PERIODS)}))\b(?! (?:ago|later|earl))"
)
_PERIOD_BEFORE = re.compile(r"(?i)\b(annual|yearly|quarterly|monthly|weekly) \w+(?::| is) $")
_OF_CHANCE = re.compile(r"(?i)\b(?:probability|chances?|odds|likelihood)\b|^\d+ (?:in|out of) \d+\W?$")
_SHORT_SCALES = {"k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "B": 10**9, "b": 10**9}
_DENOMINATORS = {"half": 2, "halve": 2, "quarter": 4} | {word: n for word, n in numbers.ORDINALS.items() if n > 2}


class _Patterns(NamedTuple):
    figure: re.Pattern[str]
    scale: re.Pattern[str]
    unit: re.Pattern[str]
    bound: re.Pattern[str]


@cache
def _patterns(english: bool) -> _Patterns:
    figure = rf"""(?<![^\W_{UNSPACED}])(?!\s)(?:
        (?P<date>{dates.DATE})T? | (?P<foreign_date>{"(?!)" if english else dates.FOREIGN_DATE})
        | (?<!\d:)(?P<time>{dates.TIME})
        | (?P<version>(?:[vV]|(?i:version\ |release\ )v?)\d+(?:\.\d+)*(?:[-+]?[a-z]+[.\d]*\b)?
            |(?!\d{{1,3}}(?:\.\d{{3}})+(?![.]?\d))\d+(?:\.\d+){{2,}}(?:[-+]?[a-z]+[.\d]*\b)?)
        | (?P<ordinal>\d{{1,9}}(?:st|nd|rd|th)\b|(?i:{"|".join(numbers.ORDINALS)})\b)
        | (?P<amount>(?P<sign>(?<![\w)%])[-+])?(?:(?P<currency>{_CURRENCY})\ ?(?P<late_sign>-)?)?
            (?!0\d|\d+(?:-\d+){{2}}|\d+s\b(?<=\d\d0s)|\d+{_LETTER}+\d(?<![eE]\d)(?<!m[23])(?<!x1))
            (?:(?:(?P<whole>\d{{1,9}})\ )?(?P<above>\d{{1,99}})\ ?/\ ?(?P<below>\d{{1,99}})(?![\d/]|\.\d)
              |(?P<numeral>{numbers.NUMERAL})))
        | (?i:(?P<words>{numbers.NUMBER_WORDS}|a(?=\ dozen|\ half|\ quarter)|an?(?=\ \w+\ and\ a\ half))
            (?:[\ -](?P<part>{"|".join(_DENOMINATORS)})s?\b)? | (?P<single>a\ single)\b)
        | (?P<code>(?:{_LETTER}{{1,40}}+[-_]?+){{0,6}}+\d[^\W{UNSPACED}]*(?:,\d{{3}}\b)*(?:[-/.][^\W{UNSPACED}]+)*)
    )"""
    unit = rf"[\ -]?({_UNIT_WORD}(?:(?:[/\ ]|-(?=hours?\b)){_UNIT_WORD}){{0,2}})"
    bound = "|".join(f"({words})" for words in _BOUNDS.values())
    return _Patterns(
        re.compile(figure, re.VERBOSE),
        re.compile(_SCALE),
        re.compile(unit, re.VERBOSE),
        re.compile(rf"(?<![\w=-])(?:{bound}) ?$", re.IGNORECASE),
    )


def find_figures(
    text: str, language: Language = ENGLISH, *, versions: bool = False, day_first: bool | None = None
) -> list[Figure]:
    """The figures of a normalised text, in order. With `versions`, 2.10 is a version and not 2.1.

    `day_first` settles a date such as 03/04/2021; outside English, it is true unless given.
    """
    day_first = True if day_first is None and language is not ENGLISH else day_first
    patterns = _patterns(language is ENGLISH)
    text = re.sub(r"(?<=\d\d-\d\d)T(?=\d\d:)", " ", text)
    found: list[Figure] = []
    position, odds = 0, bool(_OF_CHANCE.search(text))
    while match := patterns.figure.search(text, position):
        figure = _figure(match, patterns, language, versions, day_first)
        position = figure.end if figure else match.end()
        if figure is None:
            continue
        if found and (joined := _join(found[-1], figure, text, odds=odds)):
            found[-1] = joined
        else:
            found.append(_with_bound(figure, text, patterns))
    return found


def _figure(
    match: re.Match[str], patterns: _Patterns, language: Language, versions: bool, day_first: bool | None
) -> Figure | None:
    value: Value | None
    if match["date"]:
        value = dates.read_date(match["date"], day_first=day_first)
    elif match["foreign_date"]:
        value = dates.read_foreign_date(match[0], language.code) or _identifier(match[0])
    elif match["time"]:
        value = dates.read_time(match[0])
    elif match["version"] or (versions and re.fullmatch(r"\d+(?:\.\d+)?", match[0])):
        version = re.sub(r"^\D+", "", match[0]).rstrip(".")
        value = Value("version", re.sub(r"(?:\.0){1,9}$", "", version), version)
    elif match["ordinal"]:
        position = int(match[0][:-2]) if match[0][0].isdigit() else numbers.ORDINALS.get(match[0].casefold(), 0)
        value = Value("number", Fraction(position), str(position), unit="th")
    elif match["code"]:
        value = _identifier(match[0])
    else:
        return _amount(match, patterns, language)
    return Figure(value, *match.span())


def _identifier(text: str) -> Value:
    return Value("identifier", text.casefold(), text)


def _magnitude(match: re.Match[str], language: Language) -> Fraction | None:
    if match["single"]:
        return Fraction(1)
    if match["words"]:
        count = Fraction(1) if match["words"].lower() in ("a", "an") else numbers.parse_number_words(match["words"])
        if count is None or not match["part"]:
            return count
        nth = _DENOMINATORS.get(match["part"].casefold(), 1)
        return count / nth if count < 20 else count + nth  # "two thirds", but "twenty-third"
    if match["above"]:
        below = int(match["below"])
        size = int(match["whole"] or 0) + Fraction(int(match["above"]), below) if below else None
    else:
        size = numbers.parse_numeral(match["numeral"], decimal_comma=language is not ENGLISH)
    return -size if size is not None and "-" in (match["sign"], match["late_sign"]) else size


def _amount(match: re.Match[str], patterns: _Patterns, language: Language) -> Figure | None:
    text, (start, end) = match.string, match.span()
    if match[0].lower() == "one" and _is_pronoun(text, start, end):
        return None
    size = _magnitude(match, language)
    if size is None:
        return Figure(_identifier(match[0]), start, end)
    while (scale := patterns.scale.match(text, end)) and abs(size) < 10**numbers.MAX_DIGITS:
        size, end = size * numbers.SCALES.get(scale[1].casefold(), 1), scale.end()
    unit, noun = units.unit_symbol(match["currency"]) or "" if match["currency"] else "", ""
    if following := patterns.unit.match(text, end):
        words = following[1].split(" ")
        attached = following.start(1) == end
        if attached and words[0] in _SHORT_SCALES and (unit or words[0] == "k"):
            size, end = size * _SHORT_SCALES[words[0]], end + 1
        elif named := _longest_unit(words, unit):
            unit, end = named[0], following.start(1) + named[1]
        elif attached and words[0].isalpha():
            return Figure(
                Value("identifier", text[start:end] + words[0].casefold(), text[start:end] + words[0]),
                start,
                end + len(words[0]),
            )
        elif not unit and words[0].lower() not in _NOT_NOUNS | language.function_words:
            noun = words[0]
    if unit and "/" not in unit and unit != "%" and (period := _PERIOD.match(text, end)):
        unit, end = f"{unit}/{units.unit_symbol(period[1] or '') or period[1] or _PERIODS[period[2]]}", period.end()
    elif unit in units.CURRENCY_CODES and (adjective := _PERIOD_BEFORE.search(text, max(0, start - 40), start)):
        unit = f"{unit}/{_PERIODS.get(adjective[1].lower(), 'year')}"
    shown = numbers.show_number(size, as_fraction=bool(match["above"] or match["part"]))
    return Figure(amount_value(size, shown, unit, noun), start, end)


def amount_value(size: Fraction, shown: str, unit: str = "", noun: str = "") -> Value:
    if not unit:
        return Value("number", size, shown, noun=noun)
    plural = "s" if unit in ("day", "week", "month", "year", "bit") and size != 1 else ""
    return Value("quantity", size, shown + ("" if unit in "%°" else " ") + unit + plural, unit=unit)


def _is_pronoun(text: str, start: int, end: int) -> bool:
    before = re.search(r"(?i)\b(?:no|the|this|that|which|any|each|\w+est) $", text[max(0, start - 12) : start])
    return bool(before or re.match(r" (?:of|another|can|could|might|should|would|who)\b", text[end : end + 10]))


def _longest_unit(words: list[str], currency: str) -> tuple[str, int] | None:
    """The unit that the words after a number begin with, and its length as written."""
    for count in range(len(words), 0, -1):
        written = " ".join(words[:count])
        symbol = units.unit_symbol(written) or (currency and units.unit_symbol(f"{currency} {written}"))
        if symbol and (not currency or symbol.partition("/")[0] in units.CURRENCY_CODES):
            return symbol, len(written)
    return None


def _join(first: Figure, second: Figure, text: str, *, odds: bool) -> Figure | None:
    """One amount from its two parts, as in "3 hours and 48 minutes". With `odds`, "5 in 36" is one too."""
    large, small = first.value.key, second.value.key
    if not (isinstance(large, Fraction) and isinstance(small, Fraction)):
        return None
    if text[first.end : second.end].startswith(" and a half"):
        size, unit = large + small, first.value.unit or second.value.unit
        return Figure(amount_value(size, numbers.show_number(size), unit), first.start, second.end)
    is_odds = text[first.end : second.start] in (" in ", " out of ") and not (first.value.unit or second.value.unit)
    if odds and is_odds and 0 < large < small and not first.value.noun:
        return Figure(amount_value(large / small, f"{large}/{small}"), first.start, second.end)
    if first.value.unit == "ft" and re.match(r" in\b(?! \w)", text[second.end : second.end + 6]):
        second = Figure(second.value._replace(unit="inch"), second.start, second.end + 3)
    ratio = _PARTS.get((first.value.unit, second.value.unit))
    if not ratio or small >= ratio:
        return None
    if text[first.end : second.start].strip(" ,") not in ("", "and"):
        return None
    size = large * ratio + small
    value = amount_value(size, numbers.show_number(size), second.value.unit)
    return Figure(value._replace(qualifier=first.value.qualifier), first.start, second.end)


def _with_bound(figure: Figure, text: str, patterns: _Patterns) -> Figure:
    value, start, end = figure
    if text.startswith(" ago", end):
        return Figure(value._replace(qualifier="ago", shown=f"{value.shown} ago"), start, end + 4)
    if before := patterns.bound.search(text, max(0, start - 16), start):
        bound, start = list(_BOUNDS)[(before.lastindex or 1) - 1], before.start()
    elif after := re.match(r"(\+(?!\s?[\w(])| or (?:more|later))| or (?:less|fewer|earlier)", text[end : end + 12]):
        bound, end = ">=" if after[1] else "<=", end + after.end()
    else:
        return figure
    is_moment = value.kind in ("date", "time") or re.fullmatch(r"\d{4}", value.shown)
    if not is_moment and text[start:end].lower().startswith(("after", "before", "since", "until")):
        return figure  # "After 90 days" is a length of time, where "after 9:00" is a bound.
    if bound != "-":
        return Figure(value._replace(qualifier=bound, shown=f"{bound} {value.shown}"), start, end)
    if isinstance(value.key, Fraction) and not re.search(r"\d ?$", text[max(0, start - 2) : start]):
        return Figure(value._replace(key=-value.key, shown=f"-{value.shown}"), start, end)
    return figure
