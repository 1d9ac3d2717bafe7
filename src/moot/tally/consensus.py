"""Count a grouped panel and give its consensus."""

from collections.abc import Sequence

from moot.errors import InputError
from moot.matching.grouping import Grouped
from moot.tally import risk
from moot.tally.camps import Camp, rank_camps
from moot.tally.prior import Shape, prior_confidence, shape_of
from moot.types.consensus import Ballot, Cluster, Consensus
from moot.types.vocabulary import Status, Strategy

PRIOR_NOTE = "Confidence is a prior from other people's tasks; yours may be harder."


def tally(grouped: Grouped, *, strategy: Strategy, quorum: int | None = None, id: str | int | None = None) -> Consensus:
    seats = len(grouped.answers)
    if quorum is not None and quorum > seats:
        raise InputError(f"quorum: is {quorum} but the panel has {seats} seats; lower it or add agents")
    quorum = quorum or seats // 2 + 1
    camps = rank_camps(grouped, strategy)
    votes = sum(len(camp.members) for camp in camps)
    tied = [camp for camp in camps if camp.weight == camps[0].weight]
    confidence = min(prior_confidence(vote_shape(grouped, camps)), 1 / len(tied)) if camps else 0.0

    status: Status = "decided"
    if votes < quorum or not camps[0].weight:
        status = "no_quorum"
        cause = (
            f"Only {votes} of {seats} seats voted, and the quorum is {quorum}"
            if votes < quorum
            else "Only seats of weight 0 voted"
        )
        assessment = risk.Assessment("high", f"{cause}. Ask the others again.")
    elif len(tied) > 1:
        status = "tie"
        names = ", ".join(map(risk.quoted, tied[:3])) + (f" and {len(tied) - 3} more" if len(tied) > 3 else "")
        assessment = risk.Assessment("high", f"A tie between {names}. Ask another agent, or a person.")
    else:
        assessment = risk.assess(camps[0], confidence)
    decision = risk.DECISIONS[assessment.risk]
    agreement = len(camps[0].members) / seats if camps else 0.0
    if grouped.match == "overlap" and camps:
        published = risk.assess_overlap(grouped, camps[0])
        if status == "decided":
            decision = "verify" if published.risk == "low" and agreement < 0.6 else risk.DECISIONS[published.risk]
        assessment = published if status == "decided" else assessment

    clusters = tuple(_cluster(camp, grouped) for camp in camps)
    return Consensus(
        id=id,
        status=status,
        consensus_answer=clusters[0].representative if clusters else None,
        value=clusters[0].value if clusters else None,
        agreement_score=round(agreement, 4),
        confidence=round(confidence, 4),
        independent_voices=clusters[0].voices if clusters else 0.0,
        false_consensus_risk=assessment.risk,
        decision=decision,
        reasons=(assessment.reason, *risk.observations(grouped, camps), *([PRIOR_NOTE] if camps else [])),
        clusters=clusters,
        ballots=_ballots(grouped, camps),
        engine=grouped.engine,
        strategy=strategy,
        match=grouped.match,
    )


def vote_shape(grouped: Grouped, camps: Sequence[Camp]) -> Shape:
    silent = sum(reading.value is None for reading in grouped.readings)
    return shape_of([camp.voices.total for camp in camps], silent, grouped.options)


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
            voice=worth.get(index, (0.0, None))[0],
            echo=worth.get(index, (0.0, None))[1],
        )
        for index, (answer, reading) in enumerate(zip(grouped.answers, grouped.readings, strict=True))
    )
