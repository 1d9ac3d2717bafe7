"""`moot score`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, Details, File, Json, MatchFlags, ModelFlags, PanelFlags, TallyFlags
from moot.types.vocabulary import RISK_ORDER, Risk


def score(
    file: File = None,
    /,
    *,
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    models: ModelFlags = ModelFlags(),
    json: Json = False,
    details: Details = False,
    fail_on_risk: Annotated[Risk | None, Parameter(group=OUTPUT, metavar="LEVEL")] = None,
) -> ExitStatus:
    """Find each panel's winning answer, how likely it is to be right, and what to do next.

    Args:
        fail_on_risk: Exit with 3 when any panel's risk is this or worse.
    """
    from moot.api.scoring import Scorer
    from moot.cli.runner import choose_output, run

    scorer = Scorer(**(matching.settings() | tally.settings() | models.settings()))
    return run(
        file,
        read=panels.read,
        work=scorer.score,
        output=choose_output("consensus_view", json=json, details=details),
        passes=lambda result: not fail_on_risk or RISK_ORDER[result.false_consensus_risk] < RISK_ORDER[fail_on_risk],
    )
