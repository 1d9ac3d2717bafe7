"""Observations as arrays: a row a panel, a column an agent."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from moot.errors import UsageError
from moot.profile.observations import Identity, Observation

MAX_AGENTS = 1_000
MOST_SIGNALS = 12
"""Only the commonest are tried, since each takes several fits."""
LARGEST_SIGNAL = 1e100
"""Values are cut to this, so that their differences stay finite."""
FOLDS = 5
ABSENT, SILENT = -2, -1
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]


class SignalEffects(NamedTuple):
    """What signals do to a history's votes."""

    factors: Floats
    """For each vote, what its agent's weight is multiplied by."""
    unknown: Floats
    """For each vote, the share of its agent's signals that it lacks."""
    most: Floats
    """For each agent, the largest factor that it can have."""


@dataclass(frozen=True)
class History:
    agents: tuple[Identity, ...]
    costs: tuple[float | None, ...]
    votes: Indexes
    """Each agent's cluster on each panel, or ABSENT, or SILENT where it cast no vote."""
    right: Flags
    """A column a cluster."""
    labelled: Flags
    topics: Indexes
    """For fields of records, which field each row is, as an index into `topic_names`."""
    topic_names: tuple[str, ...] = ("",)
    signals: Mapping[str, Floats] = field(default_factory=dict)
    """By name, a table like `votes`, with NaN where the signal is unknown."""
    effects: SignalEffects | None = None
    """None where signals are not heeded."""

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> Self:
        # An answer that names no model is taken to come from the last one that its agent named.
        latest = {agent_id: model for row in observations for agent_id, model in row.seats if model}
        seen = {seat: (seat[0], seat[1] or latest.get(seat[0])) for row in observations for seat in row.seats}
        agents = sorted(set(seen.values()), key=lambda seat: (seat[0], seat[1] == latest.get(seat[0]), seat[1] or ""))
        if len(agents) > MAX_AGENTS:
            raise UsageError(
                f"the history has {len(agents):,} agents, past the limit of {MAX_AGENTS:,}; an agent_id must name "
                "the same agent on every panel"
            )
        position = {agent: index for index, agent in enumerate(agents)}
        column = {seat: position[agent] for seat, agent in seen.items()}
        votes = np.full((len(observations), len(agents)), ABSENT, dtype=np.intp)
        right = np.zeros((len(observations), max(max(row.clusters) for row in observations) + 2), dtype=bool)
        paid: dict[int, list[float]] = defaultdict(list)
        for at, row in enumerate(observations):
            columns = [column[seat] for seat in row.seats]
            votes[at, columns] = row.clusters
            right[at, : len(row.right or ())] = row.right or ()
            for index, cost in zip(columns, row.costs, strict=False):
                if cost is not None:
                    paid[index].append(cost)
        costs = tuple(fmean(paid[index]) if paid[index] else None for index in range(len(agents)))
        names = {name: index for index, name in enumerate(sorted({row.topic for row in observations}))}
        labelled = np.array([row.right is not None for row in observations])
        topics = np.array([names[row.topic] for row in observations], dtype=np.intp)
        signals = _signal_tables(observations, column, len(agents))
        return cls(tuple(agents), costs, votes, right, labelled, topics, tuple(names), signals)

    def __len__(self) -> int:
        return len(self.votes)

    def rows(self, chosen: Flags | Indexes) -> Self:
        effects = self.effects
        if effects:
            effects = effects._replace(factors=effects.factors[chosen], unknown=effects.unknown[chosen])
        return replace(
            self,
            votes=self.votes[chosen],
            right=self.right[chosen],
            labelled=self.labelled[chosen],
            topics=self.topics[chosen],
            signals={name: table[chosen] for name, table in self.signals.items()},
            effects=effects,
        )

    def columns(self, chosen: Sequence[int]) -> Self:
        """The history of those agents alone, without signals."""
        agents = tuple(self.agents[index] for index in chosen)
        costs = tuple(self.costs[index] for index in chosen)
        return replace(self, agents=agents, costs=costs, votes=self.votes[:, chosen], signals={}, effects=None)

    def asking(self, asked: Flags) -> Self:
        """The history as if only those seats had been asked."""
        return replace(self, votes=np.where(asked, self.votes, ABSENT))

    @cached_property
    def present(self) -> Flags:
        return np.asarray(self.votes != ABSENT)

    @cached_property
    def voted(self) -> Flags:
        return self.votes >= 0

    @cached_property
    def _cells(self) -> tuple[Indexes, Indexes]:
        """For each vote, its place in a flattened table of clusters, and its agent."""
        rows, agents = np.nonzero(self.voted)
        return rows * self.right.shape[1] + self.votes[rows, agents], agents

    @cached_property
    def _factors(self) -> Floats | float:
        """For each vote, in the order of `_cells`."""
        return self.effects.factors[self.voted] if self.effects else 1.0

    @cached_property
    def sizes(self) -> Floats:
        return self.totals(np.ones(self.voted.sum()))

    @cached_property
    def correct(self) -> Flags:
        """Whether each agent was right on each panel."""
        return np.take_along_axis(self.right, np.maximum(self.votes, 0), axis=1) & self.voted

    @cached_property
    def outcomes(self) -> Flags:
        """The right clusters, and in the last column whether none was."""
        outcomes = self.right & (self.sizes > 0)
        outcomes[:, -1] = ~outcomes.any(axis=1)
        return outcomes

    def scores(self, weights: Floats) -> Floats:
        """The summed weight of each cluster. `weights` has an item an agent, or a row of them a topic."""
        cells, agents = self._cells
        cast = weights[agents] if weights.ndim == 1 else weights[self.topics[cells // self.right.shape[1]], agents]
        return self.totals(cast * self._factors)

    def totals(self, by_vote: Floats) -> Floats:
        """The sum for each cluster. `by_vote` has an item a vote, as a table indexed by `voted` has."""
        return np.bincount(self._cells[0], by_vote, self.right.size).astype(float).reshape(self.right.shape)

    def spread(self, by_cluster: Floats) -> Floats:
        """For each vote, the value of its cluster."""
        return by_cluster.ravel()[self._cells[0]]

    def available(self, weights: Floats) -> Floats:
        """The weight of each panel's seats."""
        return np.asarray((self.present * (weights if weights.ndim == 1 else weights[self.topics])).sum(axis=1))

    def credit(self, by_cluster: Floats) -> Floats:
        """For each agent, the sum of the values of the clusters that it stood in, each times its vote's factor."""
        return np.bincount(self._cells[1], self.spread(by_cluster) * self._factors, len(self.agents)).astype(float)

    def success(self, weights: Floats, right: Flags | None = None) -> Floats:
        """Whether each panel's weighted vote is right. A tie counts as a draw by lot would."""
        scores = self.scores(weights)
        leading = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=1e-9, atol=0) & (self.sizes > 0)
        return np.asarray((leading & (self.right if right is None else right)).sum(1) / np.maximum(leading.sum(1), 1))


def folds(rows: int) -> list[Flags]:
    """Masks of held-out rows. The split is seeded, so a fit is repeatable."""
    fold_of = np.random.default_rng(0).permutation(rows) % FOLDS
    return [fold_of == fold for fold in range(min(FOLDS, rows))]


def _signal_tables(
    observations: Sequence[Observation], column: Mapping[Identity, int], agents: int
) -> dict[str, Floats]:
    """The signals that most often come with a labelled vote."""
    given = [
        (name, at, column[seat], value)
        for at, row in enumerate(observations)
        for seat, cluster, signals in zip(row.seats, row.clusters, row.signals, strict=False)
        for name, value in signals.items()
        if cluster >= 0 and value is not None
    ]
    counts = Counter(name for name, at, _, _ in given if observations[at].labelled)
    commonest = sorted(counts, key=lambda name: (-counts[name], name))[:MOST_SIGNALS]
    tables = {name: np.full((len(observations), agents), np.nan) for name in sorted(commonest)}
    for name, at, agent, value in given:
        if name in tables:
            tables[name][at, agent] = max(-LARGEST_SIGNAL, min(value, LARGEST_SIGNAL))
    return tables
