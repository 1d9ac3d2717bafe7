"""How far a winner can be trusted, and why."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from moot.kinds import verbatim
from moot.tally.grouping import Grouped, as_text
from moot.tally.voices import EchoCause
from moot.tally.weighing import WeighedCluster
from moot.text.words import shortened
from moot.types.envelope import without_envelope
from moot.types.reasons import Reason, ReasonCode
from moot.types.vocabulary import Decision, Risk

HIGH_CONFIDENCE = 0.85
HIGH_DESPITE_DISSENT = 0.94
LOW_CONFIDENCE = 0.5
DECISIONS: dict[Risk, Decision] = {"low": "accept", "medium": "verify", "high": "escalate"}


class Assessment(NamedTuple):
    risk: Risk
    decision: Decision
    reason: Reason


def at_risk(risk: Risk, code: ReasonCode, text: str) -> Assessment:
    return Assessment(risk, DECISIONS[risk], Reason(code, text))


def assess(leader: WeighedCluster, confidence: float, *, needs_independence: bool = True) -> Assessment:
    """The risk of a decided vote. A confidence calibrated on these very agents needs no evidence of independence."""
    voices = leader.voices
    size = sum(worth > 0 for worth in voices.worth)
    if size > 1 and voices.opinions == 1:
        return at_risk(
            "high",
            "copied_text",
            f"The {size} agents behind the answer gave one copied text. Ask an independent agent.",
        )
    if confidence <= LOW_CONFIDENCE:
        return at_risk("high", "low_confidence", f"Confidence is only {confidence:.0%}. Ask more agents, or a person.")
    if needs_independence and size == 1:
        return at_risk("medium", "single_agent", "Only one agent gave the answer. Check it, or ask another model.")
    if needs_independence and (not voices.independent or voices.total < 2 - 1e-9):
        remedy = "Ask another model, without showing it these answers."
        if any(echo and echo.cause is EchoCause.UNNAMED for echo in voices.echoes):
            remedy = "Give each answer's `model`, or check the answer."
        return at_risk(
            "medium",
            "not_independent",
            f"Nothing shows that the {size} agents behind the answer are independent. {remedy}",
        )
    if confidence < HIGH_CONFIDENCE:
        short = f"Confidence is {min(confidence, HIGH_CONFIDENCE - 0.01):.0%}, short of {HIGH_CONFIDENCE:.0%}."
        return at_risk("medium", "moderate_confidence", f"{short} Check the answer, or ask more agents.")
    support = f"{voices.total:.3g} independent voices agree" if needs_independence else "The agents that count agree"
    return at_risk("low", "agreement", f"{support}, at {min(confidence, 0.99):.0%} confidence.")


def assess_by_prior(grouped: Grouped, clusters: Sequence[WeighedCluster], confidence: float) -> Assessment:
    """Models share their false memories, so on a hard question one dissenter is often the one that knows."""
    assessment = assess(clusters[0], confidence)
    is_disputed = any(cluster.weight for cluster in clusters[1:]) and confidence < HIGH_DESPITE_DISSENT
    if assessment.risk == "low" and is_disputed and not grouped.kind.has_similarity and grouped.task.rests_on_memory:
        text = f"This may rest on memory, and another agent said {quoted(clusters[1])}. Check it against a source."
        return at_risk("medium", "disputed_recall", text)
    return assessment


def assess_overlap(grouped: Grouped, leader: WeighedCluster) -> Assessment:
    replies = [without_envelope(answer.output) for answer in grouped.answers]
    tokens = {index: verbatim.tokens_of(replies[index]) for members in grouped.clusters for index in members}
    winners = [tokens.pop(index) for index in leader.members]
    agreement = len(winners) / len(grouped.answers)
    risk, reason = verbatim.overlap_risk(winners, list(tokens.values()), agreement)
    decision = "verify" if risk == "low" and agreement < 0.6 else DECISIONS[risk]
    return Assessment(risk, decision, Reason("word_overlap", reason))


def outweighed(clusters: Sequence[WeighedCluster], cause: str | None = None) -> list[Reason]:
    """A note where the largest cluster is not the leader."""
    leader, largest = clusters[0], max(clusters, key=lambda cluster: len(cluster.members))
    if len(largest.members) == len(leader.members) or largest.weight > leader.weight or largest.support:
        return []
    weights = f"they weigh only {largest.weight:.3g} against {leader.weight:.3g}{cause or _causes(largest)}"
    return [Reason("outweighed", f"More agents ({len(largest.members)}) said {quoted(largest)}, but {weights}.")]


def discounts(clusters: Sequence[WeighedCluster]) -> list[Reason]:
    """Notes on who was discounted as an echo."""
    leader, notes = clusters[0], outweighed(clusters)
    if leader.voices.opinions > 1 and any(leader.voices.echoes):
        worth = f"count as {leader.voices.total:.1f} voices{_causes(leader)}"
        notes.append(Reason("echoes_discounted", f"The {len(leader.members)} agents behind {quoted(leader)} {worth}."))
    return notes


def silences(grouped: Grouped) -> list[Reason]:
    silent = Counter(reading.status.replace("_", " ") for reading in grouped.readings if reading.value is None)
    counts = ", ".join(f"{count} {status}" for status, count in sorted(silent.items()))
    text = f"{silent.total()} of {len(grouped.readings)} seats cast no vote: {counts}."
    return [Reason("silent_seats", text)] if silent else []


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def quoted(cluster: WeighedCluster) -> str:
    return f'"{shortened(as_text(cluster.shown), 60)}"'


def _causes(cluster: WeighedCluster) -> str:
    present = {echo.cause for echo in cluster.voices.echoes if echo}
    found = [cause.noun for cause in EchoCause if cause in present]
    return f", because of {' and '.join(found)}" if found else ""
