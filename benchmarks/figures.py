"""Statistics with 95% intervals, and tables of them."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import rankdata

RESAMPLES = 1_000


def estimate(statistic: Callable, groups: Sequence, *columns: Sequence, digits: int = 1) -> str:
    """A percentile bootstrap over the groups, since rows of one task are not independent."""
    arrays = [np.asarray(column, dtype=float) for column in columns]
    _, group_of = np.unique(groups, return_inverse=True)
    count, chance = group_of.max() + 1, np.random.default_rng(0)
    draws = (np.bincount(chance.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    samples = (np.repeat(np.arange(len(group_of)), times[group_of]) for times in draws)
    values = [statistic(*(array[rows] for array in arrays)) for rows in samples]
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return f"{statistic(*arrays):.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def percent(values: np.ndarray) -> float:
    return 100 * float(np.mean(values)) if len(values) else np.nan


def percent_among(values: np.ndarray, chosen: np.ndarray) -> float:
    return percent(values[chosen > 0])


def balanced_accuracy(truths: np.ndarray, calls: np.ndarray) -> float:
    return (percent_among(calls, truths) + percent_among(1 - calls, 1 - truths)) / 2


def auroc(right: np.ndarray, scores: np.ndarray) -> float:
    """From the Mann-Whitney rank sum."""
    good, bad = right.sum(), (1 - right).sum()
    return (rankdata(scores) @ right - good * (good + 1) / 2) / (good * bad) if good and bad else np.nan


def calibration_error(right: np.ndarray, confidences: np.ndarray) -> float:
    """Over ten bins of equal width."""
    gaps = np.bincount(np.minimum(confidences * 10, 9).astype(int), weights=confidences - right)
    return float(np.abs(gaps).sum() / len(right))


def against_peers(groups: Sequence, ours: Sequence, peers: dict[str, Sequence | None]) -> dict[str, str]:
    """Accuracy for each, and moot's paired lead over the best of them. A loss is bold."""
    best = max((column for column in peers.values() if column is not None), key=np.mean)
    lead = estimate(percent, groups, np.asarray(ours, dtype=float) - np.asarray(best, dtype=float))
    cells = {name: "not run" if column is None else f"{percent(column):.1f}" for name, column in peers.items()}
    return {"moot": estimate(percent, groups, ours), **cells, "Lead": f"**{lead}**" if lead[0] == "-" else lead}


def table(rows: dict[str, dict[str, str]], heading: str = "Set") -> str:
    columns = list(next(iter(rows.values()), {}))
    lines = [[heading, *columns], *([name, *cells.values()] for name, cells in rows.items())]
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([head, "|---" * len(lines[0]) + "|", *body])
