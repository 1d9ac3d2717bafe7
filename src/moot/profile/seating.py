"""Reduce a scored panel to who stood with whom, so that it can be learnt from later without its text."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from moot.errors import InputError
from moot.types.consensus import Consensus, FieldVote
from moot.types.panel import Answer, RecordedPanel
from moot.types.seating import Outcome, Seating

NOBODYS = 1_000_000
"""The number of an answer that no seat gave."""
_STEP = re.compile(r"(?:^|\.)((?:\\.|[^.\\])*)", re.DOTALL)


@lru_cache(maxsize=4096)
def masked(path: str) -> str:
    """A dotted path with a digest for each name, since the keys of a record are part of its text."""
    return ".".join(step if step == "*" else _digest(step) for step in _STEP.findall(path))


def seating_of(panel: RecordedPanel, result: Consensus, settings: Mapping[str, str]) -> Seating:
    if panel.scale:
        raise InputError("panel: ratings cannot be learnt without their values; use `moot fit` for those")
    outputs: dict[str, Any] = {agent: at for at, cluster in enumerate(result.clusters) for agent in cluster.agent_ids}
    fields = {masked(path): vote for path, vote in (result.fields or {}).items()}
    if fields:
        authors = [ballot.agent_id for ballot in result.ballots if isinstance(ballot.value, dict)]
        outputs = {agent: _nested(_numbers_of(agent, fields)) for agent in authors}
    answers = tuple(
        Answer(
            output=outputs.get(answer.agent_id),
            sources=tuple(map(_digest, answer.sources)),
            **answer.model_dump(include={"agent_id", "model", "saw", "weight", "cost", "status"}),
        )
        for answer in panel.answers
    )
    return Seating(
        panel=RecordedPanel(answers=answers, quorum=panel.quorum, by_field=panel.by_field, align_by=panel.align_by),
        settings=dict(settings),
        clusters=len(result.clusters),
        fields={
            path: (None if vote.value is None else 0, *range(1, len(vote.alternatives) + 1))
            for path, vote in fields.items()
        },
    )


def outcome_of(seating: Seating, cluster: int | None, fields: Mapping[str, int | None] | None) -> Outcome:
    """None, for the cluster or for a field, says that no seat was right."""
    if not fields:
        if seating.fields:
            raise InputError("fields: is required for records, in place of `cluster`")
        return Outcome(expected=_chosen("cluster", cluster, range(seating.clusters)))
    if unknown := [path for path in fields if masked(path) not in seating.fields]:
        raise InputError(f"fields: {unknown[0][:60]!r} is not among the result's fields")
    chosen = {
        masked(path): _chosen(f"fields.{path[:60]}", at, seating.fields[masked(path)]) for path, at in fields.items()
    }
    return Outcome(expected=_nested(chosen))


def _numbers_of(agent: str, fields: Mapping[str, FieldVote]) -> dict[str, int | None]:
    return {
        path: None
        if agent in vote.null
        else next((at for at, agents in enumerate(vote.alternatives_by, 1) if agent in agents), 0)
        for path, vote in fields.items()
        if agent not in vote.missing
    }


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
        raise InputError(f"{place}: should be {span}null if none was right")
    return NOBODYS if index is None else given[index]


def _digest(text: str) -> str:
    """That of a number is a number, so that it still reads as a line item's place."""
    number = int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])
    return str(number) if text.isdecimal() else f"x{number:x}"
