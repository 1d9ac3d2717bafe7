"""A panel's decisions, day by day, as the bars of a chart."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from moot.server.oversight import Traffic

FEWEST_DAYS, MOST_DAYS = 14, 60


class Chart(NamedTuple):
    first: date
    last: date
    days: int
    most: int
    bars: list[tuple[int, Traffic]]
    """Each day that had traffic, after its place from the left."""


def chart_of(traffic: Sequence[Traffic]) -> Chart:
    last = datetime.now(UTC).date()
    age = (last - traffic[0].day).days + 1 if traffic else 0
    days = min(max(age, FEWEST_DAYS), MOST_DAYS)
    first = last - timedelta(days - 1)
    bars = [((each.day - first).days, each) for each in traffic if each.day >= first]
    return Chart(first, last, days, max((each.requests for _, each in bars), default=0), bars)
