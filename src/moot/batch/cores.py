"""Helpers on this machine's other cores."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from moot.batch.spread import Helpers
from moot.errors import MootError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

BYTES_A_PROCESS = 1_000_000_000
"""The memory that a process takes once it has loaded the entailment model."""


def usable_cores() -> int:
    import loky
    import psutil

    return max(min(int(loky.cpu_count()), int(psutil.virtual_memory().available) // BYTES_A_PROCESS), 1)


@contextmanager
def other_cores(count: int, *, may_fork: bool = False) -> Iterator[Helpers]:
    """Worker processes. With `may_fork`, which needs no file to be open yet, they have nothing to load.

    Each has a pipe of its own. A process pool shares one, and waits for ever if a worker dies while writing to it.
    """
    import multiprocessing
    from concurrent.futures import ThreadPoolExecutor

    context: Any = multiprocessing.get_context("fork" if may_fork and _is_safe_to_fork() else "spawn")
    idle: SimpleQueue[Connection] = SimpleQueue()
    interval = sys.getswitchinterval()
    with ExitStack() as stack:
        callers = ThreadPoolExecutor(count)
        stack.callback(callers.shutdown, cancel_futures=True)
        for _ in range(count):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(theirs, os.getpid()))
            with theirs:
                worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
            idle.put(ours)
        stack.callback(sys.setswitchinterval, interval)
        sys.setswitchinterval(0.0001)  # This process computes too, and the threads that feed the workers need a turn.
        yield Helpers(partial(callers.submit, _call_a_worker, idle), count, alongside=True)


def _call_a_worker(idle: "SimpleQueue[Connection]", *function_and_arguments: object) -> Any:
    pipe = idle.get()
    try:
        pipe.send(function_and_arguments)
        result, error = pipe.recv()
    except (EOFError, OSError):
        raise MootError(
            "a worker process died, perhaps for lack of memory. With -o, the same command goes on; try a lower --jobs"
        ) from None
    finally:
        idle.put(pipe)
    if error:
        raise error
    return result


def _serve(pipe: "Connection", parent: int) -> None:
    _settle_in(parent)
    with suppress(EOFError, OSError):  # The parent has gone.
        while True:
            function, *arguments = pipe.recv()
            try:
                result = function(*arguments)
            except Exception as error:
                pipe.send((None, error))
            else:
                pipe.send((result, None))


def _is_safe_to_fork() -> bool:
    """macOS's own libraries do not survive a fork, and nor does a lock that another thread holds."""
    import psutil

    return sys.platform == "linux" and psutil.Process().num_threads() == 1


def collect_less_often() -> None:
    """Scoring makes many short-lived objects and few cycles, and imported modules need no walking at all."""
    gc.freeze()
    gc.set_threshold(20_000)


def _settle_in(parent: int) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    collect_less_often()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What users' functions print must not end up among the results.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot say so."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
