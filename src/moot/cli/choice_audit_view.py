"""Explain an audit of choices and concerns."""

from itertools import islice

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.drawing import bar, bullets, figures, grid, short_names
from moot.cli.terminal import Terminal, excerpt
from moot.report.text import counted, some_names
from moot.types.choice_audit import ChoiceAudit, Interval

_MAX_TASKS = 10
_TASK_WIDTH = 21
_POSITIONS = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500)


def show_choice_audit(audit: ChoiceAudit) -> None:
    terminal = Terminal()
    ascii_only = terminal.options.ascii_only
    parts: list[RenderableType] = [Text(excerpt(audit.finding, 400), "bold")]
    if audit.notes:
        parts.append(bullets(audit.notes, "yellow", ascii_only))
    parts += [Text(), _conditions(audit), Text()]
    if audit.concepts:
        parts += [_marginals(audit, ascii_only), Text()]
    parts += [_tasks(audit), Text()]
    if (shared := _most_shared(audit)).rows:
        parts += [Text("Most shared concerns", "bold"), shared, Text()]
    terminal.print(*parts, Text(_overall(audit), "dim"), sep="\n")


def _figure(value: float | None, interval: Interval | None, form: str) -> Text:
    if value is None:
        return Text("-", "dim")
    return Text.assemble(
        f"{value:{form}}", (f" ({interval[0]:{form}}-{interval[1]:{form}})" if interval else "", "dim")
    )


def _conditions(audit: ChoiceAudit) -> Table:
    concern_headings = ["Overlap", "Concerns"] if audit.concepts else []
    table = figures("Condition", "Agents", "Same choice", "Chance", *concern_headings)
    for found in audit.per_condition.values():
        concerns = [
            _figure(found.concern_overlap, found.intervals.concern_overlap, ".2f"),
            _figure(found.mean_union_size, found.intervals.mean_union_size, ".1f"),
        ]
        table.add_row(
            Text(excerpt(found.name, 70), "cyan"),
            f"{found.agents:,}",
            _figure(found.choice_agreement, found.intervals.choice_agreement, ".0%"),
            _figure(found.chance_agreement, None, ".0%"),
            *(concerns if audit.concepts else []),
        )
    return table


def _marginals(audit: ChoiceAudit, ascii_only: bool) -> Table:
    table = figures("New concerns a task", "Agent", "Adds", "")
    most = max(found.marginal_concerns_by_position[0] for found in audit.per_condition.values())
    for found in audit.per_condition.values():
        for position in (*(position for position in _POSITIONS if position < found.agents), found.agents):
            added = found.marginal_concerns_by_position[position - 1]
            table.add_row(
                Text(excerpt(found.name, 40) if position == 1 else "", "cyan"),
                f"{position:,}",
                _figure(added, found.intervals.marginal_concerns_by_position[position - 1], ".2f"),
                bar(round(added / most, 2), "blue", ascii_only, 20),
            )
    return table


def _tasks(audit: ChoiceAudit) -> Table:
    concern_headings = ["Concerns"] if audit.concepts else []
    table = figures("Task", "Choices", "Same choice", *concern_headings)
    for task, found in islice(audit.per_task.items(), _MAX_TASKS):
        choices = " ".join(f"{excerpt(choice, 20)}:{votes}" for choice, votes in islice(found.counts.items(), 4))
        if len(found.counts) > 4:
            choices += " ..."
        table.add_row(
            Text(excerpt(task, 30), "cyan"),
            Text(choices),
            _figure(found.agreement, None, ".0%"),
            *([f"{found.union:,}"] if audit.concepts else []),
        )
    if len(audit.per_task) > _MAX_TASKS:
        table.add_row(Text(f"and {len(audit.per_task) - _MAX_TASKS:,} more", "dim"))
    return table


def _most_shared(audit: ChoiceAudit) -> Table:
    """Apart from the table of tasks, where agents' names would have no room."""
    tasks = dict(islice(audit.per_task.items(), _MAX_TASKS))
    names = short_names(agent for found in tasks.values() for agents in found.raised_by.values() for agent in agents)
    table = grid(_TASK_WIDTH, gap=2)
    for task, found in tasks.items():
        for at, concept in enumerate(found.most_shared):
            agents = some_names(found.raised_by.get(concept, ()), names.__getitem__)
            heading = Text("" if at else excerpt(task, 30), "cyan")
            table.add_row(heading, Text.assemble(f"{excerpt(concept, 70)}: ", (agents, "dim")))
    return table


def _overall(audit: ChoiceAudit) -> str:
    overall = audit.overall
    line = f"{excerpt(audit.run, 80)}: " if audit.run else ""
    line += f"{counted(overall.answers, 'answer')} on {counted(len(audit.per_task), 'task')}."
    if len(audit.per_condition) > 1 and overall.within_condition_agreement is not None:
        line += (
            f" Same choice in {overall.within_condition_agreement:.0%} of pairs within a condition, and "
            f"{overall.choice_agreement:.0%} of all pairs."
        )
    return line + (" In brackets: 95% intervals." if overall.choice_agreement_interval else "")
