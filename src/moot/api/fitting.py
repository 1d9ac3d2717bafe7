"""`moot.fit`."""

from collections.abc import Sequence
from typing import Unpack

from moot.api.scoring import Scorer, ScoreSettings
from moot.api.sources import PanelSource, add_each
from moot.engine.fitting import Fitter
from moot.types.profile import Profile


def fit(
    history: PanelSource,
    *,
    max_error: float | None = None,
    agents: Sequence[str] = (),
    **settings: Unpack[ScoreSettings],
) -> Profile:
    """Learn which agents count from past panels: a list, a frame or a file. `max_error` asks for a certificate."""
    scorer = Scorer(**settings)
    fitter = Fitter(scorer.engine, max_error)
    add_each(history, agents, lambda panel: fitter.add(scorer.with_defaults(panel)))
    return fitter.fit()
