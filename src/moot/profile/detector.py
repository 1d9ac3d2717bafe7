"""Notice when accepted answers start to be wrong more often than a bound allows.

This is a mixture of Shiryaev-Roberts e-detectors (Shin, Ramdas and Rinaldo, 2023). At every outcome a new bet starts,
a martingale that grows only if errors pass the bound, and the detector is the sum of all the bets. So sound outcomes
build up no credit. While the bound holds, the chance that the sum reaches A within n outcomes is at most n / A, however
often it is looked at.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ALARM = 200_000
"""A false alarm in at most 5% of runs of 10,000."""
BETS = {1.4: 0.15, 3.0: 0.15, 9.0: 0.55, 60.0: 0.15}
"""By how much the odds of an error may have grown, and the share of the stake on each."""


class Alarm(NamedTuple):
    start: int
    """The outcome from which the errors most likely rose."""
    end: int
    """The outcome at which that became plain."""


def first_alarm(wrong: Sequence[bool], max_error: float, share: float = 1.0) -> Alarm | None:
    """`share` is this stream's part of the chance of a false alarm, where several are watched."""
    if not any(wrong):
        return None
    growth = np.array(list(BETS))[:, None]
    steps = np.log(growth) * np.array(wrong) - np.log1p(max_error * (growth - 1))
    after = steps.cumsum(axis=1)
    before = after - steps
    stakes = np.log(list(BETS.values()))[:, None]
    sums = after + np.logaddexp.accumulate(-before, axis=1) + stakes
    crossed = np.flatnonzero(np.logaddexp.reduce(sums) >= math.log(ALARM / share))
    if not len(crossed):
        return None
    end = int(crossed[0])
    # The bet that gained most. Any gain needs an error, so it starts at one.
    gains = after[:, end, None] - before[:, : end + 1] + stakes
    return Alarm(int(gains.max(axis=0).argmax()), end)
