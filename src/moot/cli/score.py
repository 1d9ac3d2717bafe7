"""`moot score`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, File, GateFlags, MatchFlags, ModelFlags, PanelFlags, RunFlags, TallyFlags
from moot.types.vocabulary import Risk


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
    from moot.cli.bulk import run_job
    from moot.cli.jobs import ScoreJob

    job = ScoreJob(panels=panels, matching=matching, tally=tally, gates=gates, models=models, fail_on_risk=fail_on_risk)
    return run_job(job, file, run)
