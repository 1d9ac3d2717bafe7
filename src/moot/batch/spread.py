"""Do one job on each item of a stream, with helpers, in order and in flat memory."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CHUNK_SECONDS = 0.04
MOST_IN_A_CHUNK = 32
QUEUED_A_HELPER = 3
WAITING_A_HELPER = 24
"""Finished chunks wait for earlier ones. This many cover the time that a helper takes to start."""


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self) -> Any: ...


@dataclass(frozen=True)
class Helpers:
    submit: Callable[..., Pending]
    """Takes a function and its arguments, as an executor's does."""
    count: int
    alongside: bool
    """Whether this process works too, instead of waiting for them."""


@dataclass(frozen=True)
class _Finished(Generic[R]):
    outcome: tuple[list[R], float]

    def done(self) -> bool:
        return True

    def result(self) -> tuple[list[R], float]:
        return self.outcome


def spread(job: Callable[[T], R], items: Iterator[T], helpers: Helpers) -> Iterator[tuple[T, R]]:
    """Each item with its result. `job` must pickle, and each helper unpickles it once."""
    pickled, size, has_more = pickle.dumps(job), 1, True
    window: deque[tuple[list[T], Pending]] = deque()
    while window or has_more:
        has_room = has_more and len(window) < WAITING_A_HELPER * helpers.count
        are_busy = sum(not pending.done() for _, pending in window) >= QUEUED_A_HELPER * helpers.count
        if has_room and (not are_busy or (helpers.alongside and not window[0][1].done())):
            if not (chunk := list(islice(items, size))):
                has_more = False
            elif are_busy:
                window.append((chunk, finished := _Finished(_timed(job, chunk))))
                size = _next_size(len(chunk), finished.outcome[1])
            else:
                window.append((chunk, helpers.submit(_help, pickled, chunk)))
        else:
            chunk, pending = window.popleft()
            results, seconds = pending.result()
            size = _next_size(len(chunk), seconds)
            yield from zip(chunk, results, strict=True)


def _next_size(size: int, seconds: float) -> int:
    return max(1, min(int(size * CHUNK_SECONDS / max(seconds, 1e-6)), 4 * size, MOST_IN_A_CHUNK))


def _timed(job: Callable[[T], R], chunk: list[T]) -> tuple[list[R], float]:
    started = time.perf_counter()
    return list(map(job, chunk)), time.perf_counter() - started


_unpickled = lru_cache(maxsize=4)(pickle.loads)


def _help(pickled: bytes, chunk: list[Any]) -> tuple[list[Any], float]:
    return _timed(_unpickled(pickled), chunk)
