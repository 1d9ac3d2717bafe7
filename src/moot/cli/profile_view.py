"""Explain a fitted profile."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.drawing import bar, figures, short_names
from moot.cli.terminal import Terminal, excerpt
from moot.report.text import counted
from moot.types.certificate import Certificate, written_bound
from moot.types.profile import Profile

_MAX_AGENTS = 50


def show_profile(profile: Profile, path: str) -> None:
    terminal, report = Terminal(), profile.report
    parts: list[RenderableType] = [
        Text(excerpt(finding, 400), "" if at else "bold") for at, finding in enumerate(report.findings)
    ]
    parts += [Text(), _agents(profile, terminal.options.ascii_only), Text()]
    if report.moot:
        table = figures(f"On held-out {'fields' if profile.unit == 'fields' else 'panels'}", "Right", "95% interval")
        estimates = {
            "moot": report.moot,
            "moot, stopping early": report.stopped_early,
            "Majority": report.majority,
            "Best single agent": report.best_agent,
        }
        for name, found in estimates.items():
            if found:
                table.add_row(name, f"{found.value:.1%}", f"{found.low:.1%} to {found.high:.1%}")
        parts += [table, Text()]
    cost = "" if report.cost_saved is None else f" and {report.cost_saved:.0%} of the cost"
    if profile.unit == "answers":
        parts.append(Text(f"Stopping early saves {report.calls_saved:.0%} of the calls{cost}."))
    if profile.certificate:
        parts += _certificate(profile.certificate)
    used = f"{counted(report.panels, 'panel')}, {report.labelled:,} labelled"
    if profile.certificate and profile.certificate.rows:
        used += f"; {profile.certificate.rows:,} more went to the certificate"
    terminal.print(*parts, Text(f"Wrote {excerpt(path, 200)}, fitted on {used}.", "dim"), sep="\n")


def _agents(profile: Profile, ascii_only: bool) -> Table:
    priced = any(agent.cost is not None for agent in profile.agents)
    accuracy = "Right" if profile.basis == "labels" else "Estimated"
    headings = ["Agent, in asking order", "Tasks", accuracy]
    if profile.unit == "ratings":
        headings.append("Harshness")
    if priced:
        headings.append("Cost")
    table = figures(*headings, "Weight", "")
    heaviest = max(agent.weight for agent in profile.agents)
    names = short_names(agent.agent_id for agent in profile.agents)
    for agent in profile.agents[:_MAX_AGENTS]:
        optional_cells = []
        if agent.rating:
            optional_cells.append(f"{agent.rating.harshness:+.2f}")
        if priced:
            optional_cells.append("?" if agent.cost is None else f"{agent.cost:.3g}")
        share = bar(round(agent.weight / heaviest, 2), "blue", ascii_only)
        table.add_row(
            Text(names[agent.agent_id], "cyan"),
            f"{agent.tasks:,}",
            f"{agent.accuracy:.1%}",
            *optional_cells,
            f"{agent.weight:.2f}",
            share,
        )
    if len(profile.agents) > _MAX_AGENTS:
        table.add_row(Text(f"and {len(profile.agents) - _MAX_AGENTS:,} more", "dim"))
    return table


def _certificate(certificate: Certificate) -> list[RenderableType]:
    promise = f"at most {written_bound(certificate.max_error)} of accepted answers wrong, at 95% confidence"
    lines: list[RenderableType] = [Text(), Text(f"Certificate: {promise}", "bold")]
    if certificate.suspended:
        return [*lines, Text(f"Suspended, so nothing is accepted: {certificate.suspended}.", "red"), Text()]
    for mode, bound in (("All seats", certificate.all_seats), ("Early stop", certificate.early_stop)):
        if bound.threshold is None:
            lines.append(Text(f"{mode}: not earned, so nothing is accepted. Why: {bound.why_not}.", "yellow"))
        else:
            seen = f"{bound.accepted / certificate.rows:.0%} of panels, with {bound.wrong} wrong of {bound.accepted:,}"
            lines.append(Text(f"{mode}: accepts from {max(bound.threshold, 0.5):.1%} confidence: {seen}.", "green"))
    return [*lines, Text()]
