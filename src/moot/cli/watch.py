"""`moot watch`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import OUTPUT, SCORING, File, InputFlags, MatchFlags, ModelFlags, PanelFlags, scoring_settings
from moot.cli.one_result import print_json
from moot.cli.shell import ExitStatus, say


def watch(
    profile: Path,
    history: File = None,
    /,
    *,
    stop_early: Annotated[bool, Parameter(group=SCORING, show_default=False)] = False,
    suspend: Annotated[bool, Parameter(group=OUTPUT, negative="--no-suspend", show_default=False)] = True,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    models: ModelFlags = ModelFlags(),
    json: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Test a profile's certificate against later panels, oldest first, and report shifts in the agents' habits.

    If the outcomes contradict it, the profile's file is marked as suspended, and the exit status is 3.

    Args:
        profile: A file that `moot fit` wrote.
        stop_early: Score the panels as with an early stop.
        suspend: Whether to write a suspension into the profile's file.
        json: Write only JSON: a line for each bad panel, then the result.
    """
    from moot.api.watching import Lookout
    from moot.cli.runner import gather
    from moot.types.profile import Profile

    fitted = Profile.load(profile)
    lookout = Lookout(fitted, scoring_settings(panels, matching, models) | {"stop_early": stop_early})
    status = gather(history, read=partial(reading.read, panels=panels), take=lookout.add, json=json)
    found = lookout.watcher.report()
    if json:
        print_json(found)
    else:
        from moot.cli.watch_view import show_watch

        show_watch(found)
    if not found.suspension:
        return status
    suspended = fitted.suspend(found.suspension)
    # A profile that was fitted anew meanwhile is not the one that was tested.
    if suspend and suspended != fitted and Profile.load(profile) == fitted:
        suspended.save(profile)
        say(f"{profile} now accepts nothing. Fit again, on newer labels.")
    return ExitStatus.GATE_FAILED
