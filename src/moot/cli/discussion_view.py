"""A discussion in the terminal: as it runs, and what it came to."""

import sys
from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from moot.cli.drawing import COLOURS, bar, bullets, grid
from moot.cli.terminal import Terminal, excerpt
from moot.report.text import counted
from moot.types.deliberation import BLIND_FRAME, Deliberation, FrameSummary, Turn
from moot.types.discussion import MOST_POINTS, Convergence

MOST_LISTED = 6
_DRAWS_ON = {
    "several_posts": "It draws on several earlier posts.",
    "one_post": "It repeats one earlier post.",
    "no_post": "Its words come from no earlier post.",
}


def show_progress(event: Turn | FrameSummary) -> None:
    """On standard error: a line a frame and a failure, and on a terminal a line a post too."""
    if isinstance(event, FrameSummary):
        line = f"Frame {event.number}: {counted(event.posts, 'post')}, score {event.score}"
        sides = Counter(f"P{each.position}" if each.position else each.kind for each in event.stances.values())
        line += "".join(f"; {side}: {number}" for side, number in sides.most_common())
    elif event.answer.status:
        line = f"  {excerpt(event.answer.error or f'{event.agent}: {event.answer.status}', 300)}"
    elif sys.stderr.isatty():
        place = "blind" if event.frame == BLIND_FRAME else f"#{event.number}"
        line = f"  {place} {excerpt(event.agent, 24)}: {excerpt(event.text or '', 70)}"
    else:
        return
    print(line, file=sys.stderr, flush=True)


def show_convergence(result: Convergence) -> None:
    terminal = Terminal()
    ascii_only = terminal.options.ascii_only
    colour = "green" if result.resolved else "yellow"
    terminal.print(Text(f"{'Resolved' if result.resolved else 'Not resolved'}, score {result.score}", f"bold {colour}"))
    if result.synthesis and result.draws_on:
        terminal.print(f"{'Synthesis' if result.resolved else 'Leading position'}: {excerpt(result.synthesis, 700)}")
        sources = ", ".join(dict.fromkeys(f"{each.agent} (#{each.discussion})" for each in result.sources))
        terminal.print(excerpt(f"Draws on {sources}.", 300) if sources else _DRAWS_ON[result.draws_on], style="dim")
    parts = grid(18, 12)
    for name, points in result.components:
        most = MOST_POINTS[name]
        parts.add_row(name.replace("_", " "), bar(points / most, colour, ascii_only), f"{points:.0f} of {most}")
    terminal.print(parts)
    _section(terminal, "Missing", result.missing)
    _section(terminal, "Notes", result.notes)
    camps = (f"{counted(len(camp.agents), 'agent')}: {excerpt(camp.synthesis, 170)}" for camp in result.camps)
    _section(terminal, "Camps", camps if len(result.camps) > 1 else ())
    objections = (
        f"{each.agent} ({'answered' if each.answered else 'unanswered'}): {each.text}"
        for each in result.dissent
        if each.kind == "objection"
    )
    _section(terminal, "Objections", objections)
    reasons = Counter(signal.reason for signal in result.signals if signal.reason)
    _section(terminal, "Not counted", (f"{number}: {reason}" for reason, number in reasons.most_common()))
    if unknown := sorted({ref for signal in result.signals for ref in signal.unknown_refs}):
        terminal.print(excerpt(f"References to threads that are not here: #{', #'.join(map(str, unknown))}", 300))


def show_deliberation(result: Deliberation) -> None:
    show_convergence(result.convergence)
    terminal, blind = Terminal(), result.blind_vote
    camps = (f"{counted(cluster.size, 'agent')}: {excerpt(cluster.value, 120)}" for cluster in blind.clusters)
    _section(terminal, "Blind vote", camps)
    moves = (f"{move.agent}: {move.reason or 'gave no reason'}" for move in result.moves if move.moved)
    _section(terminal, "Moved", moves)
    risk = result.false_consensus_risk
    terminal.print(Text.assemble(("\nFalse-consensus risk: ", "bold"), (risk, f"bold {COLOURS[risk]}")))
    reasons = result.reasons if result.resolved else result.reasons[:1]
    terminal.print(bullets(reasons, "dim", terminal.options.ascii_only))
    spent = f"{counted(len(result.frames), 'frame')}, {counted(result.usage.calls, 'call')}"
    spent += "" if result.usage.cost is None else f", cost {result.usage.cost:.4f}"
    terminal.print(f"{spent}. Transcript: {excerpt(result.transcript, 400)}", style="dim", soft_wrap=True)
    terminal.print(f"Memory: {excerpt(result.memory or 'none', 400)}", style="dim", soft_wrap=True)


def _section(terminal: Terminal, title: str, lines: Iterable[str]) -> None:
    if listed := list(lines):
        shown = listed[:MOST_LISTED]
        if len(listed) > MOST_LISTED:
            shown.append(f"and {len(listed) - MOST_LISTED} more; --json has them all")
        terminal.print(f"\n{title}", style="bold")
        terminal.print(bullets(shown, "dim", terminal.options.ascii_only))
