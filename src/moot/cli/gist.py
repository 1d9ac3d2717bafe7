"""What a summary of many results needs of each. A worker sends it along, so that no result is parsed again."""

from typing import NamedTuple

from moot.types.consensus import Consensus
from moot.types.verdict import Settlement, Verdict


class Gist(NamedTuple):
    words: dict[str, str]
    """What it counts as, under each heading of the summary."""
    confidence: float = 1.0
    reason: str = ""
    stops_the_pipeline: bool = False


def gist_of(result: Consensus | Settlement | Verdict) -> Gist:
    if isinstance(result, Verdict):
        return Gist({"Verdict": result.verdict})
    if isinstance(result, Settlement):
        return Gist({"Decision": result.decision, "Majority": "overruled" if result.overruled else ""})
    words: dict[str, str] = {"Decision": result.decision, "Risk": result.false_consensus_risk, "Status": result.status}
    return Gist(words, result.confidence, " ".join(result.reasons[:1]), result.stops_the_pipeline)
