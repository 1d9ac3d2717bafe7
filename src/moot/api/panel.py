"""`moot.Panel`: live votes."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, Unpack

from moot.api.scoring import PanelKeywords, Scorer, ScoreSettings
from moot.engine.poll import Poll, Stopper
from moot.errors import InputError, UsageError
from moot.models.chat_endpoint import DEFAULT_TIMEOUT
from moot.panel.asking import ask_all, ask_in_order
from moot.panel.calling import CALLS_FOR_EXTRAS, SeatCaller
from moot.panel.meter import Ledger, Meter
from moot.panel.prompt import Question, Schema
from moot.panel.seat_chat import SeatChat
from moot.tally.gates import gate_options
from moot.threads import in_thread, wait_for
from moot.types.base import MAX_ANSWERS, clean_json
from moot.types.consensus import Consensus, Usage
from moot.types.panel import Answer, RecordedPanel
from moot.types.seat import Budget, Seat
from moot.types.vocabulary import SeatFailure

SeatLike = Seat | Mapping[str, Any] | str | Callable[..., Any]
"""A seat, its fields, a model's name, or a function."""


class TaskFields(PanelKeywords, total=False):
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
            raise UsageError(f"should be a positive number of seconds, not {timeout!r}", field="timeout")
        listed = (
            [as_seat(seat, id) for id, seat in seats.items()]
            if isinstance(seats, Mapping)
            else list(map(as_seat, seats))
        )
        self.seats = _weighted(listed, weights or {})
        self.budget = budget if isinstance(budget, Budget) else Budget(**(budget or {}))
        # A rejected request is a call too, and must not use up the one that a vote needs.
        callers = sum(seat.samples for seat in self.seats) + (judge is not None)
        has_room = self.budget.calls is None or self.budget.calls >= CALLS_FOR_EXTRAS * callers
        agents = [SeatCaller(seat, timeout, self.budget, asks_for_extras=has_room) for seat in self.seats]
        self.agents = {name: agent for agent in agents for name in agent.names}
        _check_seats(
            [name for agent in agents for name in agent.names] + [seat.id for seat in self.seats if seat.samples > 1]
        )
        self._judge = None if judge is None else SeatCaller(as_seat(judge, "judge"), timeout, self.budget)
        if (settings.get("strategy") == "llm_judge") != (judge is not None):
            raise UsageError("the strategy llm_judge and a `judge` go together; give both or neither")

        self.has_own_reader = bool(settings.get("reader") or settings.get("answer_path"))
        """Whether replies go to a reader that does not know moot's form, so that chat seats are not asked for it."""
        has_profile = settings.get("profile") is not None
        self._stop_early = settings.get("stop_early", has_profile)
        settings["stop_early"] = self._stop_early and has_profile
        settings.setdefault("llm", "")  # No model is paid for that the panel does not name.
        if judge is not None:
            settings["strategy"] = "independent_vote"
        self.scorer = Scorer(**settings)
        if (self.budget.calls or len(self.agents)) < len(self.agents) and not settings["stop_early"]:
            raise UsageError(f"{self.budget.calls} calls cannot ask {len(self.agents)} seats", field="budget")
        try:
            self.prepare("?", {})
        except InputError as error:
            # Other faults may be mended by what comes with a task, such as its options.
            if (error.place.field or "").startswith(("quorum", "answers")) or settings.get("options"):
                raise error.recast(UsageError) from None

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

    async def vote_and_record(self, task: str, fields: Mapping[str, Any], ledger: Ledger | None = None) -> Voted:
        """Votes that share a `ledger` share one budget."""
        started, meter = time.monotonic(), Meter(ledger or Ledger(self.budget))
        panel, question = self.prepare(task, fields)
        engine = self.scorer.engine

        def ask(name: str) -> Awaitable[Answer]:
            return self.agents[name].vote(name, question, meter)

        def usage() -> Usage:
            return meter.usage(time.monotonic() - started)

        def recorded(answers: Iterable[Answer], spared: SeatFailure) -> RecordedPanel:
            came = {answer.agent_id: answer for answer in answers}
            return panel.with_answers(
                came.get(name) or agent.unasked(name, status=spared) for name, agent in self.agents.items()
            )

        if self.scorer.stop_early:
            poll = Poll(panel, engine)
            record = recorded(await ask_in_order(poll, ask), "not_asked")
            return Voted(await in_thread(partial(poll.result, usage=usage)), record)
        # Under a gate, the slower seats could still raise the risk.
        may_stop = self._stop_early and panel.require is None and not self._judge
        record = recorded(await ask_all(panel.answers, ask, Stopper(panel, engine) if may_stop else None), "cancelled")
        if self._judge:
            engine = replace(engine, judge=SeatChat(self._judge, meter, asyncio.get_running_loop(), question.context))
        return Voted(await in_thread(partial(engine.decide, record, usage=usage)), record)

    def prepare(self, task: str, fields: Mapping[str, Any]) -> tuple[RecordedPanel, Question]:
        """The panel with no answers yet, and its question. Whatever would fail later fails here, before any call."""
        if not isinstance(task, str) or not task.strip():
            raise InputError("should be text, and not empty", field="task")
        empty = [agent.unasked(name) for name, agent in self.agents.items()]
        recorded = {name: value for name, value in fields.items() if name not in ("context", "schema", "concerns")}
        panel = self.scorer.with_defaults(RecordedPanel.parse({**recorded, "task": task, "answers": empty}))
        panel = panel.model_copy(update={"options": gate_options(panel)})
        self.scorer.engine.check(panel)
        try:
            context = clean_json(fields.get("context"))
        except ValueError as error:
            raise InputError(str(error), field="context") from None
        question = Question(
            task,
            context,
            panel.options,
            fields.get("schema"),
            kind=panel.named_kind,
            concerns=bool(fields.get("concerns")),
            has_own_reading=self.has_own_reader or bool(panel.vote_key),
            is_verbatim=self.scorer.engine.matching.match in ("exact", "overlap"),
        )
        question.check()
        return panel, question


def _weighted(seats: Sequence[Seat], weights: Mapping[str, float]) -> tuple[Seat, ...]:
    if unknown := sorted(weights.keys() - {seat.id for seat in seats}):
        raise UsageError(
            f"{unknown[0]!r} is not a seat; the seats are {', '.join(seat.id for seat in seats)}", field="weights"
        )
    return tuple(Seat(**{**dict(seat), "weight": weights[seat.id]}) if seat.id in weights else seat for seat in seats)


def _check_seats(names: Sequence[str]) -> None:
    if not 1 <= len(names) <= MAX_ANSWERS:
        raise UsageError(f"a panel takes from 1 to {MAX_ANSWERS:,} seats, samples included, not {len(names):,}")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"seat {repeated[0]}: is listed twice; give each seat its own id, or use `samples`")
