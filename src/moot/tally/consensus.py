"""Count a grouped panel and give its consensus."""

from collections.abc import Sequence
from typing import NamedTuple

from moot.errors import InputError
from moot.matching.grouping import Grouped
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.camps import Camp, rank_camps
from moot.types.consensus import Ballot, Cluster, Consensus
from moot.types.panel import Answer
from moot.types.vocabulary import Status


def check_quorum(quorum: int | None, seats: int) -> None:
    if quorum is not None and quorum > seats:
        raise InputError(f"quorum: is {quorum} but the panel has {seats} seats; lower it or add agents")


class Outcome(NamedTuple):
    camps: list[Camp]
    status: Status
    confidence: float
    assessment: risk.Assessment
    notes: list[str]
    """The last says where the confidence comes from."""


def count(grouped: Grouped, basis: Basis, quorum: int | None) -> Outcome:
    seats = len(grouped.answers)
    quorum = quorum or seats // 2 + 1
    camps = rank_camps(grouped, basis)
    votes = sum(len(camp.members) for camp in camps)
    tied = [camp for camp in camps if camp.weight == camps[0].weight]
    confidence = round(min(basis.confidence(grouped, camps), 1 / len(tied), 0.9999), 4) if camps else 0.0

    status: Status = "decided"
    if votes < quorum or not camps[0].weight:
        status = "no_quorum"
        too_few = f"Only {votes} of {seats} seats voted, and the quorum is {quorum}"
        cause = too_few if votes < quorum else "Only seats of weight 0 voted"
        assessment = risk.at_risk("high", f"{cause}. Ask the others again.")
    elif len(tied) > 1:
        status = "tie"
        names = ", ".join(map(risk.quoted, tied[:3])) + (f" and {len(tied) - 3} more" if len(tied) > 3 else "")
        assessment = risk.at_risk("high", f"A tie between {names}. Ask another agent, or a person.")
    else:
        assessment = basis.assess(grouped, camps, confidence)
    return Outcome(camps, status, confidence, assessment, basis.notes(grouped, camps) if camps else [""])


def tally(grouped: Grouped, basis: Basis, *, quorum: int | None = None, id: str | int | None = None) -> Consensus:
    camps, status, confidence, assessment, (*notes, source) = count(grouped, basis, quorum)
    clusters = tuple(_cluster(camp, grouped) for camp in camps)
    return Consensus(
        id=id,
        status=status,
        consensus_answer=clusters[0].representative if clusters else None,
        value=clusters[0].value if clusters else None,
        agreement_score=round(clusters[0].size / len(grouped.answers), 4) if clusters else 0.0,
        confidence=confidence,
        independent_voices=clusters[0].voices if clusters else 0.0,
        false_consensus_risk=assessment.risk,
        decision=assessment.decision,
        reasons=tuple(filter(None, (assessment.reason, *notes, *risk.silences(grouped), *grouped.notes, source))),
        clusters=clusters,
        ballots=_ballots(grouped, camps),
        engine=grouped.engine,
        strategy=basis.strategy,
        match=grouped.match,
    )


def with_unasked(consensus: Consensus, seats: Sequence[Answer]) -> Consensus:
    """The consensus with a ballot for every seat, in the panel's order."""
    cast = {ballot.agent_id: ballot for ballot in consensus.ballots}
    ballots = tuple(
        cast.get(seat.agent_id)
        or Ballot(
            agent_id=seat.agent_id,
            status="cancelled" if seat.status == "cancelled" else "not_asked",
            reason="the vote was settled without it",
        )
        for seat in seats
    )
    return consensus.model_copy(update={"ballots": ballots})


def _cluster(camp: Camp, grouped: Grouped) -> Cluster:
    representative = grouped.answers[camp.representative]
    return Cluster(
        size=len(camp.members),
        agent_ids=tuple(sorted(grouped.answers[index].agent_id for index in camp.members)),
        representative=representative.output,
        representative_id=representative.agent_id,
        value=camp.value.shown,
        weight=round(camp.weight, 6),
        voices=round(camp.voices.total, 4),
    )


def _ballots(grouped: Grouped, camps: Sequence[Camp]) -> tuple[Ballot, ...]:
    worth = {
        index: (round(voice, 4), echo)
        for camp in camps
        for index, voice, echo in zip(camp.members, camp.voices.worth, camp.voices.echoes, strict=True)
    }
    return tuple(
        Ballot(
            agent_id=answer.agent_id,
            status=reading.status,
            value=reading.value.shown if reading.value else None,
            kind=reading.value.kind if reading.value else None,
            reason=reading.reason,
            model=answer.model,
            error=answer.error if answer.status else None,
            note=answer.note,
            voice=worth.get(index, (0.0, None))[0],
            echo=worth.get(index, (0.0, None))[1],
        )
        for index, (answer, reading) in enumerate(zip(grouped.answers, grouped.readings, strict=True))
    )
