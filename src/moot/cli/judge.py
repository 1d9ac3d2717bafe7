"""`moot judge`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.flags import OUTPUT, File, InputFlags, ModelFlags, RunFlags
from moot.cli.launch import launch
from moot.cli.shell import ExitStatus

if TYPE_CHECKING:
    from moot.cli.jobs import Job


def judge(
    file: File = None,
    /,
    *,
    reading: InputFlags = InputFlags(),
    models: ModelFlags = ModelFlags(),
    run: RunFlags = RunFlags(),
    gate: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Check each agent_output against its evidence, criteria and checks.

    Args:
        gate: Exit with 3 when any verdict is not pass.
    """

    def job() -> "Job":
        from moot.cli.jobs import JudgeJob

        return JudgeJob(models=models, reading=reading, gate=gate)

    return launch(job, file, run)
