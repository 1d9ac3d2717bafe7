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
    reason: str


def assess(leader: Camp, confidence: float) -> Assessment:
    """The risk of a decided vote."""
    voices = leader.voices
    size = sum(worth > 0 for worth in voices.worth)
    if size > 1 and voices.opinions == 1:
        return Assessment(
            "high", f"The {size} agents behind the answer gave one copied text. Ask an independent agent."
        )
    if confidence <= LOW_CONFIDENCE:
        return Assessment("high", f"Confidence is only {confidence:.0%}. Ask more agents, or a person.")
    if size == 1:
        return Assessment("medium", "Only one agent gave the answer. Check it, or ask another model.")
    if not voices.independent or voices.total < 2 - 1e-9:
        remedy = (
            "Ask a different model, blind."
            if any(voices.echoes)
            else "Give each answer's `model`, or check the answer."
        )
        return Assessment("medium", f"Nothing shows that the {size} agents behind the answer are independent. {remedy}")
    if confidence < HIGH_CONFIDENCE:
        return Assessment(
            "medium",
            f"Confidence is {confidence:.0%}, short of {HIGH_CONFIDENCE:.0%}. Check the answer, or ask more agents.",
        )
    return Assessment("low", f"{voices.total:.2g} independent voices agree, at {confidence:.0%} confidence.")


def assess_overlap(grouped: Grouped, leader: Camp) -> Assessment:
    tokens = {
        index: literal.tokens_of(grouped.answers[index].output) for members in grouped.clusters for index in members
    }
    winners = [tokens.pop(index) for index in leader.members]
    return Assessment(*literal.overlap_risk(winners, list(tokens.values()), len(winners) / len(grouped.answers)))


def observations(grouped: Grouped, camps: Sequence[Camp]) -> list[str]:
    """What else a person should know: who was discounted, who was outweighed, who cast no vote."""
    notes = []
    if camps:
        leader, largest = camps[0], max(camps, key=lambda camp: len(camp.members))
        if len(largest.members) > len(leader.members):
            notes.append(
                f"More agents ({len(largest.members)}) said {quoted(largest)}, "
                f"but they weigh only {largest.weight:.3g} against {leader.weight:.3g}{_causes(largest)}."
            )
        if leader.voices.opinions > 1 and any(leader.voices.echoes):
            notes.append(
                f"The {len(leader.members)} agents behind {quoted(leader)} "
                f"count as {leader.voices.total:.1f} voices{_causes(leader)}."
            )
    silent = Counter(reading.status.replace("_", " ") for reading in grouped.readings if reading.value is None)
    if silent:
        counts = ", ".join(f"{count} {status}" for status, count in sorted(silent.items()))
        notes.append(f"{silent.total()} of {len(grouped.readings)} seats cast no vote: {counts}.")
    return [*notes, *grouped.notes]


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
