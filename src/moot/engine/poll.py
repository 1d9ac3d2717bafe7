"""Ask a panel's agents one by one, in the profile's order, until the winner is settled."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from moot.engine.grouping import group
from moot.engine.pipeline import Engine
from moot.errors import InputError, UsageError
from moot.tally.basis import Prior
from moot.tally.by_profile import ByProfile, Roster
from moot.tally.counting import check_quorum
from moot.tally.stopping import may_stop
from moot.tally.weighing import rank_clusters
from moot.types.consensus import Consensus, Usage
from moot.types.envelope import open_envelope
from moot.types.panel import Answer, RecordedPanel


class Stopper:
    """Tells when the vote on a panel may stop. The panel names the seats; their outputs are not looked at."""

    def __init__(self, panel: RecordedPanel, engine: Engine) -> None:
        self._panel, self._engine, self._roster = panel, engine, engine.roster
        known = [self._roster.find(seat.agent_id, seat.model) for seat in panel.answers] if self._roster else []
        # The profile's margin was fitted on its own agents, and says nothing of how others overturn a lead.
        self._margin = self._roster.profile.weighing.stop_margin if self._roster and all(known) else 1.0
        needs_all = (
            panel.veto
            or panel.stop_on
            or engine.verify
            or all(kind.needs_every_seat for kind in engine.matching.candidates(panel))
        )
        profile_suits = self._roster is None or (self._roster.profile.unit == "answers" and any(known))
        self.applies = not needs_all and profile_suits
        """Any seat may veto or pass a check, and any may swing a field or a median, so such panels never stop early."""

    def could_stop(self, asked: Sequence[Answer], still_out: Sequence[Answer]) -> bool:
        """Whether it could, if all those asked were to agree."""
        return self._is_safe(self._weight(asked), len(asked), asked, still_out)

    def is_settled(self, asked: Sequence[Answer], still_out: Sequence[Answer]) -> bool:
        if not (self.could_stop(asked, still_out) and any(answer.was_asked for answer in asked)):
            return False
        grouped = group(self._panel.with_answers(asked), self._engine.matching)
        if grouped.kind.needs_every_seat:
            return False
        weigher = ByProfile(self._roster, [*asked, *still_out]) if self._roster else Prior(self._engine.strategy)
        first, second, *_ = [cluster.weight for cluster in rank_clusters(grouped, weigher)] + [0.0, 0.0]
        return self._is_safe(first - second, len(grouped.votes), asked, still_out)

    def _is_safe(self, lead: float, votes: int, asked: Sequence[Answer], still_out: Sequence[Answer]) -> bool:
        out, quorum = self._weight(still_out), self._panel.quorum
        return self.applies and may_stop(
            lead=lead, still_out=out, margin=self._margin, votes=votes, asked=len(asked), quorum=quorum
        )

    def _weight(self, seats: Iterable[Answer]) -> float:
        """The most that their answers could weigh, whatever signals come with them."""
        if self._roster:
            return math.fsum(map(self._roster.most_weight, seats))
        return math.fsum(1 if self._engine.strategy == "majority_vote" else seat.weight for seat in seats)


def roster_to_poll(engine: Engine) -> Roster:
    if engine.roster is None:
        raise UsageError("a poll takes a profile, for its asking order; make one with `moot fit`")
    return engine.roster


class Poll:
    """One task, asked step by step. `Scorer.poll` makes one.

    While the poll is not `settled`, ask `next_agent` and `record` its reply. Then take the `result`.

    Args:
        panel: The task and its seats, whose outputs are ignored.
        engine: The engine of a `Scorer` that has a profile.

    >>> poll = moot.Scorer(profile=profile).poll("How many parcels are in the van?")
    >>> while not poll.settled:
    ...     poll.record("41")
    >>> poll.result().value
    '41'
    """

    def __init__(self, panel: RecordedPanel, engine: Engine) -> None:
        roster = roster_to_poll(engine)
        check_quorum(panel.quorum, len(panel.answers))
        self._panel, self._engine, self._stopper = panel, engine, Stopper(panel, engine)
        self._waiting = {seat.agent_id: seat for seat in sorted(panel.answers, key=roster.place)}
        self._answers: list[Answer] = []
        self._settled = False

    @property
    def settled(self) -> bool:
        """Whether to stop: the lead is safe and the quorum is met, or no one is left to ask."""
        return self._settled or not self._waiting

    @property
    def next_agent(self) -> str | None:
        """The id of the agent to ask now; None once the poll is settled."""
        return None if self.settled else next(iter(self._waiting))

    @property
    def next_agents(self) -> tuple[str, ...]:
        """The next few, all of which must be asked before a stop is possible; so they can be asked at once."""
        waiting = [] if self.settled else list(self._waiting.values())
        for count in range(1, len(waiting)):
            if self._stopper.could_stop([*self._answers, *waiting[:count]], waiting[count:]):
                return tuple(seat.agent_id for seat in waiting[:count])
        return tuple(seat.agent_id for seat in waiting)

    def record(self, output: object, **known: Any) -> None:
        """Take the reply of `next_agent`.

        Args:
            output: Its raw reply, or an answer as `moot.score` takes one. None stands for no reply.
            known: Any other fields of an `Answer`, such as `model` or `signals`.
        """
        if (agent_id := self.next_agent) is None:
            raise UsageError("the poll is settled; take its result")
        seat = self._waiting[agent_id]
        if isinstance(output, Answer) or (isinstance(output, Mapping) and "output" in output) or open_envelope(output):
            known = Answer.parse(output).model_dump(exclude_unset=True) | known
            output = known["output"]
        self.add(
            Answer.parse({"model": seat.model, "weight": seat.weight, **known, "agent_id": agent_id, "output": output})
        )

    def add(self, answer: Answer) -> None:
        """Take the answer of any agent that is still to be asked, such as one of `next_agents`.

        Args:
            answer: The reply, with its `agent_id`.

        Raises:
            InputError: That agent is not waiting to be asked.
        """
        if self._waiting.pop(answer.agent_id, None) is None:
            raise InputError(f"{answer.agent_id!r} is not waiting to be asked", field="agent_id")
        self._answers.append(answer)
        self._settled = bool(self._waiting) and self._stopper.is_settled(self._answers, list(self._waiting.values()))

    def result(self, *, usage: Callable[[], Usage] | None = None) -> Consensus:
        """Score the replies that were recorded.

        Args:
            usage: A function that gives the result's `usage`.

        Returns:
            The consensus of the agents that were asked.

        Raises:
            UsageError: The poll is not settled yet.
        """
        if not self.settled:
            raise UsageError(f"the poll is not settled; ask {self.next_agent!r} next")
        came = {answer.agent_id: answer for answer in self._answers}
        unasked = {"status": "not_asked", "output": None}
        seats = [came.get(seat.agent_id) or seat.model_copy(update=unasked) for seat in self._panel.answers]
        by_rule = self._stopper.applies and all(answer.was_asked for answer in self._answers)
        return self._engine.decide(self._panel.with_answers(seats), stopped_early=by_rule, usage=usage)


def replay(panel: RecordedPanel, engine: Engine) -> Consensus:
    """The result of a poll on recorded answers. A seat that is not reached gives nothing."""
    poll, recorded = Poll(panel, engine), {answer.agent_id: answer for answer in panel.answers}
    while (agent_id := poll.next_agent) is not None:
        poll.add(recorded[agent_id])
    return poll.result()
