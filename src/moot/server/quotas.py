"""Count calls against their key's daily limit.

A call is counted last, once its answer is ready. So one that fails needs no refund, which a crash could lose.
"""

import asyncio
import time
from dataclasses import dataclass
from typing import NamedTuple

from moot.server.refusals import RefusedError
from moot.server.storage import Storage
from moot.store.keys import DAY, Key, Keys, today

FRESH_SECONDS = 1.0
"""How long what was read from the database is trusted."""
MOST_GATHERING_MS = 5


@dataclass
class _Charge:
    """The calls that will share one commit."""

    counted_before: asyncio.Task[int]
    calls: int = 0


class _Count(NamedTuple):
    day: int
    calls: int
    read_at: float


class Quotas:
    """Calls that end while one charge is being committed share the next.

    A commit takes about as much processor time as scoring a small panel. So the more calls shared a key's last commit,
    the longer the next waits to gather them. A key that sends one call at a time never waits.
    """

    def __init__(self, keys: Keys, storage: Storage) -> None:
        self._keys, self._storage = keys, storage
        self._open: dict[tuple[Key, int], _Charge] = {}
        self._turns: dict[Key, asyncio.Lock] = {}
        self._counts: dict[Key, _Count] = {}
        self._gathering_ms: dict[Key, int] = {}

    async def check(self, key: Key) -> None:
        """Refuse a key whose limit is known to be reached, before any work is done for it."""
        if key.daily_limit is None:
            return
        day, count = today(), self._counts.get(key)
        if not count or count.day != day or time.monotonic() - count.read_at > FRESH_SECONDS:
            calls = await self._storage.run(key.id, self._keys.calls, key, day)
            count = self._counts[key] = _Count(day, calls, time.monotonic())
        if count.calls >= key.daily_limit:
            raise _limit_reached(key, day)

    async def charge(self, key: Key) -> None:
        """Count one call. If this raises, the call was not counted."""
        if key.daily_limit is None:
            return
        day = today()
        if (charge := self._open.get((key, day))) is None:
            charge = self._open[key, day] = _Charge(asyncio.create_task(self._commit(key, day)))
        place = charge.calls = charge.calls + 1
        if await asyncio.shield(charge.counted_before) + place > key.daily_limit:
            raise _limit_reached(key, day)

    async def _commit(self, key: Key, day: int) -> int:
        async with self._turns.setdefault(key, asyncio.Lock()):
            await asyncio.sleep(self._gathering_ms.get(key, 0) / 1000)
            calls = self._open.pop((key, day)).calls
            self._gathering_ms[key] = min(calls // 2, MOST_GATHERING_MS)
            before = await self._storage.run(key.id, self._keys.charge, key, day, calls)
            self._counts[key] = _Count(day, before + calls, time.monotonic())
            return before


def _limit_reached(key: Key, day: int) -> RefusedError:
    wait = max(int((day + 1) * DAY - time.time()) + 1, 1)
    return RefusedError(429, f"the daily limit of {key.daily_limit:,} is reached; it resets at 00:00 UTC", wait)
