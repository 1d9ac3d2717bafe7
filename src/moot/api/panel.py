"""`moot.Panel`: live votes."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, Unpack

from moot.api.scoring import PanelDefaults, Scorer, ScoreSettings
from moot.errors import InputError, UsageError
from moot.models.chat_endpoint import DEFAULT_TIMEOUT
from moot.panel.agents import Agent
from moot.panel.asking import ask_all, ask_in_order, cannot_change
from moot.panel.meter import Meter, Purse
from moot.panel.prompt import Question, Schema
from moot.panel.seat_chat import SeatChat
from moot.profile.deciding import check_gate, needs_every_seat, with_gate_options
from moot.threads import in_thread, wait_for
from moot.types.base import MAX_ANSWERS, clean_json
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.seat import Budget, Seat

SeatLike = Seat | Mapping[str, Any] | str | Callable[..., Any]
"""A seat, its fields, a model's name, or a function."""


class TaskFields(PanelDefaults, total=False):
    """What may go with one task."""

    id: str | int | None
    context: Any
    schema: Schema | None
    concerns: bool
    expected: Any


class Voted(NamedTuple):
    consensus: Consensus
    record: RecordedPanel
    """What was asked and answered, as `score`, `fit` and `audit` read it."""


def as_seat(seat: SeatLike, id: str | None = None) -> Seat:
    if isinstance(seat, Seat):
        return seat.model_copy(update={"id": id}) if id else seat
    if isinstance(seat, Mapping):
        return Seat(**{"id": seat.get("model"), **seat, **({"id": id} if id else {})})
    if isinstance(seat, str):
        return Seat(id=id or seat, model=seat)
    return Seat(id=id or getattr(seat, "__name__", type(seat).__name__), function=seat)


class Panel:
    """Seats that are asked blind and at once. Making one checks it all, and calls no one.

    The other keywords are those of `moot.score`. With a `profile`, it stops early unless told not to.
    """

    def __init__(
        self,
        seats: Iterable[SeatLike] | Mapping[str, SeatLike],
        *,
        timeout: float = DEFAULT_TIMEOUT,
        weights: Mapping[str, float] | None = None,
        judge: SeatLike | None = None,
        budget: Budget | Mapping[str, float] | None = None,
        **settings: Unpack[ScoreSettings],
    ) -> None:
        if not (isinstance(timeout, int | float) and 0 < timeout < float("inf")):
            raise UsageError(f"timeout: should be a positive number of seconds, not {timeout!r}")
        listed = (
            [as_seat(seat, id) for id, seat in seats.items()]
            if isinstance(seats, Mapping)
            else list(map(as_seat, seats))
        )
        self.seats = _weighted(listed, weights or {})
        self.budget = budget if isinstance(budget, Budget) else Budget(**(budget or {}))
        agents = [Agent(seat, timeout, self.budget) for seat in self.seats]
        self.agents = {name: agent for agent in agents for name in agent.names}
        _check_seats(
            [name for agent in agents for name in agent.names] + [seat.id for seat in self.seats if seat.samples > 1]
        )
        self._judge = None if judge is None else Agent(as_seat(judge, "judge"), timeout, self.budget)
        if (settings.get("strategy") == "llm_judge") != (judge is not None):
            raise UsageError("the strategy llm_judge and a `judge` go together; give both or neither")

        has_profile = settings.get("profile") is not None
        self._stop_early = settings.get("stop_early", has_profile)
        settings["stop_early"] = self._stop_early and has_profile
        settings.setdefault("llm", "")  # No model is paid for that the panel does not name.
        if judge is not None:
            settings["strategy"] = "independent_vote"
        self.scorer = Scorer(**settings)
        if (self.budget.calls or len(self.agents)) < len(self.agents) and not settings["stop_early"]:
            raise UsageError(f"budget: {self.budget.calls} calls cannot ask {len(self.agents)} seats")
        try:
            self.prepare("?", {})
        except InputError as error:
            # Other faults may be mended by what comes with a task, such as its options.
            if str(error).startswith(("quorum", "answers")) or settings.get("options"):
                raise UsageError(str(error)) from None

    @classmethod
    def load(cls, path: str | os.PathLike[str], **overrides: Any) -> Self:
        """The panel that a TOML file describes."""
        from moot.files.panel_file import read_panel_file

        return cls(**(read_panel_file(path) | overrides))

    async def vote(self, task: str, **fields: Unpack[TaskFields]) -> Consensus:
        """Ask the seats, and score what comes back. A seat that fails costs its own vote, and no more."""
        return (await self.vote_and_record(task, fields)).consensus

    def vote_sync(self, task: str, **fields: Unpack[TaskFields]) -> Consensus:
        return wait_for(self.vote(task, **fields))

    async def vote_and_record(self, task: str, fields: Mapping[str, Any], purse: Purse | None = None) -> Voted:
        """Votes that share a `purse` share one budget."""
        started, meter = time.monotonic(), Meter(purse or Purse(self.budget))
        panel, question = self.prepare(task, fields)
        decider = self.scorer.decider

        def ask(name: str) -> Any:
            return self.agents[name].vote(name, question, meter)

        if self.scorer.stop_early:
            answers, spared = await ask_in_order(decider.poll(panel), ask), "not_asked"
        else:
            is_gate = panel.require is not None  # The slower seats could still raise its risk.
            may_stop = self._stop_early and not (needs_every_seat(panel) or is_gate or self._judge)
            is_settled = partial(cannot_change, panel, decider) if may_stop else None
            answers, spared = await ask_all(self.agents, ask, is_settled), "cancelled"
        came = {answer.agent_id: answer for answer in answers}
        seats = tuple(came.get(name) or agent.unasked(name, status=spared) for name, agent in self.agents.items())
        record = panel.model_copy(update={"answers": seats})
        if self._judge:
            decider = replace(decider, judge=SeatChat(self._judge, meter, asyncio.get_running_loop(), question.context))
        consensus = await in_thread(self.scorer.score_by, decider, record)
        return Voted(consensus.model_copy(update={"usage": meter.usage(time.monotonic() - started)}), record)

    def prepare(self, task: str, fields: Mapping[str, Any]) -> tuple[RecordedPanel, Question]:
        """The panel with no answers yet, and its question. Whatever would fail later fails here, before any call."""
        if not isinstance(task, str) or not task.strip():
            raise InputError("task: should be text, and not empty")
        empty = [agent.unasked(name) for name, agent in self.agents.items()]
        recorded = {name: value for name, value in fields.items() if name not in ("context", "schema", "concerns")}
        panel = with_gate_options(
            self.scorer.with_defaults(RecordedPanel.parse({**recorded, "task": task, "answers": empty}))
        )
        check_gate(panel, self.scorer.matching)
        try:
            context = clean_json(fields.get("context"))
        except ValueError as error:
            raise InputError(f"context: {error}") from None
        question = Question(
            task, context, panel.options, fields.get("schema"), bool(panel.by_field), bool(fields.get("concerns"))
        )
        question.check()
        return panel, question


def _weighted(seats: Sequence[Seat], weights: Mapping[str, float]) -> tuple[Seat, ...]:
    if unknown := sorted(weights.keys() - {seat.id for seat in seats}):
        raise UsageError(f"weights: {unknown[0]!r} is not a seat; the seats are {', '.join(seat.id for seat in seats)}")
    return tuple(Seat(**{**dict(seat), "weight": weights[seat.id]}) if seat.id in weights else seat for seat in seats)


def _check_seats(names: Sequence[str]) -> None:
    if not 1 <= len(names) <= MAX_ANSWERS:
        raise UsageError(f"a panel takes from 1 to {MAX_ANSWERS:,} seats, samples included, not {len(names):,}")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"seat {repeated[0]}: is listed twice; give each seat its own id, or use `samples`")
