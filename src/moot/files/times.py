"""A time as people write it."""

import re
from datetime import UTC, date, datetime

from dateutil import parser

_BEFORE_AN_OFFSET = re.compile(r"(?:GMT|UTC)\s*(?=[-+]\d)", re.IGNORECASE)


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
        one = parser.parse(plain, dayfirst=day_first, default=datetime(2000, 1, 1))
        other = parser.parse(plain, dayfirst=is_dotted, default=datetime(2004, 3, 3))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time; write it as 2026-03-15T09:30Z") from None
    if one != other:
        raise ValueError(f"{text!r} could be more than one date; write it as 2026-03-15T09:30Z")
    return one
