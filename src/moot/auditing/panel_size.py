"""How well smaller panels do. Agents are always chosen and weighted on other rows than those that measure them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from moot.profile.history import SILENT, Flags, Floats, History, folds
from moot.profile.ratings import Lines, fit_lines, mean_ratings
from moot.profile.weights import accuracies, fit_logit

RANDOM_PANELS = 20
MOST_REFITTED = 20
"""In a panel of up to so many, one agent's leaving changes the others' weights enough to fit them again."""


class Voting(Protocol):
    """A way to combine agents, and to say whether the result is on target."""

    def weights(self, rows: Flags, agents: Sequence[int]) -> Floats:
        """A weight for every agent, fitted on `rows`. Agents that are not in `agents` get 0."""

    def success(self, fitted_on: Flags, rows: Flags, weights: Floats) -> Floats: ...

    def merit(self, rows: Flags) -> Floats:
        """How well each agent does alone."""


@dataclass(frozen=True)
class ByAnswers:
    history: History
    """The history, whose `right` holds the target."""
    fixed: Floats | None = None
    """Weights to use as they are, where the target is the whole panel's own result."""

    def weights(self, rows: Flags, agents: Sequence[int]) -> Floats:
        weights = np.zeros(len(self.history.agents))
        chosen = self.history.rows(rows).columns(agents)
        weights[agents] = fit_logit(chosen).weights if self.fixed is None else self.fixed[agents]
        return weights

    def success(self, fitted_on: Flags, rows: Flags, weights: Floats) -> Floats:
        chosen = self.history.rows(rows)
        return replace(chosen, votes=np.where(weights > 0, chosen.votes, SILENT)).success(weights)

    def merit(self, rows: Flags) -> Floats:
        chosen = self.history.rows(rows)
        return np.asarray(accuracies(chosen) * chosen.voted.sum(axis=0) / np.maximum(chosen.present.sum(axis=0), 1))


@dataclass(frozen=True)
class ByRatings:
    ratings: Floats
    target: Floats
    shares: Floats
    step: float
    _fitted: dict[bytes, Lines] = field(default_factory=dict)

    def _lines(self, rows: Flags) -> Lines:
        """Every size of panel, and every agent's absence, is tried with the same fit."""
        if (key := rows.tobytes()) not in self._fitted:
            self._fitted[key] = fit_lines(self.ratings[rows], self.target[rows], self.shares)
        return self._fitted[key]

    def weights(self, rows: Flags, agents: Sequence[int]) -> Floats:
        weights = np.zeros(self.ratings.shape[1])
        weights[agents] = self._lines(rows).weights[agents]
        return weights

    def success(self, fitted_on: Flags, rows: Flags, weights: Floats) -> Floats:
        corrected = self.ratings[rows]
        if fitted_on.any():
            corrected = self._lines(fitted_on).corrected(corrected)
        return np.asarray(np.abs(mean_ratings(corrected, weights) - self.target[rows]) <= self.step / 2, dtype=float)

    def merit(self, rows: Flags) -> Floats:
        return np.asarray(self._lines(rows).weights / self.shares)


class Curves(NamedTuple):
    by_size: dict[int, Floats]
    """For each size, whether each row was on target."""
    majority: dict[int, float]
    whole_majority: Floats
    without: Floats
    """For each agent, the share of rows lost without it."""
    order: list[int]
    """The agents, most useful first, by all rows."""


def measure_sizes(voting: Voting, rows: Flags, groups: Sequence[Sequence[int]], turnout: Floats) -> Curves:
    """`turnout` is the share of rows on which each agent is of any use."""
    count = len(turnout)
    sizes = sorted({size for size in (*range(1, 17), 20, 25, 35, 50, 100, 200, 500, count) if size <= count})
    by_size = {size: np.zeros(len(rows)) for size in sizes}
    without = np.zeros(count)
    refits = _is_fitted(voting) and 1 < count <= MOST_REFITTED
    for held_out in folds(len(rows)):
        seen, unseen = rows & ~held_out, rows & held_out
        if not unseen.any():
            continue
        seen = seen if seen.any() else unseen
        order, whole = _most_useful_first(voting, seen, groups, turnout)
        for size in sizes:
            weights = (
                whole if size == count else _with_echoes_shares(voting.weights(seen, order[:size]), voting, groups)
            )
            by_size[size][unseen] = voting.success(seen, unseen, weights)
        for group in groups:
            for agent in group:
                others = [other for other in range(count) if other != agent]
                rest = voting.weights(seen, others) if refits else _without_agent(whole, agent, group)
                successes = voting.success(seen, unseen, rest)
                without[agent] += (by_size[count][unseen] - successes).sum()
    chance, nothing = np.random.default_rng(0), np.zeros_like(rows)

    def random_majority(size: int) -> float:
        """The success of a plain majority among so many agents, drawn at random."""
        panels = ((chance.permutation(count) < size).astype(float) for _ in range(RANDOM_PANELS))
        return float(np.mean([voting.success(nothing, rows, seated).mean() for seated in panels]))

    return Curves(
        {size: successes[rows] for size, successes in by_size.items()},
        {size: random_majority(size) for size in sizes},
        voting.success(nothing, rows, np.ones(count)),
        without / rows.sum(),
        _most_useful_first(voting, rows, groups, turnout)[0],
    )


def _most_useful_first(
    voting: Voting, rows: Flags, groups: Sequence[Sequence[int]], turnout: Floats
) -> tuple[list[int], Floats]:
    """Each echo group's best member carries the group's whole weight; the rest of the group comes last."""
    whole, merit = voting.weights(rows, list(range(len(turnout)))), voting.merit(rows) * turnout
    worth = np.zeros(len(turnout))
    for group in groups:
        worth[max(group, key=lambda agent: merit[agent])] = whole[group] @ turnout[group]
    worth[merit.argmax()] = np.inf if worth[merit.argmax()] else 0
    return np.lexsort((-merit, -worth, turnout == 0)).tolist(), whole


def _is_fitted(voting: Voting) -> bool:
    """Whether its weights are fitted anew for each choice of agents."""
    return isinstance(voting, ByAnswers) and voting.fixed is None


def _with_echoes_shares(weights: Floats, voting: Voting, groups: Sequence[Sequence[int]]) -> Floats:
    """Weights that were not refitted still hold each member's share of its group. Those present take up the rest."""
    if _is_fitted(voting):
        return weights
    for group in groups:
        weights[group] *= len(group) / max(int(np.count_nonzero(weights[group])), 1)
    return weights


def _without_agent(weights: Floats, agent: int, group: Sequence[int]) -> Floats:
    """The rest of its echo group takes up the agent's weight."""
    rest = weights.copy()
    rest[group] += weights[agent] / max(len(group) - 1, 1)
    rest[agent] = 0
    return rest
