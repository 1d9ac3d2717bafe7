"""Where moot keeps its state, and how it writes users' files so that a crash never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from platformdirs import user_data_path

from moot.errors import UsageError


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The resolved path. Call this before long work, to spare the user a late refusal."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise UsageError(f"cannot write {path}: it is not a regular file")
    if not target.parent.is_dir():
        raise UsageError(f"cannot write {path}: its folder does not exist")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A stream whose text replaces the file once it is complete. Until then, the old file stays."""
    target = check_writable(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        stream = draft.open("x", encoding=encoding, newline="")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    try:
        with stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """Open a file for this process alone."""
    with locked(path) as target, target.open("a+b") as stream:
        yield stream


@contextmanager
def locked(path: Path) -> Iterator[Path]:
    """Keep other runs away from a file. The lock is a separate file, since `path` may be replaced or renamed."""
    from filelock import FileLock, Timeout

    target = check_writable(path)
    lock = target.with_name(f".{target.name}.lock")
    in_use = UsageError(f"{path} is in use by another moot run; wait for it, or name another file")
    with ExitStack() as stack:
        with lock.open("ab") as before:
            try:
                stack.enter_context(FileLock(lock).acquire(blocking=False))
            except Timeout:
                raise in_use from None
            # A holder removes its lock file as it ends, and a lock on a removed file would keep nobody out.
            if not _still_names(lock, before):
                raise in_use
        stack.callback(_remove_held_lock, lock)
        yield target


def _still_names(path: Path, opened: BinaryIO) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(opened.fileno()))
    except FileNotFoundError:
        return False


def _remove_held_lock(lock: Path) -> None:
    with suppress(OSError):  # Windows removes no open file.
        lock.unlink()


def moot_home() -> Path:
    """`MOOT_HOME`, or else the platform's data folder for this user. It may not exist yet."""
    named = os.environ.get("MOOT_HOME")
    return Path(named).expanduser() if named else user_data_path("moot", appauthor=False)
