"""The pieces that every drawing in the terminal is made of."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from moot.cli.gist import Gist
from moot.cli.terminal import excerpt, label
from moot.files import Item
from moot.report.text import counted, labels

COLOURS = {
    **dict.fromkeys(("accept", "low", "decided", "pass", "supported"), "green"),
    **dict.fromkeys(("verify", "medium", "retry", "unsupported"), "yellow"),
    **dict.fromkeys(("escalate", "high", "tie", "no_quorum", "fail", "contradicted"), "red"),
}
BAR_WIDTH = 12
NAME_WIDTH = 40


def grid(*widths: int, gap: int = 1) -> Table:
    """Columns of fixed widths, and a last one that takes the rest."""
    table = Table.grid(padding=(0, gap), expand=True)
    for width in widths:
        table.add_column(width=width, overflow="fold")
    table.add_column(ratio=1, overflow="fold")
    return table


def figures(subject: str, *headings: str) -> Table:
    """A plain table: names on the left, and figures set right."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(subject, overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right")
    return table


def bar(share: float, colour: str, ascii_only: bool, width: int = BAR_WIDTH) -> Text:
    full, empty = "#." if ascii_only else "█░"
    filled = max(round(share * width), share > 0)
    return Text.assemble((full * filled, colour), (empty * (width - filled), "dim"))


def bullets(sentences: Iterable[str], colour: str, ascii_only: bool) -> Table:
    table = grid(1)
    for sentence in sentences:
        table.add_row(Text("-" if ascii_only else "•", colour), Text(excerpt(sentence, 600)))
    return table


def card(item: Item[Any], colour: str, *parts: RenderableType) -> Panel:
    """One item's frame, under its name and its task."""
    task = [Text(excerpt(item.data.task, 220), "bold"), Text()] if item.data and item.data.task else []
    title = Text(label(item), "bold not dim")
    return Panel(Group(*task, *parts), title=title, title_align="left", border_style=f"dim {colour}")


def short_names(agent_ids: Iterable[str], width: int = NAME_WIDTH) -> dict[str, str]:
    """Each agent's name, safe for a terminal, within `width`, and distinct from the others."""
    ids = list(dict.fromkeys(agent_ids))
    return dict(zip(ids, labels(ids, width), strict=True))


def percent(probability: float) -> str:
    """Never rounded up to a certainty."""
    return f"{min(probability, 0.99) if probability < 1 else 1:.0%}"


class Counts:
    """A summary of many results: how often each word came up under each heading."""

    def __init__(self, noun: str, verb: str, headings: Mapping[str, Iterable[str]]) -> None:
        self._noun, self._verb, self._headings = noun, verb, headings
        self._counts: Counter[tuple[str, str]] = Counter()
        self._done = self._failed = 0

    def add(self, result: Item[Gist]) -> None:
        if result.data is None:
            self._failed += 1
        else:
            self._done += 1
            self._counts.update(result.data.words.items())

    def footer(self) -> list[RenderableType]:
        return []

    def draw(self, *, ascii_only: bool) -> RenderableType:
        title = Text(f"{counted(self._done, self._noun)} {self._verb}", "bold not dim")
        if self._failed:
            title.append(f", {self._failed:,} failed", "red")
        rows = grid(9, 10, 30, gap=2)
        digits = len(f"{self._done:,}")
        for heading, words in self._headings.items():
            if rows.rows:
                rows.add_row()
            for index, word in enumerate(words):
                share = self._counts[heading, word] / (self._done or 1)
                rows.add_row(
                    Text("" if index else heading, "bold"),
                    word.replace("_", " "),
                    bar(share, COLOURS.get(word, "blue"), ascii_only, 30),
                    Text.assemble(f"{self._counts[heading, word]:>{digits},}  ", (f"{share:>4.0%}", "dim")),
                )
        return Panel(Group(rows, *self.footer()), title=title, title_align="left", border_style="dim")
