"""A progress bar on standard error that appears only once a run has proved long."""

import io
import os
import sys
import time
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 1.0


def size_of(stream: BinaryIO) -> int:
    """0 where it is not a file."""
    return os.fstat(stream.fileno()).st_size if isinstance(stream, io.BufferedReader) and stream.seekable() else 0


class Progress:
    def __init__(self, stream: BinaryIO, *, streams: bool) -> None:
        """Results that stream to the terminal show progress themselves."""
        self._stream = stream
        self._enabled = sys.stderr.isatty() and not (streams and sys.stdout.isatty())
        self._started = time.monotonic()
        self._done = 0
        self._bar: rich.progress.Progress | None = None

    def advance(self) -> None:
        self._done += 1
        if self._enabled and time.monotonic() - self._started > _QUIET_SECONDS:
            self._bar = self._bar or self._start()
            self._bar.update(self._bar.task_ids[0], done=self._done, completed=self._position())

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _position(self) -> int:
        return self._stream.tell() if self._stream.seekable() else 0

    def _start(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.fields[done]:,} done"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        # A pipe has no size, and a table is read whole before its first panel: both get a count alone.
        size = size_of(self._stream)
        bar.add_task("", total=size if 0 < self._position() < size else None, done=self._done)
        bar.start()
        return bar
