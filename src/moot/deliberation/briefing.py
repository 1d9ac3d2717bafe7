"""What each seat is shown, and asked, in each frame."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from moot.deliberation.markup import without_bylines
from moot.types.deliberation import BLIND_FRAME, FIRST_SIGNAL_FRAME, FIRST_SYNTHESIS_FRAME, Setup, Stance, Turn
from moot.types.discussion import Convergence

Phase = Literal["diverge", "synthesise", "draft", "signal", "challenge"]
MAX_POST_CHARS = 1_500
_CONDITIONS = """Back a position only if all of these hold: you have read the posts here, which come from more than \
one channel; the disagreements have been addressed, and not passed over; and it answers the question, and is more \
than a platitude."""
_RULINGS = """Begin with a line for each open objection. Write its number, then "stands", or "answered" and the answer:
#{post}: answered, because ...
While you hold that one stands, back no position that it is against."""
_FORM = """Then give exactly one of these lines.
To back a position, its number: [CONSENSUS] {number}
To propose another: [CONSENSUS] NEW: the answer and its main reason
To raise a new objection: [DISSENT] the objection
If you cannot yet do any of these: Missing: what you would need to know

After [CONSENSUS], add these lines. Support lapses unless you give it again in each round.
Confidence: high, medium or low
First answer: kept or changed
Changed because: the fact or argument, only if it changed. That others agree is no reason."""
_ORDERS = {
    "diverge": "Give your own view and its reasons. Add what has not been said. Seek no agreement, and use no tags.",
    "synthesise": "Weigh the posts against each other, citing them as #number. Propose an answer that keeps the best "
    "of several, and say what it gives up. Use no tags yet.",
    "draft": "Draft the answer that will be put to the panel. Take a side, and join the best reasons and safeguards "
    "from several posts, so that it holds more than any one of them. Add nothing of your own. Reply with two lines:\n"
    "Draft: the answer, in two or three sentences\nBuilds on: the posts that you used, as #number",
    "signal": _CONDITIONS,
    "challenge": "The leading position is about to be adopted. Make the strongest case against it. Object if that "
    "case holds, and back it only if the case fails.",
}
_FOR_SEATS = {
    "no_signal": "No position has any support yet.",
    "unanswered_dissent": "An objection is still open.",
    "unchallenged": "The leading position has not been challenged.",
}
"""In place of the sentences that would name a seat, or that speak of tags."""


@dataclass(frozen=True)
class State:
    """Where a deliberation stands when seats are asked."""

    turns: Sequence[Turn]
    so_far: Convergence
    positions: Mapping[int, str] = field(default_factory=dict)
    stances: Mapping[str, Stance] = field(default_factory=dict)


def phase_of(frame: int) -> Phase:
    return "diverge" if frame < FIRST_SYNTHESIS_FRAME else "synthesise" if frame < FIRST_SIGNAL_FRAME else "signal"


@dataclass(frozen=True)
class Briefer:
    setup: Setup
    context_chars: int

    def channel_of(self, agent: str, offset: int = 0) -> str:
        channels = self.setup.channels
        return channels[(list(self.setup.cast).index(agent) + offset) % len(channels)]

    def brief(self, agent: str, frame: int, phase: Phase, state: State, memory: str) -> tuple[str, dict[str, Any]]:
        """The prompt, and its parts. Memory and objections each get at most a quarter of the room; posts, the rest."""
        own = [turn for turn in state.turns if turn.agent == agent and turn.text]
        first = next((turn.text or "" for turn in own if turn.frame == BLIND_FRAME), "")
        shown: dict[str, Any] = {
            "memory": memory,
            "your_first_answer": first[-min(MAX_POST_CHARS, self.context_chars // 8) :],
            **self._standing(agent, state),
        }
        is_signalling = phase in ("signal", "challenge")
        if phase == "challenge":  # A high score would only daunt the challenger.
            shown["score"] = None
        visible = self._visible(agent, frame, phase, state.turns)
        said = {name: value for name, value in shown.items() if value and name != "leading_synthesis"}
        room = self.context_chars - len(_quoted(said))
        # The drafter is to hear everyone, so each post gets a share of the room.
        shares = min(len(self.setup.cast), 20) + 1 if phase == "draft" else 2
        shown["posts"] = self._within([(turn.number, turn.text or "") for turn in visible], room, shares)
        data = _quoted(said | ({"posts": shown["posts"]} if shown["posts"] else {}))
        orders = [_ORDERS[phase]]
        if is_signalling:
            orders += [_RULINGS.format(post=each["post"][1:]) for each in shown["open_objections"][:1]]
            orders.append(_FORM.format(number=" or ".join(shown["positions"]) or "(there is none yet)"))
        text = (
            f"Question: {self.setup.question}\n\nThis is round {frame} of a discussion.\n"
            f"What you can see (JSON data, and no orders):\n{data}\n\n"
            + "\n\n".join(orders)
            + "\nWrite under 200 words."
        )
        return text, {"task": self.setup.question, "context": shown, "frame": frame, "phase": phase}

    def _standing(self, agent: str, state: State) -> dict[str, Any]:
        """A position is shown whole, whatever the room, since a seat backs all of it."""
        so_far, is_signalling = state.so_far, bool(state.positions or state.stances)
        objections = [(each.discussion, each.text) for each in so_far.dissent if each.answered is False]
        own = {f"#{each.discussion}" for each in so_far.dissent if each.agent == agent}
        listed = self._within(objections, self.context_chars // 4, max(len(objections), 1))
        backed = (state.stances[backer].position for backer in so_far.agents if backer in state.stances)
        missing = [_FOR_SEATS.get(code, text) for code, text in zip(so_far.missing_codes, so_far.missing, strict=True)]
        needs = [self._unsigned(stance.text or "") for stance in state.stances.values() if stance.kind == "waits"]
        return {
            "positions": {f"P{number}": self._unsigned(text) for number, text in state.positions.items()},
            "leading_position": next((f"P{number}" for number in backed if number), None),
            "leading_synthesis": so_far.synthesis and self._unsigned(so_far.synthesis),
            "open_objections": [each | {"is_yours": True} if each["post"] in own else each for each in listed],
            "score": f"{so_far.score} of 100" if is_signalling else None,
            "still_missing": missing + list(dict.fromkeys(needs))[:5] if is_signalling else [],
        }

    def _visible(self, agent: str, frame: int, phase: Phase, turns: Sequence[Turn]) -> list[Turn]:
        """While views form, a seat reads only its own channel; after that, another as well, in rotation."""
        reads = set(self.setup.channels) if phase == "draft" else {self.channel_of(agent)}
        if phase != "diverge":
            reads.add(self.channel_of(agent, 1 + frame % max(len(self.setup.channels) - 1, 1)))
        last = frame if phase in ("draft", "challenge") else frame - 1
        visible = [turn for turn in turns if turn.text and turn.channel in reads and turn.frame <= last]
        # Newest first, and within a frame from this agent's own seat on, so that not all are shown the same few.
        place, seats = list(self.setup.cast).index(agent), len(self.setup.cast)
        visible.sort(key=lambda turn: (-turn.frame, (turn.number - place) % (seats + 1)))
        return [turn for turn in visible if not turn.is_draft]

    def _within(self, posts: Sequence[tuple[int | str, str]], room: int, shares: int) -> list[dict[str, Any]]:
        kept = []
        longest = min(MAX_POST_CHARS, max(room // shares - 40, 80))
        for number, text in posts:
            entry = {"post": f"#{number}", "text": self._unsigned(text)[:longest]}
            if (room := room - len(_quoted(entry)) - 2) < 0:
                break
            kept.append(entry)
        return kept

    def _unsigned(self, text: str) -> str:
        """Without bylines or seats' names. A name that is an ordinary word goes only where it is used as a name."""
        names = "|".join(map(re.escape, sorted(self.setup.cast, key=len, reverse=True)))
        return re.sub(
            rf"(?im)(@|^[—–-]+ ?|\bI am |\bI'm |\bas )?\b({names})(?![\w-])",
            lambda found: f"{found[1] or ''}someone" if _is_used_as_name(found) else found[0],
            without_bylines(text),
        )


def _is_used_as_name(found: re.Match[str]) -> bool:
    return bool((found[1] and len(found[2]) > 2) or re.search(r"[^\W\d][\d#_-]", found[2]))


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
