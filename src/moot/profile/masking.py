"""Reduce a scored panel to who stood with whom, so that it can be learnt from later without its text."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.errors import InputError
from moot.fingerprint import mask_name, mask_path
from moot.types.consensus import Cluster, Consensus, FieldVote
from moot.types.masked_panel import MaskedPanel, ReportedOutcome
from moot.types.panel import Answer, RecordedPanel

NOT_GIVEN = 1_000_000
"""The number of an answer that no seat gave."""


def mask_panel(panel: RecordedPanel, result: Consensus, settings: Mapping[str, str]) -> MaskedPanel:
    if result.kind == "rating":
        raise InputError("ratings cannot be learnt without their values; use `moot fit` for those", field="panel")
    outputs: dict[str, Any] = {agent: at for at, cluster in enumerate(result.clusters) for agent in cluster.agent_ids}
    # Only a record has the same fields from task to task. A set is learnt from as a whole answer.
    authors = [ballot.agent_id for ballot in result.ballots if isinstance(ballot.value, dict)]
    fields = {mask_path(path): vote for path, vote in (result.fields or {}).items()} if authors else {}
    if fields:
        outputs = {agent: _nested(_numbers_of(agent, fields)) for agent in authors}
    answers = tuple(
        Answer(
            output=outputs.get(answer.agent_id),
            sources=tuple(map(mask_name, answer.sources)),
            **answer.model_dump(include={"agent_id", "model", "saw", "weight", "signals", "cost", "status"}),
        )
        for answer in panel.answers
    )
    return MaskedPanel(
        panel=RecordedPanel(
            answers=answers, quorum=panel.quorum, by_field=panel.named_kind == "record" or None, align_by=panel.align_by
        ),
        settings=dict(settings),
        clusters=len(result.clusters),
        fields={
            path: (None if vote.value is None else 0, *range(1, len(vote.alternatives) + 1))
            for path, vote in fields.items()
        },
    )


def outcome_of(seating: MaskedPanel, cluster: int | None, fields: Mapping[str, int | None] | None) -> ReportedOutcome:
    """None, for the cluster or for a field, says that no seat was right."""
    if not fields:
        if seating.fields:
            raise InputError("is required for records, in place of `cluster`", field="fields")
        return ReportedOutcome(expected=_chosen("cluster", cluster, range(seating.clusters)))
    if unknown := [path for path in fields if mask_path(path) not in seating.fields]:
        raise InputError(f"{unknown[0][:60]!r} is not among the result's fields", field="fields")
    chosen = {
        mask_path(path): _chosen(f"fields.{path[:60]}", at, seating.fields[mask_path(path)])
        for path, at in fields.items()
    }
    return ReportedOutcome(expected=_nested(chosen))


def label_of(seating: MaskedPanel, result: Consensus, cluster: Cluster | None) -> Any:
    """The label that makes this cluster right; or with None, the record that the result put together."""
    if cluster is None:
        return outcome_of(seating, None, dict.fromkeys(result.fields or (), 0)).expected
    outputs = {answer.agent_id: answer.output for answer in seating.panel.answers}
    return NOT_GIVEN if (output := outputs[cluster.representative_id]) is None else output


def labelled(seating: MaskedPanel, outcome: ReportedOutcome | None) -> RecordedPanel:
    if outcome and seating.fields and outcome.expected == NOT_GIVEN:  # No record was right, in fields unknown.
        return seating.panel.with_answers(each.model_copy(update={"correct": False}) for each in seating.panel.answers)
    return seating.panel.model_copy(update={"expected": outcome and outcome.expected})


def _numbers_of(agent: str, fields: Mapping[str, FieldVote]) -> dict[str, int | None]:
    """For each field that the agent gave: 0 for the winning value, an alternative's number, or None for null."""

    def number_in(vote: FieldVote) -> int:
        return next((at for at, agents in enumerate(vote.alternatives_by, 1) if agent in agents), 0)

    given = {path: vote for path, vote in fields.items() if agent not in vote.missing}
    return {path: None if agent in vote.null else number_in(vote) for path, vote in given.items()}


def _nested(by_path: Mapping[str, int | None]) -> dict[str, Any]:
    """Line items become objects with numbered keys, and so stay aligned as they were."""
    record: dict[str, Any] = {}
    for path, number in by_path.items():
        *parents, last = path.split(".")
        inner = record
        for step in parents:
            inner = inner.setdefault(step, {})
        inner[last] = number
    return record


def _chosen(place: str, index: int | None, given: Sequence[int | None]) -> Any:
    if index is not None and not 0 <= index < len(given):
        span = f"from 0 to {len(given) - 1}, or " if given else ""
        raise InputError(f"should be {span}null if none was right", field=place)
    return NOT_GIVEN if index is None else given[index]
