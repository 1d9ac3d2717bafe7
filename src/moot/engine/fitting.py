"""From recorded panels to a profile, with a certificate where one is asked for."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from moot.engine.grouping import Matching, group
from moot.engine.pipeline import Engine
from moot.engine.poll import replay
from moot.errors import UsageError
from moot.profile.certificate import Trial, certify, fewest_accepted, plan_tests
from moot.profile.learning import FEWEST_LABELS, learn
from moot.profile.observations import Observation, is_right, observe_panel, usable_observations
from moot.profile.ratings import learn_ratings
from moot.tally.by_profile import Roster
from moot.tally.counting import check_quorum
from moot.types.consensus import Consensus
from moot.types.panel import Answer, RecordedPanel
from moot.types.profile import Certificate, CertificateBound, Profile

OFTEN_ABSENT = 0.02
LIGHT = 0.25
MOST_TRIALS = 3_000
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
    _settings: Counter[tuple[tuple[str, str], ...]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        check_max_error(self.max_error)

    def add(self, panel: RecordedPanel) -> list[Observation]:
        check_quorum(panel.quorum, len(panel.answers))
        self.observed.append(
            observe_panel(panel, group(panel, self.engine.matching), self.engine.matching.allowed_models)
        )
        self._settings[tuple(self.engine.describe(panel).items())] += 1
        if self.max_error:  # Only a certificate needs the replies again.
            self._panels.append(panel)
        return self.observed[-1]

    def fit(self) -> Profile:
        """Set rows aside, fit on the rest, then score those rows exactly as in use. Nothing is refitted afterwards."""
        everything = range(len(self.observed))
        usable_observations(self.observed)
        if self.max_error is None:
            return self._learn(everything)
        labelled = self._fit_to_certify()
        random.Random(0).shuffle(labelled)
        set_aside = labelled[max(len(labelled) // 3, min(len(labelled) // 2, 100), FEWEST_LABELS) :][:MOST_TRIALS]
        if len(set_aside) < (needed := fewest_accepted(self.max_error)):
            least = max(needed + FEWEST_LABELS, 2 * needed if needed <= 100 else needed * 3 // 2)
            why_not = f"{len(labelled)} fully labelled panels of the present agents cannot prove it even with no "
            why_not += f"errors; it takes at least {least:,}"
            unearned = CertificateBound(threshold=None, why_not=why_not)
            certificate = Certificate(max_error=self.max_error, rows=0, all_seats=unearned, early_stop=unearned)
            return self._learn(everything).model_copy(update={"certificate": certificate})
        fitting = sorted(set(everything) - set(set_aside))
        return self._certified(self._learn(fitting), fitting, set_aside, self.max_error, len(labelled))

    def _fit_to_certify(self) -> list[int]:
        """The panels with every field labelled, less repeats and those from before an agent's model changed."""
        latest = {seat.agent_id: seat.model for panel in self._panels for seat in panel.answers if seat.model}
        distinct = {
            (panel.id, panel.task) if panel.id is not None and panel.task else index: index
            for index, panel in enumerate(self._panels)
            if all(row.labelled for row in self.observed[index])
            and all(not seat.model or seat.model == latest[seat.agent_id] for seat in panel.answers)
        }
        return sorted(distinct.values())

    def _is_right(self, result: Consensus, index: int) -> bool:
        """By the labels of that panel. A record must be right in every field."""
        if not result.clusters or self.observed[index][0].unit != "fields":
            return is_right(result, self.observed[index][0])
        alone = self._panels[index].with_answers([Answer(agent_id="result", output=result.value)])
        rows = observe_panel(alone, group(alone, Matching(self.engine.matching.match)))
        return all(row.right is None or row.right[0] for row in rows)

    def _learn(self, panels: Sequence[int]) -> Profile:
        rows = usable_observations([self.observed[index] for index in panels])
        [(usual, _)] = self._settings.most_common(1)
        profile = (learn_ratings if rows[0].unit == "ratings" else learn)(rows, dict(usual))
        # An agent's record on an earlier model says nothing of it now.
        latest = {agent_id: model for observed in self.observed for agent_id, model in observed[0].seats if model}
        current = tuple(agent for agent in profile.agents if agent.model in (None, latest.get(agent.agent_id)))
        profile = profile.model_copy(update={"agents": current or profile.agents})
        labelled = sum(any(row.labelled for row in self.observed[index]) for index in panels)
        return profile.model_copy(
            update={"report": profile.report.model_copy(update={"panels": len(panels), "labelled": labelled})}
        )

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

    def _certified(
        self, profile: Profile, fitting: Sequence[int], set_aside: Sequence[int], max_error: float, labels: int
    ) -> Profile:
        rosters = [self._panels[index].answers for index in fitting]
        sat = Counter(answer.agent_id for answers in rosters for answer in answers)
        whole = sum(agent.weight for agent in profile.agents)
        light = {agent.agent_id for agent in profile.agents if agent.weight <= LIGHT * whole}
        # Under a threshold of 0, `accept` marks just the rows that any threshold could accept.
        draft = Certificate(
            max_error=max_error,
            rows=len(set_aside),
            all_seats=CertificateBound(threshold=0),
            early_stop=CertificateBound(threshold=0),
            may_be_absent=tuple(sorted(name for name in light if sat[name] <= (1 - OFTEN_ABSENT) * len(fitting))),
            fewest_seats=sorted(map(len, rosters))[int(OFTEN_ABSENT * len(fitting))],
            needed_signals=self._needed_signals(Roster(profile), fitting),
        )
        engine = replace(self.engine, roster=Roster(profile.model_copy(update={"certificate": draft})))
        bounds = {}
        for mode, decide in (("all_seats", engine.decide), ("early_stop", partial(replay, engine=engine))):
            planning = [decide(self._panels[at]) for at in fitting[:MOST_PLANNING_ROWS]]
            tests = plan_tests(np.array([result.confidence for result in planning]), len(set_aside), max_error)
            trials = []
            for index in set_aside:
                result = decide(self._panels[index])
                right = self._is_right(result, index)
                trials.append(Trial(result.confidence, result.decision == "accept", right))
            bounds[mode] = certify(trials, tests, max_error, labels)
            if not any(trial.eligible for trial in trials):
                cause = engine.roster and engine.roster.unlike(self._panels[set_aside[0]].answers)
                bounds[mode] = CertificateBound(threshold=None, why_not=cause) if cause else bounds[mode]
        return profile.model_copy(update={"certificate": draft.model_copy(update=bounds)})


def _nearly_always(happened: Sequence[bool]) -> bool:
    return happened.count(False) < OFTEN_ABSENT * len(happened)
