"""Reach the database from the event loop: on threads, and in fair turns."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from moot.server.turns import Turns
from moot.store.database import CONNECTIONS, WAIT_SECONDS, Database, DatabaseUnavailableError

T = TypeVar("T")

QUEUE = 512


class Storage:
    def __init__(self, database: Database) -> None:
        # SQLite takes one transaction at a time, so more threads would only wait where there are no fair turns.
        slots = 2 if database.is_sqlite else CONNECTIONS
        self.turns = Turns("database", slots=slots, each=slots // 2, queue=QUEUE)
        self._database = database
        self._threads = ThreadPoolExecutor(slots, thread_name_prefix="database")

    async def run(self, owner: str, work: Callable[..., T], *arguments: object) -> T:
        loop = asyncio.get_running_loop()
        return await self.turns.run(owner, partial(loop.run_in_executor, self._threads, work, *arguments))

    async def check(self) -> None:
        """Raise `DatabaseUnavailableError` unless the database answers in time."""
        try:
            await asyncio.wait_for(self.run("health", self._database.check), WAIT_SECONDS)
        except TimeoutError:
            raise DatabaseUnavailableError(f"the database did not answer within {WAIT_SECONDS} s") from None
