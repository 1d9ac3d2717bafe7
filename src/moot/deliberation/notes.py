"""What an agent keeps of a deliberation, and which of its notes bear on a new question."""

import re
from collections.abc import Sequence
from typing import Literal

from moot.deliberation.meanings import Meanings
from moot.deliberation.table import as_words
from moot.types.deliberation import AgentMove, Deliberation

BEARS_ON = 0.35
"""The similarity from which a note is shown."""
MOST_SHOWN = 8
_FRAME = re.compile(
    r"^- [\d :-]+\.|Asked:|I hold:|My last word:|I gave no signal\.|It resolved as:|It did not resolve\.|"
    r"I first said:|I moved to:|Because:|I gave no reason\."
)


def note_on(result: Deliberation, move: AgentMove) -> tuple[str, Literal["Convictions", "Changes of mind", "Notes"]]:
    """The note and its heading. A conviction is a position that the agent held from its blind vote to the end."""
    opening = f"{result.turns[-1].created:%Y-%m-%d %H:%M:%S}. Asked: {result.question[:200]}"
    outcome = f"It resolved as: {(result.synthesis or '')[:300]}" if result.resolved else "It did not resolve."
    final = (move.final or "")[:300]
    if move.moved:
        why = f"Because: {move.reason}" if move.reason else "I gave no reason."
        return (
            f"{opening} I first said: {as_words(move.blind)[:200]} I moved to: {final} {why} {outcome}",
            "Changes of mind",
        )
    if move.moved is False:
        return f"{opening} I hold: {final} {outcome}", "Convictions"
    return f"{opening} {f'My last word: {final}' if final else 'I gave no signal.'} {outcome}", "Notes"


def bearing_on_the_question(notes: Sequence[str], meanings: Meanings) -> list[str]:
    """The nearest few, by the question that a note quotes or by all that it says."""

    def nearness(note: str) -> float:
        parts = [part.strip() for part in _FRAME.split(note) if part.strip()]
        return max(meanings.similarity(meanings.question, text) for text in (*parts[:1], " ".join(parts)))

    return sorted((note for note in notes if nearness(note) >= BEARS_ON), key=nearness, reverse=True)[:MOST_SHOWN]
