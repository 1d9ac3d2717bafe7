"""`moot score`, and `moot settle`, which goes on from it."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.flags import (
    OUTPUT,
    SCORING,
    File,
    InputFlags,
    MatchFlags,
    ModelFlags,
    PanelFlags,
    ReportFlags,
    RunFlags,
    TallyFlags,
)
from moot.cli.launch import launch
from moot.cli.shell import ExitStatus
from moot.types.vocabulary import Risk

if TYPE_CHECKING:
    from moot.cli.jobs import Job


def score(
    file: File = None,
    /,
    *,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    models: ModelFlags = ModelFlags(),
    run: RunFlags = RunFlags(),
    report: ReportFlags = ReportFlags(),
    fail_on_risk: Annotated[Risk | None, Parameter(group=OUTPUT, metavar="LEVEL")] = None,
) -> ExitStatus:
    """Find each panel's winning answer, how likely it is to be right, and what to do next.

    Args:
        fail_on_risk: Exit with 3 when any panel's risk is this or worse.
    """

    def job() -> "Job":
        from moot.cli.jobs import ScoreJob

        return ScoreJob(
            panels=panels, matching=matching, tally=tally, reading=reading, models=models, fail_on_risk=fail_on_risk
        )

    return launch(job, file, run, report)


def settle(
    file: File = None,
    /,
    *,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    trust_low_risk: Annotated[bool, Parameter(group=SCORING, show_default=False)] = False,
    models: ModelFlags = ModelFlags(),
    run: RunFlags = RunFlags(),
    gate: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Score each panel, then check its answers against its evidence.

    Args:
        trust_low_risk: Skip the evidence where the vote alone is accepted.
        gate: Exit with 3 when any panel is left unsettled.
    """

    def job() -> "Job":
        from moot.cli.jobs import SettleJob

        return SettleJob(
            panels=panels,
            matching=matching,
            tally=tally,
            reading=reading,
            models=models,
            trust_low_risk=trust_low_risk,
            gate=gate,
        )

    return launch(job, file, run)
