"""Audit a history of panels: how many opinions it holds, and which agents to keep."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from moot.auditing import dependence
from moot.auditing.history_errors import Errors, errors_in_answers, errors_in_ratings
from moot.auditing.panel_size import Curves, measure_sizes
from moot.auditing.stated_concerns import StatedConcerns
from moot.engine.grouping import Matching, group
from moot.errors import UsageError
from moot.profile.echoes import agreement
from moot.profile.history import SILENT, Flags, Floats, History
from moot.profile.learning import FEWEST_LABELS, held_out_confidences, wilson
from moot.profile.observations import Observation, observe_panel, usable_observations
from moot.types.audit import AcceptancePoint, AgentAudit, HistoryAudit, PairAudit, SizePoint, UnanimousMistake
from moot.types.panel import RecordedPanel
from moot.types.protocols import Embedder

MOST_MISTAKES = 10
REPRODUCES = 0.97
FEW_PANELS = 50
FEW_ERRORS = 10


class HistoryAuditor:
    """Takes a history one panel at a time. The `embedder` groups concerns by meaning, where there are any."""

    def __init__(self, matching: Matching, embedder: Embedder | None = None) -> None:
        self._matching = matching
        self._embedder = embedder if matching.match == "meaning" else None
        self._concerns = StatedConcerns()
        self._observed: list[list[Observation]] = []
        self._mistakes: list[UnanimousMistake] = []
        self._unanimous_wrong = 0

    def add(self, panel: RecordedPanel) -> list[Observation]:
        grouped = group(panel, self._matching)
        self._observed.append(observed := observe_panel(panel, grouped, self._matching.allowed_models))
        self._concerns.add(panel, grouped)
        wrong = any(
            row.right == (False,) or (row.true_rating is not None and row.ratings != (row.true_rating,))
            for row in observed
        )
        if wrong and len(grouped.clusters) == 1 and len(members := grouped.clusters[0]) > 1:
            mistake = UnanimousMistake(
                id=panel.id,
                task=panel.task[:500],
                value=grouped.shown[members[0]],
                expected=panel.expected,
                agents=len(members),
            )
            self._mistakes = sorted([*self._mistakes, mistake], key=lambda each: -each.agents)[:MOST_MISTAKES]
            self._unanimous_wrong += 1
        return observed

    def audit(self) -> HistoryAudit:
        observations = usable_observations(self._observed)
        history = History.of(observations)
        if len(history.agents) < 2:
            raise UsageError("an audit takes at least two agents")
        with threadpool_limits(limits=1):
            return self._audit(observations, history)

    def _audit(self, observations: Sequence[Observation], history: History) -> HistoryAudit:
        labelled = sum(row.labelled for row in observations) >= FEWEST_LABELS
        find = errors_in_ratings if observations[0].unit == "ratings" else errors_in_answers
        errors = find(observations, history, labelled=labelled)
        order, groups = dependence.arrange(errors.echo)
        turnout = history.voted.mean(axis=0) * ~errors.random
        curves = measure_sizes(errors.voting, errors.rows, groups, turnout)
        names = _names(history)
        echoing = sorted((group for group in groups if len(group) > 1), key=lambda group: order.index(group[0]))
        group_of = {agent: number for number, group in enumerate(echoing) for agent in group}
        counted = ~errors.random & ~_seldom_seen(history)
        effective = round(dependence.effective_votes(errors.echo, counted), 2)
        two_sources = not labelled and sum(counted[group].any() for group in groups) == 2
        size = max(_enough(curves, labelled=labelled), 2 * two_sources) if errors.hits[errors.rows].any() else 0
        recommended = [names[at] for at in curves.order[:size] if not errors.random[at]]
        notes = _notes(errors, history, curves, len(self._observed), labelled=labelled)
        if two_sources:
            notes.insert(1, "With two sources and no labels, nothing tells which is right when they differ.")
        whole = curves.by_size[len(names)]
        return HistoryAudit(
            finding=_finding(
                len(names), effective, recommended, labelled=labelled, few_errors=_has_few_errors(errors, history)
            ),
            notes=tuple(notes),
            panels=len(self._observed),
            labelled=sum(any(row.labelled for row in observed) for observed in self._observed),
            seats=len(names),
            effective_votes=effective,
            measure="accuracy" if labelled else "agreement",
            agents=tuple(
                AgentAudit(
                    agent_id=names[at],
                    model=history.agents[at][1],
                    tasks=int(history.voted[:, at].sum()),
                    accuracy=wilson(errors.hits[cast, at])
                    if labelled and (cast := errors.rows & history.voted[:, at]).any()
                    else None,
                    loss_without=round(float(curves.without[at]), 4),
                    echo_group=group_of.get(at),
                    random=bool(errors.random[at]),
                    harshness=_figure(errors.harshness, at),
                    correlation=_figure(errors.correlation, at),
                )
                for at in order
            ),
            pairs=_pairs(observations, history, errors, names, labelled=labelled),
            echo_groups=tuple(tuple(names[at] for at in group) for group in echoing),
            recommended=tuple(recommended),
            by_size=tuple(
                SizePoint(size=size, measure=wilson(successes), majority=round(curves.majority[size], 4))
                for size, successes in curves.by_size.items()
            ),
            panel=wilson(whole) if labelled else None,
            majority=wilson(curves.whole_majority) if labelled else None,
            best_agent=wilson(curves.by_size[1]) if labelled else None,
            acceptance=_acceptance(history.rows(history.labelled)) if labelled and history.labelled.any() else (),
            unanimous_mistakes=tuple(self._mistakes),
            unanimous_wrong=self._unanimous_wrong,
            alpha=errors.alpha,
            concerns=self._concerns.audit(self._embedder),
        )


def _names(history: History) -> list[str]:
    ids = [agent_id for agent_id, _ in history.agents]
    return [f"{agent_id} ({model})" if ids.count(agent_id) > 1 else agent_id for agent_id, model in history.agents]


def _figure(values: Floats | None, at: int) -> float | None:
    return None if values is None or np.isnan(values[at]) else round(float(values[at]), 3)


def _enough(curves: Curves, *, labelled: bool) -> int:
    """The smallest size that is within half a point of all, or within a standard error where that is under 1.5."""
    whole = curves.by_size[max(curves.by_size)]
    for size, successes in curves.by_size.items():
        lost = whole - successes
        slack = min(max(0.005, lost.std() / np.sqrt(len(lost))), 0.015) if labelled else 1 - REPRODUCES
        if lost.mean() <= slack:
            return size
    return max(curves.by_size)


def _seldom_seen(history: History) -> Flags:
    votes = history.voted.sum(axis=0)
    return np.asarray(votes < min(dependence.FEWEST_TASKS, votes.max() / 2))


def _has_few_errors(errors: Errors, history: History) -> bool:
    """Whether there are too few errors to tell who shares them."""
    return int((history.voted & (errors.hits == 0))[errors.rows].any(axis=1).sum()) < FEW_ERRORS


def _finding(seats: int, effective: float, recommended: Sequence[str], *, labelled: bool, few_errors: bool) -> str:
    if not recommended:
        return f"{seats} seats, and none {'is right' if labelled else 'agrees with the others'} more often than chance."
    votes = f"{seats} seats, {'' if labelled and not few_errors else 'at most '}{effective:.1f} independent votes"
    if not labelled and len(recommended) > math.ceil(effective):
        return f"{votes}. Agreement alone cannot tell which to keep: label about 100 panels, and audit again."
    if len(recommended) == seats:
        return f"{votes}: no smaller panel was found to do as well."
    who = f"{recommended[0]} alone" if len(recommended) == 1 else f"these {len(recommended)}"
    does, gives = ("does", "gives") if len(recommended) == 1 else ("do", "give")
    matches = f"{does} as well as" if labelled else f"{gives} the same result as"
    return f"{votes}: {who} {matches} all."


def _notes(errors: Errors, history: History, curves: Curves, panels: int, *, labelled: bool) -> list[str]:
    notes = []
    if not labelled:
        notes.append(
            f"With fewer than {FEWEST_LABELS} labels, figures show agreement with the whole panel's echo-discounted "
            "result. That is not accuracy, and a mistake that all agents share cannot be seen."
        )
    if random := [name for name, flag in zip(_names(history), errors.random, strict=True) if flag]:
        notes.append(f"No better than chance, and so not counted as independent: {', '.join(random)}.")
    if seldom := [name for name, flag in zip(_names(history), _seldom_seen(history), strict=True) if flag]:
        notes.append(f"Too few votes to be counted: {', '.join(seldom)}.")
    if labelled and not errors.hits[errors.rows].any():
        notes.append("No answer ever matches its label. Check that labels and answers are written the same way.")
    elif labelled and _has_few_errors(errors, history):
        notes.append("The agents hardly ever err here, so shared errors cannot be seen. Try harder tasks.")
    if history.present.mean() < 0.5:
        notes.append("Most agents miss most tasks, so no small panel can cover them all.")
    if (measured := min(len(curves.whole_majority), panels)) < FEW_PANELS:
        notes.append(
            f"So few panels ({measured}) may hide an echo or suggest one, and make the recommendation a guess."
        )
    return notes


def _pairs(
    observations: Sequence[Observation], history: History, errors: Errors, names: Sequence[str], *, labelled: bool
) -> tuple[PairAudit, ...]:
    same, both = agreement(history)
    habits = dependence.habits(dependence.value_table(observations, history), history.votes)
    chance = np.maximum((habits @ habits.T).toarray(), errors.guess)
    marked = history.rows(errors.rows)
    wrong = marked.voted & ~errors.hits[errors.rows].astype(bool)
    same_wrong, both_wrong = agreement(replace(marked, votes=np.where(wrong, marked.votes, SILENT)))
    one_wrong = wrong.T.astype(float) @ marked.voted
    either_wrong = one_wrong + one_wrong.T - both_wrong

    def pair(a: int, b: int) -> PairAudit:
        agreed = same[a, b] / both[a, b]
        figures: dict[str, Any] = {
            "agreement": agreed,
            "beyond_chance": (agreed - chance[a, b]) / (1 - chance[a, b]) if chance[a, b] < 1 - 1e-9 else 0,
            "echo": errors.echo[a, b],
            "same_mistake": same_wrong[a, b] / either_wrong[a, b] if labelled and either_wrong[a, b] else None,
        }
        rounded = {name: None if figure is None else round(float(figure), 4) for name, figure in figures.items()}
        return PairAudit.parse({"agents": (names[a], names[b]), "tasks": int(both[a, b]), **rounded})

    pairs = [pair(a, b) for a, b in zip(*np.nonzero(np.triu(both, 1)), strict=True)]
    return tuple(sorted(pairs, key=lambda each: (-each.echo, -each.beyond_chance)))


def _acceptance(history: History) -> tuple[AcceptancePoint, ...]:
    """Panels of equal confidence are accepted together."""
    confidences, successes = held_out_confidences(history)
    thresholds = np.unique(np.quantile(confidences, np.arange(20) / 20, method="lower"))[::-1]
    accepted = [successes[confidences >= threshold] for threshold in thresholds]
    return tuple(
        AcceptancePoint(accepted=round(len(each) / len(history), 4), error=round(1 - each.mean(), 4))
        for each in accepted
    )
