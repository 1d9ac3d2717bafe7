"""`llm_judge`: a chat model picks one of the real clusters.

It sees them without names or counts, once in each of several rotations. Only a pick that survives them all counts, so a
judge that follows the order decides nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moot.errors import ChatError
from moot.tally.basis import Prior
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.risk import Assessment, at_risk
from moot.types.base import ChatForm
from moot.types.envelope import without_envelope
from moot.types.protocols import Chat
from moot.types.reasons import Reason

MOST_CANDIDATES = 10
MOST_ROTATIONS = 3
_MAX_CHARS = 4_000
_INSTRUCTIONS = """Several candidate answers to one task follow. Pick the one that is most likely right, on its merits
alone, and give its number as "choice"."""


class Pick(ChatForm):
    choice: int


def judged(counted: Tally, grouped: Grouped, task: str, judge: Chat) -> Tally:
    """The tally once the judge has had its pick."""
    candidates = counted.clusters[:MOST_CANDIDATES]
    if counted.status == "no_quorum" or len(candidates) < 2:
        return counted
    rounds = min(len(candidates), MOST_ROTATIONS)
    answers = [(cluster.shown, grouped.answers[cluster.representative].output) for cluster in candidates]
    notes = [counted.assessment.reason, *counted.notes]
    try:
        picks = {_pick(answers, turn * len(candidates) // rounds, task, judge) for turn in range(rounds)}
    except ChatError as error:
        failure = Reason("judge_failed", f"The judge failed, so this is the counted vote: {error}.")
        return replace(counted, assessment=counted.assessment._replace(reason=failure), notes=notes)
    if len(picks) > 1:
        text = "The judge's pick changed with the order of the answers, so there is no decision."
        assessment, confidence = at_risk("high", "judge_inconsistent", text), min(counted.confidence, 0.5)
        return replace(counted, status="tie", confidence=confidence, assessment=assessment, notes=notes, used_chat=True)
    winner = candidates[picks.pop()]
    if winner is counted.clusters[0] and counted.status == "decided":
        agreed = Reason("judge_agreed", "The judge picked the same.")
        return replace(counted, notes=[*counted.notes, agreed], used_chat=True)
    clusters = [winner, *(cluster for cluster in counted.clusters if cluster is not winner)]
    how = "broke the tie" if counted.status == "tie" else "overruled the count"
    reason = Reason("judge_decided", f"The judge {how}. Confidence is that of the votes alone, so check the answer.")
    return Tally(
        clusters=clusters,
        status="decided",
        value=winner.shown,
        reply=grouped.answers[winner.representative].output,
        agreement=len(winner.members) / len(grouped.answers),
        confidence=round(min(Prior().confidence(grouped, clusters), 0.5), 4),
        voices=winner.voices.total,
        assessment=Assessment("high", "verify", reason),
        notes=(),
        source=counted.source,
        used_chat=True,
    )


def _pick(candidates: Sequence[tuple[Any, Any]], first: int, task: str, judge: Chat) -> int:
    """`candidates` are each cluster's answer and whole reply. They are shown from the `first` on."""
    order = [(first + place) % len(candidates) for place in range(len(candidates))]
    shown = [
        {
            "number": number,
            "answer": str(candidates[at][0])[:_MAX_CHARS],
            "reply": str(without_envelope(candidates[at][1]))[-_MAX_CHARS:],
        }
        for number, at in enumerate(order, 1)
    ]
    choice = judge.ask(_INSTRUCTIONS, {"task": task, "candidates": shown}, Pick).choice
    if not 1 <= choice <= len(order):
        raise ChatError(f"it picked number {choice} of {len(order)}")
    return order[choice - 1]
