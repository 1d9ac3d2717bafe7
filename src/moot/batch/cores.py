"""Helpers on this machine's other cores."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from moot.batch.spread import Helpers
from moot.errors import MootError

BYTES_A_PROCESS = 1_000_000_000
"""The memory that a process takes once it has loaded the entailment model."""


def usable_cores() -> int:
    import loky
    import psutil

    return max(min(int(loky.cpu_count()), int(psutil.virtual_memory().available) // BYTES_A_PROCESS), 1)


@contextmanager
def other_cores(count: int, *, may_fork: bool = False) -> Iterator[Helpers]:
    """A pool of worker processes. With `may_fork`, which needs no file to be open yet, they have nothing to load."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if may_fork and _is_safe_to_fork() else "spawn")
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(count, context, initializer=_settle_in, initargs=(os.getpid(),))
    pool.submit(int)  # Workers start with the first task.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0001)  # This process computes too, and the threads that feed the helpers must get a turn.
    try:
        yield Helpers(pool.submit, count, alongside=True)
    except BrokenProcessPool:
        raise MootError(
            "a worker process died, perhaps for lack of memory. With -o, the same command goes on; try a lower --jobs"
        ) from None
    finally:
        sys.setswitchinterval(interval)
        for worker in set(multiprocessing.active_children()).difference(others):
            worker.kill()
        pool.shutdown()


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
