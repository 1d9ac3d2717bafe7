"""`moot.watch`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from moot.api.score_settings import ScoreSettings
from moot.api.scoring import Scorer
from moot.api.sources import PanelSource, add_each, input_settings
from moot.engine.watching import Watcher
from moot.files.layout import TableLayout
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.watch import Watch


class Lookout:
    """Scores each panel as the profile would if its certificate stood, so that a suspended one still gets figures."""

    def __init__(self, profile: Profile, settings: ScoreSettings) -> None:
        standing = profile.suspend("") if profile.certificate else profile
        self._scorer = Scorer(**settings | {"profile": standing})
        self.watcher = Watcher(profile, self._scorer.engine.matching)

    def add(self, panel: RecordedPanel) -> None:
        self.watcher.add(self._scorer.with_defaults(panel), self._scorer.score(panel))


def watch(
    fitted: Profile | str | Path,
    history: PanelSource,
    /,
    *,
    agents: Sequence[str] = (),
    layout: TableLayout | None = None,
    **settings: Unpack[ScoreSettings],
) -> Watch:
    """Test a profile's certificate against later panels, and see whether its agents still behave as they did.

    No file is changed. To act on a suspension, use `profile.suspend(result.suspension)`.

    Args:
        fitted: The profile, or the path of its file.
        history: The panels since the fit, oldest first, whether they have labels or not.
        agents: In a table with a column for each agent, the names of those columns.
        layout: What else a table or a frame does not make plain, such as which column is the id.
        **settings: Any setting of `Scorer`, as the panels were scored in use.

    Returns:
        The certificate's state, the shifts in habits, and each agent's record.

    Raises:
        InputError: A panel is malformed.
        UsageError: A setting is wrong, or a file cannot be read.
        ModelUnavailableError: A local model is needed and cannot be loaded.

    >>> history = [{"expected": n, "answers": [n, n, n]} for n in range(200)]
    >>> moot.watch(moot.fit(history, max_error=0.1), history).certificate
    'holds'
    """
    lookout = Lookout(fitted if isinstance(fitted, Profile) else Profile.load(fitted), settings)
    add_each(history, input_settings(agents, layout, settings), lookout.add)
    return lookout.watcher.report()
