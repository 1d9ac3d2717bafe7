"""`llm_judge`: a chat model picks one of the real clusters.

It sees them without names or counts, once in each of several rotations. Only a pick that survives them all counts, so a
judge that follows the order decides nothing.
"""

from typing import Any

from pydantic import BaseModel

from moot.errors import ChatError
from moot.matching.grouping import Grouped
from moot.tally.basis import vote_shape
from moot.tally.prior import prior_confidence
from moot.types.consensus import Cluster, Consensus
from moot.types.protocols import Chat

MOST_CANDIDATES = 10
MOST_ROTATIONS = 3
_MAX_CHARS = 4_000
_INSTRUCTIONS = """Several candidate answers to one task follow. Pick the one that is most likely right, on its merits
alone, and give its number as "choice"."""


class Pick(BaseModel):
    choice: int


def judged(counted: Consensus, grouped: Grouped, task: str, judge: Chat) -> Consensus:
    counted = counted.model_copy(update={"strategy": "llm_judge"})
    candidates = counted.clusters[:MOST_CANDIDATES]
    if counted.status == "no_quorum" or len(candidates) < 2:
        return counted
    rounds = min(len(candidates), MOST_ROTATIONS)
    try:
        picks = {_pick(candidates, turn * len(candidates) // rounds, task, judge) for turn in range(rounds)}
    except ChatError as error:
        return _with_reason(counted, f"The judge failed, so this is the counted vote: {error}.")
    if len(picks) > 1:
        reason = "The judge's pick changed with the order of the answers, so there is no decision."
        update = {"status": "tie", "false_consensus_risk": "high", "decision": "escalate", "engine": "llm"}
        return _with_reason(counted, reason, confidence=min(counted.confidence, 0.5), **update)
    winner = candidates[picks.pop()]
    if winner is counted.clusters[0] and counted.status == "decided":
        return counted.model_copy(update={"engine": "llm", "reasons": (*counted.reasons, "The judge picked the same.")})
    clusters = (winner, *(cluster for cluster in counted.clusters if cluster is not winner))
    confidence = prior_confidence(vote_shape(grouped, [cluster.voices for cluster in clusters]))
    how = "broke the tie" if counted.status == "tie" else "overruled the count"
    return counted.model_copy(
        update={
            "status": "decided",
            "consensus_answer": winner.representative,
            "value": winner.value,
            "agreement_score": round(winner.size / len(grouped.answers), 4),
            "confidence": round(min(confidence, 0.5), 4),
            "independent_voices": winner.voices,
            "false_consensus_risk": "high",
            "decision": "verify",
            "reasons": (
                f"The judge {how}. Confidence is that of the votes alone, so check the answer.",
                *counted.reasons[-1:],
            ),
            "clusters": clusters,
            "engine": "llm",
        }
    )


def _pick(candidates: tuple[Cluster, ...], first: int, task: str, judge: Chat) -> int:
    order = [(first + place) % len(candidates) for place in range(len(candidates))]
    shown = [
        {
            "number": number,
            "answer": str(candidates[at].value)[:_MAX_CHARS],
            "reply": str(candidates[at].representative)[-_MAX_CHARS:],
        }
        for number, at in enumerate(order, 1)
    ]
    choice = judge.ask(_INSTRUCTIONS, {"task": task, "candidates": shown}, Pick).choice
    if not 1 <= choice <= len(order):
        raise ChatError(f"it picked number {choice} of {len(order)}")
    return order[choice - 1]


def _with_reason(consensus: Consensus, reason: str, **update: Any) -> Consensus:
    return consensus.model_copy(update={"reasons": (reason, *consensus.reasons), **update})
