"""Learn each judge's harshness and steadiness from ratings.

A judge's rating is modelled as a line in the true rating, plus noise. It is corrected by that line, and weighs the
inverse of the noise that is left, so a harsh but steady judge keeps its worth. Where an item has no label, the other
judges' corrected ratings stand in for the truth, and the panel as a whole is taken to be even-handed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moot.kinds.rating import smooth_median
from moot.profile.echoes import echo_groups, echoed_names, group_shares
from moot.profile.history import FOLDS, Flags, Floats, History, folds
from moot.profile.learning import FEWEST_LABELS
from moot.profile.observations import Observation
from moot.profile.weights import LEAST_WEIGHT
from moot.types.profile import AgentProfile, FitReport, Profile, RatingLine, Weighing

PRIOR_ITEMS = 3
"""Each line starts as if this many items had shown the judge to be even-handed."""
MOST_MEASURED = 2_000


class Lines(NamedTuple):
    centre: float
    harshness: Floats
    stretch: Floats
    weights: Floats

    def corrected(self, ratings: Floats) -> Floats:
        return np.asarray(self.centre + (ratings - self.centre + self.harshness) / self.stretch)


def rating_table(observations: Sequence[Observation], history: History) -> tuple[Floats, Floats]:
    """Ratings by item and judge, and each item's label; NaN where there is none."""
    ratings = np.full(history.votes.shape, np.nan)
    for row, observation in enumerate(observations):
        ratings[row] = np.array([*observation.ratings, np.nan])[np.maximum(history.votes[row], -1)]
    return ratings, np.array([np.nan if row.true_rating is None else row.true_rating for row in observations])


def mean_ratings(ratings: Floats, weights: Floats) -> Floats:
    """Each item's weighted mean; NaN where no judge with any weight has rated it."""
    cast = ~np.isnan(ratings) @ weights
    return np.asarray(np.nan_to_num(ratings) @ weights / np.where(cast > 0, cast, np.nan))


def fit_lines(ratings: Floats, truth: Floats, shares: Floats) -> Lines:
    """`shares` is each judge's part of its echo group."""
    rated, judges = ~np.isnan(ratings), ratings.shape[1]
    labelled = ~np.isnan(truth) & rated.any(axis=1)
    if labelled.sum() >= FEWEST_LABELS:
        targets = np.repeat(truth[:, None], judges, axis=1)
        return _regress(ratings, targets, float(truth[labelled].mean()), shares, stretches=True)
    lines = Lines(float(np.nanmean(ratings)), np.zeros(judges), np.ones(judges), shares)
    for _ in range(15):
        weighted, weights = np.nan_to_num(lines.corrected(ratings)) * lines.weights, rated * lines.weights
        # An echo group must not vouch for itself, so a judge's whole group is left out of its target.
        rest = weights.sum(axis=1, keepdims=True) - weights / shares
        others = (weighted.sum(axis=1, keepdims=True) - weighted / shares) / np.where(rest > 1e-9, rest, np.nan)
        found = _regress(ratings, others, lines.centre, shares, stretches=False)
        harshness = (found.harshness + lines.harshness) / 2
        lines = found._replace(harshness=harshness - np.average(harshness, weights=shares))
    return lines


def _regress(ratings: Floats, targets: Floats, centre: float, shares: Floats, *, stretches: bool) -> Lines:
    known: Flags = ~np.isnan(ratings + targets)
    items = known.sum(axis=0)
    x, y = (np.where(known, values - centre, 0) for values in (targets, ratings))
    spread = max(float((x**2).sum() / max(known.sum(), 1)), 1e-6)
    x_mean, y_mean = (values.sum(axis=0) / (items + PRIOR_ITEMS) for values in (x, y))
    dx, dy = (x - x_mean) * known, (y - y_mean) * known
    slope = ((dx * dy).sum(axis=0) + PRIOR_ITEMS * spread) / ((dx**2).sum(axis=0) + PRIOR_ITEMS * spread)
    noise = (((dy - slope * dx) ** 2).sum(axis=0) + PRIOR_ITEMS * spread / 2) / (items + PRIOR_ITEMS) + spread / 50
    worth = np.maximum(slope, 0) ** 2 / noise * shares + 1e-12
    stretch = np.clip(slope, 0.5, 2) if stretches else np.ones_like(slope)
    return Lines(
        centre, stretch * x_mean - y_mean, stretch, np.maximum(worth * shares.sum() / worth.sum(), LEAST_WEIGHT)
    )


def learn_ratings(observations: Sequence[Observation], matching: dict[str, str]) -> Profile:
    history = History.of(observations)
    ratings, truth = rating_table(observations, history)
    groups = echo_groups(history)
    shares = group_shares(groups)
    lines = fit_lines(ratings, truth, shares)
    labels = int((~np.isnan(truth)).sum())
    names = [agent_id for agent_id, _ in history.agents]
    harshest, kindest = int(lines.harshness.argmax()), int(lines.harshness.argmin())
    against = "the labels" if labels >= FEWEST_LABELS else "the panel"
    findings = [
        f"Against {against}, {names[harshest]} is the harshest judge ({lines.harshness[harshest]:+.2f} points) and "
        f"{names[kindest]} the kindest ({lines.harshness[kindest]:+.2f})."
    ]
    if labels >= FEWEST_LABELS:
        ours, plain = _held_out_errors(history, ratings, truth, shares)
        findings.append(
            f"On held-out items, the fitted rating is off by {ours:.2f} on average; the plain median by {plain:.2f}."
        )
    corrected = lines.corrected(ratings)
    reference = np.where(np.isnan(truth), mean_ratings(corrected, lines.weights), truth)
    on_target = (np.abs(corrected - reference[:, None]) <= observations[0].step / 2).sum(axis=0)
    tasks = history.voted.sum(axis=0)
    echo_of = echoed_names(groups, names)
    agents = tuple(
        AgentProfile(
            agent_id=names[index],
            model=history.agents[index][1],
            weight=float(lines.weights[index]),
            accuracy=round(float(on_target[index] / max(tasks[index], 1)), 4),
            tasks=int(tasks[index]),
            cost=history.costs[index],
            echo_of=echo_of.get(index),
            rating=RatingLine(
                harshness=float(lines.harshness[index]), stretch=float(lines.stretch[index]), centre=lines.centre
            ),
        )
        for index in np.argsort(-lines.weights, kind="stable")
    )
    weighing = Weighing(
        none_right=0,
        usual_weight=float(lines.weights.sum()),
        usual_seats=len(agents),
        new_agent_weight=float(np.median(lines.weights)) / 2,
        stop_margin=1,
    )
    return Profile(
        agents=agents,
        basis="labels" if labels >= FEWEST_LABELS else "agreement",
        unit="ratings",
        weighing=weighing,
        blind=all(observation.blind for observation in observations),
        matching=matching,
        report=FitReport(panels=len(history), labelled=labels, findings=tuple(findings), calls_saved=0),
    )


def _held_out_errors(history: History, ratings: Floats, truth: Floats, shares: Floats) -> tuple[float, float]:
    ours, plain = [], []
    usable = ~np.isnan(truth) & history.voted.any(axis=1)
    for held_out in folds(len(history)):
        lines = fit_lines(ratings[~held_out], truth[~held_out], shares)
        for row in np.flatnonzero(held_out & usable)[: MOST_MEASURED // FOLDS]:
            rated = history.voted[row]
            estimate = smooth_median(lines.corrected(ratings[row])[rated].tolist(), lines.weights[rated].tolist(), 1.0)
            ours.append(abs((estimate if (ratings[row, rated] % 1).any() else round(estimate)) - truth[row]))
            plain.append(abs(np.median(ratings[row, rated]) - truth[row]))
    return float(np.mean(ours)), float(np.mean(plain))
