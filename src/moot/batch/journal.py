"""The file of finished votes: JSON Lines, each a recorded panel with what a later run needs under `moot`."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from moot.disk import appending, replacing
from moot.errors import InputError, UsageError
from moot.files.tasks import TaskRow
from moot.kinds.base import Kind
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.seat import Seat

FORMAT = 1
_LINE_START = b'{"moot": {"format": '


class Journal:
    """Holds only each vote's place in memory."""

    def __init__(self, path: Path, stream: BinaryIO, panel: str) -> None:
        self.path, self._stream, self._panel = path, stream, panel
        self.places: dict[str, int] = {}
        """Each entry's place in the file, by task key, in the file's order."""
        self._load()

    def add(self, key: str, record: RecordedPanel, result: Consensus) -> None:
        """The vote is on disk when this returns."""
        own = {"format": FORMAT, "panel": self._panel, "key": key, "result": result.model_dump(mode="json")}
        line = json.dumps({"moot": own, **record.model_dump(mode="json", exclude_defaults=True)})
        self.places[key] = self._stream.seek(0, os.SEEK_END)
        self._stream.write(f"{line}\n".encode())
        self._stream.flush()
        os.fsync(self._stream.fileno())

    def result(self, key: str) -> Consensus:
        return Consensus.parse(self._entry(key)["moot"]["result"])

    def close_in_order(self, labels: Mapping[str, object]) -> None:
        """Rewrite the file in the order of `labels`, which gives every task's key and its `expected`, or None."""
        with replacing(self.path) as ordered, self._stream:
            for key in filter(self.places.__contains__, labels):
                label = {} if labels[key] is None else {"expected": labels[key]}
                ordered.write(json.dumps(self._entry(key) | label) + "\n")

    def _entry(self, key: str) -> Any:
        self._stream.seek(self.places[key])
        return json.loads(self._stream.readline())

    def _load(self) -> None:
        """Nothing is changed until every line has proved to be this panel's."""
        place, line = self._stream.seek(0), b"\n"
        for number, line in enumerate(self._stream, 1):
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                if _is_torn(line):
                    self._stream.truncate(place)
                    return
                entry = None
            if line.strip():
                self.places[self._key_of(entry, f"{self.path}: line {number}")] = place
            place += len(line)
        if not line.endswith(b"\n"):
            self._stream.write(b"\n")

    def _key_of(self, entry: object, place: str) -> str:
        own = entry.get("moot") if isinstance(entry, dict) else None
        if not isinstance(own, dict) or "format" not in own:
            cause = "is damaged; delete the line" if self.places else "was not written by moot vote; name another file"
            raise UsageError(f"{place} {cause}")
        if own["format"] != FORMAT:
            raise UsageError(f"{place} has format {own['format']!r}, and this moot reads {FORMAT}; upgrade moot")
        if own.get("panel") != self._panel:
            raise UsageError(f"{place} was written by a panel with other seats or settings; name another file")
        if (key := str(own.get("key"))) in self.places:
            raise UsageError(f"{place} repeats an earlier vote; delete one of them")
        try:
            Consensus.parse(own.get("result"))
        except InputError as error:
            raise UsageError(f"{place} is damaged ({error}); delete the line") from None
        return key


def _is_torn(line: bytes) -> bool:
    """Whether it is the start of a last line of ours. A power cut may leave zeros in place of the rest."""
    return not line.endswith(b"\n") and _LINE_START.startswith(line.rstrip(b"\0")[: len(_LINE_START)])


@contextmanager
def open_journal(path: Path, panel: str) -> Iterator[Journal]:
    with appending(path) as stream:
        yield Journal(path, stream, panel)


_FREE_TO_CHANGE = {"budget", "timeout", "api_key_env", "price"}


def panel_digest(keywords: Mapping[str, Any]) -> str:
    """A digest of a `Panel`'s keywords. It ignores limits and the order of seats, which may change between runs."""
    described = {name: value for name, value in keywords.items() if name not in _FREE_TO_CHANGE}
    described["seats"] = {seat.id: seat for seat in keywords["seats"]}
    if "profile" in described:
        described["profile"] = hashlib.sha256(Path(described["profile"]).read_bytes()).hexdigest()
    return _digest(described)


def task_keys(tasks: Iterable[TaskRow | None]) -> Iterator[str]:
    """One key a task, whatever its place and its label. A task that is listed twice has two."""
    seen: Counter[str] = Counter()
    for task in tasks:
        digest = _digest({name: value for name, value in (task or {}).items() if name != "expected"})
        seen[digest] += 1
        yield f"{digest}-{seen[digest]}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: object) -> object:
    if isinstance(value, Seat):
        return value.model_dump(exclude_defaults=True, exclude=_FREE_TO_CHANGE)
    if isinstance(value, Kind):
        return f"{value.name} {value.version}"
    if callable(value):
        named = value if hasattr(value, "__qualname__") else type(value)
        return f"{named.__module__}:{named.__qualname__}"
    return str(value)
