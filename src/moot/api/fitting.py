"""`moot.fit`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack

from moot.api.scoring import Scorer, ScoreSettings
from moot.errors import InputError, UsageError
from moot.files import read_panels
from moot.matching.grouping import group
from moot.profile.fitting import check_max_error, fit_certified
from moot.profile.learning import learn
from moot.profile.observations import Observation, observe
from moot.tally.consensus import check_quorum
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile

HistorySource = str | os.PathLike[str] | Iterable[RecordedPanel | Mapping[str, Any]]


class Fitter:
    """Takes a history one panel at a time, and fits a profile to it."""

    def __init__(self, *, max_error: float | None = None, **settings: Unpack[ScoreSettings]) -> None:
        check_max_error(max_error)
        self.max_error = max_error
        self.scorer = Scorer(**settings)
        self.observations: list[Observation] = []
        self._panels: list[RecordedPanel] = []
        self._quorums: Counter[int | None] = Counter()

    def add(self, panel: RecordedPanel) -> Observation:
        panel = self.scorer.with_defaults(panel)
        check_quorum(panel.quorum, len(panel.answers))
        self.observations.append(observe(group(panel, self.scorer.matching), panel.expected))
        self._quorums[panel.quorum] += 1
        if self.max_error:  # Only a certificate needs the replies again.
            self._panels.append(panel)
        return self.observations[-1]

    def fit(self) -> Profile:
        if not self.observations:
            raise UsageError("the history holds no panel that can be read")
        if self.max_error is None:
            return learn(self.observations, self._settings()).profile
        return fit_certified(self._panels, self.observations, self.scorer.matching, self._settings(), self.max_error)

    def _settings(self) -> dict[str, str]:
        """With the quorum that most panels had, where they set their own."""
        [(quorum, _)] = self._quorums.most_common(1)
        settings = {name: value for name, value in self.scorer.fingerprint.items() if name != "quorum"}
        return settings | ({"quorum": str(quorum)} if quorum else {})


def fit(history: HistorySource, *, max_error: float | None = None, **settings: Unpack[ScoreSettings]) -> Profile:
    """Learn which agents count from past panels, or a file of them. `max_error` asks for a certificate."""
    fitter = Fitter(max_error=max_error, **settings)
    for place, panel in panels_of(history):
        try:
            fitter.add(panel)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return fitter.fit()


def panels_of(history: HistorySource) -> Iterator[tuple[str, RecordedPanel]]:
    """Each panel, with its place for errors. The first bad one raises."""
    if isinstance(history, str | os.PathLike):
        for item in read_panels(os.fspath(history)):
            if item.data is None:
                raise InputError(item.error)
            yield f"line {item.line}", item.data
        return
    if isinstance(history, Mapping) or not isinstance(history, Iterable):
        raise UsageError("history: should be a list of panels, or the path of a file of them")
    for index, data in enumerate(history):
        try:
            panel = RecordedPanel.parse(data)
        except InputError as error:
            raise InputError(f"panel {index}: {error}") from None
        yield f"panel {index}", panel
