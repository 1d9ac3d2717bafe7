"""Whether a vote lets something through, and what its dissenters object to."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.kinds.choice.stance import polar_options
from moot.kinds.values.literal import YES_NO
from moot.reading.literals import leaves
from moot.reading.no_vote import without_thinking
from moot.reading.task import Task
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.voices import count_voices, lineages
from moot.text.words import sentences_of
from moot.types.consensus import Objection
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.reasons import Reason, ReasonCode
from moot.types.vocabulary import RISK_ORDER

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
    if not named or panel.options or panel.named_kind not in (None, "choice") or Task(panel.task).options:
        return panel.options
    if not all(
        isinstance(value, str) and re.fullmatch(r"[^\W\d][^\d]*", value) and value.lower() not in YES_NO
        for value in named
    ):
        return ()
    go, stop = polar_options(Task("", [*named, "?"]).options)
    if go and len(named) == 1:
        named.append("reject")
    elif stop and panel.require is None:
        named.append("approve")
    return tuple(dict.fromkeys(named)) if go or stop else ()


class Gate(NamedTuple):
    passed: bool | None = None
    """None where nothing is required."""
    vetoed_by: tuple[str, ...] = ()
    objections: tuple[Objection, ...] = ()
    reason: Reason | None = None


def apply_gate(tally: Tally, grouped: Grouped, panel: RecordedPanel, *, certified: bool) -> Gate:
    """`tally` is final: every check has had its say."""
    if panel.require is None and not panel.veto:
        return Gate()
    vetoing = {seat for value in panel.veto for seat in _seats_saying(value, "veto", grouped)}
    required = set() if panel.require is None else _seats_saying(panel.require, "require", grouped)
    if any(value == panel.require for value in panel.veto) or vetoing & required:
        raise InputError("holds the required value, so the gate could never pass", field="veto")
    winners = set(tally.clusters[0].members if tally.clusters else ())
    on_side = (winners if panel.require is None else required) - vetoing
    vetoed_by = tuple(sorted(grouped.answers[seat].agent_id for seat in vetoing))
    wins = _same(panel.require, tally.value, grouped) if tally.is_combined else bool(winners & required)
    silent = sorted(answer.agent_id for seat, answer in enumerate(grouped.answers) if seat not in grouped.votes)
    risk, most_risk = tally.assessment.risk, panel.max_risk or "medium"

    if vetoed_by:
        reason = stopped("gate_vetoed", f"{', '.join(vetoed_by)} cast a veto")
    elif panel.veto and silent:
        reason = stopped("gate_silent_seat", f"{', '.join(silent)} cast no vote, and might have vetoed")
    elif tally.status != "decided":
        reason = stopped("gate_undecided", "the vote is a tie" if tally.status == "tie" else "too few seats voted")
    elif not wins:
        reason = stopped("gate_other_winner", f'the winner is not the required "{str(panel.require)[:60]}"')
    elif silent and _only_the_silent_are_independent(winners, grouped):
        reason = stopped("gate_not_independent", f"its votes may be one opinion, and {', '.join(silent)} cast none")
    elif tally.is_refuted:
        reason = stopped("gate_refuted", "a check found the winner wrong")
    elif certified and tally.assessment.decision != "accept":
        reason = stopped("gate_not_certified", "the certificate does not accept it")
    elif RISK_ORDER[risk] > RISK_ORDER[most_risk]:
        reason = stopped("gate_too_risky", f"the risk is {risk}, and at most {most_risk} is allowed")
    else:
        reason = Reason("gate_passed", "The gate passed.")
    objections = [
        Objection(
            agent_id=answer.agent_id,
            value=grouped.shown.get(seat),
            quote=(grouped.readings[seat].objection or objection_in(answer.output))[:QUOTE_CHARS],
        )
        for seat, answer in enumerate(grouped.answers)
        if seat not in on_side and grouped.readings[seat].status in ("voted", "unreadable", "truncated")
    ]
    return Gate(
        passed=None if panel.require is None else reason.code == "gate_passed",
        vetoed_by=vetoed_by,
        objections=tuple(sorted(objections, key=lambda objection: objection.agent_id)),
        reason=reason if vetoed_by or panel.require is not None else None,
    )


def _only_the_silent_are_independent(winners: set[int], grouped: Grouped) -> bool:
    def show_independence(seats: Sequence[int]) -> bool:
        apart = [[at] for at in range(len(seats))]
        return count_voices([grouped.answers[seat] for seat in seats], apart, lineages(grouped.answers)).independent

    silent = [seat for seat in range(len(grouped.answers)) if seat not in grouped.votes]
    return not show_independence(sorted(winners)) and show_independence([*winners, *silent])


def stopped(code: ReasonCode, cause: str) -> Reason:
    return Reason(code, f"The gate did not pass: {cause}.")


def _seats_saying(value: Any, field: str, grouped: Grouped) -> set[int]:
    clusters = grouped.clusters_matching(value)
    if clusters is None:
        # A misspelt veto would otherwise never fire.
        options = ", ".join(option.value for option in grouped.task.options[:10])
        raise InputError(
            f"{str(value)[:60]!r} is not " + (f"among the options ({options})" if options else "an answer"), field=field
        )
    return {index for number in clusters for index in grouped.clusters[number]}


def _same(required: Any, value: Any, grouped: Grouped) -> bool:
    one, other = map(grouped.read, (required, value))
    return one is not None and other is not None and grouped.are_same(one, other)


def objection_in(output: Any) -> str:
    """The reply if it is short; else the stretch of it that sounds most like the trouble, word for word."""
    output = without_envelope(output)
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
