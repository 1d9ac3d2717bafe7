"""Vote on the tasks that the journal lacks or holds unfinished, a few at a time."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from moot.batch.allowance import Allowance
from moot.batch.identity import task_keys
from moot.batch.journal import Journal
from moot.batch.outages import first_fault, outage_in, replies_in
from moot.errors import MootError, UsageError
from moot.files.item import Item
from moot.files.tasks import TaskRow
from moot.panel.meter import Ledger, TaskLedger
from moot.threads import background_loop
from moot.types.consensus import Consensus, Usage
from moot.types.panel import Answer, RecordedPanel
from moot.types.seat import Budget

ConsensusAndRecord = tuple[Consensus, RecordedPanel]
Vote = Callable[[str | Sequence[Any], Mapping[str, Any], Ledger, Sequence[Answer]], Awaitable[ConsensusAndRecord]]

MAX_CONCURRENCY = 256
OVER_BUDGET = "the budget is spent"
FAULTY = "the task is faulty, or could not be scored"


class Batch:
    """Making one checks the journal against the tasks, and calls no one."""

    def __init__(self, tasks: Sequence[Item[TaskRow]], journal: Journal, vote: Vote, budget: Budget) -> None:
        self._tasks = dict(zip(task_keys(item.data for item in tasks), tasks, strict=True))
        self._keys = list(self._tasks)
        self._journal, self._vote, self._allowance = journal, vote, Allowance(budget)
        if strays := len(journal.places.keys() - self._tasks.keys()):
            raise UsageError(
                f"{strays:,} of its votes match none of these tasks. A task, its messages or tools, the context, "
                "the schema or --concerns has changed; undo that, or name another file",
                file=str(journal.path),
            )
        self._failures = {key: item for key, item in self._tasks.items() if item.data is None}
        self.resumed = len(journal.finished)
        self.unfinished = Counter(FAULTY for _ in self._failures)
        """How many tasks this run left unfinished, by cause."""
        self.first_fault: str | None = None
        """What went wrong with the first seat whose failure left a task unfinished."""
        self.has_veto = False
        """Whether a veto was cast on an unfinished task. No later reply can undo it."""

    @property
    def finished(self) -> int:
        return len(self._journal.finished)

    def run(self, concurrency: int, progress: Callable[[int], None]) -> Generator[Item[Consensus], None, None]:
        """Each task's result in input order. `progress` is told how many have ended, in any order."""
        unreported = deque(self._tasks)
        try:
            for _ in self._work(concurrency):
                progress(self.finished + len(self._failures))
                while unreported and self._has_ended(unreported[0]):
                    yield self._result(unreported.popleft())
        finally:
            self._journal.close_in_order({key: (item.data or {}).get("expected") for key, item in self._tasks.items()})

    def record(self, index: int) -> RecordedPanel:
        """The replies to a task whose result `run` has just given."""
        return self._journal.record(self._keys[index])

    def _has_ended(self, key: str) -> bool:
        return key in self._failures or key in self._journal.finished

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
                    vote = self._ask(key, ledger, self._journal.replies(key))
                    running[asyncio.run_coroutine_threadsafe(vote, loop)] = key, ledger
                if not running:
                    break
                for call in wait(running, return_when=FIRST_COMPLETED).done:
                    self._take(call, *running.pop(call))
                yield
        for key in waiting:
            self._leave(key, OVER_BUDGET, f"not asked: {OVER_BUDGET}")
        yield

    async def _ask(self, key: str, ledger: Ledger, replies: Sequence[Answer]) -> ConsensusAndRecord:
        fields = dict(self._tasks[key].data or {})
        return await self._vote(fields.pop("task"), fields, ledger, replies)

    def _take(self, call: Future[ConsensusAndRecord], key: str, ledger: TaskLedger) -> None:
        self._allowance.learn(ledger)
        if error := call.exception():
            message = str(error) if isinstance(error, MootError) else f"unexpected {type(error).__name__}: {error}"
            self._leave(key, FAULTY, message)
            return
        result, record = call.result()
        if key in self._journal.places:
            result = result.model_copy(update={"usage": _total(self._journal.result(key).usage, result.usage)})
        cause = OVER_BUDGET if ledger.refusals else outage_in(result, record.quorum)
        if cause is None or replies_in(record, result):
            self._journal.add(key, record, result, unfinished=cause)
        if cause is None:
            return
        self.has_veto |= bool(result.vetoed_by)
        if cause == OVER_BUDGET:
            self._leave(key, cause, f"cut short: {cause}")
        else:
            self.first_fault = self.first_fault or first_fault(result)
            self._leave(key, cause, f"{cause}; {first_fault(result)}")

    def _leave(self, key: str, cause: str, message: str) -> None:
        self.unfinished[cause] += 1
        self._failures[key] = self._tasks[key].failed(message)


def _total(earlier: Usage | None, later: Usage | None) -> Usage | None:
    """What a task took over all its tries."""
    if earlier is None or later is None:
        return later
    amounts = {name: (getattr(earlier, name), getattr(later, name)) for name in Usage.model_fields}
    totals = {name: None if None in pair else sum(pair) for name, pair in amounts.items()}
    return Usage.parse(totals | {"seconds": round(earlier.seconds + later.seconds, 3)})
