"""An agent's memory: a Markdown file that is the user's, apart from notes that moot wrote and nobody edited."""

import re
import zlib
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from moot.disk import replacing
from moot.files.text import read_text

FORMAT = 1
MOST_NOTES = 20
MAX_BYTES = 1_048_576
_SEAL = re.compile(rf"(.*) <!-- moot {FORMAT} ([0-9a-f]{{8}}) -->\r?")
_FIRST_TEXT = "# Memory\n\nEdit anything here. moot adds notes, and drops only old ones that are as it wrote them.\n"
_HEADINGS = ("Convictions", "Interests", "Notes")


def recall(folder: Path, agent: str, limit: int) -> str:
    """At most `limit` characters: the user's own text first, then the newest notes."""
    lines = [line for line in _read(_path(folder, agent)).replace(_FIRST_TEXT, "").split("\n") if line.strip()]
    own = [line for line in lines if not _is_untouched(line)]
    if all(line.lstrip("# ").strip() in _HEADINGS for line in own):
        own = []
    notes = [line for line in reversed(lines) if _is_untouched(line)]
    return "\n".join(found[1] if (found := _SEAL.fullmatch(line)) else line for line in own + notes)[:limit]


def remember(folder: Path, agent: str, note: str) -> None:
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    path, text = _path(folder, agent), "- " + " ".join(note.split()).replace("<", "&lt;")
    with FileLock(folder / ".lock"):
        before = _read(path) or _FIRST_TEXT + "".join(f"\n## {heading}\n" for heading in _HEADINGS)
        if (seal := f"<!-- moot {FORMAT} {_checksum(text)} -->") in before:
            return
        lines = [*before.removesuffix("\n").split("\n"), f"{text} {seal}"]
        dropped = [at for at, line in enumerate(lines) if _is_untouched(line)][:-MOST_NOTES]
        with replacing(path) as stream:
            stream.writelines(f"{line}\n" for at, line in enumerate(lines) if at not in dropped)


def _path(folder: Path, agent: str) -> Path:
    name = quote(agent, safe="")
    return folder / (f"{name}.md" if len(name) < 100 else f"{name[:90]}-{_checksum(agent)}.md")


def _read(path: Path) -> str:
    return read_text(path, MAX_BYTES) if path.exists() else ""


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _is_untouched(line: str) -> bool:
    return bool((found := _SEAL.fullmatch(line)) and found[2] == _checksum(found[1]))
