"""`--format` and `--html`: outputs that wait for the last result."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from moot.api.results import outcome_of
from moot.cli.one_result import write_page
from moot.cli.runner import Output
from moot.cli.shell import say
from moot.files import Item
from moot.report.comment import to_markdown
from moot.report.outcomes import Outcome
from moot.report.points_page import to_html
from moot.report.sarif import to_sarif

_WRITERS: dict[str, Callable[[list[Outcome]], str]] = {"markdown": to_markdown, "sarif": to_sarif}


class Document(Output):
    """On standard output."""

    streams = False

    def __init__(self, format: str) -> None:
        self._write = _WRITERS[format]
        self._results: list[Outcome] = []

    def add(self, item: Item[object], result: Item[Any]) -> None:
        self._results.append(outcome_of(result))
        if result.error:
            say(result.error)

    def finish(self) -> None:
        # What takes the document expects UTF-8, whatever the locale.
        sys.stdout.flush()
        sys.stdout.buffer.write(self._write(self._results).encode())


class Page(Output):
    """In a file. Each item is a panel with its replies."""

    streams = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._results: list[Outcome] = []
        self._panels: list[object] = []

    def add(self, item: Item[object], result: Item[Any]) -> None:
        self._results.append(outcome_of(result))
        self._panels.append(item.data)

    def finish(self) -> None:
        write_page(self._path, to_html(self._results, self._panels))
