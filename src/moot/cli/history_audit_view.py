"""Draw the audit of a history."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.choice_audit_view import show_choice_audit
from moot.cli.drawing import NAME_WIDTH, bar, figures, short_names
from moot.cli.terminal import Terminal, excerpt
from moot.report.audit_page import best_first
from moot.report.text import as_expected, as_written, counted, some_names
from moot.types.audit import HistoryAudit

_MAX_AGENTS = 50
_MAX_LISTED = 3


def show_history_audit(audit: HistoryAudit) -> None:
    terminal = Terminal()
    rated = any(agent.harshness is not None for agent in audit.agents)
    width = min(NAME_WIDTH, terminal.width // (3 if rated else 2))  # The figures need the rest of a row.
    names = short_names((agent.agent_id for agent in audit.agents), width)
    parts: list[RenderableType] = [Text(excerpt(audit.finding, 300), "bold")]
    if len(audit.recommended) > 1:
        advice = "Keep" if audit.measure == "accuracy" else "The same results from"
        parts.append(Text(f"{advice}: {', '.join(names[id] for id in audit.recommended)}", "green"))
    parts += [Text(excerpt(note, 600), "yellow") for note in audit.notes]
    parts += [Text(f"Echo each other: {some_names(group, names.__getitem__)}") for group in audit.echo_groups[:10]]
    if audit.panel and audit.best_agent and audit.majority:
        scores = f"best member {audit.best_agent.value:.1%}, plain majority {audit.majority.value:.1%}"
        parts.append(Text(f"Right on held-out rows: weighted panel {audit.panel.value:.1%}, {scores}."))
    if audit.alpha is not None:
        parts.append(Text(f"Krippendorff's alpha (ordinal): {audit.alpha:.2f}"))
    parts += [Text(), _agents(audit, names, rated=rated), Text(), _sizes(audit, terminal.options.ascii_only), Text()]
    for pair in audit.pairs[:_MAX_LISTED]:
        mistakes = "" if pair.same_mistake is None else f", and share {pair.same_mistake:.0%} of their mistakes"
        first, second = pair.agents
        parts.append(Text(f"{names[first]} and {names[second]} agree on {pair.agreement:.0%}{mistakes}."))
    if audit.unanimous_wrong:
        parts += [Text(), Text(f"Unanimous and wrong on {counted(audit.unanimous_wrong, 'panel')}, such as:", "red")]
    for mistake in audit.unanimous_mistakes[:_MAX_LISTED]:
        expected = (
            "" if mistake.expected is None else f", not {excerpt(as_expected(mistake.expected, mistake.value), 40)}"
        )
        name = excerpt(mistake.task if mistake.id is None else mistake.id, 40)
        parts.append(Text(f"  {name}: {mistake.agents} agents said {excerpt(as_written(mistake.value), 30)}{expected}"))
    terminal.print(*parts, Text(f"{counted(audit.panels, 'panel')}, {audit.labelled:,} labelled.", "dim"), sep="\n")
    if audit.concerns:
        terminal.print(Text(), Text("Concerns", "bold underline"), sep="\n")
        show_choice_audit(audit.concerns)


def _agents(audit: HistoryAudit, names: dict[str, str], *, rated: bool) -> Table:
    labelled = audit.measure == "accuracy"
    headings = ["Agent", "Tasks"]
    if labelled:
        headings.append("Right")
    if rated:
        headings += ["Harshness", "Correlation"]
    table = figures(*headings, "Points lost without it", "")
    table.columns[0].no_wrap = True
    ranked = best_first(audit)
    for agent in ranked[:_MAX_AGENTS]:
        cells = [f"{agent.tasks:,}"]
        if labelled:
            cells.append(f"{agent.accuracy.value:.1%}" if agent.accuracy else "")
        if rated:
            cells += ["" if figure is None else f"{figure:+.2f}" for figure in (agent.harshness, agent.correlation)]
        standing = "keep" if agent.agent_id in audit.recommended else "random" if agent.random else ""
        table.add_row(Text(names[agent.agent_id], "cyan"), *cells, f"{100 * agent.loss_without:+.1f}", standing)
    if len(ranked) > _MAX_AGENTS:
        table.add_row(Text(f"and {len(ranked) - _MAX_AGENTS:,} more", "dim"))
    return table


def _sizes(audit: HistoryAudit, ascii_only: bool) -> Table:
    table = figures(
        "Best seats", "Right" if audit.measure == "accuracy" else "Same result", "", "Majority of any seats"
    )
    for point in audit.by_size:
        if point.size in (1, 2, 3, 5, 8, len(audit.recommended), audit.seats):
            share = bar(point.measure.value, "blue", ascii_only, 24)
            table.add_row(str(point.size), f"{point.measure.value:.1%}", share, f"{point.majority:.1%}")
    return table
