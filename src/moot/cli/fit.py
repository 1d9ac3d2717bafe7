"""`moot fit`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import OUTPUT, SCORING, File, InputFlags, MatchFlags, ModelFlags, PanelFlags, scoring_settings
from moot.cli.one_result import print_json
from moot.cli.shell import ExitStatus
from moot.disk import check_writable


def fit(
    history: File = None,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], group=OUTPUT, metavar="PROFILE")],
    max_error: Annotated[float | None, Parameter(group=SCORING, metavar="SHARE")] = None,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    models: ModelFlags = ModelFlags(),
    json: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Learn from past panels which agents count, and write a profile.

    Args:
        output: Where to write the profile.
        max_error: Certify that accepted answers are wrong at most this often, such as 0.1.
        json: Write only JSON: a line for each bad panel, then the profile.
    """
    from moot.api.scoring import Scorer
    from moot.cli.runner import gather, refuse_overwriting
    from moot.engine.fitting import Fitter
    from moot.files.results import refuse_another_format

    refuse_overwriting(history, output)
    refuse_another_format(output, ".json")
    check_writable(output)
    scorer = Scorer(**scoring_settings(panels, matching, models))
    fitter = Fitter(scorer.engine, max_error)
    status = gather(
        history,
        read=partial(reading.read, panels=panels),
        take=lambda panel: fitter.add(scorer.with_defaults(panel)),
        json=json,
    )
    profile = fitter.fit()
    profile.save(output)
    if json:
        print_json(profile)
    else:
        from moot.cli.profile_view import show_profile

        show_profile(profile, str(output))
    return status
