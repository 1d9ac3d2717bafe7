"""Count a vote in which the heaviest cluster wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from moot.errors import InputError
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.grouping import Grouped
from moot.tally.stopping import usual_quorum
from moot.tally.weighing import WeighedCluster, rank_clusters
from moot.types.consensus import FieldVote
from moot.types.points import Point
from moot.types.reasons import Reason
from moot.types.verification import Verification
from moot.types.vocabulary import Status


@dataclass(frozen=True, slots=True)
class Tally:
    """What the votes come to, before any check or gate."""

    clusters: Sequence[WeighedCluster]
    """The leader first."""
    status: Status
    value: Any
    reply: Any
    """The whole reply that stands for `value`."""
    agreement: float
    confidence: float
    voices: float
    assessment: risk.Assessment
    notes: Sequence[Reason]
    """What else bears on the result."""
    source: Reason | None
    """Where the confidence comes from."""
    is_combined: bool = False
    """Whether `value` is assembled or pooled, and so need not be any cluster's."""
    fields: dict[str, FieldVote] | None = None
    disputed: tuple[str, ...] = ()
    assembled: bool = False
    spread: float | None = None
    estimate: float | None = None
    points: tuple[Point, ...] | None = None
    used_chat: bool = False
    verification: Verification | None = None
    """What the user's own check said of `value`."""
    is_refuted: bool = False
    """Whether a check has shown `value` to be wrong."""

    @property
    def reasons(self) -> list[Reason]:
        """The deciding one first."""
        return [self.assessment.reason, *self.notes, *filter(None, [self.source])]


def check_quorum(quorum: int | None, seats: int) -> None:
    if quorum is not None and quorum > seats:
        raise InputError(f"is {quorum} but the panel has {seats} seats; lower it or add agents", field="quorum")


def count(grouped: Grouped, basis: Basis, quorum: int | None) -> Tally:
    seats = len(grouped.answers)
    quorum = quorum or usual_quorum(seats)
    clusters = rank_clusters(grouped, basis)
    votes = sum(len(cluster.members) for cluster in clusters)
    notes = [*risk.silences(grouped), *grouped.notes]
    too_few = f"Only {votes} of {seats} seats voted, and the quorum is {quorum}"
    if not clusters:
        return Tally((), "no_quorum", None, None, 0.0, 0.0, 0.0, _no_quorum(too_few), notes, None)

    leader = clusters[0]
    tied = [cluster for cluster in clusters if cluster.standing == leader.standing]
    # What a check has refuted is no rival, and where several answers can be right, a tie does not halve the chance.
    rivals = [cluster for cluster in clusters if not cluster.is_refuted] or clusters
    most = 1 if grouped.kind.has_many_right_answers else 1 / len(tied)
    confidence = round(min(basis.confidence(grouped, rivals), most, 0.9999), 4)
    if len(tied) == 1 and any(
        cluster.weight >= leader.weight and cluster.rank == leader.rank for cluster in clusters[1:]
    ):
        notes.insert(0, Reason("most_central", "No answer has the most votes. This one is nearest to all the others."))
    status: Status
    if votes < quorum or not leader.weight:
        status, assessment = "no_quorum", _no_quorum(too_few if votes < quorum else "Only seats of weight 0 voted")
    elif len(tied) > 1:
        names = risk.listed([risk.quoted(cluster) for cluster in tied], 3)
        status, assessment = (
            "tie",
            risk.at_risk("high", "tie", f"A tie between {names}. Ask another agent, or a person."),
        )
    else:
        status, assessment = "decided", basis.assess(grouped, rivals, confidence)
    return Tally(
        clusters=clusters,
        status=status,
        value=leader.shown,
        reply=grouped.answers[leader.representative].output,
        agreement=len(leader.members) / seats,
        confidence=confidence,
        voices=leader.voices.total,
        assessment=assessment,
        notes=[*basis.notes(grouped, rivals), *notes],
        source=basis.source(grouped, clusters),
    )


def _no_quorum(cause: str) -> risk.Assessment:
    return risk.at_risk("high", "too_few_votes", f"{cause}. Ask the others again.")
