"""Vote on records field by field, and assemble the winners."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from moot.matching.grouping import Grouped
from moot.matching.records import NOTHING, Field, Path, dotted, split_fields
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.camps import Camp
from moot.tally.consensus import Outcome, count
from moot.types.consensus import Consensus, FieldVote
from moot.types.vocabulary import RISK_ORDER

_ABSENT = object()


class _Counted(NamedTuple):
    field: Field
    outcome: Outcome
    winner: Camp
    value: Any
    """`_ABSENT` where the winner is to leave it out."""


def with_fields(
    whole: Consensus,
    grouped: Grouped,
    basis_for: Callable[[str], Basis],
    *,
    quorum: int | None,
    align_by: Mapping[str, str],
    assemble: bool,
) -> Consensus:
    """The consensus with its `fields` and `disputed`; with `assemble`, decided by them."""
    counted = [_count(field, basis_for(field.topic), quorum) for field in split_fields(grouped, align_by)]
    paths = _final_paths(counted)
    counted.sort(key=lambda each: [(isinstance(step, str), step) for step in paths[each.field.path]])
    fields = {dotted(paths[each.field.path]): _report(each) for each in counted}
    disputed = tuple(path for path, each in zip(fields, counted, strict=True) if each.outcome.assessment.risk == "high")
    update: dict[str, Any] = {"fields": fields, "disputed": disputed}
    if not assemble:
        note = [f"Disputed fields: {_listed(disputed)}."] if disputed else []
        return whole.model_copy(update=update | {"reasons": (whole.reasons[0], *note, *whole.reasons[1:])})

    path, weakest = max(zip(fields, counted, strict=True), key=lambda item: _weakness(item[1]))
    in_full = set.intersection(*(set(each.winner.members) for each in counted))
    record = _assemble([(paths[each.field.path], each.value) for each in counted])
    author = min(
        (grouped.answers[at] for at in in_full),
        key=lambda seat: (len(str(seat.output)), str(seat.output)),
        default=None,
    )
    statuses = {each.outcome.status for each in counted}
    reasons = [
        f"The weakest field is {path}. {weakest.outcome.assessment.reason}",
        *([f"Disputed fields: {_listed(disputed)}."] if disputed else []),
        *([] if author else ["No agent gave this whole record; it is assembled from each field's winner."]),
        *risk.silences(weakest.field.votes),
        weakest.outcome.notes[-1],
    ]
    return whole.model_copy(
        update=update
        | {
            "status": next(status for status in ("no_quorum", "tie", "decided") if status in statuses),
            "value": record,
            "consensus_answer": author.output if author else record,
            "assembled": author is None,
            "agreement_score": min(field.agreement_score for field in fields.values()),
            "confidence": min(field.confidence for field in fields.values()),
            "independent_voices": round(weakest.winner.voices.total, 4),
            "false_consensus_risk": weakest.outcome.assessment.risk,
            "decision": weakest.outcome.assessment.decision,
            "reasons": tuple(reasons),
        }
    )


def _count(field: Field, basis: Basis, quorum: int | None) -> _Counted:
    outcome = count(field.votes, basis, quorum)
    leaders = [camp for camp in outcome.camps if camp.weight == outcome.camps[0].weight]
    winner = next((camp for camp in leaders if camp.value != NOTHING), leaders[0])
    if winner.value != NOTHING:
        return _Counted(field, outcome, winner, winner.value.shown)
    left_out = 2 * sum(index in field.given for index in winner.members) < len(winner.members)
    if len(outcome.camps) > 1 and outcome.status == "decided" and left_out:
        # Overlooking a field is common, so leaving it out is no safe vote against a value.
        outcome = outcome._replace(assessment=risk.at_risk("high", "Most agents left it out, but not all."))
    return _Counted(field, outcome, winner, _ABSENT if left_out else None)


def _weakness(counted: _Counted) -> tuple[bool, int, float]:
    assessment = counted.outcome.assessment
    return assessment.decision != "accept", RISK_ORDER[assessment.risk], -counted.outcome.confidence


def _report(counted: _Counted) -> FieldVote:
    field, winner = counted.field, counted.winner
    voters = [index for index, reading in enumerate(field.votes.readings) if reading.value]
    rivals = [camp for camp in counted.outcome.camps if camp is not winner and camp.value != NOTHING]

    def names(chosen: Callable[[int], bool]) -> tuple[str, ...]:
        return tuple(sorted(field.votes.answers[index].agent_id for index in voters if chosen(index)))

    return FieldVote(
        value=None if counted.value is _ABSENT else counted.value,
        agreement_score=round(len(winner.members) / len(field.votes.answers), 4),
        confidence=counted.outcome.confidence,
        dissenters=names(lambda index: index not in winner.members and field.given.get(index) is not None),
        missing=names(lambda index: index not in field.given),
        null=names(lambda index: index in field.given and field.given[index] is None),
        alternatives=tuple(camp.value.shown for camp in rivals),
        alternatives_by=tuple(names(camp.members.__contains__) for camp in rivals),
    )


def _final_paths(counted: Sequence[_Counted]) -> dict[Path, Path]:
    """Renumber list items, so that those which most agents left out come after those in the assembled record."""
    kept: dict[Path, dict[int, bool]] = {}
    for each in counted:
        for depth, step in enumerate(each.field.path):
            if isinstance(step, int):
                items = kept.setdefault(each.field.path[:depth], {})
                items[step] = items.get(step, False) or each.value is not _ABSENT
    places = {
        parent: {item: place for place, item in enumerate(sorted(items, key=lambda item: (not items[item], item)))}
        for parent, items in kept.items()
    }
    return {
        path: tuple(places[path[:depth]][step] if isinstance(step, int) else step for depth, step in enumerate(path))
        for path in (each.field.path for each in counted)
    }


def _assemble(leaves: Sequence[tuple[Path, Any]], depth: int = 0) -> Any:
    if len(leaves[0][0]) == depth:
        return leaves[0][1]
    branches: dict[str | int, list[tuple[Path, Any]]] = {}
    for leaf in leaves:
        branches.setdefault(leaf[0][depth], []).append(leaf)
    built = {step: value for step, branch in branches.items() if (value := _assemble(branch, depth + 1)) is not _ABSENT}
    if isinstance(leaves[0][0][depth], int):
        return list(built.values())
    return built if built or not depth else _ABSENT


def _listed(paths: Sequence[str]) -> str:
    return ", ".join(paths[:10]) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")
