"""`moot vote`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from moot.cli.flags import INPUT, OUTPUT, SCORING, ColumnFlags, Details, Encoding, JsonFlag, PanelFlags, ReportFlags
from moot.cli.shell import ExitStatus
from moot.errors import UsageError

InputFile = Annotated[str | None, Parameter(group=INPUT, metavar="FILE", allow_leading_hyphen=True)]


def vote(
    panel: Path,
    task: str | None = None,
    /,
    *,
    tasks: InputFile = None,
    context: InputFile = None,
    schema: InputFile = None,
    concerns: Annotated[bool, Parameter(group=INPUT, show_default=False)] = False,
    concurrency: Annotated[int, Parameter(group=INPUT, metavar="N")] = 4,
    encoding: Encoding = "utf-8",
    table: ColumnFlags = ColumnFlags(),
    settings: PanelFlags = PanelFlags(),
    profile: Annotated[Path | None, Parameter(group=SCORING, metavar="FILE")] = None,
    stop_early: Annotated[bool | None, Parameter(group=SCORING, negative="--no-stop-early")] = None,
    verify: Annotated[str | None, Parameter(group=SCORING, metavar="COMMAND")] = None,
    verify_timeout: Annotated[float | None, Parameter(group=SCORING, metavar="SECONDS")] = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"], group=OUTPUT, metavar="FILE")] = None,
    json: JsonFlag = False,
    details: Details = False,
    report: ReportFlags = ReportFlags(),
) -> ExitStatus:
    """Ask a panel's seats, blind and at once, and score their replies. Flags win over the panel file.

    Args:
        panel: A TOML file of seats. moot init writes one.
        task: What to ask.
        tasks: Many tasks: JSON, JSON Lines, a table with a task column, or a task a line. - is standard input.
        context: Text or JSON that every seat is shown, such as a diff. - is standard input.
        schema: A JSON schema that replies must fit.
        concerns: Have seats state their worries too, for moot audit.
        concurrency: How many tasks are asked at once.
        profile: Weights, calibration and an asking order, from moot fit.
        stop_early: Stop asking once the winner is settled. With a profile, this is the default.
        verify: Your own command that checks a candidate, in the file that {} stands for. Exit status 0 passes it.
        verify_timeout: The time that it has for each candidate (60).
        output: With --tasks, keep each vote here as JSON Lines. The same command goes on from it.
    """
    from moot.api.panel import Panel
    from moot.batch.shared_fields import read_shared_fields
    from moot.batch.votes import MAX_CONCURRENCY
    from moot.cli.runner import choose_output, choose_page, refuse_overwriting
    from moot.cli.voting import vote_on_file, vote_once
    from moot.files.panel_file import read_panel_file
    from moot.files.results import refuse_another_format

    if (task is None) == (tasks is None):
        raise UsageError("give one task in quotes, or a file of them with --tasks")
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise UsageError(f"--concurrency should be from 1 to {MAX_CONCURRENCY}")
    if [tasks, context, schema].count("-") > 1:
        raise UsageError("only one of --tasks, --context and --schema can be standard input")
    if output and tasks is None:
        raise UsageError("-o goes with --tasks; for one task, use --json")
    if output:
        refuse_overwriting(tasks, output)
        if not output.exists():  # A stored history goes on under the name that it has.
            refuse_another_format(output, ".jsonl")
    flags: dict[str, Any] = {"profile": profile, "stop_early": stop_early, **settings.settings()}
    flags |= {"verify": verify, "verify_timeout": verify_timeout}
    keywords = read_panel_file(panel) | {name: value for name, value in flags.items() if value not in (None, [])}
    shared = read_shared_fields(context, schema, concerns=concerns, encoding=encoding)
    try:
        seated = Panel(**keywords)
    except UsageError as error:
        raise error.at(file=str(panel)) from None
    results = choose_output("consensus_view", json=json, details=details, format=report.format)
    page = choose_page(report.html, output, str(panel), *filter(None, (tasks, context, schema)))
    if tasks is None:
        return vote_once(seated, task or "", shared, results, page)
    return vote_on_file(
        seated,
        tasks,
        shared,
        results,
        output,
        page=page,
        concurrency=concurrency,
        encoding=encoding,
        layout=table.layout(),
    )
