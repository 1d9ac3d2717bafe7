"""`moot score`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, Details, File, GateFlags, Json, MatchFlags, ModelFlags, PanelFlags, TallyFlags
from moot.types.vocabulary import RISK_ORDER, Risk


def score(
    file: File = None,
    /,
    *,
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    tally: TallyFlags = TallyFlags(),
    gates: GateFlags = GateFlags(),
    models: ModelFlags = ModelFlags(),
    output: Annotated[Path | None, Parameter(name=["--output", "-o"], group=OUTPUT, metavar="FILE")] = None,
    json: Json = False,
    details: Details = False,
    fail_on_risk: Annotated[Risk | None, Parameter(group=OUTPUT, metavar="LEVEL")] = None,
) -> ExitStatus:
    """Find each panel's winning answer, how likely it is to be right, and what to do next.

    Args:
        output: Write the results to this file: JSON Lines if it ends in .jsonl or .json, else CSV.
        fail_on_risk: Exit with 3 when any panel's risk is this or worse.
    """
    from moot.api.scoring import Scorer
    from moot.cli.result_file import also_to_file
    from moot.cli.runner import choose_output, run

    scorer = Scorer(
        **(panels.settings() | gates.settings() | matching.settings() | tally.settings() | models.settings())
    )
    worst_risk = RISK_ORDER[fail_on_risk] if fail_on_risk else len(RISK_ORDER)
    with also_to_file(choose_output("consensus_view", json=json, details=details), output, file) as results:
        return run(
            file,
            read=panels.read,
            work=scorer.score,
            output=results,
            passes=lambda result: (
                not result.stops_the_pipeline and RISK_ORDER[result.false_consensus_risk] < worst_risk
            ),
        )
