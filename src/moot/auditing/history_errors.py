"""Where each agent erred: against the labels, or failing those against the panel's echo-discounted result."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from moot.auditing import dependence
from moot.auditing.panel_size import ByAnswers, ByRatings, Voting
from moot.profile.echoes import agreement, echo_groups, estimate_skill, group_shares
from moot.profile.history import Flags, Floats, History, Indexes
from moot.profile.observations import Observation
from moot.profile.ratings import fit_lines, mean_ratings, rating_table


class Errors(NamedTuple):
    rows: Flags
    """The rows that have a target."""
    hits: Floats
    """Whether each agent was on target."""
    echo: Floats
    random: Flags
    voting: Voting
    guess: float = 0.0
    """How often two blind guesses among the options would agree."""
    harshness: Floats | None = None
    correlation: Floats | None = None
    alpha: float | None = None


def errors_in_answers(observations: Sequence[Observation], history: History, *, labelled: bool) -> Errors:
    groups = echo_groups(history)
    accuracy, weights = estimate_skill(history, groups)
    # As log-odds, so that the best agent does not outweigh all the rest and become its own yardstick.
    odds = np.minimum(accuracy / (1 - accuracy), 50)
    weights = weights / odds * np.log1p(3 * odds)
    values = dependence.value_table(observations, history)
    guess = fmean(1 / row.options if row.options else 0 for row in observations)
    truth = np.where(history.right.any(axis=1), history.right.argmax(axis=1), -1)
    random = np.zeros(len(history.agents), dtype=bool)
    for group in groups:
        others = weights.copy()
        others[group] = 0
        by_the_others = _winners(history, others)
        for agent in group:
            own = history.votes[:, agent]
            verdicts = [dependence.beats_chance(own, by_the_others, values, guess)]
            if labelled:
                misses = int((history.labelled & (truth < 0) & (own >= 0)).sum())
                verdicts.append(dependence.beats_chance(own, truth, values, guess, misses))
            random[agent] = False in verdicts and True not in verdicts
    if labelled:
        echo = dependence.correlations(history.correct.astype(float), history.voted & history.labelled[:, None])
        return Errors(history.labelled, history.correct.astype(float), echo, random, ByAnswers(history), guess)

    # The slight slope breaks a tie between sources the same way on every row.
    weights = np.where(random, weights / 1000, weights) * np.linspace(1.001, 1, len(weights))
    winners = _winners(history, weights)
    target = replace(history, right=winners[:, None] == np.arange(history.right.shape[1]))
    echo = dependence.correlations(target.correct.astype(float), history.voted)
    # A group that decides the result never seems to err, so its own agreement stands in.
    same, both = agreement(history)
    for group in groups:
        within = np.ix_(group, group)
        echo[within] = np.maximum(echo[within], same[within] / np.maximum(both[within], 1))
    return Errors(winners >= 0, target.correct.astype(float), echo, random, ByAnswers(target, weights), guess)


def _winners(history: History, weights: Floats) -> Indexes:
    scores = history.scores(weights)
    return np.asarray(np.where(scores.max(axis=1) > 0, scores.argmax(axis=1), -1))


def errors_in_ratings(observations: Sequence[Observation], history: History, *, labelled: bool) -> Errors:
    ratings, truth = rating_table(observations, history)
    groups = echo_groups(history)
    shares = group_shares(groups)
    lines = fit_lines(ratings, truth, shares)
    corrected = lines.corrected(ratings)
    target = truth if labelled else mean_ratings(corrected, lines.weights)
    echo = dependence.correlations(corrected - target[:, None], history.voted & ~np.isnan(target)[:, None])
    harshness, correlation = np.zeros(len(shares)), np.zeros(len(shares))
    random = np.zeros(len(shares), dtype=bool)
    for group in groups:
        others = shares.copy()
        others[group] = 0
        rest = mean_ratings(ratings, others if others.any() else shares)
        for judge in group:
            known = history.voted[:, judge] & ~np.isnan(rest)
            own, theirs = ratings[known, judge], rest[known]
            harshness[judge] = (theirs - own).mean() if known.any() else np.nan
            correlation[judge] = (
                np.corrcoef(own, theirs)[0, 1] if known.any() and own.std() and theirs.std() else np.nan
            )
            enough = known.sum() >= dependence.FEWEST_TASKS and theirs.std() > 0
            random[judge] = enough and not correlation[judge] * np.sqrt(known.sum()) > dependence.SIGNIFICANT
            echo[judge, group] = np.maximum(echo[judge, group], 0 if labelled else 0.99)
    step = observations[0].step
    hits = (np.abs(corrected - target[:, None]) <= step / 2).astype(float)
    alpha = dependence.krippendorff_alpha(ratings)
    voting = ByRatings(ratings, target, shares, step)
    return Errors(~np.isnan(target), hits, echo, random, voting, 0, harshness, correlation, alpha and round(alpha, 4))
