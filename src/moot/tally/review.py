"""Let a chat model look for a reason not to accept. It can raise the risk, and never lower it."""

from pydantic import BaseModel

from moot.errors import ChatError
from moot.tally.gates import GATE_PASSED
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat

_INSTRUCTIONS = """Several agents agreed on an answer to a task. Look for a concrete reason that it is wrong, such as a
slip in calculation, a misread task or a common misconception. If you find one, set "doubtful" and give it in one
sentence. Do not doubt it merely because you cannot check it."""


class Review(BaseModel):
    doubtful: bool
    reason: str = ""


def reviewed(consensus: Consensus, panel: RecordedPanel, chat: Chat, *, certified: bool) -> Consensus:
    if consensus.decision != "accept":
        return consensus
    material = {
        "task": panel.task[-8000:],
        "answer": str(consensus.value)[:8000],
        "reply": str(consensus.consensus_answer)[-8000:],
    }
    try:
        review = chat.ask(_INSTRUCTIONS, material, Review)
    except ChatError as error:
        return consensus.model_copy(update={"reasons": (*consensus.reasons, f"The risk was not reviewed: {error}.")})
    if not review.doubtful:
        return consensus.model_copy(update={"engine": "llm"})
    reasons = (f"The chat model doubts the answer. {review.reason[:300]}".strip(), *consensus.reasons)
    # A gate that rested on the risk being low, or on the answer being accepted, closes again.
    passed = consensus.passed and not (panel.max_risk == "low" or certified)
    reasons = tuple(reason for reason in reasons if passed or reason != GATE_PASSED)
    update = {"engine": "llm", "false_consensus_risk": "medium", "decision": "verify", "reasons": reasons}
    return consensus.model_copy(update=update | {"passed": passed})
