"""Agents' weights from labelled panels: a conditional logit over clusters (McFadden, 1974).

A cluster scores the sum of its members' weights, "none is right" has a score of its own, and each outcome is as likely
as exp(score). The weights are fitted jointly, so agents that err together share one weight between them. They are
never negative, and with few labels they shrink towards a rising curve in the agent's accuracy. The curve mixes
log-odds, which suit independent agents, with squared odds, which suit a panel whose weaker agents err alike.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from moot.profile.history import Floats, History

SHRINKAGE = 10.0
FIELD_SHRINKAGE = 1.0
FEWEST_FOR_A_FIELD = 5
RIDGE = 0.02
CURVE_RIDGE = np.array([0, 3.0, 0])
"""Independence has to be shown by the labels, since real panels seldom have it."""
LEAST_WEIGHT = 1e-3
"""Even an agent that adds nothing breaks a tie, and counts when no one else has voted."""


class Logit(NamedTuple):
    weights: Floats
    none_right: float


def accuracies(history: History) -> Floats:
    """The share of each agent's votes that were right, pulled towards the average where it cast few."""
    average = (history.correct.sum() + 1) / (history.voted.sum() + 2)
    tasks = history.voted.sum(axis=0)
    pull = 2 + 8 * (1 - tasks / max(tasks.max(), 1))
    return np.asarray((history.correct.sum(axis=0) + pull * average) / (tasks + pull))


def posterior(history: History, logit: Logit) -> Floats:
    """The probability of each cluster, and in the last column that none is right."""
    return _chances(history, history.scores(logit.weights), logit.none_right)


def _chances(history: History, scores: Floats, none_right: float) -> Floats:
    scores = np.where(history.sizes > 0, scores, -np.inf)
    scores[:, -1] = none_right
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_logit(history: History) -> Logit:
    count = len(history.agents)
    accuracy = accuracies(history)
    odds = accuracy / (1 - accuracy)
    merits = np.column_stack([np.ones(count), np.log(odds / odds.mean()), (odds / odds.max()) ** 2])

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, none_right, curve = parameters[:count], parameters[count], parameters[count + 1 :]
        value, by_weight, by_none = _misfit(history, Logit(weights, none_right))
        gap = weights - merits @ curve
        value += SHRINKAGE * gap @ gap + RIDGE * (weights @ weights + none_right**2) + CURVE_RIDGE @ curve**2
        by_weight += 2 * SHRINKAGE * gap + 2 * RIDGE * weights
        by_curve = 2 * CURVE_RIDGE * curve - 2 * SHRINKAGE * gap @ merits
        return value, np.r_[by_weight, by_none + 2 * RIDGE * none_right, by_curve]

    bounds = [(0, None)] * count + [(None, None), (None, None), (0, None), (0, None)]
    start = np.r_[np.full(count, 0.3), 0, 0.3, 0, 0]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-8}).x
    return Logit(found[:count] + LEAST_WEIGHT * (1 + accuracy), float(found[count]))


def by_topic(history: History, pooled: Logit) -> Logit:
    """A row of weights for each field of a record. A field moves from the pooled weights only as its labels show."""
    if history.topic_names == ("",):
        return pooled

    def loss(own: Floats, rows: History) -> tuple[float, Floats]:
        value, by_weight, _ = _misfit(rows, Logit(own, pooled.none_right))
        gap = own - pooled.weights
        return value + FIELD_SHRINKAGE * float(gap @ gap), by_weight + 2 * FIELD_SHRINKAGE * gap

    bounds = [(LEAST_WEIGHT, None)] * len(history.agents)
    weights = np.tile(pooled.weights, (len(history.topic_names), 1))
    counts = np.bincount(history.topics, minlength=len(weights))
    for topic in np.flatnonzero(counts >= FEWEST_FOR_A_FIELD):
        rows = history.rows(history.topics == topic)
        weights[topic] = minimize(loss, pooled.weights, (rows,), jac=True, bounds=bounds).x
    return Logit(weights, pooled.none_right)


def surprise(history: History, scores: Floats, none_right: float) -> tuple[Floats, Floats]:
    """Each row's negative log-likelihood, and its gradient by the score of each outcome."""
    likely = _chances(history, scores, none_right)
    on_truth = (likely + 1e-300) * history.outcomes
    chance = on_truth.sum(axis=1, keepdims=True)
    return -np.log(chance[:, 0]), likely - on_truth / chance


def _misfit(history: History, logit: Logit) -> tuple[float, Floats, float]:
    """The negative log-likelihood, and its gradient by the weights and by the score for "none is right"."""
    losses, excess = surprise(history, history.scores(logit.weights), logit.none_right)
    return losses.sum(), history.credit(excess), excess[:, -1].sum()
