"""The file that `moot label` writes: a history in JSON Lines, saved after every label."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from moot.disk import replacing
from moot.errors import InputError, UsageError
from moot.fingerprint import fingerprint
from moot.types.panel import RecordedPanel


def by_name(panels: Iterable[RecordedPanel]) -> dict[str, RecordedPanel]:
    """A name is a hash that leaves labels out. So it finds a panel again, and sorting by it gives a random order."""
    named, seen = {}, Counter[str]()
    for panel in panels:
        content = json.dumps([panel.id, panel.task, [(each.agent_id, each.output) for each in panel.answers]])
        seen[digest := fingerprint(content)] += 1
        named[fingerprint(f"{digest} {seen[digest]}")] = panel
    return named


class LabelFile:
    """What an earlier run wrote is kept, and carried on from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        except UnicodeDecodeError:
            raise UsageError("exists, and `moot label` did not write it; name another file", file=str(path)) from None
        lines = [line for line in text.split("\n") if line.strip()]
        self.panels = by_name(self._parsed(number, line) for number, line in enumerate(lines, 1))
        self._lines = dict(zip(self.panels, lines, strict=True))
        self._can_append = text.endswith("\n")

    def put(self, name: str, panel: RecordedPanel) -> None:
        line, is_new = panel.model_dump_json(exclude_defaults=True), name not in self.panels
        if is_new and self._can_append:
            self._can_append = False  # If this write fails halfway, the next one mends the file.
            with self.path.open("a", encoding="utf-8") as stream:
                stream.write(f"{line}\n")
                stream.flush()
                os.fsync(stream.fileno())
            self._lines[name], self._can_append = line, True
        else:
            self._rewrite(self._lines | {name: line})
        self.panels[name] = panel

    def remove(self, name: str) -> None:
        self._rewrite({other: line for other, line in self._lines.items() if other != name})
        self.panels.pop(name, None)

    def _rewrite(self, lines: dict[str, str]) -> None:
        with replacing(self.path) as stream:
            stream.writelines(f"{line}\n" for line in lines.values())
        self._lines, self._can_append = lines, True

    def _parsed(self, number: int, line: str) -> RecordedPanel:
        try:
            if (panel := RecordedPanel.parse(json.loads(line))).sampled is not None:
                return panel
        except (ValueError, RecursionError, InputError):
            pass
        cause = "is not as `moot label` writes it; mend or delete that line, or name another file"
        raise UsageError(cause).at(file=str(self.path), line=number)
