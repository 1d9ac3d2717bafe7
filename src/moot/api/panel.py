"""`moot.Panel`: the seats and settings of live votes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

from moot.api.live_vote import RecordedVote, TaskLike, hold_vote, prepare_vote
from moot.api.results import Results
from moot.api.score_settings import PanelKeywords, ScoreSettings
from moot.api.scoring import Scorer
from moot.api.task_lists import TaskSource, vote_on_tasks
from moot.errors import InputError, UsageError
from moot.models.chat_endpoint import DEFAULT_TIMEOUT
from moot.panel.calling import CALLS_FOR_EXTRAS, SeatCaller
from moot.panel.meter import Ledger, Meter
from moot.panel.question import Schema
from moot.panel.seating import SeatLike, agent_ids_of, as_seat, check_seats, weighted
from moot.threads import wait_for
from moot.types.consensus import Consensus
from moot.types.panel import Answer
from moot.types.seat import Budget, Seat


class TaskFields(PanelKeywords, total=False):
    """What may go with one task."""

    id: str | int | None
    context: object
    schema: Schema | None
    concerns: bool
    expected: object


class Panel:
    """Seats that are asked blind and at once. Making a panel checks its settings, and calls no one.

    Args:
        seats: A list, or a dict by id, of `Seat`s, dicts of their fields, names of chat models, or functions.
        timeout: The seconds that each seat has to reply.
        weights: Weights by seat id, in place of the seats' own.
        judge: The seat that picks a cluster under the strategy `llm_judge`.
        fallback: Behind the proxy, the seat whose reply is handed over where the vote escalates.
        budget: The limits on each vote, as a `Budget` or a dict of its fields.
        **settings: Any setting of `Scorer`. With a `profile`, `stop_early` is on by default. Without one,
            `stop_early=True` ends a vote once the seats still out cannot change the winner.

    Attributes:
        seats: The seats, with their weights.
        budget: The limits on each vote.
        scorer: What scores the replies.
        judge: What asks the judge's seat, if there is one.
        stops_early: Whether a vote may end before every seat has replied.
        fallback: What asks the fallback seat, if there is one.
        file: The panel file that the seats came from, if any.

    Raises:
        UsageError: A seat or a setting is wrong, or the quorum cannot be met.

    >>> panel = moot.Panel({"ann": lambda prompt: "hold", "bo": lambda prompt: "Final answer: hold"})
    >>> panel.vote_sync("Ship the release?", options=["ship", "hold"]).value
    'hold'
    """

    def __init__(
        self,
        seats: Iterable[SeatLike] | Mapping[str, SeatLike],
        *,
        timeout: float = DEFAULT_TIMEOUT,
        weights: Mapping[str, float] | None = None,
        judge: SeatLike | None = None,
        fallback: SeatLike | None = None,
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
        judge = judge if isinstance(judge, Seat | None) else as_seat(judge, "judge")
        self.keywords = {"seats": listed, "weights": weights, "judge": judge, **settings}
        """The panel's arguments, without its limits. A vote history knows the panel by these."""
        self.seats = weighted(listed, weights or {})
        self.file: Path | None = None
        self.budget = budget if isinstance(budget, Budget) else Budget(**(budget or {}))
        # A rejected request is a call too, and must not use up the one that a vote needs.
        callers = sum(seat.samples for seat in self.seats) + (judge is not None)
        has_room = self.budget.calls is None or self.budget.calls >= CALLS_FOR_EXTRAS * callers
        agents = [SeatCaller(seat, timeout, self.budget, asks_for_extras=has_room) for seat in self.seats]
        self.agents = {name: agent for agent in agents for name in agent_ids_of(agent.seat)}
        check_seats(self.seats)
        self.judge = None if judge is None else SeatCaller(as_seat(judge, "judge"), timeout, self.budget)
        self.fallback = None if fallback is None else SeatCaller(as_seat(fallback, "fallback"), timeout, self.budget)
        if (settings.get("strategy") == "llm_judge") != (judge is not None):
            raise UsageError("the strategy llm_judge and a `judge` go together; give both or neither")

        self.has_own_reader = bool(settings.get("reader") or settings.get("answer_path"))
        """Whether replies go to a reader that does not know moot's form, so that chat seats are not asked for it."""
        has_profile = settings.get("profile") is not None
        self.stops_early = settings.get("stop_early", has_profile)
        settings["stop_early"] = self.stops_early and has_profile
        settings.setdefault("llm", "")  # No model is paid for that the panel does not name.
        if judge is not None:
            settings["strategy"] = "independent_vote"
        self.scorer = Scorer(**settings)
        may_spare_seats = settings["stop_early"] and not settings.get("verify")
        if (self.budget.calls or len(self.agents)) < len(self.agents) and not may_spare_seats:
            raise UsageError(f"{self.budget.calls} calls cannot ask {len(self.agents)} seats", field="budget")
        try:
            prepare_vote(self, "?", {})
        except InputError as error:
            # Other faults may be mended by what comes with a task, such as its options.
            if (error.place.field or "").startswith(("quorum", "answers", "tools")) or settings.get("options"):
                raise error.recast(UsageError) from None

    @classmethod
    def load(cls, path: str | os.PathLike[str], **overrides: Any) -> Self:
        """Make the panel that a TOML file describes.

        Args:
            path: The panel file.
            **overrides: Arguments of `Panel`, in place of the file's.

        Returns:
            The panel.

        Raises:
            UsageError: The file cannot be read, or a seat or setting in it is wrong.
        """
        from moot.files.panel_file import read_panel_file

        panel = cls(**(read_panel_file(path) | overrides))
        if "seats" not in overrides:
            panel.file = Path(path).parent.resolve() / Path(path).name
        return panel

    async def vote(self, task: TaskLike, **fields: Unpack[TaskFields]) -> Consensus:
        """Ask the seats, and score their replies. A seat that fails costs its own vote, and no more.

        Args:
            task: What to ask: a text, or a list of messages, as OpenAI-style dicts or LangChain objects.
            **fields: What goes with this task. `context` is text or a JSON value that all seats see. `schema` is a
                pydantic model or a JSON schema that replies must fit. `concerns=True` also asks for each seat's
                worries. `id` and `expected` are kept in the record. The rest are the settings of one panel, as for
                `Scorer`: `kind`, `options`, `tools`, `sql_schema`, `entry_point`, `quorum`, `scale`, `by_field`,
                `align_by`, `vote_key`, `require`, `veto`, `max_risk`, `stop_on` and `stop_voices`. With `tools`, a
                seat's calls are its vote.

        Returns:
            The consensus, with its `usage`.

        Raises:
            InputError: The task or a field is wrong. This shows before any seat is called.
        """
        return (await self.vote_and_record(task, fields)).consensus

    def vote_sync(self, task: TaskLike, **fields: Unpack[TaskFields]) -> Consensus:
        """Do what `vote` does, from code that is not async.

        Args:
            task: What to ask.
            **fields: What goes with this task, as for `vote`.

        Returns:
            The consensus, with its `usage`.

        Raises:
            InputError: The task or a field is wrong.
        """
        return wait_for(self.vote(task, **fields))

    def vote_many(
        self,
        tasks: TaskSource,
        *,
        out: str | os.PathLike[str] | None = None,
        concurrency: int = 4,
        **fields: Unpack[TaskFields],
    ) -> Results:
        """Vote on many tasks under one budget, as `moot vote --tasks` does. It blocks until all have ended.

        Args:
            tasks: The path of a file of tasks; or a list of tasks, or of dicts with `task` or `messages`.
            out: A file that keeps each vote. The same call goes on from it, and asks no seat that has replied.
            concurrency: How many tasks are asked at once.
            **fields: What goes with every task, as for `vote`.

        Returns:
            An entry for each task, in order. A task that is faulty or unfinished is a `FailedPanel`.

        Raises:
            UsageError: `out` is of other tasks, seats, settings or code.

        >>> panel = moot.Panel({"ann": lambda prompt: str(len(prompt.task))})
        >>> [result.value for result in panel.vote_many(["How long?", "And this?!"], out="votes.jsonl")]
        ['9', '10']
        """
        return vote_on_tasks(self, tasks, fields, out=out, concurrency=concurrency)

    async def vote_and_record(
        self, task: TaskLike, fields: Mapping[str, Any], ledger: Ledger | None = None, replies: Sequence[Answer] = ()
    ) -> RecordedVote:
        """Do what `vote` does, and also keep the replies.

        Args:
            task: What to ask.
            fields: The keywords of `vote`, as a mapping.
            ledger: The running total of a budget that several votes share. By default, this vote has its own.
            replies: Answers from an earlier record of this vote. Their seats are not asked again.

        Returns:
            The consensus, and the record of what was asked and answered.

        Raises:
            InputError: The task or a field is wrong.
        """
        return await hold_vote(self, *prepare_vote(self, task, fields), Meter(ledger or Ledger(self.budget)), replies)
