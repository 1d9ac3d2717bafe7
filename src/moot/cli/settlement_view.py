"""Draw one settled panel, or a summary of many."""

from typing import get_args

from rich.console import RenderableType
from rich.text import Text

from moot.cli.consensus_view import standings
from moot.cli.drawing import COLOURS, Counts, bullets, card
from moot.cli.terminal import excerpt
from moot.cli.verdict_view import findings
from moot.files import Item
from moot.types.verdict import Settlement
from moot.types.vocabulary import Decision


def draw(item: Item[object], result: Settlement, /, *, ascii_only: bool) -> RenderableType:
    colour = COLOURS[result.decision]
    answer = excerpt(result.answer, 120) if result.decision == "accept" else "no answer"
    headline = Text.assemble((result.decision.upper(), f"bold {colour}"), "   ", (answer, "bold"))
    checked: list[RenderableType] = [findings(result.verdict), Text()] if result.verdict else []
    points = result.points or result.consensus.points
    votes = standings(result.consensus, points, "blue", ascii_only)
    return card(item, colour, votes, Text(), *checked, headline, bullets(result.reasons, colour, ascii_only))


def summary() -> Counts:
    return Counts("panel", "checked", {"Decision": get_args(Decision), "Majority": ["overruled"]})
