"""The file of a run's votes: JSON Lines, each a recorded panel with what a later run needs under `moot`."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from moot.batch.identity import PanelIdentity, seat_role
from moot.batch.outages import outage_in, replies_in
from moot.disk import appending, replacing
from moot.errors import InputError, UsageError
from moot.types.consensus import Consensus
from moot.types.panel import Answer, RecordedPanel

FORMAT = 2
"""Format 1 has neither `code` nor `unfinished`."""
_LINE_START = b'{"moot": {"format": '


class Journal:
    """Holds only each vote's place in memory."""

    def __init__(self, path: Path, stream: BinaryIO, panel: PanelIdentity) -> None:
        self.path, self._stream, self._panel = path, stream, panel
        self.places: dict[str, int] = {}
        """The place in the file of each task's latest entry, by task key."""
        self.finished: set[str] = set()
        """The keys whose vote is over. The other entries hold replies for a later try."""
        self._load()

    def add(self, key: str, record: RecordedPanel, result: Consensus, *, unfinished: str | None = None) -> None:
        """The vote is on disk when this returns. It takes the place of an unfinished one. `unfinished` says why."""
        own: dict[str, object] = {"format": FORMAT, "panel": self._panel.digest, "key": key, "code": self._panel.code}
        if unfinished:
            own |= {"code": self._code_behind(replies_in(record, result)), "unfinished": unfinished}
        own["result"] = result.model_dump(mode="json")
        line = json.dumps({"moot": own, **record.model_dump(mode="json", exclude_defaults=True)})
        place = self._stream.seek(0, os.SEEK_END)
        self._stream.write(f"{line}\n".encode())
        self._stream.flush()
        os.fsync(self._stream.fileno())
        self.places[key] = place
        if not unfinished:
            self.finished.add(key)

    def result(self, key: str) -> Consensus:
        return Consensus.parse(self._entry(key)["moot"]["result"])

    def record(self, key: str) -> RecordedPanel:
        return RecordedPanel.parse(self._entry(key))

    def replies(self, key: str) -> list[Answer]:
        """Those that an unfinished task already has."""
        return replies_in(self.record(key), self.result(key)) if key in self.places else []

    def close_in_order(self, labels: Mapping[str, object]) -> None:
        """Rewrite the file in the order of `labels`, which gives every task's key and its `expected`, or None."""
        with replacing(self.path) as ordered, self._stream:
            for key in filter(self.places.__contains__, labels):
                label = {} if labels[key] is None else {"expected": labels[key]}
                ordered.write(json.dumps(self._entry(key) | label) + "\n")

    def _code_behind(self, replies: list[Answer]) -> dict[str, str]:
        """Only that of the seats that replied, so that a function that failed may be mended before the next try."""
        names = {name for reply in replies for name in (reply.agent_id, reply.agent_id.rpartition("#")[0])}
        return {role: self._panel.code[role] for role in sorted(map(seat_role, names)) if role in self._panel.code}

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
                self._take(entry, place, f"{self.path}: line {number}")
            place += len(line)
        if not line.endswith(b"\n"):
            self._stream.write(b"\n")

    def _take(self, entry: Any, place: int, line: str) -> None:
        own = entry.get("moot") if isinstance(entry, dict) else None
        if not isinstance(own, dict) or "format" not in own:
            cause = "is damaged; delete the line" if self.places else "was not written by moot vote; name another file"
            raise UsageError(f"{line} {cause}")
        if own["format"] not in (1, FORMAT):
            raise UsageError(f"{line} has format {own['format']!r}, and this moot reads up to {FORMAT}; upgrade moot")
        if own.get("panel") != self._panel.digest:
            raise UsageError(f"{line} was written by a panel with other seats or settings; name another file")
        if not isinstance(code := own.get("code", {}), dict):
            raise UsageError(f"{line} is damaged (code: should be an object); delete the line")
        if changed := [role for role, digest in code.items() if self._panel.code.get(role) != digest]:
            raise UsageError(
                f"{line} was written before the code of {changed[0]} changed; undo that, or name another file"
            )
        if (key := str(own.get("key"))) in self.finished:
            raise UsageError(f"{line} repeats an earlier vote; delete one of them")
        try:
            result = Consensus.parse(own.get("result"))
            may_go_on = own.get("unfinished") or result.status == "no_quorum"
            quorum = RecordedPanel.parse(entry).quorum if may_go_on else None
        except InputError as error:
            raise UsageError(f"{line} is damaged ({error}); delete the line") from None
        self.places[key] = place
        if not (own.get("unfinished") or outage_in(result, quorum)):
            self.finished.add(key)


def _is_torn(line: bytes) -> bool:
    """Whether it is the start of a last line of ours. A power cut may leave zeros in place of the rest."""
    return not line.endswith(b"\n") and _LINE_START.startswith(line.rstrip(b"\0")[: len(_LINE_START)])


@contextmanager
def open_journal(path: Path | None, panel: PanelIdentity) -> Iterator[Journal]:
    """With no `path`, the votes are kept only while it is open."""
    with ExitStack() as stack:
        path = path or Path(stack.enter_context(TemporaryDirectory()), "votes.jsonl")
        yield Journal(path, stack.enter_context(appending(path)), panel)
