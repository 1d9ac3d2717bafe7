"""`moot deliberate`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.converge import MustResolve
from moot.cli.flags import INPUT, OUTPUT, ThresholdFlags, listed
from moot.cli.one_result import OneJson, PageFlag, check_page, print_json, write_page
from moot.cli.shell import ExitStatus
from moot.errors import UsageError


def deliberate(
    panel: Path,
    question: str,
    /,
    *,
    context: Annotated[str | None, Parameter(group=INPUT, metavar="FILE", allow_leading_hyphen=True)] = None,
    frames: Annotated[int, Parameter(group=INPUT, metavar="N")] = 8,
    channels: Annotated[list[str] | None, Parameter(group=INPUT, metavar="A,B")] = None,
    archetypes: Annotated[Path | None, Parameter(group=INPUT, metavar="FILE")] = None,
    cast: Annotated[list[str] | None, Parameter(group=INPUT, metavar="SEAT=ARCHETYPE")] = None,
    no_contrarian: Annotated[bool, Parameter(group=INPUT, show_default=False)] = False,
    memory: Annotated[Path | None, Parameter(group=INPUT, metavar="FOLDER")] = None,
    no_memory: Annotated[bool, Parameter(group=INPUT, show_default=False)] = False,
    context_chars: Annotated[int, Parameter(group=INPUT, metavar="N")] = 12_000,
    thresholds: ThresholdFlags = ThresholdFlags(),
    must_resolve: MustResolve = False,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"], group=OUTPUT, metavar="FILE")] = None,
    html: PageFlag = None,
    json: OneJson = False,
) -> ExitStatus:
    """Take a blind vote, then have the seats discuss the question. After a kill, the same command goes on.

    Args:
        panel: A TOML file of seats. moot init writes one.
        question: What to discuss.
        context: Text or JSON that every seat is shown.
        frames: The most rounds. Signals count from the fifth.
        channels: Where seats post. By default: general, evidence, risks.
        archetypes: A TOML file of more archetypes.
        cast: Give a seat an archetype.
        no_contrarian: Do without the contrarian.
        memory: Where the agents' memory files are. By default, a folder for this panel file alone.
        no_memory: Neither read nor write memory files.
        context_chars: The most that a seat is shown of the discussion.
        output: The transcript. By default, under MOOT_HOME.
    """
    from moot.api import deliberating
    from moot.api.panel import Panel
    from moot.batch.shared_fields import read_shared_fields
    from moot.cli.discussion_view import show_deliberation, show_progress

    if html:
        check_page(html, panel, output, archetypes, context)
    castings = [entry.rpartition("=") for entry in listed(cast)]
    if not all(sign for _, sign, _ in castings):
        raise UsageError("--cast takes SEAT=ARCHETYPE")
    seated = Panel.load(panel)
    with redirect_stdout(sys.stderr):
        result = deliberating.deliberate(
            seated,
            question,
            context=read_shared_fields(context, None, concerns=False, encoding="utf-8").get("context"),
            frames=frames,
            channels=listed(channels) or deliberating.CHANNELS,
            transcript=output,
            memory=False if no_memory else memory or True,
            archetypes=archetypes,
            cast={seat.strip(): archetype.strip() for seat, _, archetype in castings},
            contrarian=not no_contrarian,
            context_chars=context_chars,
            on_progress=show_progress,
            **thresholds.settings(),
        )
    if html:
        from moot.report.discussion_page import deliberation_page

        write_page(html, deliberation_page(result))
    if json:
        print_json(result)
    else:
        show_deliberation(result)
    if must_resolve and not result.resolved:
        return ExitStatus.GATE_FAILED
    return ExitStatus.ITEMS_FAILED if result.stopped == "no_replies" else ExitStatus.DONE
