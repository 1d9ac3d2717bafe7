"""The file that `moot label` writes: a history in JSON Lines, saved after every label."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from moot.disk import replacing
from moot.errors import UsageError
from moot.fingerprint import fingerprint
from moot.types.panel import RecordedPanel


def by_name(panels: Iterable[RecordedPanel]) -> dict[str, RecordedPanel]:
    """A name is a hash that leaves labels out. So it finds a panel again, and sorting by it gives a random order."""
    named, seen = {}, Counter[str]()
    for panel in panels:
        content = json.dumps([panel.id, panel.task, [(each.agent_id, each.output) for each in panel.answers]])
        digest = fingerprint(content)
        seen[digest] += 1
        named[fingerprint(f"{digest} {seen[digest]}")] = panel
    return named


class LabelFile:
    """The panels labelled in this run and earlier ones, in the input's order, which a fit takes as chronological."""

    def __init__(self, path: Path, order: Sequence[str]) -> None:
        self.path, self._order = path, order
        try:
            text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        except UnicodeDecodeError:
            raise UsageError("exists, and `moot label` did not write it; name another file", file=str(path)) from None
        lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        self.panels = by_name(self._parsed(number, line) for number, line in lines.items())
        if self.panels.keys() - set(order):
            raise UsageError("holds panels that the input does not; name another file", file=str(path))
        self._lines = dict(zip(self.panels, lines.values(), strict=True))

    def put(self, panels: Mapping[str, RecordedPanel]) -> None:
        self._write(self._lines | {name: each.model_dump_json(exclude_defaults=True) for name, each in panels.items()})
        self.panels.update(panels)

    def remove(self, name: str) -> None:
        self._write({other: line for other, line in self._lines.items() if other != name})
        self.panels.pop(name, None)

    def _write(self, lines: dict[str, str]) -> None:
        with replacing(self.path) as stream:
            stream.writelines(f"{lines[name]}\n" for name in self._order if name in lines)
        self._lines = lines

    def _parsed(self, number: int, line: str) -> RecordedPanel:
        try:
            if (panel := RecordedPanel.parse(json.loads(line))).sampled is not None:
                return panel
        except (ValueError, RecursionError):
            pass
        cause = "is not as `moot label` writes it; mend or delete that line, or name another file"
        raise UsageError(cause, file=str(self.path), line=number)
