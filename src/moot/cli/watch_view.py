"""Say how a certificate stands."""

from rich.console import RenderableType
from rich.text import Text

from moot.cli.drawing import figures, short_names
from moot.cli.terminal import Terminal, excerpt
from moot.report.text import counted
from moot.types.watch import Watch

_STYLES = {"holds": "bold green", "suspended": "bold red", "none": "bold"}
_MOST_LINES = 50


def show_watch(found: Watch) -> None:
    parts: list[RenderableType] = [Text(excerpt(found.reason, 600), _STYLES.get(found.certificate, "bold yellow"))]
    counts = f"{found.accepted:,} confident enough; {found.reported:,} of those labelled, and {found.wrong:,} wrong"
    parts.append(Text(f"{counted(found.panels, 'panel')}{f', {counts}' if found.max_error else ''}."))
    if error := found.observed_error:
        parts.append(Text(f"Observed error: {error.value:.1%} (95% interval {error.low:.1%} to {error.high:.1%})."))
    shifts = [Text(f"Shift: {excerpt(shift.text, 200)}", "yellow") for shift in found.shifts[:_MOST_LINES]]
    table = figures("Agent", "Asked", "No vote", "Outvoted", "Right")
    names = short_names(agent.agent_id for agent in found.agents)
    for agent in found.agents[:_MOST_LINES]:
        shares = ("?" if share is None else f"{share:.1%}" for share in (agent.silence, agent.dissent, agent.accuracy))
        table.add_row(Text(names[agent.agent_id], "cyan"), f"{agent.asked:,}", *shares)
    Terminal().print(*parts, Text(), *(shifts or [Text("No shift in habits shows.")]), Text(), table, sep="\n")
