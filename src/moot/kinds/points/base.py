"""A kind whose answers are many points, each of which the other agents may back, oppose or pass over."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from moot.kinds.base import Kind, Models
from moot.reading.reply import CUT_OFF, REFUSED, Reading, Reply, unreadable
from moot.reading.severity import without_place
from moot.reading.task import Task
from moot.types.vocabulary import Severity

MAX_POINTS = 300
"""In one reply."""


@dataclass(frozen=True, slots=True)
class Said:
    """One point, as one agent put it."""

    text: str
    quote: str
    file: str | None = None
    line: int | None = None
    severity: Severity | None = None
    is_a_point: bool = True
    """False for a remark, such as praise, which counts only where it opposes or repeats another's point."""
    more_quotes: tuple[str, ...] = ()
    """Where its words are spread over a record's fields."""
    is_plainly_one: bool = True
    """False where it is kept as a point only so that none is lost."""

    @property
    def gist(self) -> str:
        return without_place(self.text) if self.line else self.text


class Joined(NamedTuple):
    """One point across the panel. Each side lists its seats and their words, the most typical first."""

    support: Sequence[tuple[int, Said]]
    against: Sequence[tuple[int, Said]] = ()


class Odds(NamedTuple):
    """A logistic model of whether a point that nobody opposes is right, from who backs it."""

    intercept: float
    log_voices: float


Points = tuple[Said, ...]


class PointKind(Kind[Points]):
    """Silence on a point is no dissent. No such answer is accepted on agreement."""

    needs_every_seat = True
    noun: str
    """What reasons call a point."""
    odds: Odds
    hands_over_lone_points: bool
    """Whether `value` lists every point, or only those that are agreed."""
    most_pairs_asked: int
    """Of the entailment model, for one panel."""

    @abstractmethod
    def points_in(self, reply: Reply) -> list[Said]:
        """In the reply's order."""

    def read(self, reply: Reply, task: Task) -> Reading[Points]:
        if not reply.is_parsed_whole and reply.data is None:
            return unreadable("it is too long to be read whole", is_unsure=False)
        points = self.points_in(reply)
        if sum(each.is_a_point for each in points) > MAX_POINTS:
            return unreadable(f"it makes more than the limit of {MAX_POINTS} {self.noun}s", is_unsure=False)
        return Reading(tuple(points), read_by="structure")

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Points]]:
        """What only looks cut off or declined, as a list with no full stop may, still makes its points."""
        readings = {}
        for reply in dict.fromkeys(replies):
            is_in_doubt = reply.text and reply.no_vote in (CUT_OFF, REFUSED)
            reading = self.read(reply, task) if is_in_doubt or not reply.no_vote else reply.no_vote
            fewest = 2 if reply.no_vote is REFUSED else 1  # A refusal's own sentence may be taken for a point.
            says_much = sum(each.is_a_point for each in reading.value or ()) >= fewest
            readings[reply] = reply.no_vote if reply.no_vote and not says_much else reading
        return [readings[reply] for reply in replies]

    def key(self, points: Points) -> Hashable:
        return frozenset(each.text for each in points if each.is_a_point)

    def show(self, points: Points) -> list[str]:
        return [each.text for each in points if each.is_a_point]

    def own_words(self, points: Points) -> frozenset[str]:
        return frozenset()

    def join(self, values: Mapping[int, Points], task: Task, models: Models) -> list[Joined]:
        from moot.kinds.points.joining import join_points

        return join_points(values, task, models, self.most_pairs_asked)
