"""How far agents depend on each other, and how many independent votes they add up to."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from moot.profile.history import Flags, Floats, History, Indexes
from moot.profile.observations import Observation

SIGNIFICANT = 2.5
"""Standard errors. Less is taken for noise, which would otherwise add up over many pairs."""
ECHO = 0.7
FEWEST_TASKS = 20


def value_table(observations: Sequence[Observation], history: History) -> Indexes:
    """A number for each cluster's answer, the same for the same answer on any panel."""
    numbers: dict[int, int] = {}
    table = np.zeros(history.right.shape, dtype=np.intp)
    for row, observation in enumerate(observations):
        table[row, : len(observation.values)] = [
            numbers.setdefault(value, len(numbers)) for value in observation.values
        ]
    return table


def habits(values: Indexes, clusters: Indexes) -> sparse.csr_array:
    """For each column of `clusters`, how often it gives each answer. A negative cluster is no answer."""
    rows, columns = np.nonzero(clusters >= 0)
    shares = 1 / (clusters >= 0).sum(axis=0)[columns]
    return sparse.csr_array(
        (shares, (columns, values[rows, clusters[rows, columns]])), (clusters.shape[1], values.max() + 1)
    )


def beats_chance(own: Indexes, reference: Indexes, values: Indexes, guess: float, misses: int = 0) -> bool | None:
    """Whether one column of votes matches another more often than their habits, or a guess, would. None if too few.

    `misses` are further tasks on which the reference is an answer that nobody gave.
    """
    both = (own >= 0) & (reference >= 0)
    if (tasks := int(both.sum()) + misses) < FEWEST_TASKS:
        return None
    if not both.any():
        return False
    shares = habits(values[both], np.column_stack([own[both], reference[both]]))
    chance = max(float((shares @ shares.T).toarray()[0, 1]), guess)
    if shares[[1]].max() > 0.98:  # Against an answer that never varies, any skill would look like habit.
        chance = guess or 1 / shares[[0]].count_nonzero()
    if chance > 0.98:
        return None
    agreed = float((own[both] == reference[both]).sum()) / tasks
    return bool(agreed - chance > min(SIGNIFICANT * np.sqrt(max(chance * (1 - chance), 1 / tasks) / tasks), 0.25))


def correlations(errors: Floats, known: Flags) -> Floats:
    """Pearson's r of each pair's errors, on the rows that both have; 0 where it is negative or could be noise."""
    mask, x = known.astype(float), np.where(known, errors, 0)
    shared = np.maximum(mask.T @ mask, 1)
    means = (x.T @ mask) / shared
    variances = np.maximum((x.T**2 @ mask) / shared - means**2, 0)
    scale = np.sqrt(variances * variances.T)
    r = np.where(scale > 1e-9, ((x.T @ x) / shared - means * means.T) / np.maximum(scale, 1e-9), 0)
    r = np.where((r * np.sqrt(shared) > SIGNIFICANT) | (r > 0.99), np.minimum(r, 1), 0)
    np.fill_diagonal(r, 1)
    return r


def effective_votes(echo: Floats, counted: Flags) -> float:
    """Each agent is worth one over its summed correlation with all, so any number of copies add up to 1."""
    return float((1 / echo[np.ix_(counted, counted)].sum(axis=1)).sum())


def arrange(echo: Floats) -> tuple[list[int], list[list[int]]]:
    """An order that puts echoes side by side, and the groups whose errors mostly coincide."""
    if len(echo) < 2:
        return [0], [[0]]
    tree = linkage(squareform(1 - (echo + echo.T) / 2, checks=False), "average", optimal_ordering=len(echo) <= 200)
    labels = fcluster(tree, 1 - ECHO, "distance")
    return leaves_list(tree).tolist(), sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def krippendorff_alpha(ratings: Floats) -> float | None:
    """Ordinal alpha (Krippendorff, 2011), which is the interval alpha of the ratings' mid-ranks."""
    ratings = ratings[(~np.isnan(ratings)).sum(axis=1) > 1]
    rated = ~np.isnan(ratings)
    ranks = np.full(ratings.shape, np.nan)
    ranks[rated] = rankdata(ratings[rated])
    if not rated.any() or not (expected := float(np.var(ranks[rated], ddof=1))):
        return None
    return 1 - float(np.average(np.nanvar(ranks, axis=1, ddof=1), weights=rated.sum(axis=1))) / expected
