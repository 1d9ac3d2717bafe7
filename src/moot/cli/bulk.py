"""Run a job over a file: on every core or a cluster, resumably, with its output and exit status."""

import json
import sys
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from moot.batch.checkpoint import Checkpoint, open_checkpoint
from moot.batch.cluster import cluster
from moot.batch.cores import collect_less_often, other_cores, usable_cores
from moot.batch.spread import Helpers, spread
from moot.cli.flags import ReportFlags, RunFlags
from moot.cli.jobs import Done, Job
from moot.cli.progress import Progress, size_of
from moot.cli.runner import JsonLines, choose_output, choose_page, open_input, refuse_overwriting
from moot.cli.shell import ExitStatus, say
from moot.errors import MootError, UsageError
from moot.files import Item
from moot.files.reader import Items
from moot.files.results import output_format, write_results

WORTH_HELPERS_SECONDS = 1.0
WARM_UP_ITEMS = 12
DoneItems = Generator[tuple[Item[Any], Done], None, None]


def run_job(job: Job, file: str | None, flags: RunFlags, report: ReportFlags, helpers: Helpers | None) -> ExitStatus:
    """A bad item is reported and the rest go on."""
    if flags.output:
        refuse_overwriting(file, flags.output)
        output_format(flags.output)
    _ = job.work  # A bad setting should show before anything is read or written.
    collect_less_often()
    view = choose_output(job.view, json=flags.json, details=flags.details, format=report.format)
    page = choose_page(report.html, flags.output, file)
    status, stdout = 0, sys.stdout
    with ExitStack() as stack:
        stream = stack.enter_context(open_input(file))
        checkpoint = stack.enter_context(open_checkpoint(flags.output, job.digest)) if flags.output else None
        progress = stack.enter_context(closing(Progress(stream, streams=view.streams)))
        items, fresh = job.read(stream), partial(_fresh, job, stream, flags, helpers)
        # What users' functions or libraries print must not end up among the results.
        stack.enter_context(redirect_stdout(sys.stderr))
        results = _resumed(job, items, checkpoint, fresh) if checkpoint else fresh(items)
        for item, done in stack.enter_context(closing(results)):
            if isinstance(view, JsonLines):
                print(done.json, file=stdout, flush=True)
            elif not (done.gist and view.add_gist(done.gist)):
                with redirect_stdout(stdout):
                    view.add(item.then(job.parse), _restored(job, done.json, item.line))
            if page:
                page.add(item.then(job.parse), _restored(job, done.json, item.line))
            progress.advance()
            status = max(status, done.status)
        if checkpoint and flags.output:
            _write(job, checkpoint, flags.output)
    view.finish()
    if page:
        page.finish()
    return ExitStatus(status)


def _write(job: Job, checkpoint: Checkpoint, output: Path) -> None:
    kept = f"The results are kept in {output}.partial"
    try:
        write_results(output, checkpoint.results(), job.columns, partial(_restored, job))
    except OSError as error:
        advice = "make room in its folder and in the temporary one, and the same command goes on"
        raise UsageError(f"cannot write {output}: {error.strerror or error}. {kept}; {advice}") from None
    except UsageError as error:
        other = output.with_suffix(".parquet")
        advice = f"rename that to {other}.partial, and the same command with -o {other} writes them"
        raise UsageError(f"cannot write {output}: {error}. {kept}; {advice}") from None


def _restored(job: Job, result: str, line: int = 0) -> Item[Any]:
    fields = json.loads(result)
    if "error" in fields:
        return Item(line, fields["id"], failure=MootError(fields["error"]))
    return Item(line, fields["id"], job.result_type.parse(fields))


def _resumed(job: Job, items: Items, kept: Checkpoint, fresh: Callable[[Items], DoneItems]) -> DoneItems:
    count = 0
    for item in items:
        recalled = kept.recall(item)
        # An error may have been a passing one, such as a model that could not be had.
        if recalled is None or (recalled[1] == ExitStatus.ITEMS_FAILED and job(item)[:2] != recalled):
            items = chain([item], items)
            break
        kept.keep()
        count += 1
        yield item, Done(*recalled)
    kept.drop_the_rest()
    if count:
        say(f"going on after {count:,} finished items")
    with closing(fresh(items)) as results:
        for item, done in results:
            kept.add(item, done.json, done.status)
            yield item, done


def _fresh(job: Job, stream: BinaryIO, flags: RunFlags, helpers: Helpers | None, items: Items) -> DoneItems:
    with ExitStack() as stack:
        if flags.cluster:
            helpers = stack.enter_context(cluster(flags.cluster))
        elif not (helpers or flags.jobs):
            proved_long = yield from _until_it_proves_long(job, items, stream)
            if proved_long and (count := usable_cores() - 1):
                helpers = stack.enter_context(other_cores(count))
        yield from spread(job, items, helpers) if helpers else ((item, job(item)) for item in items)


def _until_it_proves_long(job: Job, items: Items, stream: BinaryIO) -> Generator[tuple[Item[Any], Done], None, bool]:
    """Helpers take time to start, and would hold back a slow pipe's results, so only a long file gets them."""
    size, spent, slowest = size_of(stream), 0.0, 0.0
    start = stream.tell() if size else 0
    for count, item in enumerate(items, 1):
        started = time.perf_counter()
        yield item, job(item)
        took = time.perf_counter() - started
        # The slowest item is left out, as it may have loaded a model.
        spent, slowest = spent + min(took, slowest), max(took, slowest)
        if size and count >= WARM_UP_ITEMS:
            read = max(stream.tell() - start, 1)
            if spent * max((size - start - read) / read, 1) > WORTH_HELPERS_SECONDS:
                return True
    return False
