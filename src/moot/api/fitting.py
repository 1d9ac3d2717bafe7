"""`moot.fit`."""

from collections.abc import Sequence
from typing import Unpack

from moot.api.score_settings import ScoreSettings
from moot.api.scoring import Scorer
from moot.api.sources import PanelSource, add_each, input_settings
from moot.engine.fitting import Fitter
from moot.files.layout import TableLayout
from moot.types.profile import Profile


def fit(
    history: PanelSource,
    *,
    max_error: float | None = None,
    agents: Sequence[str] = (),
    layout: TableLayout | None = None,
    **settings: Unpack[ScoreSettings],
) -> Profile:
    """Learn from past panels which agents count, and in what order to ask them.

    Args:
        history: The panels, as a list, a frame or the path of a file. Label them with `expected`, or their answers
            with `correct`. With fewer than 10 labels, skill is estimated from agreement.
        max_error: Asks for a certificate that at most this share of accepted answers is wrong.
        agents: In a table with a column for each agent, the names of those columns.
        layout: What else a table or a frame does not make plain, such as which column is the id.
        **settings: Any setting of `Scorer`, for how the panels are read.

    Returns:
        The profile, to give to `score`, `Scorer` or `Panel`.

    Raises:
        InputError: A panel is malformed.
        UsageError: A setting is wrong, or the history cannot be read or learned from.
        ModelUnavailableError: A local model is needed and cannot be loaded.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.score("How many parcels?", ["7", "8", "8"], profile=moot.fit(history)).value
    '7'
    """
    scorer = Scorer(**settings)
    fitter = Fitter(scorer.engine, max_error)
    add_each(history, input_settings(agents, layout, settings), lambda panel: fitter.add(scorer.with_defaults(panel)))
    return fitter.fit()
