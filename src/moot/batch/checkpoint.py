"""The results so far of a run over a file, from which a killed run goes on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from moot.disk import appending, check_writable
from moot.errors import UsageError
from moot.files.item import Item
from moot.fingerprint import fingerprint

FORMAT = 1
_START = b'{"moot_partial": '


class Checkpoint:
    """A header, then a line a result: a digest of its item, a tab, its exit status, a tab, and its JSON."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._first = stream, stream.tell()
        self._kept = self._first

    def recall(self, item: Item[object]) -> tuple[str, int] | None:
        """The next result, if it is whole and came of this very item."""
        self._stream.seek(self._kept)
        line = self._stream.readline()
        try:
            digest, status, result = line.decode().split("\t")
            json.loads(result)
        except ValueError:
            return None
        return (result[:-1], int(status)) if digest == _digest(item) and result.endswith("\n") else None

    def keep(self) -> None:
        """Keep the result that was just recalled."""
        self._kept = self._stream.tell()

    def drop_the_rest(self) -> None:
        self._stream.truncate(self._kept)

    def add(self, item: Item[object], result: str, status: int) -> None:
        self._stream.write(f"{_digest(item)}\t{status:d}\t{result}\n".encode())
        self._stream.flush()

    def results(self) -> Iterator[str]:
        self._stream.seek(self._first)
        return (line.decode().rstrip("\n").split("\t")[2] for line in self._stream)


@contextmanager
def open_checkpoint(output: Path, settings: str) -> Iterator[Checkpoint]:
    """Open a run's checkpoint, which is deleted if the run ends well or has no results."""
    check_writable(output)
    path = output.with_name(f"{output.name}.partial")
    header = json.dumps({"moot_partial": FORMAT, "settings": settings}).encode() + b"\n"
    with appending(path) as stream:
        stream.seek(0)
        if not (found := stream.readline(1_000)):
            stream.write(header)
            stream.flush()
        elif found != header:
            cause = "is of a run with other settings or another moot" if found.startswith(_START) else "is in the way"
            raise UsageError(f"{path} {cause}; delete it, or name another file")
        is_done = False
        try:
            yield Checkpoint(stream)
            is_done = True
        finally:
            if is_done or path.stat().st_size == len(header):
                stream.close()
                path.unlink()


def _digest(item: Item[object]) -> str:
    return fingerprint(item.id, item.data, item.error)
