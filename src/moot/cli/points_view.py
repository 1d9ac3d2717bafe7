"""Draw findings or claims as a table of points by agents."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.terminal import excerpt
from moot.report.outcomes import agents_in, gravest_first, noun_of, place_of, stance
from moot.report.text import counted
from moot.types.consensus import Consensus
from moot.types.points import Point

_MAX_POINTS, _MAX_AGENTS, _WIDTH_FOR_NAMES = 40, 9, 32
_SIGNS = {"backs": ("✓", "+"), "opposes": ("✗", "x"), "silent": ("·", "."), "unknown": ("?", "?")}
_COLOURS = {
    **dict.fromkeys(("backs", "agreed", "supported"), "green"),
    **dict.fromkeys(("lone", "medium", "unsupported"), "yellow"),
    **dict.fromkeys(("opposes", "disputed", "high", "critical", "contradicted"), "red"),
}


def points_table(result: Consensus, points: Sequence[Point], ascii_only: bool) -> RenderableType:
    """`points` are the result's own, or a settlement's."""
    noun = noun_of(result)
    if not points:
        return Text(f"No {noun}s were reported.", "dim")
    signs = {name: pair[ascii_only] for name, pair in _SIGNS.items()}
    ballots = result.ballots if len(result.ballots) <= _MAX_AGENTS else ()
    names = [excerpt(ballot.agent_id, 50) for ballot in ballots]
    names_fit = sum(cell_len(name) + 1 for name in names) <= _WIDTH_FOR_NAMES
    headings = names if names_fit else [str(number) for number, _ in enumerate(names, 1)]

    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0), header_style="bold", expand=True)
    table.add_column("Standing", no_wrap=True)
    for heading in headings or ["For", "Against"]:
        table.add_column(Text(heading, "cyan"), justify="center", no_wrap=True)
    table.add_column(noun.title(), ratio=1, overflow="fold")
    for point in gravest_first(points)[:_MAX_POINTS]:
        marks = [Text(signs[side], _COLOURS.get(side, "dim")) for side in (stance(each, point) for each in ballots)]
        sizes = [Text(f"{len(agents_in(side)):,}") for side in (point.support, point.against)]
        standing = Text("\n").join(_word(word) for word in (point.standing, point.evidence) if word)
        table.add_row(standing, *(marks or sizes), _described(point))

    notes = []
    if len(points) > _MAX_POINTS:
        notes.append(f"and {counted(len(points) - _MAX_POINTS, f'more {noun}')}; --json has all")
    if ballots:
        notes.append("{backs} backs  {opposes} opposes  {silent} silent  {unknown} no vote".format_map(signs))
    if not names_fit:
        notes.append("  ".join(f"{number}: {name}" for number, name in enumerate(names, 1)))
    return Group(table, *(Text(note, "dim") for note in notes))


def _word(word: str) -> Text:
    return Text(word, _COLOURS.get(word, "dim"))


def _described(point: Point) -> Text:
    parts = [_word(point.severity)] if point.severity else []
    if (place := place_of(point)) and place not in point.text:
        parts.append(Text(excerpt(place, 80), "bold"))
    return Text(" ").join([*parts, Text(excerpt(point.text, 300))])
