"""Helpers on this machine's other cores. loky is joblib's process pool, without the wait for numpy to load."""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from moot.batch.spread import Helpers
from moot.errors import MootError

BYTES_A_PROCESS = 1_000_000_000
"""The memory that a process takes once it has loaded the entailment model."""


def usable_cores() -> int:
    import loky
    import psutil

    return max(min(int(loky.cpu_count()), int(psutil.virtual_memory().available) // BYTES_A_PROCESS), 1)


@contextmanager
def other_cores(count: int, *, preload: str | None = None) -> Iterator[Helpers]:
    """A pool of worker processes. They start at once with a module to `preload`, and otherwise on first use."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    # loky takes the loading of a model for a leak, and says so as it replaces the process.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while")
    # Its tracker, a process of its own, may race with this one's exit and report a lock that is already gone.
    sys.warnoptions.append("ignore:resource_tracker")
    pool = ProcessPoolExecutor(count, initializer=_settle_in, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"})
    for _ in range(count if preload else 0):
        pool.submit(_load, preload)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # This process computes too, and the threads that feed the helpers must get a turn.
    try:
        yield Helpers(pool.submit, count, alongside=True)
    except BrokenProcessPool:
        raise MootError(
            "a worker process died, perhaps for lack of memory. With -o, the same command goes on; try a lower --jobs"
        ) from None
    finally:
        sys.setswitchinterval(interval)
        pool.shutdown(kill_workers=True)


def collect_less_often() -> None:
    """Scoring makes many short-lived objects and few cycles, and imported modules need no walking at all."""
    gc.freeze()
    gc.set_threshold(20_000)


def _settle_in(parent: int) -> None:
    collect_less_often()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What users' functions print must not end up among the results.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _load(module: str) -> None:
    import_module(module)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot say so."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
