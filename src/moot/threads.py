"""Cross between blocking code and event loops, on threads that never hold up the exit."""

import asyncio
import contextvars
import inspect
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class _DaemonThreads(ThreadPoolExecutor):
    """A thread a call. A real pool can fill up, and Python waits at exit for its threads."""

    def submit(self, function: Callable[..., T], /, *arguments: object, **keywords: object) -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function(*arguments, **keywords))
                except BaseException as error:
                    fit_for_a_future = isinstance(error, Exception) and not isinstance(error, StopIteration)
                    outcome.set_exception(error if fit_for_a_future else RuntimeError(repr(error)))

        Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        return outcome


@contextmanager
def background_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """A loop beside this thread. On leaving, whatever still runs is cancelled, and not waited for."""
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


def wait_for(work: Coroutine[object, None, T]) -> T:
    """Run `work` on a loop of its own, since this thread may have one. Ctrl-C cancels it."""
    with background_loop() as loop:
        return asyncio.run_coroutine_threadsafe(work, loop).result()


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    return await asyncio.wrap_future(_DaemonThreads().submit(function, *arguments))


async def call_either(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a user's function, sync or async, without blocking the loop."""
    result = function(*arguments) if inspect.iscoroutinefunction(function) else await in_thread(function, *arguments)
    try:
        return await result if inspect.isawaitable(result) else result
    except SystemExit as error:  # It would stop the whole loop.
        raise RuntimeError(repr(error)) from None
