"""`moot score`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, File, GateFlags, MatchFlags, ModelFlags, PanelFlags, RunFlags, TallyFlags
from moot.cli.launch import launch
from moot.types.vocabulary import Risk

if TYPE_CHECKING:
    from moot.cli.jobs import Job


def score(
    file: File = None,
    /,
    *,
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    gates: GateFlags = GateFlags(),
    models: ModelFlags = ModelFlags(),
    run: RunFlags = RunFlags(),
    fail_on_risk: Annotated[Risk | None, Parameter(group=OUTPUT, metavar="LEVEL")] = None,
) -> ExitStatus:
    """Find each panel's winning answer, how likely it is to be right, and what to do next.

    Args:
        fail_on_risk: Exit with 3 when any panel's risk is this or worse.
    """

    def job() -> "Job":
        from moot.cli.jobs import ScoreJob

        return ScoreJob(
            panels=panels, matching=matching, tally=tally, gates=gates, models=models, fail_on_risk=fail_on_risk
        )

    return launch(job, file, run)
