"""Learn how an answer's signals, such as its stated confidence, bear on its weight.

A value is replaced by its rank among those that the same agent gave, from about -1 to 1 with the median at 0, so
neither an agent's scale nor an outlier matters. An answer weighs its agent's weight times 2 / (1 + exp(-shift)), where
the shift is the sum of each rank times a slope. The slopes are fitted in the conditional logit of `weights.py`: one
for each agent and signal, shrunk towards the signal's common slope.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from moot.profile.history import FOLDS, Flags, Floats, History, Indexes, SignalEffects, folds
from moot.profile.weights import Logit, fit_logit, surprise
from moot.tally.by_profile import MOST_SHIFT, usual_range
from moot.types.profile import SignalCurve

FEWEST_VALUES = 20
"""With fewer labelled values from an agent, its scale is not known."""
QUANTILES = (0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)
OWN_RIDGE = 0.5
COMMON_RIDGE = 0.1
STANDARD_ERRORS = 2.0
"""By how many a held-out gain must be above 0."""

Curves = Mapping[tuple[str, int], SignalCurve]
"""By a signal's name and an agent's column."""


class SignalFit(NamedTuple):
    logit: Logit
    curves: Curves


def with_effects(history: History, curves: Curves) -> History:
    """The history with each vote weighed by its signals, as `Roster.answer_weight` weighs one."""
    if not curves:
        return history
    shifts, unknown = np.zeros(history.votes.shape), np.zeros(history.votes.shape)
    most, counts = np.zeros(len(history.agents)), np.zeros(len(history.agents))
    for (name, agent), curve in curves.items():
        values = history.signals[name][:, agent]
        shift, known = _read(curve, values)
        shifts[:, agent] += np.where(known, shift, np.minimum(shift, 0))
        unknown[:, agent] += ~known
        most[agent] += max(curve.shifts)
        counts[agent] += 1
    return replace(history, effects=SignalEffects(_factors(shifts), unknown / np.maximum(counts, 1), _factors(most)))


def without_values(history: History) -> History:
    """The history as if no answer had come with a signal."""
    return replace(history, signals={name: np.full_like(table, np.nan) for name, table in history.signals.items()})


def fit_with_signals(history: History, names: Sequence[str]) -> SignalFit:
    """The weights, and a curve for each of those signals and each agent that gave it often enough."""
    logit = fit_logit(history)
    ranks = {
        (name, agent): curve
        for name in names
        for agent in range(len(history.agents))
        if (curve := _rank_curve(history.signals[name][:, agent]))
    }
    if not ranks:
        return SignalFit(logit, {})
    slopes = _fit_slopes(history, logit, names, ranks)
    curves = {}
    for (name, agent), curve in ranks.items():
        shifts = slopes[names.index(name), agent] * np.array(curve.shifts)
        curves[name, agent] = SignalCurve(values=curve.values, shifts=tuple(shifts.round(4).tolist()))
    return SignalFit(fit_logit(with_effects(history, curves)), curves)


def helpful_signals(history: History) -> list[str]:
    """The signals that make held-out labels clearly likelier, best first. Each must add to those before it."""
    if not history.signals:
        return []
    panels = _panel_numbers(history)
    count = int(panels[-1]) + 1
    if count < FOLDS:
        return []
    held_out_rows = [fold[panels] for fold in folds(count)]

    def held_out_losses(names: Sequence[str]) -> Floats:
        losses = np.zeros(len(history))
        for held_out in held_out_rows:
            logit, curves = fit_with_signals(history.rows(~held_out), names)
            unseen = with_effects(history.rows(held_out), curves)
            losses[held_out], _ = surprise(unseen, unseen.scores(logit.weights), logit.none_right)
        return np.bincount(panels, losses).astype(float)

    alone = {name: held_out_losses([name]) for name in history.signals}
    chosen: list[str] = []
    best = held_out_losses([])
    for name in sorted(alone, key=lambda name: alone[name].sum()):
        losses = held_out_losses([*chosen, name]) if chosen else alone[name]
        gains = best - losses
        if gains.mean() > STANDARD_ERRORS * gains.std() / math.sqrt(count):
            chosen.append(name)
            best = losses
    return chosen


def _panel_numbers(history: History) -> Indexes:
    """The fields of a record come in a run and share their signals, so they are held out and counted as one."""
    if history.topic_names == ("",):
        return np.arange(len(history))
    values = np.nan_to_num(np.hstack(list(history.signals.values())))
    return np.asarray(np.r_[0, np.cumsum((values[1:] != values[:-1]).any(axis=1))])


def _rank_curve(column: Floats) -> SignalCurve | None:
    """From an agent's values to their ranks. None if it gave too few, or nearly always the same."""
    given = np.sort(column[~np.isnan(column)])
    if len(given) < FEWEST_VALUES:
        return None
    quantiles = np.quantile(given, QUANTILES, method="nearest")
    values = np.unique(quantiles)
    if len(values) < 2:
        return None
    # Equal values share the middle of their ranks.
    ranks = (np.searchsorted(given, values, "left") + np.searchsorted(given, values, "right")) / len(given)
    ranks -= ranks[values == quantiles[QUANTILES.index(0.5)]]
    return SignalCurve(values=tuple(values.tolist()), shifts=tuple(ranks.tolist()))


def _read(curve: SignalCurve, values: Floats) -> tuple[Floats, Flags]:
    """Each value's shift, which is 0 for NaN, and whether the value is given and not wild."""
    low, high = usual_range(curve.values)
    return np.nan_to_num(np.interp(values, curve.values, curve.shifts)), (low <= values) & (values <= high)


def _factors(shifts: Floats) -> Floats:
    return np.asarray(2 * expit(np.clip(shifts, -MOST_SHIFT, MOST_SHIFT)))


def _fit_slopes(history: History, logit: Logit, names: Sequence[str], rank_curves: Curves) -> Floats:
    """A row a signal, a column an agent. The weights keep their proportions meanwhile."""
    shape = len(names), len(history.agents)
    ranks = np.zeros((len(names), *history.votes.shape))
    for (name, agent), curve in rank_curves.items():
        rank, known = _read(curve, history.signals[name][:, agent])
        ranks[names.index(name), :, agent] = rank * known
    ranks = ranks[:, history.voted]
    agents = np.nonzero(history.voted)[1]

    def unpack(parameters: Floats) -> tuple[float, float, Floats, Floats]:
        common, own = parameters[2 : 2 + len(names)], parameters[2 + len(names) :]
        return parameters[0], parameters[1], common, own.reshape(shape)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        scale, none_right, common, own = unpack(parameters)
        shifts = ((common[:, None] + own)[:, agents] * ranks).sum(axis=0)
        factors = _factors(shifts)
        cast = logit.weights[agents] * factors
        losses, excess = surprise(history, history.totals(scale * cast), none_right)
        by_scale = history.spread(excess) * cast
        by_shift = by_scale * scale * (1 - factors / 2) * (np.abs(shifts) < MOST_SHIFT)
        by_slope = np.array([np.bincount(agents, by_shift * rank, shape[1]) for rank in ranks])
        value = losses.sum() + COMMON_RIDGE * common @ common + OWN_RIDGE * (own**2).sum()
        by_common = by_slope.sum(axis=1) + 2 * COMMON_RIDGE * common
        by_own = by_slope + 2 * OWN_RIDGE * own
        return value, np.r_[by_scale.sum(), excess[:, -1].sum(), by_common, by_own.ravel()]

    start = np.r_[1, logit.none_right, np.zeros(len(names) + math.prod(shape))]
    bounds = [(0.5, 3)] + [(None, None)] * (len(start) - 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    _, _, common, own = unpack(found)
    return common[:, None] + own
