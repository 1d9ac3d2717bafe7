"""Count calls against their key's daily limit."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from moot.server.lanes import Lane
from moot.server.refusals import RefusedError
from moot.store.keys import DAY, Key, Keys, today


@dataclass
class _Charge:
    granted: asyncio.Task[int]
    calls: int = 0


class Quotas:
    """Calls that arrive while one charge is being committed share the next, so a busy key costs few commits."""

    def __init__(self, keys: Keys, storage: Lane) -> None:
        self._keys, self._storage = keys, storage
        self._open: dict[tuple[Key, int], _Charge] = {}
        self._turns: dict[Key, asyncio.Lock] = {}

    @asynccontextmanager
    async def charged(self, key: Key) -> AsyncIterator[None]:
        """A call that ends in an error is not counted."""
        day, is_limited = today(), key.daily_limit is not None
        if is_limited and not await self._is_granted(key, day):
            wait = max(int((day + 1) * DAY - time.time()) + 1, 1)
            raise RefusedError(429, f"the daily limit of {key.daily_limit:,} is reached; it resets at 00:00 UTC", wait)
        try:
            yield
        except Exception:
            if is_limited:
                await self._storage.run(self._keys.refund, key, day)
            raise

    async def _is_granted(self, key: Key, day: int) -> bool:
        if (charge := self._open.get((key, day))) is None:
            charge = self._open[key, day] = _Charge(asyncio.create_task(self._commit(key, day)))
        place = charge.calls = charge.calls + 1
        return place <= await asyncio.shield(charge.granted)

    async def _commit(self, key: Key, day: int) -> int:
        async with self._turns.setdefault(key, asyncio.Lock()):
            return await self._storage.run(self._keys.charge, key, day, self._open.pop((key, day)).calls)
