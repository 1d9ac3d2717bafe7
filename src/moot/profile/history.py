"""Observations as arrays: a row a panel, a column an agent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np
from numpy.typing import NDArray

from moot.errors import UsageError
from moot.profile.observations import Identity, Observation

MAX_AGENTS = 1_000
ABSENT, SILENT = -2, -1
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]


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
        return cls(tuple(agents), costs, votes, right, labelled, topics, tuple(names))

    def __len__(self) -> int:
        return len(self.votes)

    def rows(self, chosen: Flags | Indexes) -> Self:
        return replace(
            self,
            votes=self.votes[chosen],
            right=self.right[chosen],
            labelled=self.labelled[chosen],
            topics=self.topics[chosen],
        )

    def columns(self, chosen: Sequence[int]) -> Self:
        agents, costs = (tuple(values[index] for index in chosen) for values in (self.agents, self.costs))
        return replace(self, agents=agents, costs=costs, votes=self.votes[:, chosen])  # type: ignore[arg-type]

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
    def sizes(self) -> Floats:
        return self.scores(np.ones(len(self.agents)))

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
        return np.bincount(cells, cast, self.right.size).astype(float).reshape(self.right.shape)

    def available(self, weights: Floats) -> Floats:
        """The weight of each panel's seats."""
        return np.asarray((self.present * (weights if weights.ndim == 1 else weights[self.topics])).sum(axis=1))

    def credit(self, by_cluster: Floats) -> Floats:
        """For each agent, the sum of the values of the clusters that it stood in."""
        cells, agents = self._cells
        return np.bincount(agents, by_cluster.ravel()[cells], len(self.agents)).astype(float)

    def success(self, weights: Floats, right: Flags | None = None) -> Floats:
        """Whether each panel's weighted vote is right. A tie counts as a draw by lot would."""
        scores = self.scores(weights)
        leading = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=1e-9, atol=0) & (self.sizes > 0)
        return np.asarray((leading & (self.right if right is None else right)).sum(1) / np.maximum(leading.sum(1), 1))

    def folds(self, count: int = 5) -> list[Flags]:
        """Masks of held-out rows. The split is seeded, so a fit is repeatable."""
        fold_of = np.random.default_rng(0).permutation(len(self)) % count
        return [fold_of == fold for fold in range(min(count, len(self)))]
