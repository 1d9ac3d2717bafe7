"""From recorded panels to a profile, with a certificate where one is asked for."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from moot.engine.pipeline import Engine
from moot.engine.poll import replay
from moot.engine.watching import is_right_by_labels, observed_in
from moot.errors import UsageError
from moot.profile.certifiable import Sample, certifiable
from moot.profile.certificate import MOST_TRIALS, Trial, certify, fewest_accepted, plan_tests, to_set_aside
from moot.profile.change_point import last_change
from moot.profile.habits import Conduct, conduct_of, habits_of
from moot.profile.label_needs import fewest_labels, unearned
from moot.profile.learning import learn
from moot.profile.observations import Observation, usable_observations
from moot.profile.ratings import learn_ratings
from moot.tally.by_profile import Roster
from moot.tally.counting import check_quorum
from moot.types.certificate import Certificate, CertificateBound
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile

OFTEN_ABSENT = 0.02
LIGHT = 0.25
ENOUGH_FOR_WEIGHTS = 100
FEWEST_TO_PLAN_BY = 25
_NEVER_UNANIMOUS = "no labelled panel is unanimous, and an early stop cannot tell whether a panel would have been"
MOST_PLANNING_ROWS = 400


def check_max_error(max_error: float | None) -> None:
    if max_error is not None and not (isinstance(max_error, int | float) and 1e-6 <= max_error < 1):
        raise UsageError(
            f"should be a share from 0.000001 to under 1, such as 0.1, not {max_error!r}", field="max_error"
        )


@dataclass
class Fitter:
    """Takes a history one panel at a time, and fits a profile to it."""

    engine: Engine
    max_error: float | None = None
    observed: list[list[Observation]] = field(default_factory=list)
    """For each panel, one observation, or one a field."""
    _panels: list[RecordedPanel] = field(default_factory=list)
    _conduct: list[Conduct] = field(default_factory=list)
    _settings: Counter[tuple[tuple[str, str], ...]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        check_max_error(self.max_error)

    def add(self, panel: RecordedPanel) -> list[Observation]:
        check_quorum(panel.quorum, len(panel.answers))
        self.observed.append(observed_in(panel, self.engine.matching))
        self._conduct.append(conduct_of(panel, self.observed[-1]))
        self._settings[tuple(self.engine.describe(panel).items())] += 1
        if self.max_error:  # Only a certificate needs the replies again.
            self._panels.append(panel)
        return self.observed[-1]

    def fit(self, since: int = 0) -> Profile:
        """`since` is the first panel after a change in traffic. Earlier ones lend weights, while those are needed."""
        usable_observations(self.observed)
        if self.max_error is None:
            return self._learn(self._to_learn_from(since))
        profile, change = self._with_certificate(since, self.max_error)
        if not change:
            return profile
        finding = f"The error changes at panel {change + 1:,}, so only those from there on count for the certificate."
        return _with_findings(self._with_certificate(change, self.max_error)[0], [finding])

    def _to_learn_from(self, since: int) -> range:
        labels = sum(any(row.labelled for row in observed) for observed in self.observed[since:])
        return range(since if labels >= ENOUGH_FOR_WEIGHTS else 0, len(self.observed))

    def _with_certificate(self, since: int, max_error: float) -> tuple[Profile, int]:
        """Set rows aside, fit on the rest, then score those rows exactly as in use. Nothing is refitted afterwards.

        Also gives the panel at which the error last changed, or 0.
        """
        sample = certifiable(self._panels, self.observed, self._conduct, since)
        shuffled = sample.places.copy()
        random.Random(0).shuffle(shuffled)
        set_aside = shuffled[len(shuffled) - to_set_aside(len(shuffled)) :]
        everything = self._to_learn_from(since)
        is_too_few = len(set_aside) < fewest_accepted(max_error)
        fitting = everything if is_too_few else sorted(set(everything) - set(set_aside))
        profile = _with_findings(self._learn(fitting), sample.findings)
        draft = self._draft(profile, fitting, 0 if is_too_few else len(set_aside), max_error)
        engine = replace(self.engine, roster=Roster(profile.model_copy(update={"certificate": draft})))
        tried = sorted({*set_aside, *sample.places[-MOST_TRIALS:]})
        bounds, change = {}, 0
        for mode, decide in (("all_seats", engine.decide), ("early_stop", partial(replay, engine=engine))):
            planning = np.array([decide(self._panels[at]).confidence for at in fitting[:MOST_PLANNING_ROWS]])
            trials = {at: self._trial(decide(self._panels[at]), at) for at in tried}
            bound = CertificateBound(threshold=None)
            if not is_too_few:
                tests = plan_tests(planning, len(set_aside), max_error)
                bound = certify([trials[at] for at in set_aside], tests, max_error)
            if bound.threshold is None:
                bound = self._explained(trials, sample, engine, max_error)
            bounds[mode], change = bound, max(change, _last_change_in(trials, bound.threshold or 0))
        if sample.most_agreement < 1:
            draft = draft.model_copy(update={"most_agreement": sample.most_agreement})
            bounds["early_stop"] = CertificateBound(threshold=None, why_not=_NEVER_UNANIMOUS)
        return profile.model_copy(update={"certificate": draft.model_copy(update=bounds)}), change

    def _trial(self, result: Consensus, index: int) -> Trial:
        panel, observed = self._panels[index], self.observed[index]
        is_labelled = any(row.labelled for row in observed)
        right = is_labelled and is_right_by_labels(result, panel, observed, self.engine.matching)
        return Trial(result.confidence, result.decision == "accept", right)

    def _explained(
        self, trials: dict[int, Trial], sample: Sample, engine: Engine, max_error: float
    ) -> CertificateBound:
        if len(trials) < FEWEST_TO_PLAN_BY:
            least = max(fewest_labels(max_error), len(trials) + 1)
            why_not = f"{len(trials)} fully labelled panels of the present agents, drawn at random, are too few; "
            why_not += f"it takes at least {least:,}, even with no errors"
            bound = CertificateBound(threshold=None, why_not=why_not)
        else:
            bound = unearned(list(trials.values()), max_error)
        if trials and engine.roster and not any(trial.eligible for trial in trials.values()):
            cause = engine.roster.unlike(self._panels[max(trials)].answers)
            bound = CertificateBound(threshold=None, why_not=cause) if cause else bound
        picked = f"{sample.picked:,} labels are no random sample, and do not count; " if sample.picked else ""
        return bound.model_copy(update={"why_not": f"{picked}{bound.why_not}"})

    def _learn(self, panels: Sequence[int]) -> Profile:
        rows = usable_observations([self.observed[index] for index in panels])
        [(usual, _)] = self._settings.most_common(1)
        profile = (learn_ratings if rows[0].unit == "ratings" else learn)(rows, dict(usual))
        # An agent's record on an earlier model says nothing of it now.
        latest = {agent_id: model for observed in self.observed for agent_id, model in observed[0].seats if model}
        current = tuple(agent for agent in profile.agents if agent.model in (None, latest.get(agent.agent_id)))
        profile = profile.model_copy(update={"agents": current or profile.agents})
        labelled = sum(any(row.labelled for row in self.observed[index]) for index in panels)
        report = profile.report.model_copy(update={"panels": len(panels), "labelled": labelled})
        habits = habits_of([self._conduct[index] for index in panels], [agent.agent_id for agent in profile.agents])
        whole = sum(row.labelled and row.unit != profile.unit for at in panels for row in self.observed[at][:1])
        aside = f"Left out of the weights and of these figures, as not labelled by {profile.unit}: {whole:,} panels."
        profile = profile.model_copy(update={"report": report, "habits": habits})
        return _with_findings(profile, [aside]) if whole else profile

    def _needed_signals(self, roster: Roster, fitting: Sequence[int]) -> dict[str, tuple[str, ...]]:
        """The signals in use that nearly every labelled panel had, and the agents that nearly always gave each."""
        voters = []
        for index in fitting:
            row = self.observed[index][0]
            voted = {agent_id for (agent_id, _), cluster in zip(row.seats, row.clusters, strict=True) if cluster >= 0}
            if row.labelled:
                voters.append([seat for seat in self._panels[index].answers if seat.agent_id in voted])
        needed = {}
        for name in sorted({name for agent in roster.profile.agents for name in agent.signals}):
            by_panel = []
            by_agent = defaultdict(list)
            for seats in voters:
                gave = {
                    seat.agent_id: seat.signals.get(name) is not None for seat in seats if name in roster.curves(seat)
                }
                if gave:
                    by_panel.append(any(gave.values()))
                for agent_id, is_given in gave.items():
                    by_agent[agent_id].append(is_given)
            always_from = tuple(sorted(agent_id for agent_id, given in by_agent.items() if _nearly_always(given)))
            if always_from or _nearly_always(by_panel):
                needed[name] = always_from
        return needed

    def _draft(self, profile: Profile, fitting: Sequence[int], rows: int, max_error: float) -> Certificate:
        """Under its threshold of 0, `accept` marks just the rows that any threshold could accept."""
        rosters = [self._panels[index].answers for index in fitting]
        sat = Counter(answer.agent_id for answers in rosters for answer in answers)
        whole = sum(agent.weight for agent in profile.agents)
        light = {agent.agent_id for agent in profile.agents if agent.weight <= LIGHT * whole}
        return Certificate(
            max_error=max_error,
            rows=rows,
            all_seats=CertificateBound(threshold=0),
            early_stop=CertificateBound(threshold=0),
            may_be_absent=tuple(sorted(name for name in light if sat[name] <= (1 - OFTEN_ABSENT) * len(fitting))),
            fewest_seats=sorted(map(len, rosters))[int(OFTEN_ABSENT * len(fitting))],
            needed_signals=self._needed_signals(Roster(profile), fitting),
        )


def _last_change_in(trials: dict[int, Trial], threshold: float) -> int:
    accepted = [at for at, trial in trials.items() if trial.eligible and trial.confidence >= threshold]
    change = last_change([not trials[at].right for at in accepted])
    return accepted[change] if change else 0


def _with_findings(profile: Profile, findings: Sequence[str]) -> Profile:
    report = profile.report.model_copy(update={"findings": (*profile.report.findings, *findings)})
    return profile.model_copy(update={"report": report})


def _nearly_always(happened: Sequence[bool]) -> bool:
    return happened.count(False) < OFTEN_ABSENT * len(happened)
