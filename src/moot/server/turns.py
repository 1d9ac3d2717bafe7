"""Share out something scarce among keys, so that no key's load holds up another's."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple, TypeVar

from moot.server.refusals import RefusedError

T = TypeVar("T")

NO_KEY = ""
"""The owner of work that no known key asked for."""
PATIENCE_SECONDS = 0.25
"""How long an owner with nothing running waits before it is given a spare slot."""
CREDIT_SECONDS = 2.0
"""The head start of an owner that has been idle, which lets all the steps of a short request go first."""
MAX_CHARGE_SECONDS = 1.0
"""One long turn, such as that in which a model loads, must not put its owner last for long."""


class _Waiter(NamedTuple):
    granted: asyncio.Event
    since: float


class Turns:
    """Fair queueing: a free slot goes to the waiting owner that has had the least time. For one event loop.

    Args:
        slots: How many turns run at once.
        queue: How many of one owner's turns may wait. More are refused.
        each: How many slots one owner may hold. By default, all.
        spare: Further slots, one for each owner that would otherwise wait behind the long turns of others.
    """

    def __init__(self, name: str, *, slots: int, queue: int, each: int | None = None, spare: int = 0) -> None:
        self.name = name
        self._slots, self._queue, self._each, self._spare = slots, queue, each or slots, spare
        self._running: Counter[str] = Counter()
        self._taken = 0
        self._waiting: dict[str, deque[_Waiter]] = {}
        self._used: dict[str, float] = {}
        self._clock = 0.0
        """The most that any owner had used when a turn of its began."""
        self._recheck: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> int:
        """How many turns are running or waiting."""
        return self._taken + sum(map(len, self._waiting.values()))

    @asynccontextmanager
    async def turn(self, owner: str) -> AsyncIterator[None]:
        """Hold a slot, for work that stops when it is cancelled."""
        started = await self._acquire(owner)
        try:
            yield
        finally:
            self._release(owner, started)

    async def run(self, owner: str, start: Callable[[], Awaitable[T]]) -> T:
        """Run work that cannot be stopped. Once begun, it keeps its slot to the end, even if the caller leaves."""
        started = await self._acquire(owner)

        def finish(work: asyncio.Future[T]) -> None:
            self._release(owner, started)
            if not work.cancelled():
                work.exception()  # Or asyncio would log the error of a caller who has left.

        work = asyncio.ensure_future(start())
        work.add_done_callback(finish)
        return await asyncio.shield(work)

    async def _acquire(self, owner: str) -> float:
        """Wait for a slot, and return the time at which it was given."""
        self._used[owner] = max(self._used.get(owner, -CREDIT_SECONDS), self._clock - CREDIT_SECONDS)
        waiter = _Waiter(asyncio.Event(), time.monotonic())
        self._waiting.setdefault(owner, deque()).append(waiter)
        self._grant()
        try:
            waiting = len(self._waiting.get(owner, ()))
            is_only_turn = waiting + self._running[owner] == 1  # It is never refused for the load of others.
            if waiting > self._queue and not is_only_turn:
                raise RefusedError(503, f"this key's queue for {self.name} work is full; try again shortly", 1)
            await waiter.granted.wait()
        except BaseException:
            if waiter.granted.is_set():
                self._release(owner, time.monotonic())
            else:
                self._dequeue(owner, waiter)
            raise
        return time.monotonic()

    def _release(self, owner: str, started: float) -> None:
        self._running[owner] -= 1
        self._taken -= 1
        self._used[owner] += min(time.monotonic() - started, MAX_CHARGE_SECONDS)
        self._grant()

    def _dequeue(self, owner: str, waiter: _Waiter) -> None:
        self._waiting[owner].remove(waiter)
        if not self._waiting[owner]:
            del self._waiting[owner]

    def _grant(self) -> None:
        while ready := [owner for owner in self._waiting if self._may_start(owner)]:
            owner = min(ready, key=lambda each: (self._running[each], self._used[each]))
            waiter = self._waiting[owner][0]
            self._dequeue(owner, waiter)
            self._running[owner] += 1
            self._taken += 1
            self._clock = max(self._clock, self._used[owner])
            waiter.granted.set()
        if self._spare and self._waiting and not self._recheck:
            self._recheck = asyncio.get_running_loop().call_later(PATIENCE_SECONDS / 2, self._grant_spares)

    def _grant_spares(self) -> None:
        self._recheck = None
        self._grant()

    def _may_start(self, owner: str) -> bool:
        if self._taken < self._slots:
            return self._running[owner] < self._each
        has_waited = time.monotonic() - self._waiting[owner][0].since >= PATIENCE_SECONDS
        return has_waited and not self._running[owner] and self._taken < self._slots + self._spare
