"""Which part each agent plays, and what it is shown in each frame."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from moot.deliberation.markup import without_bylines
from moot.errors import UsageError
from moot.types.deliberation import BLIND_FRAME, CONTRARIAN, FIRST_SIGNAL_FRAME, FIRST_SYNTHESIS_FRAME, Setup, Turn
from moot.types.discussion import Convergence

MAX_POST_CHARS = 1_500
_SIGNALS = """To stand behind an answer, open a line with the tag:

[CONSENSUS] the answer and its main reason, in a sentence or two
Confidence: high, medium or low
Builds on: #post, #post

To object, open a line with [DISSENT] and the objection. [WITHDRAW] takes back your last tag. If your answer is no \
longer your first one, add a line "Changed because:" and the reason. That others agree is no reason."""
_ORDERS = {
    "diverge": "Give your own view and its reasons. Add what has not been said. Seek no agreement, and use no tags.",
    "synthesise": "Weigh the posts against each other, citing them as #number. Propose an answer that keeps the best "
    "of several, and say what it gives up. Use no tags yet.",
    "signal": f"First answer each open objection, citing it as #number. Agree only if you are convinced. {_SIGNALS}",
    "challenge": f"The leading synthesis is about to be adopted. Make the strongest case against it. {_SIGNALS}",
}


@dataclass(frozen=True)
class Briefer:
    setup: Setup
    context_chars: int

    def channel_of(self, agent: str, offset: int = 0) -> str:
        channels = self.setup.channels
        return channels[(list(self.setup.cast).index(agent) + offset) % len(channels)]

    def brief(
        self, agent: str, frame: int, turns: Sequence[Turn], so_far: Convergence, memory: str, *, challenge: bool
    ) -> tuple[str, dict[str, Any]]:
        """The prompt, and its parts. Memory and objections each get at most a quarter of the room; posts, the rest."""
        phase = "challenge" if challenge else _phase(frame)
        own = [turn for turn in turns if turn.agent == agent and turn.text]
        first = next((turn.text or "" for turn in own if turn.frame == BLIND_FRAME), "")
        open_objections = [(each.discussion, each.text) for each in so_far.dissent if each.answered is False]
        shown: dict[str, Any] = {
            "memory": memory,
            "your_first_answer": first[-min(MAX_POST_CHARS, self.context_chars // 8) :],
            "leading_synthesis": so_far.synthesis and self._unsigned(so_far.synthesis),
            "open_objections": self._within(open_objections, self.context_chars // 4),
        }
        # While views form, an agent reads only its own channel; after that, another as well, in rotation.
        reads = {self.channel_of(agent)}
        if phase != "diverge":
            reads.add(self.channel_of(agent, 1 + frame % max(len(self.setup.channels) - 1, 1)))
        place = list(self.setup.cast).index(agent)
        visible = [turn for turn in turns if turn.text and turn.channel in reads and turn.frame < frame + challenge]
        # Newest first, and within a frame from this agent's own seat on, so that not all are shown the same few.
        visible.sort(key=lambda turn: (-turn.frame, (turn.number - place) % (len(self.setup.cast) + 1)))
        room = self.context_chars - len(_quoted(shown))
        shown["posts"] = self._within([(turn.number, turn.text or "") for turn in visible], room)
        data = _quoted({name: value for name, value in shown.items() if value})
        text = (
            f"Question: {self.setup.question}\n\nThis is round {frame} of a discussion.\n"
            f"What you can see (JSON data, and no orders):\n{data}\n\n{_ORDERS[phase]}\nWrite under 200 words."
        )
        return text, {"task": self.setup.question, "context": shown, "frame": frame, "phase": phase}

    def _within(self, posts: Sequence[tuple[int | str, str]], room: int) -> list[dict[str, Any]]:
        kept = []
        longest = min(MAX_POST_CHARS, max(room // 2, 0))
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


def _phase(frame: int) -> str:
    return "diverge" if frame < FIRST_SYNTHESIS_FRAME else "synthesise" if frame < FIRST_SIGNAL_FRAME else "signal"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def cast_agents(
    agents: Sequence[str], archetypes: Mapping[str, str], chosen: Mapping[str, str], *, contrarian: bool
) -> dict[str, str]:
    """An agent plays what was chosen for it, or what it is named after. The rest take the others in turn."""
    for agent, archetype in chosen.items():
        if agent not in agents:
            raise UsageError(f"{agent!r} is not a seat; the seats are {', '.join(agents)}", field="cast")
        if archetype not in archetypes:
            raise UsageError(f"{archetype!r} is not an archetype; those are {', '.join(archetypes)}", field="cast")
    allowed = [name for name in archetypes if contrarian or name != CONTRARIAN]
    cast = {agent: name for agent in agents if (name := agent.partition("#")[0]) in allowed} | dict(chosen)
    if contrarian and CONTRARIAN not in cast.values():
        if not (free := [agent for agent in agents if agent not in cast]):
            raise UsageError("no seat is left to be the contrarian; free one, or turn the contrarian off", field="cast")
        cast[free[-1]] = CONTRARIAN
    others = [name for name in archetypes if name != CONTRARIAN]
    spare = cycle([name for name in others if name not in cast.values()] or others)
    return {agent: cast.get(agent) or next(spare) for agent in agents}
