"""How far a winner can be trusted, and why."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from moot.matching import literal
from moot.matching.grouping import Grouped
from moot.tally.camps import Camp
from moot.types.vocabulary import Decision, Risk

HIGH_CONFIDENCE = 0.85
LOW_CONFIDENCE = 0.5
DECISIONS: dict[Risk, Decision] = {"low": "accept", "medium": "verify", "high": "escalate"}


class Assessment(NamedTuple):
    risk: Risk
    decision: Decision
    reason: str


def at_risk(risk: Risk, reason: str) -> Assessment:
    return Assessment(risk, DECISIONS[risk], reason)


def assess(leader: Camp, confidence: float, *, needs_independence: bool = True) -> Assessment:
    """The risk of a decided vote. A confidence calibrated on these very agents needs no evidence of independence."""
    voices = leader.voices
    size = sum(worth > 0 for worth in voices.worth)
    if size > 1 and voices.opinions == 1:
        return at_risk("high", f"The {size} agents behind the answer gave one copied text. Ask an independent agent.")
    if confidence <= LOW_CONFIDENCE:
        return at_risk("high", f"Confidence is only {confidence:.0%}. Ask more agents, or a person.")
    if needs_independence and size == 1:
        return at_risk("medium", "Only one agent gave the answer. Check it, or ask another model.")
    if needs_independence and (not voices.independent or voices.total < 2 - 1e-9):
        echoing = any(voices.echoes)
        remedy = "Ask a different model, blind." if echoing else "Give each answer's `model`, or check the answer."
        return at_risk("medium", f"Nothing shows that the {size} agents behind the answer are independent. {remedy}")
    if confidence < HIGH_CONFIDENCE:
        short = f"Confidence is {min(confidence, HIGH_CONFIDENCE - 0.01):.0%}, short of {HIGH_CONFIDENCE:.0%}."
        return at_risk("medium", f"{short} Check the answer, or ask more agents.")
    support = f"{voices.total:.3g} independent voices agree" if needs_independence else "The agents that count agree"
    return at_risk("low", f"{support}, at {min(confidence, 0.99):.0%} confidence.")


def assess_overlap(grouped: Grouped, leader: Camp) -> Assessment:
    tokens = {
        index: literal.tokens_of(grouped.answers[index].output) for members in grouped.clusters for index in members
    }
    winners = [tokens.pop(index) for index in leader.members]
    agreement = len(winners) / len(grouped.answers)
    risk, reason = literal.overlap_risk(winners, list(tokens.values()), agreement)
    return Assessment(risk, "verify" if risk == "low" and agreement < 0.6 else DECISIONS[risk], reason)


def outweighed(camps: Sequence[Camp], cause: str | None = None) -> list[str]:
    """A note where the largest cluster is not the leader."""
    leader, largest = camps[0], max(camps, key=lambda camp: len(camp.members))
    if len(largest.members) == len(leader.members):
        return []
    weights = f"they weigh only {largest.weight:.3g} against {leader.weight:.3g}{cause or _causes(largest)}"
    return [f"More agents ({len(largest.members)}) said {quoted(largest)}, but {weights}."]


def discounts(camps: Sequence[Camp]) -> list[str]:
    """Notes on who was discounted as an echo."""
    leader, notes = camps[0], outweighed(camps)
    if leader.voices.opinions > 1 and any(leader.voices.echoes):
        worth = f"count as {leader.voices.total:.1f} voices{_causes(leader)}"
        notes.append(f"The {len(leader.members)} agents behind {quoted(leader)} {worth}.")
    return notes


def silences(grouped: Grouped) -> list[str]:
    silent = Counter(reading.status.replace("_", " ") for reading in grouped.readings if reading.value is None)
    counts = ", ".join(f"{count} {status}" for status, count in sorted(silent.items()))
    return [f"{silent.total()} of {len(grouped.readings)} seats cast no vote: {counts}."] if silent else []


def quoted(camp: Camp) -> str:
    text = " ".join(str(camp.value.shown).split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def _causes(camp: Camp) -> str:
    names = {"same text": "copied text", "same model": "a shared model", "same vendor": "a shared vendor"}
    names |= {"shares sources": "shared sources", "not blind": "seeing each other's answers"}
    found = [
        name for start, name in names.items() if any(echo and echo.startswith(start) for echo in camp.voices.echoes)
    ]
    return f", because of {' and '.join(found)}" if found else ""
