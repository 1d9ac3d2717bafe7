"""Checks on a vote's winner. A check can raise the risk, and never lower it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from moot.errors import ChatError
from moot.judging import arithmetic
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.risk import at_risk
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.reasons import Reason
from moot.types.vocabulary import RISK_ORDER

_MAX_CHARS = 8_000
_INSTRUCTIONS = """Several agents agreed on an answer to a task. Look for a concrete reason that it is wrong, such as a
slip in calculation, a misread task or a common misconception. If you find one, set "doubtful" and give it in one
sentence. Do not doubt it merely because you cannot check it."""


class Finding(NamedTuple):
    """What a check found."""

    reason: Reason | None = None
    doubts: bool = False
    """Whether the winner may not be accepted."""
    refutes: bool = False
    """Whether the winner is shown to be wrong."""
    used_chat: bool = False


class WinnerCheck(Protocol):
    def __call__(self, tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
        """None where it has nothing to say."""


def heed(tally: Tally, finding: Finding | None) -> Tally:
    """The tally after a finding. A doubt or a refutation becomes the first reason."""
    if finding is None:
        return tally
    tally = replace(tally, used_chat=tally.used_chat or finding.used_chat)
    if finding.reason is None:
        return tally
    if not (finding.doubts or finding.refutes):
        return replace(tally, notes=[*tally.notes, finding.reason])
    notes = [tally.assessment.reason, *tally.notes]
    if finding.refutes:
        return replace(tally, assessment=at_risk("high", *finding.reason), notes=notes, confidence=0.0, is_refuted=True)
    if RISK_ORDER[tally.assessment.risk] > RISK_ORDER["medium"]:
        return replace(tally, notes=[finding.reason, *tally.notes])
    return replace(tally, assessment=at_risk("medium", *finding.reason), notes=notes)


def check_cancelled_seats(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """A vote stops because its first seats agree, so their agreement says little about the slower ones."""
    if not (cancelled := sum(answer.status == "cancelled" for answer in panel.answers)):
        return None
    text = f"{cancelled} of {len(panel.answers)} seats were cancelled, and might have dissented."
    return Finding(Reason("cancelled_seats", text), doubts=True)


def check_arithmetic(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Where the task is only a sum to work out, the winner is held to the calculation."""
    winners = (grouped.votes[seat] for seat, shown in grouped.shown.items() if shown == tally.value)
    if not any(grouped.kind.label(value) == "number" for value in winners):
        return None
    if (exact := arithmetic.asked_for(panel.task)) is None or (stated := arithmetic.calculate(tally.value)) is None:
        return None
    if arithmetic.agrees(exact, stated, tally.value):
        return None
    return Finding(Reason("wrong_by_calculation", arithmetic.state_result(exact)), refutes=True)


class Review(BaseModel):
    doubtful: bool
    reason: str = ""


@dataclass(frozen=True)
class ChatReview:
    """A chat model looks for a reason not to accept."""

    chat: Chat

    def __call__(self, tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
        if tally.assessment.decision != "accept":
            return None
        material = {
            "task": panel.task[-_MAX_CHARS:],
            "answer": str(tally.value)[:_MAX_CHARS],
            "reply": str(without_envelope(tally.reply))[-_MAX_CHARS:],
        }
        try:
            review = self.chat.ask(_INSTRUCTIONS, material, Review)
        except ChatError as error:
            return Finding(Reason("chat_failed", f"The risk was not reviewed: {error}."))
        if not review.doubtful:
            return Finding(used_chat=True)
        text = f"The chat model doubts the answer. {review.reason[:300]}".strip()
        return Finding(Reason("chat_doubts", text), doubts=True, used_chat=True)
