"""Dates and times of day."""

import datetime
import re
from functools import lru_cache

from moot.text.value import Value

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    r"oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = rf"""(?:
    \d{{4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,2}}日? | \d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}} | \d{{1,2}}/\d{{1,2}}/\d\d
    | (?i:{_DAY}(?:\.?\ (?:of\ )?|-){_MONTH}(?:(?:,?\ |-)\d{{4}})?
         |{_MONTH}\ (?:the\ )?{_DAY}(?![\d:])(?:,?\ ?\d{{4}})?
         |{_MONTH},?\ (?:of\ )?\d{{4}})
)(?!\d)"""
FOREIGN_DATE = r"\d{1,2}(?:\.|er)?\ (?:de\ )?[^\W\d_]{3,10}\.?\ (?:de\ )?\d{4}(?!\d)"
_MERIDIEM = r"\ ?(?i:[ap]\.?m\b\.?)"
TIME = rf"""(?:\d{{1,2}}:\d\d(?::\d\d(?:\.\d{{1,9}})?)?(?!\d)(?:{_MERIDIEM})? | \d{{1,2}}(?:\.\d\d)?{_MERIDIEM}
    | (?i:noon|midday|midnight)\b) (?:Z\b|\ ?(?:UTC|GMT)(?:[-+]\d\d?(?::\d\d)?)?|[+]\d\d:\d\d|\ [A-Z]{{1,3}}T\b)?"""
_TIME_PARTS = re.compile(r"(\d+)(?:[:.](\d\d))?(?::(\d\d(?:\.\d+)?))? ?(?:([apAP])\.?[mM]\.?)? ?(.*)")


def read_date(text: str, *, day_first: bool | None = None) -> Value:
    """A match of `DATE`. Unless `day_first` is known, one such as 03/04/2021 equals only itself."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if name := re.search(_MONTH, text, re.IGNORECASE):
        year = next((number for number in numbers if number > 99), None)
        day = next((number for number in numbers if number <= 99), None)
        found = _date(year, _MONTHS.index(name[0][:3].casefold()) + 1, day) if name[0].isascii() else None
    elif numbers[0] > 99:
        found = _date(*numbers)
    else:
        first, second, year = numbers
        orders = {True: _date(year, second, first), False: _date(year, first, second)}
        readings = {date for order, date in orders.items() if date and day_first in (None, order)}
        found = readings.pop() if len(readings) == 1 and year > 99 else None
    return found or Value("identifier", "/".join(map(str, numbers)) + (name[0].lower() if name else ""), text)


@lru_cache(maxsize=1024)
def read_foreign_date(text: str, language: str) -> Value | None:
    import dateparser

    found = dateparser.parse(
        text, languages=[language], settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return _date(found.year, found.month, found.day) if found else None


def _date(year: int | None, month: int, day: int | None) -> Value | None:
    try:
        datetime.date(year or 2000, month, 1 if day is None else day)
    except ValueError:
        return None
    shown = f"{year or '-'}-{month:02}" + (f"-{day:02}" if day else "")
    return Value("date", (year, month, day), shown)


def read_time(text: str) -> Value:
    """A match of `TIME`, on the 24-hour clock."""
    clock = re.sub(r"(?i)noon|midday", "12:00", re.sub(r"(?i)midnight", "0:00", text))
    parts = _TIME_PARTS.fullmatch(clock)
    if parts is None or (parts[4] and int(parts[1]) > 12):
        return Value("identifier", text.lower(), text)
    hour = int(parts[1]) % 12 + 12 * (parts[4] in "pP") if parts[4] else int(parts[1])
    shown = f"{hour:02}:{parts[2] or '00'}" + (f":{parts[3]}" if parts[3] and float(parts[3]) else "")
    zone = "UTC" if parts[5] in ("Z", "GMT", "+00:00") else parts[5]
    return Value("time", shown, f"{shown} {zone}".strip(), unit=zone)
