"""A deliberation's transcript: JSON Lines, with its set-up first and then a turn a line."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from moot.disk import appending
from moot.errors import UsageError
from moot.types.deliberation import Setup, Turn

FORMAT = 2
"""Format 1 has no draft and no numbered positions, and its thresholds may be out of a small panel's reach."""
_KEY = "moot_transcript"
_MARK = re.compile(rf'"{_KEY}"\s*:'.encode())
_FORMAT_1 = re.compile(rf'"{_KEY}"\s*:\s*1'.encode())
_MAX_SETUP_BYTES = 1_048_576


def is_transcript(path: str | os.PathLike[str]) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return bool(_MARK.search(stream.readline(_MAX_SETUP_BYTES)))


def read_transcript(path: str | os.PathLike[str]) -> tuple[Setup, list[Turn], dict[str, str]]:
    """The set-up, the turns, and what is missing, by code: a torn last line may have been the dissent."""
    with Path(path).open("rb") as stream:
        setup, turns, whole = _read(stream, path)
        is_torn = whole < stream.seek(0, os.SEEK_END)
    gaps = {"missing_posts": "The transcript's last line is cut off. Run the deliberation again to finish it."}
    return setup, list(_latest(turns).values()), gaps if is_torn else {}


class Transcript:
    def __init__(self, stream: BinaryIO, turns: list[Turn]) -> None:
        latest = _latest(turns)
        reached = max((turn.frame for turn in latest.values() if not turn.answer.status), default=-1)
        self._stream = stream
        self.turns = [turn for turn in latest.values() if turn.frame <= reached]
        self.retried = [turn for turn in turns if turn.frame > reached or latest[turn.number] is not turn]
        """The turns of an outage, in which every seat failed. They were paid for, and are asked again."""

    def add(self, turn: Turn) -> None:
        """Append a turn, which is on disk when this returns."""
        _write(self._stream, turn.model_dump(mode="json", exclude_defaults=True))
        self.turns.append(turn)


@contextmanager
def open_transcript(path: Path, setup: Setup) -> Iterator[Transcript]:
    """Start a transcript, or go on with one of the same set-up. Any other file is left as it is."""
    with appending(path) as stream:
        turns: list[Turn] = []
        if not stream.seek(0, os.SEEK_END):
            _write(stream, {_KEY: FORMAT, **setup.model_dump(mode="json")})
        elif not is_transcript(path):
            raise UsageError(f"{path} is not a transcript; name another file")
        else:
            stream.seek(0)
            before, turns, whole = _read(stream, path)
            before = before.model_copy(update={"thresholds": before.reachable_thresholds})
            if changed := [name for name, value in setup if repr(value) != repr(getattr(before, name))]:
                part = "seats or context" if changed[0] == "seats" else changed[0]
                raise UsageError(f"{path} is of a deliberation that differs in its {part}; name another file")
            _upgrade_format(path)
            stream.truncate(whole)
            stream.seek(whole - 1)
            if stream.read(1) != b"\n":
                stream.write(b"\n")
        yield Transcript(stream, turns)


def _upgrade_format(path: Path) -> None:
    """One digit changes in place, so that no older moot misreads the turns that are added."""
    with path.open("r+b") as stream:
        if old := _FORMAT_1.search(stream.readline(_MAX_SETUP_BYTES)):
            stream.seek(old.end() - 1)
            stream.write(str(FORMAT).encode())


def _latest(turns: list[Turn]) -> dict[int, Turn]:
    """The turns by number. A turn that was asked again replaces the earlier one."""
    return {turn.number: turn for turn in turns}


def _write(stream: BinaryIO, entry: object) -> None:
    stream.write(json.dumps(entry).encode() + b"\n")
    stream.flush()
    os.fsync(stream.fileno())


def _read(stream: BinaryIO, path: str | os.PathLike[str]) -> tuple[Setup, list[Turn], int]:
    """The set-up, the turns, and how many bytes are whole: a kill may have torn the last line."""
    setup, turns, whole = None, [], 0
    for number, line in enumerate(stream, 1):
        try:
            if setup is None:
                if (version := (entry := json.loads(line))[_KEY]) not in (1, FORMAT):
                    raise UsageError(f"{path} has format {version!r}, and this moot reads up to {FORMAT}; upgrade moot")
                setup = Setup.parse(entry)
            elif line.strip():
                turns.append(Turn.parse(json.loads(line)))
        except UsageError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            if setup and not line.endswith(b"\n"):
                break
            raise UsageError(f"line {number} is damaged ({error})", file=str(path)) from None
        whole += len(line)
    assert setup is not None
    return setup, turns, whole
