"""An event loop beside the main thread, which no hung seat can keep alive."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class _DaemonThreads(ThreadPoolExecutor):
    """For `asyncio.to_thread` and name look-ups: Python waits at exit for a real pool's threads."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function(*arguments, **keywords))
                except BaseException as error:
                    outcome.set_exception(error)

        Thread(target=run, daemon=True).start()
        return outcome


@contextmanager
def background_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """On leaving, whatever still runs is cancelled, and not waited for."""
    started: Future[asyncio.AbstractEventLoop] = Future()
    left: Future[None] = Future()

    async def serve() -> None:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(_DaemonThreads())
        started.set_result(loop)
        await asyncio.wrap_future(left)

    Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    try:
        yield started.result()
    finally:
        left.set_result(None)
