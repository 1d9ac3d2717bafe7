"""95% intervals for means over tasks, by resampling the tasks.

These are expanded percentile intervals (Hesterberg 2015, "What teachers should know about the bootstrap"): plain
percentiles are too narrow for few tasks.
"""

import numpy as np
from numpy.typing import NDArray

from moot.types.choice_audit import Interval

MIN_TASKS = 6
"""With fewer tasks, even a difference that every task shows arises by chance more than 5% of the time."""
_RESAMPLES = 2_000
_BLOCK = 50
_SAME = 1e-9


def resampled_means(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean of each resample of the rows, which are tasks.

    The draws depend only on the number of tasks, so the resamples of two figures pair up.
    """
    tasks, generator = len(values), np.random.default_rng(0)
    blocks = (generator.integers(tasks, size=(_BLOCK, tasks)) for _ in range(_RESAMPLES // _BLOCK))
    counts = (np.array([np.bincount(draw, minlength=tasks) for draw in block], dtype=float) for block in blocks)
    return np.concatenate([count @ values / tasks for count in counts])


def interval(means: NDArray[np.float64], tasks: int, bounds: Interval | None = None) -> Interval | None:
    """`bounds` are the least and the most that the figure could be on one task."""
    if tasks < MIN_TASKS:
        return None
    from scipy.special import ndtr, stdtrit

    tail = float(ndtr(np.sqrt(tasks / (tasks - 1)) * stdtrit(tasks - 1, 0.025)))
    low, high = map(float, np.quantile(means, [tail, 1 - tail]))
    if high - low > _SAME:
        return (max(low, bounds[0]), min(high, bounds[1])) if bounds else (low, high)
    if bounds is None:
        return None
    # Every task gave the same figure. This share of tasks could still differ, and have been missed.
    unseen = 1 - 0.025 ** (1 / tasks)
    return low + unseen * (bounds[0] - low), high + unseen * (bounds[1] - high)


def leaves_out_zero(means: NDArray[np.float64], tasks: int) -> bool:
    if tasks < MIN_TASKS:
        return False
    low, high = interval(means, tasks) or (means.min(), means.max())
    return bool(low > _SAME or high < -_SAME)
