"""Start a job. Helpers that are sure to be needed start once moot is loaded, and before any file is open."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from moot.batch.cores import collect_less_often, other_cores, usable_cores
from moot.cli.flags import ReportFlags, RunFlags
from moot.cli.shell import ExitStatus
from moot.errors import UsageError

if TYPE_CHECKING:
    from moot.cli.jobs import Job

MAX_JOBS = 256
SURELY_LONG_BYTES = 10_000_000


def launch(
    make_job: Callable[[], "Job"], file: str | None, flags: RunFlags, report: ReportFlags = ReportFlags()
) -> ExitStatus:
    if flags.jobs is not None and (flags.cluster or not 1 <= flags.jobs <= MAX_JOBS):
        raise UsageError(f"--jobs should be from 1 to {MAX_JOBS}, and does not go with --cluster")
    collect_less_often()  # Before the imports, which it speeds up too.
    is_long = file and not flags.cluster and Path(file).is_file() and Path(file).stat().st_size >= SURELY_LONG_BYTES
    count = (flags.jobs or (usable_cores() if is_long else 1)) - 1
    from moot.cli.bulk import run_job

    with other_cores(count, may_fork=True) if count else nullcontext() as helpers:
        return run_job(make_job(), file, flags, report, helpers)
