"""Whether a vote lets something through, and what its dissenters object to."""

import re
from typing import Any

from moot.errors import InputError
from moot.matching.grouping import Grouped
from moot.reading.literals import leaves
from moot.reading.no_vote import without_thinking
from moot.reading.stance import polar_options
from moot.reading.task import Task
from moot.reading.values import YES_NO
from moot.reading.words import sentences_of
from moot.types.consensus import Consensus, Objection
from moot.types.panel import RecordedPanel
from moot.types.vocabulary import RISK_ORDER

GATE_PASSED = "The gate passed."
QUOTE_CHARS = 500
_GRAVE = re.compile(
    r"(?i)\b(?:inject|vulnerab|leak|unsafe|insecure|exploit|bypass|crash|corrupt|race\b|deadlock|overflow|unescaped|"
    r"unsanit|concatenat|interpolat|hard-?coded|regress|data loss|bug\b|breaks?\b|broken|fails?\b|wrong|incorrect)"
)
_DOUBTING = re.compile(
    r"(?i)\b(?:however|but|because|must|missing|lacks?|never|without|risk\w*|problem|concern|once|until|not)\b"
)


def gate_options(panel: RecordedPanel) -> tuple[str, ...]:
    """Where a gate names verdicts in words and the task has no options, those verdicts are the options."""
    named = [value for value in (panel.require, *panel.veto) if value is not None]
    if not named or panel.options or panel.scale or Task(panel.task).options:
        return panel.options
    if not all(
        isinstance(value, str) and re.fullmatch(r"[^\W\d][^\d]*", value) and value.lower() not in YES_NO
        for value in named
    ):
        return ()
    go, stop = polar_options(Task("", [*named, "?"]).options)
    options = (
        *named,
        *(["reject"] if go and len(named) == 1 else ["approve"] if stop and panel.require is None else []),
    )
    return tuple(dict.fromkeys(options)) if go or stop else ()


def with_gate(consensus: Consensus, grouped: Grouped, panel: RecordedPanel, *, certified: bool) -> Consensus:
    """The consensus with `passed`, `vetoed_by` and `objections`. The gate's reason comes first."""
    vetoing = {at for value in panel.veto for at in _seats_saying(value, "veto", grouped)}
    required = set() if panel.require is None else _seats_saying(panel.require, "require", grouped)
    if any(value == panel.require for value in panel.veto) or vetoing & required:
        raise InputError("veto: holds the required value, so the gate could never pass")
    vetoed_by = sorted(grouped.answers[index].agent_id for index in vetoing)
    silent = sorted(
        seat.agent_id for seat, reading in zip(grouped.answers, grouped.readings, strict=True) if not reading.value
    )
    winners = consensus.clusters[0].agent_ids if consensus.clusters else ()
    on_side = (
        required
        if panel.require is not None
        else {at for at, seat in enumerate(grouped.answers) if seat.agent_id in winners}
    )
    wins = bool(winners) and any(grouped.answers[index].agent_id in winners for index in required)
    if consensus.assembled or consensus.spread is not None:
        wins = _same(panel.require, consensus.value, grouped)

    most_risk = panel.max_risk or "medium"
    if vetoed_by:
        cause = f"{', '.join(vetoed_by)} cast a veto"
    elif panel.veto and silent:
        cause = f"{', '.join(silent)} cast no vote, and might have vetoed"
    elif consensus.status != "decided":
        cause = "the vote is a tie" if consensus.status == "tie" else "too few seats voted"
    elif not wins:
        cause = f'the winner is not the required "{str(panel.require)[:60]}"'
    elif certified and consensus.decision != "accept":
        cause = "the certificate does not accept it"
    elif RISK_ORDER[consensus.false_consensus_risk] > RISK_ORDER[most_risk]:
        cause = f"the risk is {consensus.false_consensus_risk}, and at most {most_risk} is allowed"
    else:
        cause = None
    reason = f"The gate did not pass: {cause}." if cause else GATE_PASSED
    objections = [
        Objection(agent_id=seat.agent_id, value=reading.value and reading.value.shown, quote=objection_in(seat.output))
        for index, (seat, reading) in enumerate(zip(grouped.answers, grouped.readings, strict=True))
        if (index not in on_side or index in vetoing) and reading.status in ("voted", "unreadable", "truncated")
    ]
    return consensus.model_copy(
        update={
            "passed": None if panel.require is None else cause is None,
            "vetoed_by": tuple(vetoed_by),
            "objections": tuple(sorted(objections, key=lambda objection: objection.agent_id)),
            "reasons": (*([reason] if vetoed_by or panel.require is not None else []), *consensus.reasons),
        }
    )


def _seats_saying(value: Any, field: str, grouped: Grouped) -> set[int]:
    clusters = grouped.clusters_matching(value)
    if clusters is None:
        # A misspelt veto would otherwise never fire.
        options = ", ".join(option.value for option in grouped.task.options[:10]) if grouped.task else ""
        raise InputError(
            f"{field}: {str(value)[:60]!r} is not " + (f"among the options ({options})" if options else "an answer")
        )
    return {index for number in clusters for index in grouped.clusters[number]}


def _same(required: Any, value: Any, grouped: Grouped) -> bool:
    one, other = (grouped.read(answer).value for answer in (required, value))
    return one is not None and other is not None and one.key == other.key


def objection_in(output: Any) -> str:
    """The reply if it is short; else the stretch of it that sounds most like the trouble, word for word."""
    if not isinstance(output, str):
        output = max((value for _, value in leaves(output) if isinstance(value, str)), key=len, default=str(output))
    text = (without_thinking(output) or output).strip()
    if len(text) <= QUOTE_CHARS // 2:
        return text
    sentences = sentences_of(text[:100_000])

    def gravity(sentence: str) -> float:
        reassures = re.search(r"(?i)\b(?:no|nothing|nit)\b", sentence)
        return (2 * len(_GRAVE.findall(sentence)) + len(_DOUBTING.findall(sentence))) / (4 if reassures else 1)

    worst = max(sentences, key=gravity)
    at = text.find(worst)
    start = text.rfind("\n", 0, at) + 1
    paragraph = text[start:].partition("\n")[0]
    return paragraph.strip() if len(paragraph) <= QUOTE_CHARS else text[at : at + QUOTE_CHARS].partition("\n")[0]
