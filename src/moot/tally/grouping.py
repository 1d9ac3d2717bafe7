"""A panel once it is read: who said what, and who stands with whom."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from moot.kinds.base import Comparer, Kind, Models, Part, Relation
from moot.kinds.points.base import Joined
from moot.reading.reply import Reading, Reply, parse_reply, unreadable
from moot.reading.task import Task
from moot.tally.authors import Authors
from moot.tally.clustering import by_content, cluster_values
from moot.tally.copies import Wording
from moot.types.envelope import without_envelope
from moot.types.panel import Answer
from moot.types.reasons import Reason
from moot.types.verification import Verification
from moot.types.vocabulary import Match

_MOST_SAMPLES = 3
_AS_JSON = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode
_CONSTANTS = {None: "null", True: "true", False: "false"}


@dataclass(frozen=True)
class Grouped:
    """A seat is an index into `answers` and `readings`."""

    answers: Sequence[Answer]
    replies: Sequence[Reply]
    readings: Sequence[Reading[Any]]
    clusters: Sequence[Sequence[int]]
    kind: Kind[Any]
    task: Task
    comparer: Comparer[Any]
    options: int
    """How many answers were possible, or 0 where they were open."""
    match: Match
    notes: Sequence[Reason] = ()
    """What kept the reading or the comparison from being complete."""
    used_chat: bool = False
    verified: Mapping[int, Verification] = field(default_factory=dict)
    """By seat, what the user's own check said of its cluster."""
    joined: Sequence[Joined] = ()
    """For a kind of many points, those."""
    whole: "Grouped | None" = None
    """Where this is the vote on one part, the vote on the whole answers."""

    @cached_property
    def votes(self) -> dict[int, Any]:
        """The value of each seat that voted."""
        return {seat: reading.value for seat, reading in enumerate(self.readings) if reading.value is not None}

    @cached_property
    def shown(self) -> dict[int, Any]:
        """The same values as JSON."""
        return {seat: self.kind.show(value) for seat, value in self.votes.items()}

    @cached_property
    def authors(self) -> Authors:
        if self.whole:
            return self.whole.authors
        kind, task, votes, shown = self.kind, self.task, self.votes, self.shown
        answers = self.answers

        def wording(seat: int) -> Wording:
            if common := kind.common_text(votes[seat], task):
                return Wording(answers[seat], None, without=common)
            return Wording(
                answers[seat],
                shown[seat] if kind.own_words(votes[seat]) is None and not kind.has_many_right_answers else None,
            )

        return Authors(answers, list(votes), wording)

    @cached_property
    def written(self) -> dict[int, str]:
        """Each voter's whole reply as text, to put equals in an order that is not that of their seats."""
        if self.whole:
            return self.whole.written
        return {seat: as_text(without_envelope(self.answers[seat].output)) for seat in self.votes}

    def read(self, answer: Any) -> Any:
        """An answer from outside the panel, such as a label, as a value of the panel's kind; None if it is none."""
        return self.kind.read_all([parse_reply(answer, self.task)], self.task, Models())[0].value

    def are_same(self, one: Any, other: Any) -> bool:
        """Whether two values of the panel's kind are the same answer."""
        return self.kind.key(one) == self.kind.key(other) or self.comparer.compare(one, other) is Relation.SAME

    def clusters_matching(self, answer: Any) -> list[int] | None:
        """The clusters that say the same as an answer from outside the panel; None if it is no answer itself."""
        if (outside := self.read(answer)) is None:
            return None

        def agrees(members: Sequence[int]) -> bool:
            distinct = {self.kind.key(self.votes[seat]): self.votes[seat] for seat in members}
            samples = sorted(distinct, key=by_content)[:_MOST_SAMPLES]
            return any(self.are_same(distinct[key], outside) for key in samples)

        return [number for number, members in enumerate(self.clusters) if agrees(members)]

    def on_part(self, part: Part) -> "Grouped":
        """The same panel, voting on one part of its answers."""
        values = {seat: part.values[seat] for seat in self.votes if seat in part.values}
        passed_over = unreadable("it does not give this part")
        readings = [
            Reading(values[seat]) if seat in values else passed_over if seat in self.votes else reading
            for seat, reading in enumerate(self.readings)
        ]
        comparer = part.kind.comparer(list(values.values()), self.task, Models())
        clusters = cluster_values(values, part.kind, comparer)
        return replace(
            self,
            readings=readings,
            clusters=clusters,
            kind=part.kind,
            comparer=comparer,
            options=part.options,
            verified={},
            whole=self,
        )


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return _CONSTANTS[value] if value is None or isinstance(value, bool) else _AS_JSON(value)
