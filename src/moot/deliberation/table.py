"""The numbered positions that a deliberation puts to its seats, and where each seat stands."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from moot.deliberation.camps import Grouper
from moot.deliberation.seat_reply import draft_in, fields_in, proposes_anew
from moot.deliberation.standing import is_near_the_question
from moot.deliberation.substance import why_empty
from moot.types.consensus import Consensus
from moot.types.deliberation import Position, Stance, Turn
from moot.types.discussion import Camp, Convergence

MOST_SHOWN = 8
MAX_BLIND_CHARS = 400


def as_words(value: Any) -> str:
    """A blind vote's value, as an answer to the question."""
    if isinstance(value, bool) or value in ("yes", "no"):
        return "Yes" if value in (True, "yes") else "No"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


class Table:
    """A position keeps its number and its text for the whole deliberation."""

    def __init__(self, grouper: Grouper) -> None:
        self._grouper = grouper
        self._positions: dict[int, Position] = {}
        self._backers: dict[int, int] = {}

    @property
    def positions(self) -> tuple[Position, ...]:
        return tuple(position for _, position in sorted(self._positions.items()))

    def shown(self) -> dict[int, str]:
        """In the order of their numbers. Where there are too many, the least backed are left out."""
        kept = sorted(self._positions, key=lambda number: (-self._backers.get(number, 0), number))[:MOST_SHOWN]
        return {number: self._positions[number].text for number in sorted(kept)}

    def lay(self, draft: Turn | None, blind: Consensus) -> None:
        """The draft, and beside it each blind answer that is another position."""
        tagged = draft_in(draft.text) if draft and draft.text else None
        if tagged and is_near_the_question(tagged.text, self._grouper.meanings):
            self._offer(tagged.text, "draft")
        for cluster in blind.clusters[:MOST_SHOWN]:
            if len(text := as_words(cluster.value)) <= MAX_BLIND_CHARS:
                self._offer(text, "blind_vote")

    def restore(self, shown: Mapping[int, str]) -> None:
        """In a resumed run, numbers mean what they meant to the seats that have already answered."""
        for number, text in shown.items():
            if number not in self._positions or self._positions[number].text != text:
                self._positions[number] = Position(number=number, text=text, origin="signal")

    def stances(self, so_far: Convergence, turns: Sequence[Turn]) -> dict[str, Stance]:
        """After the frame whose `turns` these are. A camp that backs something new puts it on the table."""
        backed: dict[str, int] = {}
        self._backers = {}
        for index, camp in enumerate(so_far.camps):
            if why_empty(camp.synthesis, self._grouper.meanings):
                continue
            number = self._number_of(camp, index, so_far, turns) or self._add(camp.synthesis, "signal")
            self._backers[number] = len(camp.agents)
            backed |= dict.fromkeys(camp.agents, number)
        objections = {each.agent: each.text for each in so_far.dissent if each.kind == "objection"}
        stances = {}
        for turn in turns:
            if turn.agent in backed:
                stances[turn.agent] = Stance(kind="backs", position=backed[turn.agent])
            elif turn.agent in objections:
                stances[turn.agent] = Stance(kind="objects", text=objections[turn.agent])
            elif turn.text and (missing := fields_in(turn.text).missing):
                stances[turn.agent] = Stance(kind="waits", text=missing)
            else:
                stances[turn.agent] = Stance(kind="silent" if turn.text else "failed")
        return stances

    def _number_of(self, camp: Camp, index: int, so_far: Convergence, turns: Sequence[Turn]) -> int | None:
        texts = {signal.synthesis for signal in so_far.signals if signal.camp == index}
        free = [position for position in self.positions if position.number not in self._backers]
        if named := next((position for position in free if position.text in texts), None):
            return named.number
        if any(turn.agent in camp.agents and proposes_anew(turn.text or "") for turn in turns):
            return None
        named_by_others = {signal.synthesis for signal in so_far.signals if signal.camp is not None}
        alike = (each for each in free if each.text not in named_by_others)
        return next((each.number for each in alike if self._grouper.agree(each.text, camp.synthesis)), None)

    def _offer(self, text: str, origin: Literal["draft", "blind_vote"]) -> None:
        is_known = any(self._grouper.agree(position.text, text) for position in self.positions)
        if not is_known and not why_empty(text, self._grouper.meanings):
            self._add(text, origin)

    def _add(self, text: str, origin: Literal["draft", "blind_vote", "signal"]) -> int:
        number = max(self._positions, default=0) + 1
        self._positions[number] = Position(number=number, text=text, origin=origin)
        return number
