"""Results for a person: each one drawn when there are few, a summary when there are many."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

from rich.console import Console, RenderableType
from rich.text import Text

from moot.cli.gist import Gist, gist_of
from moot.cli.runner import Output
from moot.cli.shell import printable
from moot.files import Item
from moot.report.text import as_text

MAX_DRAWN = 10
_MAX_ERRORS_LISTED = 10
_MAX_WIDTH = 100


class Terminal(Console):
    """A console on which strings are only ever text."""

    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False)
        self.width = min(self.width, _MAX_WIDTH)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def excerpt(value: object, limit: int) -> str:
    """Any JSON value as one safe line. A long one keeps its start and its end, where conclusions tend to be."""
    text = " ".join(as_text(value).split())
    if len(text) > limit:
        text = f"{text[: limit // 2]} ... {text[-(limit // 2 - 5) :]}"
    return printable(text)


def label(item: Item[object], limit: int = 50) -> str:
    """An item that came from no file has line 0."""
    if item.id is None:
        return f"line {item.line}" if item.line else "Live vote"
    return excerpt(item.id, limit)


class Summary(Protocol):
    def add(self, result: Item[Gist]) -> None:
        """Count a result, in constant memory."""

    def draw(self, *, ascii_only: bool) -> RenderableType: ...


class Drawing(Protocol):
    def __call__(self, item: Item[object], result: Any, /, *, ascii_only: bool) -> RenderableType: ...


class Report(Output):
    """With `details`, every item is drawn as it comes. Errors go to standard error."""

    def __init__(self, draw: Drawing, summary: Summary, *, details: bool = False) -> None:
        self.streams = details
        self._draw = draw
        self._summary = summary
        self._terminal = Terminal()
        self._ascii_only = self._terminal.options.ascii_only
        self._waiting: list[Callable[[], None]] = []
        self._errors: list[Item[object]] = []
        self._count = self._failed = 0

    def add(self, item: Item[object], result: Item[Any]) -> None:
        self._count += 1
        self._summary.add(result.then(gist_of))
        if result.error:
            self._failed += 1
            if self._failed <= _MAX_ERRORS_LISTED:
                self._errors.append(result)
        if self.streams:
            self._show(item, result)
        elif self._count <= MAX_DRAWN:
            self._waiting.append(lambda: self._show(item, result))

    def add_gist(self, gist: Item[Gist]) -> bool:
        if self.streams or self._count < MAX_DRAWN:
            return False
        self._count += 1
        self._summary.add(gist)
        return True

    def finish(self) -> None:
        if self._count <= MAX_DRAWN:
            for show in self._waiting:
                show()
            return
        self._terminal.print(self._summary.draw(ascii_only=self._ascii_only))
        if self.streams:
            return
        self._terminal.print(Text("Add --details to draw each one, or --json for every field.", "dim"))
        for result in self._errors:
            _complain(result)
        if unlisted := self._failed - len(self._errors):
            print(f"moot: and {unlisted:,} more failed; --json lists them all", file=sys.stderr)

    def _show(self, item: Item[object], result: Item[Any]) -> None:
        if result.data is None:
            _complain(result)
        else:
            self._terminal.print(self._draw(item, result.data, ascii_only=self._ascii_only))


def _complain(result: Item[object]) -> None:
    name = "" if result.id is None else f"{label(result)}: "
    print(f"moot: {name}{excerpt(result.error, 2000)}", file=sys.stderr)
