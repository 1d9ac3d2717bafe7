"""`moot judge`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, Encoding, ModelFlags, RunFlags


def judge(
    file: Annotated[str | None, Parameter(help="JSON or JSON Lines. Standard input when it is - or left out.")] = None,
    /,
    *,
    encoding: Encoding = "utf-8",
    models: ModelFlags = ModelFlags(),
    run: RunFlags = RunFlags(),
    gate: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Check each agent_output against its evidence, criteria and checks.

    Args:
        gate: Exit with 3 when any verdict is not pass.
    """
    from moot.cli.bulk import run_job
    from moot.cli.jobs import JudgeJob

    job = JudgeJob(models=models, encoding=encoding, gate=gate)
    return run_job(job, file, run)
