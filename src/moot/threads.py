"""Cross between blocking code and event loops, on threads that never hold up the exit."""

import asyncio
import contextvars
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on a loop of its own, since this thread may have one. What it leaves running is not waited for."""
    outcome: Future[T] = Future()

    async def run() -> None:
        try:
            outcome.set_result(await work)
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=contextvars.copy_context().run, args=(asyncio.run, run()), daemon=True).start()
    return outcome.result()


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """`asyncio.to_thread`, but with no pool to fill up, and no waiting at exit for a call that hangs."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function(*arguments))
            except BaseException as error:
                fit_for_a_future = isinstance(error, Exception) and not isinstance(error, StopIteration)
                outcome.set_exception(error if fit_for_a_future else RuntimeError(repr(error)))

    Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(outcome)


async def call_either(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's function, sync or async, without blocking the loop."""
    result = function(*arguments) if inspect.iscoroutinefunction(function) else await in_thread(function, *arguments)
    return await result if inspect.isawaitable(result) else result
