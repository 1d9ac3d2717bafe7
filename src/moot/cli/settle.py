"""`moot settle`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import (
    OUTPUT,
    SCORING,
    Details,
    File,
    GateFlags,
    Json,
    MatchFlags,
    ModelFlags,
    PanelFlags,
    TallyFlags,
)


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
    json: Json = False,
    details: Details = False,
    gate: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Score each panel, then check its answers against its evidence.

    Args:
        trust_low_risk: Skip the evidence where the vote alone is accepted.
        gate: Exit with 3 when any panel is left unsettled.
    """
    from moot.api.judging import settle_panel
    from moot.api.scoring import Scorer
    from moot.cli.runner import choose_output, run

    scorer = Scorer(
        **(panels.settings() | gates.settings() | matching.settings() | tally.settings() | models.settings())
    )
    return run(
        file,
        read=panels.read,
        work=lambda panel: settle_panel(panel, scorer, trust_low_risk=trust_low_risk),
        output=choose_output("settlement_view", json=json, details=details),
        passes=lambda result: (
            result.decision == "accept"
            or not (gate or result.consensus.passed is not None or result.consensus.vetoed_by)
        ),
    )
