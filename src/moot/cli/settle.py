"""`moot settle`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import (
    OUTPUT,
    SCORING,
    File,
    GateFlags,
    MatchFlags,
    ModelFlags,
    PanelFlags,
    RunFlags,
    TallyFlags,
)
from moot.cli.launch import launch

if TYPE_CHECKING:
    from moot.cli.jobs import Job


def settle(
    file: File = None,
    /,
    *,
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    trust_low_risk: Annotated[bool, Parameter(group=SCORING, show_default=False)] = False,
    gates: GateFlags = GateFlags(),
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
            gates=gates,
            models=models,
            trust_low_risk=trust_low_risk,
            gate=gate,
        )

    return launch(job, file, run)
