"""Ask a panel's agents one by one, in the profile's order, until the winner is settled."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from moot.errors import InputError, UsageError
from moot.matching.grouping import Grouped, Matching, group
from moot.profile.weighing import ByProfile, Roster
from moot.tally.camps import rank_camps
from moot.tally.consensus import check_quorum, with_unasked
from moot.types.consensus import Consensus
from moot.types.panel import Answer, RecordedPanel


class Poll:
    """One task, step by step. While it is not `settled`, ask `next_agent` and `record` its reply."""

    def __init__(
        self,
        panel: RecordedPanel,
        roster: Roster,
        matching: Matching,
        conclude: Callable[[Grouped, ByProfile], Consensus],
        *,
        may_stop: bool,
    ) -> None:
        """`panel` names the seats; their outputs are not looked at."""
        check_quorum(panel.quorum, len(panel.answers))
        self._panel, self._roster, self._matching = panel, roster, matching
        self._conclude, self._may_stop = conclude, may_stop
        seats = sorted(panel.answers, key=lambda seat: roster.place((seat.agent_id, seat.model)))
        self._waiting = {seat.agent_id: seat.model_copy(update={"saw": ()}) if seat.saw else seat for seat in seats}
        self._answers: list[Answer] = []
        self._grouped: Grouped | None = None
        self._settled = False

    @property
    def settled(self) -> bool:
        """Whether to stop: the lead is safe and the quorum is met, or no one is left to ask."""
        return self._settled or not self._waiting

    @property
    def next_agent(self) -> str | None:
        return None if self.settled else next(iter(self._waiting))

    @property
    def next_agents(self) -> tuple[str, ...]:
        """The next few, all of which must be asked before a stop is possible; so they can be asked at once."""
        waiting = [] if self.settled else list(self._waiting.values())
        asked, rest = self._weight(self._answers), self._weight(waiting)
        for count, seat in enumerate(waiting if self._may_stop else (), 1):
            asked, rest = asked + self._weight([seat]), rest - self._weight([seat])
            if asked > self._roster.profile.weighing.stop_margin * rest and len(self._answers) + count >= (
                self._panel.quorum or 1
            ):
                return tuple(seat.agent_id for seat in waiting[:count])
        return tuple(seat.agent_id for seat in waiting)

    def record(self, output: Any, **known: Any) -> None:
        """Take the reply of `next_agent`, with any other fields of an answer. None stands for no reply."""
        if (agent_id := self.next_agent) is None:
            raise UsageError("the poll is settled; take its result")
        seat = self._waiting[agent_id]
        if isinstance(output, Answer) or (isinstance(output, Mapping) and "output" in output):
            known = Answer.parse(output).model_dump(exclude_unset=True) | known
            output = known["output"]
        self.add(
            Answer.parse({"model": seat.model, "weight": seat.weight, **known, "agent_id": agent_id, "output": output})
        )

    def add(self, answer: Answer) -> None:
        if self._waiting.pop(answer.agent_id, None) is None:
            raise InputError(f"agent_id: {answer.agent_id!r} is not waiting to be asked")
        self._answers.append(answer)
        self._grouped = None
        self._settled = self._may_stop and bool(self._waiting) and self._is_lead_safe()

    def result(self) -> Consensus:
        if not self.settled:
            raise UsageError(f"the poll is not settled; ask {self.next_agent!r} next")
        return with_unasked(self._conclude(self._group(), self._basis()), self._panel.answers)

    def _basis(self) -> ByProfile:
        return ByProfile(self._roster, [*self._answers, *self._waiting.values()], stopped=True)

    def _group(self) -> Grouped:
        if self._grouped is None:
            self._grouped = group(self._panel.model_copy(update={"answers": tuple(self._answers)}), self._matching)
        return self._grouped

    def _weight(self, seats: Iterable[Answer]) -> float:
        return math.fsum(seat.weight * self._roster.weight(seat.agent_id, seat.model) for seat in seats)

    def _is_lead_safe(self) -> bool:
        needed = self._roster.profile.weighing.stop_margin * self._weight(self._waiting.values())
        if self._weight(self._answers) <= needed:
            return False
        camps = rank_camps(self._group(), self._basis())
        weights = [camp.weight for camp in camps[:2]] + [0.0, 0.0]
        votes = sum(len(camp.members) for camp in camps)
        return votes >= (self._panel.quorum or len(self._answers) // 2 + 1) and weights[0] - weights[1] > needed


def replay(panel: RecordedPanel, poll: Poll) -> Consensus:
    """The result of a poll on recorded answers. A seat that is not reached gives nothing."""
    recorded = {answer.agent_id: answer for answer in panel.answers}
    while (agent_id := poll.next_agent) is not None:
        poll.add(recorded[agent_id])
    return poll.result()
