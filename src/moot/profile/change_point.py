"""Find where a history's error last changed, up or down. A bound on its average would say nothing of today."""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from moot.profile.history import Floats

EVIDENCE = 12.0
"""The log-likelihood ratio that a change must reach. A steady history has about one chance in a thousand."""
SHORTEST_WINDOW = 32


def last_change(wrong: Sequence[bool]) -> int:
    """The place of the first outcome after it, or 0. Short windows go first, as a long one would dilute a burst."""
    window = SHORTEST_WINDOW
    while True:
        start = max(len(wrong) - window, 0)
        if split := _best_split(np.array(wrong[start:], dtype=float)):
            return start + split + last_change(wrong[start + split :])
        if not start:
            return 0
        window += window // 2


def _best_split(wrong: Floats) -> int:
    if len(wrong) < 2:
        return 0
    sizes, errors = np.arange(1.0, len(wrong) + 1), wrong.cumsum()
    before = _log_likelihood(errors, sizes)
    gains = before[:-1] + _log_likelihood(errors[-1] - errors[:-1], sizes[-1] - sizes[:-1]) - before[-1]
    return int(gains.argmax()) + 1 if gains.max() >= EVIDENCE else 0


def _log_likelihood(errors: Floats, sizes: Floats) -> Floats:
    return np.asarray(xlogy(errors, errors / sizes) + xlogy(sizes - errors, 1 - errors / sizes))
