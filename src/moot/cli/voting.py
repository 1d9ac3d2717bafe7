"""Run `moot vote` on one task or on many, with its output, progress and exit status."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from moot.api.panel import Panel
from moot.api.task_lists import open_batch
from moot.batch.outages import outage_in
from moot.batch.shared_fields import with_shared
from moot.batch.votes import OVER_BUDGET, Batch
from moot.cli.runner import JsonLines, Output, json_line
from moot.cli.shell import ExitStatus, say
from moot.errors import UsageError
from moot.files import Item
from moot.files.layout import TableLayout
from moot.files.tasks import TaskRow, read_tasks
from moot.threads import background_loop
from moot.types.conversation import Conversation
from moot.types.panel import RecordedPanel

_SECONDS_BETWEEN_LINES = 10


def vote_once(panel: Panel, task: str, fields: dict[str, Any], output: Output, page: Output | None) -> ExitStatus:
    # What seats print must not end up among the results.
    with redirect_stdout(sys.stderr), background_loop() as loop:
        result, record = asyncio.run_coroutine_threadsafe(panel.vote_and_record(task, fields), loop).result()
    for each in filter(None, (output, page)):
        each.add(Item(0, data=record), Item(0, data=result))
        each.finish()
    if outage := outage_in(result, record.quorum):
        say(outage)
    if result.stops_the_pipeline:
        return ExitStatus.GATE_FAILED
    return ExitStatus.ITEMS_FAILED if outage else ExitStatus.DONE


def vote_on_file(
    panel: Panel,
    file: str,
    shared: dict[str, Any],
    output: Output,
    history: Path | None,
    *,
    page: Output | None,
    concurrency: int,
    encoding: str,
    layout: TableLayout,
) -> ExitStatus:
    try:
        tasks = [item.then(partial(with_shared, shared)) for item in read_tasks(file, encoding=encoding, layout=layout)]
    except UsageError as error:
        raise UsageError(str(error), field="--tasks") from None
    status, stdout, no_quorum = ExitStatus.DONE, sys.stdout, 0
    with ExitStack() as stack:
        batch = stack.enter_context(open_batch(panel, tasks, history))
        if batch.resumed:
            say(f"{batch.resumed:,} of {len(tasks):,} tasks are already in {history}")
        stack.enter_context(redirect_stdout(sys.stderr))
        draw_bar = sys.stderr.isatty() and not (output.streams and stdout.isatty())
        progress = stack.enter_context(_bar(len(tasks), batch.resumed)) if draw_bar else _lines(len(tasks))
        results = stack.enter_context(closing(batch.run(concurrency, progress)))
        for index, result in enumerate(results):
            if isinstance(output, JsonLines):  # Seats are still running, so standard output stays redirected.
                print(json_line(result), file=stdout, flush=True)
            else:
                with redirect_stdout(stdout):
                    output.add(tasks[index].then(_unanswered), result)
            if page:
                page.add(Item(result.line, data=batch.record(index) if result.data else None), result)
            no_quorum += bool(result.data and result.data.status == "no_quorum")
            if result.data is None:
                status = max(status, ExitStatus.ITEMS_FAILED)
            elif result.data.stops_the_pipeline:
                status = ExitStatus.GATE_FAILED
    output.finish()
    if page:
        page.finish()
    if no_quorum:
        say(f"{no_quorum:,} missed their quorum, since too many seats replied without a vote")
    if batch.unfinished:
        _say_what_is_unfinished(batch, len(tasks), history)
    say(f"{batch.finished:,} of {len(tasks):,} tasks finished" + (f", in {history}" if history else ""))
    return ExitStatus.GATE_FAILED if batch.has_veto else status


def _say_what_is_unfinished(batch: Batch, total: int, history: Path | None) -> None:
    causes = "; ".join(f"for {count:,}, {cause}" for cause, count in batch.unfinished.most_common())
    say(f"{batch.unfinished.total():,} of {total:,} tasks are unfinished: {causes}")
    if batch.first_fault:
        say(f"the first fault: {batch.first_fault}")
    if history:
        anew = ", with the whole budget anew" if OVER_BUDGET in batch.unfinished else ""
        say(f"the same command asks only the seats that have not replied{anew}")
    else:
        say("with -o FILE, replies are kept, and the same command asks only the seats that have not replied")


def _unanswered(task: TaskRow) -> RecordedPanel:
    """Enough of a panel to head its drawing."""
    text = task["task"] if isinstance(task["task"], str) else Conversation(task["task"]).task
    return RecordedPanel.model_construct(task=text, answers=())


def _lines(total: int) -> Callable[[int], None]:
    """Progress for a log."""
    last = time.monotonic()

    def report(ended: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{ended:,} of {total:,} tasks")

    return report


@contextmanager
def _bar(total: int, resumed: int) -> Iterator[Callable[[int], None]]:
    from rich import progress
    from rich.console import Console

    columns = progress.MofNCompleteColumn(), progress.BarColumn(), progress.TimeRemainingColumn()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        row = bar.add_task("", total=total, completed=resumed)
        yield lambda ended: bar.update(row, completed=ended)
