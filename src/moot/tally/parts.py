"""Vote on answers part by part, and assemble the winners."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from moot.kinds.base import Kind, Part, Path, SplitKind, dotted
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.counting import Tally, count
from moot.tally.grouping import Grouped
from moot.tally.weighing import WeighedCluster
from moot.types.consensus import FieldVote
from moot.types.reasons import Reason
from moot.types.vocabulary import RISK_ORDER, Status

_WORST_FIRST: tuple[Status, ...] = ("no_quorum", "tie", "decided")


class _PartVote(NamedTuple):
    """No more than the result needs, since a record may have thousands of parts."""

    part: Part
    report: FieldVote
    status: Status
    assessment: risk.Assessment
    winners: tuple[int, ...]
    voices: float
    source: Reason | None
    is_kept: bool
    """False where the winner is to leave the part out."""


def count_parts(whole: Tally, parts: Sequence[Part], grouped: Grouped, basis: Basis, quorum: int | None) -> Tally:
    """The tally of the `whole` answers, with the vote on each part. For a `SplitKind`, those votes decide."""
    counted = [_count(part, grouped.on_part(part), basis.for_part(part.topic), quorum) for part in parts]
    paths = _final_paths(counted)
    counted.sort(key=lambda vote: [(isinstance(step, str), step) for step in paths[vote.part.path]])
    by_name = {dotted(paths[vote.part.path]): vote for vote in counted}
    fields = {name: vote.report for name, vote in by_name.items()}
    kind = grouped.kind
    disputed = tuple(name for name, vote in by_name.items() if _is_disputed(vote, kind))
    noun = kind.part_name
    notes = [Reason("disputed_parts", f"Disputed {noun}s: {risk.listed(disputed, 10)}.")] if disputed else []
    if not isinstance(kind, SplitKind):
        return replace(whole, fields=fields, disputed=disputed, notes=[*notes, *whole.notes])

    value = kind.assemble({paths[vote.part.path]: vote.report.value for vote in counted if vote.is_kept})
    authors = set.intersection(*(set(vote.winners) for vote in counted))
    replies = [grouped.answers[seat].output for seat in authors]
    if not authors:
        notes.append(
            Reason("assembled", f"No agent gave this whole {kind.name}; it is assembled from each {noun}'s winner.")
        )
    name, weakest = max(by_name.items(), key=lambda item: _weakness(item[1]))
    code, text = weakest.assessment.reason
    return Tally(
        clusters=whole.clusters,
        status=min((vote.status for vote in counted), key=_WORST_FIRST.index),
        value=value,
        reply=min(replies, key=lambda reply: (len(str(reply)), str(reply)), default=value),
        agreement=min(field.agreement_score for field in fields.values()),
        confidence=min(field.confidence for field in fields.values()),
        voices=weakest.voices,
        assessment=weakest.assessment._replace(reason=Reason(code, f"The weakest {noun} is {name}. {text}")),
        notes=[*notes, *risk.silences(grouped.on_part(weakest.part))],
        source=weakest.source,
        is_combined=True,
        fields=fields,
        disputed=disputed,
        assembled=not authors,
    )


def _is_disputed(vote: _PartVote, kind: Kind[Any]) -> bool:
    return len(vote.winners) < len(vote.part.values) if kind.reports_any_dispute else vote.assessment.risk == "high"


def _count(part: Part, grouped: Grouped, basis: Basis, quorum: int | None) -> _PartVote:
    tally = count(grouped, basis, quorum)
    leaders = [cluster for cluster in tally.clusters if cluster.weight == tally.clusters[0].weight]
    winner = next((cluster for cluster in leaders if cluster.shown is not None), leaders[0])
    is_left_out = 2 * len(part.left_out.intersection(winner.members)) > len(winner.members)
    if is_left_out and len(tally.clusters) > 1 and tally.status == "decided":
        # Overlooking a part is common, so leaving it out is no safe vote against it.
        doubt = risk.at_risk("high", "part_left_out", "Most agents left it out, but not all.")
        tally = replace(tally, assessment=doubt)
    report = _report(grouped, tally, winner, part.left_out)
    return _PartVote(
        part, report, tally.status, tally.assessment, winner.members, winner.voices.total, tally.source, not is_left_out
    )


def _weakness(vote: _PartVote) -> tuple[bool, int, float]:
    return vote.assessment.decision != "accept", RISK_ORDER[vote.assessment.risk], -vote.report.confidence


def _report(grouped: Grouped, tally: Tally, winner: WeighedCluster, left_out: frozenset[int]) -> FieldVote:
    null = {seat for seat, shown in grouped.shown.items() if shown is None}
    rivals = [cluster for cluster in tally.clusters if cluster is not winner and cluster.shown is not None]

    def names(seats: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(grouped.answers[seat].agent_id for seat in seats))

    return FieldVote(
        value=winner.shown,
        agreement_score=round(len(winner.members) / len(grouped.answers), 4),
        confidence=tally.confidence,
        dissenters=names(grouped.shown.keys() - null - set(winner.members)),
        missing=names(left_out),
        null=names(null - left_out),
        alternatives=tuple(cluster.shown for cluster in rivals),
        alternatives_by=tuple(names(cluster.members) for cluster in rivals),
    )


def _final_paths(counted: Sequence[_PartVote]) -> dict[Path, Path]:
    """Renumber list items, so that those which most agents left out come after those in the assembled answer."""
    kept: dict[Path, dict[int, bool]] = {}
    for vote in counted:
        for depth, step in enumerate(vote.part.path):
            if isinstance(step, int):
                items = kept.setdefault(vote.part.path[:depth], {})
                items[step] = items.get(step, False) or vote.is_kept
    places = {
        parent: {item: place for place, item in enumerate(sorted(items, key=lambda item: (not items[item], item)))}
        for parent, items in kept.items()
    }
    return {
        path: tuple(places[path[:depth]][step] if isinstance(step, int) else step for depth, step in enumerate(path))
        for path in (vote.part.path for vote in counted)
    }
