"""Votes on tool calls, code, SQL and patches, and pooled forecasts."""

import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, median

import numpy as np

import moot
from benchmarks import peers
from benchmarks.data import drawn, enough_draws, halves, is_right, recorded, sets_in, tasks_of
from benchmarks.figures import against_peers, auroc, calibration_error, estimate, percent, percent_among, table
from moot.engine.grouping import group
from moot.tally.basis import Prior, work_support
from moot.tally.nearness import Support
from moot.tally.weighing import rank_clusters
from scripts.fit_prior import fit, predict

SIZES, DRAWS_TO_FIT = (1, 2, 3, 3, 4, 5, 5, 5, 7), 3_000
SIGNS = Support(intercept=0, same=1, near=1, runner_up=-1)
SCORER = moot.Scorer(match="rules")


def tables(data: Path) -> dict[str, str]:
    work = {name: measure(rows) for name, rows in sets_in(data / "work").items()}
    forecasts = {name: brier_scores(rows) for name, rows in sets_in(data / "forecasts").items()}
    return {"work": table(work), "forecasts": table(forecasts)}


def score(panel: dict) -> moot.Consensus:
    return SCORER.score(recorded(panel))


def kind_of(panels: list[dict]) -> str:
    return Counter(score(panel).kind for panel in panels[:50]).most_common(1)[0][0]


def sub_panels(panels: list[dict]) -> list[dict]:
    chance = random.Random(0)
    return [drawn(chance.choice(panels), chance.choice(SIZES), chance) for _ in range(DRAWS_TO_FIT)]


def supports(panels: list[dict], kind: str) -> tuple[np.ndarray, np.ndarray]:
    """What the confidence knows of each panel that has a vote, and whether its leader is right."""
    features, outcomes = [], []
    for panel in panels:
        grouped = group(recorded(panel | {"kind": kind}), SCORER.engine.matching)
        if clusters := rank_clusters(grouped, Prior()):
            features.append(work_support(grouped, clusters))
            outcomes.append(panel["truth"]["correct"][clusters[0].representative])
    return np.array(features), np.array(outcomes, dtype=float)


def fit_support(sets: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """More agreement may never lower the confidence, so a feature that comes out with the wrong sign is left out."""
    kept = np.ones(len(Support._fields))
    while True:
        coefficients = fit([(features * kept, outcomes) for features, outcomes in sets])
        has_wrong_sign = coefficients * SIGNS < 0
        if not has_wrong_sign.any():
            return coefficients
        kept[has_wrong_sign] = 0


def measure(panels: list[dict]) -> dict[str, str]:
    """With no kind named. The confidence is fitted again, without the tasks that it is measured on."""
    earlier, later = halves(panels)
    draws, kind = enough_draws(later, random.Random(1)), kind_of(panels)
    results, seconds = [], []
    for panel in draws:
        start = time.process_time()
        results.append(score(panel))
        seconds.append(time.process_time() - start)
    tasks, right = tasks_of(draws), list(map(is_right, draws, results))
    accepted = [each.decision == "accept" for each in results]
    features, outcomes = supports(draws, kind)
    confidences = predict(fit_support([supports(sub_panels(earlier), kind)]), features)
    wrong = estimate(percent_among, tasks, np.logical_not(right), accepted) if sum(accepted) >= 20 else "too few"
    ranking = peers.ranking(earlier)
    rivals = {
        "One agent": [fmean(panel["truth"]["correct"]) for panel in draws],
        "Exact majority": [peers.majority(panel, peers.whole_replies(panel))[0] for panel in draws],
        "Best agent": [peers.best_agent(ranking, panel) for panel in draws],
    }
    return against_peers(tasks, right, rivals) | {
        "Accepted": f"{percent(np.array(accepted)):.0f}",
        "Wrong there": wrong,
        "AUROC": f"{auroc(outcomes, confidences):.2f}",
        "Calibration error": f"{calibration_error(outcomes, confidences):.3f}",
        "ms": f"{1000 * median(seconds):.0f}",
    }


def brier_scores(panels: list[dict]) -> dict[str, str]:
    """A panel with no pooled figure counts as a coin."""
    tasks, outcomes = [panel["id"] for panel in panels], np.array([panel["truth"]["outcome"] for panel in panels])
    results = [score(panel | {"kind": "probability"}) for panel in panels]
    ours = np.array([each.value if each.status == "decided" else 0.5 for each in results])
    given = [np.array(panel["truth"]["probability"]) for panel in panels]
    alone = [np.mean((each - outcome) ** 2) for each, outcome in zip(given, outcomes, strict=True)]
    by_agent = defaultdict(list)
    for panel, chances, outcome in zip(panels, given, outcomes, strict=True):
        for answer, chance in zip(panel["answers"], chances, strict=True):
            by_agent[answer["agent_id"]].append((chance - outcome) ** 2)
    return {
        "moot": estimate(np.mean, tasks, (ours - outcomes) ** 2, digits=3),
        "Plain mean, extracted": f"{np.mean((np.array(list(map(np.mean, given))) - outcomes) ** 2):.3f}",
        "One agent": f"{fmean(alone):.3f}",
        "Best agent, in hindsight": f"{min(map(fmean, by_agent.values())):.3f}",
    }
