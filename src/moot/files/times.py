"""A time as people write it."""

import re
from datetime import UTC, date, datetime

from dateutil import parser

_BEFORE_AN_OFFSET = re.compile(r"(?:GMT|UTC)\s*(?=[-+]\d)", re.IGNORECASE)
_HOURS_FROM_UTC = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_FROM_UTC |= {"CET": 1, "CEST": 2}
"""The zones that e-mail's dates may name (RFC 5322), and two that mean one thing everywhere."""


def read_time(value: object) -> datetime:
    """Read a time, which is UTC if it has no zone. Raises ValueError if it is unreadable or ambiguous."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()[:100]
    if re.fullmatch(r"\d{9,13}(?:\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _read_freely(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read_freely(text: str) -> datetime:
    # Read twice, so that an open order, or a missing part that a default fills in, shows as a difference.
    day_first = not re.match(r"\d{4}", text)
    is_dotted = bool(re.match(r"\d\d?\.\d\d?\.", text))
    # dateutil takes GMT+2 as POSIX does, for two hours west of Greenwich.
    plain = _BEFORE_AN_OFFSET.sub("", text)
    try:
        one = parser.parse(plain, dayfirst=day_first, default=datetime(2000, 1, 1), tzinfos=_seconds_from_utc)
        other = parser.parse(plain, dayfirst=is_dotted, default=datetime(2004, 3, 3), tzinfos=_seconds_from_utc)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time; write it as 2026-03-15T09:30Z") from None
    if one != other:
        raise ValueError(f"{text!r} could be more than one date; write it as 2026-03-15T09:30Z")
    return one


def _seconds_from_utc(zone: str | None, stated: int | None) -> int:
    """dateutil would take a zone that it does not know for UTC."""
    if stated is not None or zone is None:
        return stated or 0
    if zone not in _HOURS_FROM_UTC:
        raise ValueError(zone)
    return _HOURS_FROM_UTC[zone] * 3600
