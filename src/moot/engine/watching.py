"""Score later panels by a profile, and see whether their labels bear its certificate out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moot.engine.grouping import Matching, group
from moot.errors import UsageError
from moot.profile.habits import Conduct, conduct_of
from moot.profile.observations import Observation, is_right, observe_panel
from moot.profile.sampling import Report
from moot.profile.watch import find_breach, report_on
from moot.types.consensus import Consensus
from moot.types.panel import Answer, RecordedPanel
from moot.types.profile import Profile
from moot.types.watch import Watch


def observed_in(panel: RecordedPanel, matching: Matching) -> list[Observation]:
    return observe_panel(panel, group(panel, matching), matching.allowed_models)


def is_right_by_labels(
    result: Consensus, panel: RecordedPanel, observed: Sequence[Observation], matching: Matching
) -> bool:
    """A record must be right in every field that has a label."""
    if not result.clusters or observed[0].unit != "fields":
        return is_right(result, observed[0])
    alone = panel.with_answers([Answer(agent_id="result", output=result.value)])
    return all(row.right is None or row.right[0] for row in observed_in(alone, Matching(matching.match)))


@dataclass
class Watcher:
    """Takes panels, oldest first, each with its result under the profile."""

    profile: Profile
    matching: Matching
    _accepts: list[Report] = field(default_factory=list)
    _uncovered: list[str] = field(default_factory=list)
    _history: list[Conduct] = field(default_factory=list)

    def add(self, panel: RecordedPanel, result: Consensus) -> None:
        observed = observed_in(panel, self.matching)
        self._history.append(conduct_of(panel, observed))
        if {"not_covered", "method_changed", "settings_changed"}.intersection(result.reason_codes[:1]):
            self._uncovered.append(result.reasons[0])
        if result.decision == "accept" and self.profile.certificate:
            is_labelled = any(row.labelled for row in observed)
            wrong = not is_right_by_labels(result, panel, observed, self.matching) if is_labelled else None
            self._accepts.append(Report(wrong, drawn=bool(panel.sampled), reviewed=bool(panel.sampled)))

    def report(self) -> Watch:
        profile, certificate = self.profile, self.profile.certificate
        if not self._history:
            raise UsageError("the history holds no panel")
        if certificate and not certificate.suspended and (breach := find_breach(self._accepts, certificate.max_error)):
            profile = profile.suspend(breach.reason)
        found = report_on(profile, self._accepts, self._history)
        if found.certificate == "unchecked" and self._uncovered and not self._accepts:
            return found.model_copy(update={"reason": self._uncovered[0]})
        return found
