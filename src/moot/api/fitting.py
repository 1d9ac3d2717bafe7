"""`moot.fit`."""

from collections.abc import Sequence
from typing import Unpack

from moot.api.scoring import Scorer, ScoreSettings
from moot.api.sources import PanelSource, in_own_terms, panels_in
from moot.errors import InputError
from moot.profile.fitting import Fitter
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
    fitter = Fitter(scorer.decider, max_error)
    for item in panels_in(history, agents):
        if error := in_own_terms(item.then(lambda panel: fitter.add(scorer.with_defaults(panel))), history).error:
            raise InputError(error)
    return fitter.fit()
