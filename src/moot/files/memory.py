"""An agent's memory: a Markdown file that is the user's, apart from notes that moot wrote and nobody edited."""

import os
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, get_args
from urllib.parse import quote

from filelock import FileLock

from moot.disk import moot_home, replacing
from moot.errors import UsageError
from moot.files.text import read_text
from moot.fingerprint import fingerprint

FORMAT = 1
MOST_NOTES = 100
"""Under each heading."""
MAX_BYTES = 1_048_576
_SEAL = re.compile(rf"(.*) <!-- moot {FORMAT} ([0-9a-f]{{8}}) -->\r?")
_FIRST_TEXT = "# Memory\n\nEdit anything here. moot adds notes, and drops only old ones that are as it wrote them.\n"
Heading = Literal["Convictions", "Changes of mind", "Interests", "Notes"]
_HEADINGS = get_args(Heading)
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)\.")


def folder_of_panel(file: Path) -> Path | None:
    """The memory folder of one panel file, under `MOOT_HOME`. None if the file cannot be told from others.

    The folder goes by the file's path, so a copy of the project has its own. It also goes by a random mark beside the
    file, so another project that comes to lie at that path, as on a build machine, has its own too.
    """
    target = file.resolve()
    if not target.is_file():
        return None
    home, mark = moot_home() / "panel-memory", target.with_name(f".{target.name}.memory-id")
    make_folder(home)
    with FileLock(home / ".lock"):
        try:
            if not mark.exists():
                with mark.open("x") as stream:
                    stream.write(f"{os.urandom(16).hex()}\n")
            token = mark.read_bytes().strip()
        except OSError:
            return None
    return home / fingerprint(str(file), str(target), token)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}", field="memory") from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"cannot write to the folder {folder}", field="memory")


def recall(folder: Path, agent: str, limit: int, choose: Callable[[Sequence[str]], Sequence[str]]) -> str:
    """At most `limit` characters: the user's own text first, then what `choose` keeps of the notes, newest first."""
    lines = [line for line in _read(_path(folder, agent)).replace(_FIRST_TEXT, "").split("\n") if line.strip()]
    own = [line for line in lines if not _is_untouched(line)]
    if all(line.lstrip("# ").strip() in _HEADINGS for line in own):
        own = []
    notes = [_unsealed(line) for line in reversed(lines) if _is_untouched(line)]
    return "\n".join([*map(_unsealed, own), *choose(notes)])[:limit]


def remember(folder: Path, agent: str, note: str, heading: Heading = "Notes") -> None:
    make_folder(folder)
    text = "- " + " ".join(note.split()).replace("<", "&lt;")
    with FileLock(folder / ".lock"):
        path = _path(folder, agent)
        path.touch(mode=0o600)  # Notes quote questions, so a new file is for its owner alone.
        before = _read(path) or _FIRST_TEXT + "".join(f"\n## {each}\n" for each in _HEADINGS)
        if (seal := f"<!-- moot {FORMAT} {_checksum(text)} -->") in before:
            return
        lines = before.removesuffix("\n").split("\n")
        section = _section(lines, heading)
        lines.insert(section.stop, f"{text} {seal}")
        dropped = [at for at in (*section, section.stop) if _is_untouched(lines[at])][:-MOST_NOTES]
        with replacing(path) as stream:
            stream.writelines(f"{line}\n" for at, line in enumerate(lines) if at not in dropped)


def _section(lines: list[str], heading: Heading) -> range:
    """The lines under a heading, but for blank ones at the end. A heading that is not there is added."""
    if (title := f"## {heading}") not in map(str.strip, lines):
        lines += ["", title]
    start = [line.strip() for line in lines].index(title) + 1
    end = next((at for at in range(start, len(lines)) if lines[at].startswith(("# ", "## "))), len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    return range(start, end)


def _unsealed(line: str) -> str:
    return found[1] if (found := _SEAL.fullmatch(line)) else line


def _path(folder: Path, agent: str) -> Path:
    """The file is named after the agent, with a suffix where a file system could take that name for another."""
    name = quote(agent, safe="")
    stem = name if len(name) < 100 else f"{name[:90]}-{_checksum(agent)}"
    plain, distinct = f"{stem}.md", f"{stem.replace('.', '%2E', 1)}+{_checksum(agent)}.md"
    present = {path.name for path in folder.glob("*")}
    if plain in present and distinct not in present:
        return folder / plain
    is_taken = plain.lower() in map(str.lower, present) or _WINDOWS_DEVICE.match(plain)
    return folder / (distinct if is_taken or distinct in present else plain)


def _read(path: Path) -> str:
    return read_text(path, MAX_BYTES) if path.exists() else ""


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _is_untouched(line: str) -> bool:
    return bool((found := _SEAL.fullmatch(line)) and found[2] == _checksum(found[1]))
