"""Fit a profile to a history, and measure it on rows that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from moot.profile.calibration import fit_calibrator, fit_doubt, unknown_shares, vote_features
from moot.profile.echoes import echo_groups, echoed_names, estimate_skill
from moot.profile.history import MOST_SIGNALS, Flags, Floats, History, folds
from moot.profile.observations import Observation
from moot.profile.signals import Curves, fit_with_signals, helpful_signals, with_effects, without_values
from moot.profile.stopping import asking_order, choose_margin, seats_asked
from moot.profile.weights import LEAST_WEIGHT, Logit, by_topic, posterior
from moot.tally.risk import listed
from moot.types.profile import AgentProfile, Calibrator, Estimate, FitReport, Profile, Weighing

FEWEST_LABELS = 10
FEWEST_UNKNOWN = 30
"""With fewer leaders that lack a signal, how they fared is left to chance."""
_MODES = ("moot", "stopped_early")


class _HeldOut(NamedTuple):
    """Each row, scored by a fit without it. An array's first axis is the mode: all seats, then stopped early."""

    features: Floats
    unknown: Floats
    """The share of the leader's signals that are unknown."""
    successes: dict[str, Floats]


def wilson(outcomes: Floats) -> Estimate:
    share, spread = float(np.mean(outcomes)), 1.96**2 / len(outcomes)
    middle = (share + spread / 2) / (1 + spread)
    reach = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Estimate(value=round(share, 4), low=round(max(middle - reach, 0), 4), high=round(min(middle + reach, 1), 4))


def learn(observations: Sequence[Observation], matching: dict[str, str]) -> Profile:
    with threadpool_limits(limits=1):  # The arrays are small, so threads would only wait on each other.
        return _learn(observations, matching)


def _learn(observations: Sequence[Observation], matching: dict[str, str]) -> Profile:
    everything = History.of(observations)
    groups, unit = echo_groups(everything), observations[0].unit
    labels = int(everything.labelled.sum())
    calibrators: tuple[Calibrator | None, Calibrator | None] = None, None
    field_weights = None
    used: list[str] = []
    curves: Curves = {}
    doubt = 0.0
    if labels >= FEWEST_LABELS:
        history = everything.rows(everything.labelled)
        used = helpful_signals(history)
        logit, curves = fit_with_signals(history, used)
        history, everything = with_effects(history, curves), with_effects(everything, curves)
        accuracy = history.correct.sum(axis=0) / np.maximum(history.voted.sum(axis=0), 1)
        margin = choose_margin(everything, logit.weights, posterior(everything, logit))
        features, _, successes = _cross_validate(history, margin, used)
        calibrators = (
            fit_calibrator(features[0], successes["moot"]),
            fit_calibrator(features[1], successes["stopped_early"]),
        )
        if curves:
            doubt = _signal_doubt(history, margin, used, calibrators)
        field_weights = by_topic(history, logit).weights if unit == "fields" and any(history.topic_names) else None
        findings = [_against_best_agent(successes, history.agents[int(_solo_accuracy(history).argmax())][0])]
    else:
        history, successes, margin = everything, {}, 1.0
        accuracy, weights = estimate_skill(history, groups)
        logit = Logit(np.maximum(weights, LEAST_WEIGHT), 0.0)
        cause = f"{labels} labelled panels are too few (it takes {FEWEST_LABELS})" if labels else "There are no labels"
        findings = [f"{cause}, so accuracy is estimated from agreement. Agents that are wrong together look right."]

    names = [agent_id for agent_id, _ in history.agents]
    echo_of = echoed_names(groups, names)
    findings += [f"{', '.join(names[index] for index in group)} echo each other." for group in groups if len(group) > 1]
    findings += _on_signals(observations, used, list(history.signals) if successes else None)
    tasks = history.present.sum(axis=0)
    agents = tuple(
        AgentProfile(
            agent_id=names[index],
            model=history.agents[index][1],
            weight=float(f"{logit.weights[index]:.6g}"),
            accuracy=round(float(accuracy[index]), 4),
            tasks=int(tasks[index]),
            cost=history.costs[index],
            echo_of=echo_of.get(index),
            field_weights={}
            if field_weights is None
            else dict(zip(history.topic_names, field_weights[:, index].round(4).tolist(), strict=True)),
            signals={name: curves[name, index] for name in used if (name, index) in curves},
        )
        for index in asking_order(history, logit.weights)
        if tasks[index]
    )
    weighing = Weighing(
        none_right=logit.none_right,
        usual_weight=float(np.median(history.present @ logit.weights)),
        usual_seats=_usual_seats(history),
        new_agent_weight=max(float(np.median(logit.weights)) / 2, LEAST_WEIGHT),
        stop_margin=margin,
        all_seats=calibrators[0],
        early_stop=calibrators[1],
        signal_doubt=doubt,
    )
    asked = seats_asked(history, logit.weights, margin) if unit == "answers" else history.present
    if unit != "answers":
        successes.pop("stopped_early", None)
    report = FitReport(
        panels=len(everything),
        labelled=labels,
        findings=tuple(findings),
        calls_saved=round(1 - float(asked.sum() / history.present.sum()), 4),
        cost_saved=_cost_saved(history, asked),
        **{name: wilson(outcomes) for name, outcomes in successes.items()},
    )
    return Profile(
        agents=agents,
        basis="labels" if successes else "agreement",
        unit=unit,
        weighing=weighing,
        blind=all(observation.blind for observation in observations),
        matching=matching,
        report=report,
    )


def held_out_confidences(history: History) -> tuple[Floats, Floats]:
    """Each labelled row's calibrated confidence and success with all seats, by weights fitted without it."""
    features, _, successes = _cross_validate(history, 1.0)
    return expit(features[0] @ fit_calibrator(features[0], successes["moot"])), successes["moot"]


def _solo_accuracy(history: History) -> Floats:
    """How often each agent would be right if asked alone, so a silence counts against it."""
    return np.asarray((history.correct.sum(axis=0) + 0.5) / (history.present.sum(axis=0) + 2))


def _usual_seats(history: History) -> float:
    return float(np.median(history.present.sum(axis=1)))


def _cross_validate(history: History, margin: float, signals: Sequence[str] = (), *, blank: bool = False) -> _HeldOut:
    """With `blank`, the held-out rows are scored as if they had come without their `signals`."""
    history = replace(history, effects=None)
    unknown = np.zeros((2, len(history)))
    features = np.zeros((2, len(history), len(Calibrator._fields)))
    successes = {name: np.zeros(len(history)) for name in ("moot", "stopped_early", "best_agent")}
    for held_out in folds(len(history)):
        seen, unseen = history.rows(~held_out), history.rows(held_out)
        logit, curves = fit_with_signals(seen, signals)
        seen = with_effects(seen, curves)
        unseen = with_effects(without_values(unseen) if blank else unseen, curves)
        stopped = unseen.asking(seats_asked(unseen, logit.weights, margin))
        logit = by_topic(seen, logit)
        for mode, (name, asked) in enumerate(zip(_MODES, (unseen, stopped), strict=True)):
            features[mode, held_out] = vote_features(asked, logit, unseen, _usual_seats(history), stopped=bool(mode))
            unknown[mode, held_out] = unknown_shares(asked, logit)
            successes[name][held_out] = asked.success(logit.weights)
        # Where the best agent missed a task, the next best stands in.
        best_present = np.where(unseen.present, _solo_accuracy(seen), -1).argmax(axis=1)
        successes["best_agent"][held_out] = unseen.correct[np.arange(len(unseen)), best_present]
    return _HeldOut(features, unknown, successes | {"majority": history.success(np.ones(len(history.agents)))})


def _signal_doubt(
    history: History, margin: float, signals: Sequence[str], calibrators: Sequence[Calibrator | None]
) -> float:
    """What it takes to stay calibrated where signals were really absent, and if they all went missing."""
    doubts = [0.0]
    for blank in (False, True):
        features, unknown, successes = _cross_validate(history, margin, signals, blank=blank)
        for mode, name in enumerate(_MODES):
            if np.count_nonzero(unknown[mode]) >= FEWEST_UNKNOWN or blank:
                doubts.append(fit_doubt(features[mode] @ np.array(calibrators[mode]), unknown[mode], successes[name]))
    return max(doubts)


def _on_signals(observations: Sequence[Observation], used: Sequence[str], tried: Sequence[str] | None) -> list[str]:
    """Findings on which signals help. `tried` is None where there were too few labels."""
    given = {name for row in observations for seat in row.signals for name, value in seat.items() if value is not None}
    if tried is None:
        return ["Signals are not used: it takes labels to learn from them."] if given else []
    untried = f"Signals not tried, as only the {MOST_SIGNALS} commonest on labelled votes are"
    kinds = (
        ("Signals that help on held-out panels, and so weigh each answer", used),
        ("Signals that add nothing clear on held-out panels, and are not used", sorted(set(tried) - set(used))),
        (untried, sorted(given - set(tried))),
    )
    return [f"{text}: {listed(names, MOST_SIGNALS)}." for text, names in kinds if names]


def _against_best_agent(successes: dict[str, Floats], name: str) -> str:
    gains = successes["moot"] - successes["best_agent"]
    gain, doubt = float(gains.mean()), float(gains.std() / math.sqrt(len(gains)))
    if gain <= 0.005:
        return f"One agent alone, {name}, is as good as the panel."
    if gain <= 2 * doubt:
        return f"One agent alone, {name}, may be as good as the panel: its {100 * gain:.1f}-point lead could be chance."
    return f"The panel beats its best agent, {name}, by {100 * gain:.1f} points."


def _cost_saved(history: History, asked: Flags) -> float | None:
    if None in history.costs or not any(history.costs):
        return None
    costs = np.array(history.costs, dtype=float)
    return round(1 - float((asked @ costs).sum() / (history.present @ costs).sum()), 4)
