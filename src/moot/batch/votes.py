"""Vote on the tasks that the journal lacks, a few at a time."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from moot.batch.allowance import Allowance
from moot.batch.journal import Journal, task_keys
from moot.errors import MootError, UsageError
from moot.files.item import Item
from moot.files.tasks import TaskRow
from moot.panel.meter import Ledger, TaskLedger
from moot.threads import background_loop
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.seat import Budget

ConsensusAndRecord = tuple[Consensus, RecordedPanel]
Vote = Callable[[str, Mapping[str, Any], Ledger], Awaitable[ConsensusAndRecord]]


def none_reached(record: RecordedPanel) -> bool:
    return all(answer.status in ("failed", "timed_out") for answer in record.answers if answer.was_asked)


class Batch:
    """Making one checks the journal against the tasks, and calls no one."""

    def __init__(self, tasks: Sequence[Item[TaskRow]], journal: Journal, vote: Vote, budget: Budget) -> None:
        self._tasks = dict(zip(task_keys(item.data for item in tasks), tasks, strict=True))
        self._journal, self._vote, self._allowance = journal, vote, Allowance(budget)
        if strays := len(journal.places.keys() - self._tasks.keys()):
            raise UsageError(
                f"{strays:,} of its votes match none of these tasks. A task, the context, the schema "
                "or --concerns has changed; undo that, or name another file",
                file=str(journal.path),
            )
        self._failures = {key: item for key, item in self._tasks.items() if item.data is None}
        self.resumed = len(journal.places)
        self.unaffordable = 0
        """The tasks that the budget cut short, or left unasked."""

    @property
    def finished(self) -> int:
        return len(self._journal.places)

    def run(self, concurrency: int, progress: Callable[[int], None]) -> Generator[Item[Consensus], None, None]:
        """Each task's result in input order. `progress` is told how many have ended, in any order."""
        unreported = deque(self._tasks)
        for _ in self._work(concurrency):
            progress(self.finished + len(self._failures))
            while unreported and self._has_ended(unreported[0]):
                yield self._result(unreported.popleft())
        self._journal.close_in_order({key: (item.data or {}).get("expected") for key, item in self._tasks.items()})

    def _has_ended(self, key: str) -> bool:
        return key in self._failures or key in self._journal.places

    def _result(self, key: str) -> Item[Any]:
        return self._failures.get(key) or self._tasks[key].then(lambda _: self._journal.result(key))

    def _work(self, concurrency: int) -> Iterator[None]:
        """Yields whenever tasks have ended."""
        waiting = deque(key for key in self._tasks if not self._has_ended(key))
        running: dict[Future[ConsensusAndRecord], tuple[str, TaskLedger]] = {}
        with background_loop() as loop:
            while True:
                while waiting and len(running) < concurrency and self._allowance.admits(len(running)):
                    key, ledger = waiting.popleft(), TaskLedger(self._allowance.ledger)
                    running[asyncio.run_coroutine_threadsafe(self._ask(key, ledger), loop)] = key, ledger
                if not running:
                    break
                for call in wait(running, return_when=FIRST_COMPLETED).done:
                    self._take(call, *running.pop(call))
                yield
        self.unaffordable += len(waiting)
        self._failures |= {key: self._tasks[key].failed("not asked: the budget is spent") for key in waiting}
        yield

    async def _ask(self, key: str, ledger: Ledger) -> ConsensusAndRecord:
        fields = dict(self._tasks[key].data or {})
        return await self._vote(fields.pop("task"), fields, ledger)

    def _take(self, call: Future[ConsensusAndRecord], key: str, ledger: TaskLedger) -> None:
        self._allowance.learn(ledger)
        if error := call.exception():
            cause = str(error) if isinstance(error, MootError) else f"unexpected {type(error).__name__}: {error}"
        else:
            result, record = call.result()
            if ledger.refusals:
                self.unaffordable += 1
                cause = "cut short: the budget is spent"
            elif none_reached(record):
                cause = f"no seat could be reached; {next((seat.error for seat in record.answers if seat.error), '')}"
            else:
                self._journal.add(key, record, result)
                return
        self._failures[key] = self._tasks[key].failed(cause)
