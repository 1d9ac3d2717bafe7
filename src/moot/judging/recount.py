"""Hold a panel's winner to the calculation, where the task is only a sum to work out."""

from moot.judging import arithmetic
from moot.tally.gates import GATE_PASSED
from moot.types.consensus import Consensus


def recounted(consensus: Consensus, task: str) -> Consensus:
    """It can raise the risk, and never lower it."""
    if not any(ballot.kind == "number" and ballot.value == consensus.value for ballot in consensus.ballots):
        return consensus
    if (exact := arithmetic.asked_for(task)) is None or (stated := arithmetic.calculate(consensus.value)) is None:
        return consensus
    if arithmetic.agrees(exact, stated, consensus.value):
        return consensus
    others = (reason for reason in consensus.reasons if reason != GATE_PASSED)
    return consensus.model_copy(
        update={
            "confidence": 0.0,
            "false_consensus_risk": "high",
            "decision": "escalate",
            "passed": consensus.passed and False,
            "reasons": (f"{arithmetic.BY_CALCULATION} {arithmetic.show_result(exact)}.", *others),
        }
    )
