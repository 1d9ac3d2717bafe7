"""Threads behind a bounded queue, so that overload is refused at once."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from moot.server.refusals import RefusedError

T = TypeVar("T")


class Lane:
    """Used from one event loop."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self.name, self.busy = name, 0
        self._room = threads + queue
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        if self.busy >= self._room:
            raise RefusedError(503, f"the queue for {self.name} work is full; try again shortly", retry_after=1)
        self.busy += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work, *arguments)
        finally:
            self.busy -= 1
