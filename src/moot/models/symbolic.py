"""Whether two mathematical expressions are equal, worked out in a process that can be stopped."""

import json
import subprocess
import sys
import weakref
from contextlib import suppress
from functools import lru_cache
from threading import Lock, Timer

from moot.errors import ModelUnavailableError
from moot.extras import require_extra

MAX_CHARACTERS = 1000
REMEMBERED_PAIRS = 4096
_START_SECONDS = 60.0


class SymbolicComparer:
    """An `ExpressionComparer` for LaTeX and plain expressions, on math-verify. Threads may share it.

    The result is None where an expression is unreadable or too long, or the work takes more than `timeout` seconds.
    """

    def __init__(self, *, timeout: float = 5.0) -> None:
        require_extra("symbolic")
        self.timeout = timeout
        self._worker: _Worker | None = None
        self._turn = Lock()
        self._compare = lru_cache(REMEMBERED_PAIRS)(self._ask_worker)

    def __call__(self, first: str, second: str) -> bool | None:
        if max(len(first), len(second)) > MAX_CHARACTERS:
            return None
        return self._compare(*sorted((first, second)))

    def close(self) -> None:
        """Stop the worker now, without waiting for the program to end. Another comparison starts a new one."""
        with self._turn:
            if self._worker:
                self._worker.stop()

    def _ask_worker(self, first: str, second: str) -> bool | None:
        with self._turn:
            if self._worker is None or not self._worker.is_running():
                self._worker = _Worker()
            return self._worker.compare(first, second, self.timeout)


class _Worker:
    """A plain subprocess: multiprocessing would import the user's main script again, or fork their threads."""

    def __init__(self) -> None:
        # -P keeps files in the current folder from being imported in place of real modules.
        command = [sys.executable, "-P", "-m", "moot.models.symbolic_worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        )
        self.stop = weakref.finalize(self, _end, self._process)
        # The first simplification imports much of SymPy, which should not count against a real comparison's time.
        if not self.compare("x(x+1)", "x^2+x", _START_SECONDS):
            self.stop()
            raise ModelUnavailableError("math-verify did not start. Reinstall it, or leave out --symbolic.")

    def is_running(self) -> bool:
        return self._process.poll() is None

    def compare(self, first: str, second: str, timeout: float) -> bool | None:
        assert self._process.stdin and self._process.stdout
        deadline = Timer(timeout, self._process.kill)
        deadline.start()
        reply = b""
        try:
            with suppress(OSError):
                self._process.stdin.write(json.dumps([first, second, timeout]).encode() + b"\n")
                reply = self._process.stdout.readline()
        finally:
            deadline.cancel()
            if not reply:  # Also on an interrupt, or the late reply would answer the next question.
                self.stop()
        return {b"true": True, b"false": False}.get(reply.strip())


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()
