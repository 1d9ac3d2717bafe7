"""Accuracy, wrong winners, calibration, clones, profiles, calls saved and certificates; and matching pairs."""

import random
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from loky import ProcessPoolExecutor

import moot
from benchmarks import peers
from benchmarks.data import (
    blind,
    enough_draws,
    files_in,
    halves,
    has_extractor,
    is_right,
    marks,
    recorded,
    rows_of,
    seated,
    tasks_of,
    with_labels,
)
from benchmarks.figures import (
    against_peers,
    auroc,
    balanced_accuracy,
    calibration_error,
    estimate,
    percent,
    percent_among,
    table,
)
from moot.engine.grouping import group
from moot.models import entailment
from moot.tally.basis import vote_shape
from scripts.fit_prior import fit, predict

LABELS, MAX_ERROR = 100, 0.2
MOST_PAIRS = 600
FEWEST_TO_CERTIFY = 400


def tables(data: Path, environments: Path | None) -> dict[str, str]:
    warnings.filterwarnings("ignore", "A worker was restarted")  # loky takes a loaded model for a leak.
    with ProcessPoolExecutor(env={"OMP_NUM_THREADS": "1"}) as pool:
        sets = {name: pool.submit(measure, path, environments) for name, path in files_in(data / "panels").items()}
        pairs = {name: pool.submit(match_pairs, path) for name, path in files_in(data / "pairs").items()}
        rows, draws = defaultdict(dict), {}
        for name, future in sets.items():
            cells, draws[name] = future.result()
            for title, row in cells.items():
                rows[title][name] = row
        rows["pairs"] = {name: future.result() for name, future in pairs.items()}
    rows["confidence"] = {name: confidence_row(name, draws) for name in draws}
    return {title: table(each) for title, each in rows.items()} | {"risk": risk_table(list(draws.values()))}


def measure(path: Path, environments: Path | None) -> tuple[dict[str, dict], dict[str, np.ndarray]]:
    entailment.REMEMBERED_PAIRS = 1_000_000  # The same replies are compared under every setting.
    earlier, panels = halves(rows_of(path))
    draws = five_at_random(panels, peers.ranking(earlier))
    names = ("Overlap rule", "Exact majority", "Majority, extracted", "One agent", "Best agent")
    rows = {"accuracy": against_peers(draws["task"], draws["right"], {name: draws[name] for name in names})}
    if has_extractor(panels[0]):
        rows["vendor"] = without_vendors(earlier + panels)
    has_steady_seats = len({len(panel["answers"]) for panel in panels}) <= 3
    if has_steady_seats and len(earlier) >= LABELS * 0.75:
        rows |= with_history(earlier, panels, environments)
        if has_extractor(panels[0]):
            rows["clones"] = with_clones(earlier, panels, environments)
    return rows, draws


def scored(panels: list[dict], **settings) -> tuple[list[bool], list[moot.Consensus]]:
    results = list(moot.score(list(map(blind, panels)), **settings))
    return list(map(is_right, panels, results)), results


def five_at_random(panels: list[dict], ranking: list[str]) -> dict[str, np.ndarray]:
    scorer, columns = moot.Scorer(), defaultdict(list)
    for number, draw in enumerate(enough_draws(panels, random.Random(0))):
        panel = draw | {"id": number}  # So that each draw breaks a majority's tie by a lot of its own.
        parsed = recorded(panel)
        result = scorer.score(parsed)
        voices = [cluster.voices for cluster in result.clusters] or [1e-9]
        [overlap_right], [overlap] = scored([panel], match="overlap")
        majority_right, share = peers.majority(panel, peers.extracted(panel))
        row = {
            "task": panel["task"],
            "right": is_right(panel, result),
            "risk": result.false_consensus_risk,
            "shape": (1.0, *vote_shape(group(parsed, scorer.engine.matching), voices)),
            "Overlap rule": overlap_right,
            "overlap share": overlap.agreement_score,
            "Exact majority": peers.majority(panel, peers.whole_replies(panel))[0],
            "Majority, extracted": majority_right,
            "share": share,
            "One agent": np.mean(panel["truth"]["correct"]),
            "Best agent": peers.best_agent(ranking, panel),
        }
        for name, value in row.items():
            columns[name].append(value)
    return {name: np.array(column) for name, column in columns.items()}


def confidence_row(name: str, draws: dict[str, dict]) -> dict[str, str]:
    """With the prior fitted anew on the other sets alone."""
    own = draws[name]
    others = [(each["shape"], each["right"].astype(float)) for key, each in draws.items() if key != name]
    confidences = predict(fit(others), own["shape"])
    return {
        "AUROC, moot": estimate(auroc, own["task"], own["right"], confidences, digits=2),
        "Vote share": estimate(auroc, own["task"], own["Majority, extracted"], own["share"], digits=2),
        "Overlap share": estimate(auroc, own["task"], own["Overlap rule"], own["overlap share"], digits=2),
        "Calibration error": estimate(calibration_error, own["task"], own["right"], confidences, digits=2),
        "% wrong at `low`": f"{percent_among(1 - own['right'], own['risk'] == 'low'):.1f}".replace("nan", "none low"),
    }


def risk_table(draws: list[dict]) -> str:
    tasks, right, risks = (np.concatenate([each[name] for each in draws]) for name in ("task", "right", "risk"))
    rows = {
        f"`{risk}`": {
            "% of panels": estimate(percent, tasks, risks == risk),
            "% wrong": estimate(percent_among, tasks, 1 - right, risks == risk),
        }
        for risk in ("low", "medium", "high")
    }
    return table(rows, "Risk")


def with_history(earlier: list[dict], panels: list[dict], environments: Path | None) -> dict[str, dict]:
    history, tasks = earlier[:LABELS], tasks_of(panels)
    profile = moot.fit(list(map(with_labels, history)))
    right, results = scored(panels, profile=profile)
    right_early, early = scored(panels, profile=profile, stop_early=True)
    asked = [np.mean([ballot.status != "not_asked" for ballot in result.ballots]) for result in early]
    best = peers.ranking(history)[0]
    majority = {"Majority, extracted": [peers.majority(panel, peers.extracted(panel))[0] for panel in panels]}
    labelled_peers = majority | {
        "Best agent": [marks(panel).get(best, False) for panel in panels],
        "Dawid-Skene": peers.dawid_skene(environments, history, panels, gold=True),
    }
    unlabelled, _ = scored(panels, profile=moot.fit(list(map(blind, earlier))))
    unlabelled_peers = majority | {"Dawid-Skene": peers.dawid_skene(environments, earlier, panels, gold=False)}
    rows = {
        "profiles": against_peers(tasks, right, labelled_peers),
        "unlabelled": against_peers(tasks, unlabelled, unlabelled_peers),
        "early": {
            "Calibration error": estimate(calibration_error, tasks, right, [r.confidence for r in results], digits=2),
            "% of calls made": estimate(percent, tasks, asked),
            "Change in accuracy": estimate(percent, tasks, np.array(right_early, dtype=float) - right),
        },
    }
    if len(earlier) >= FEWEST_TO_CERTIFY:
        certified = moot.fit(list(map(with_labels, earlier)), max_error=MAX_ERROR)
        right, results = scored(panels, profile=certified)
        accepted = [result.decision == "accept" for result in results]
        wrong = estimate(percent_among, tasks, np.logical_not(right), accepted) if any(accepted) else "none accepted"
        rows["certificate"] = {"% accepted": estimate(percent, tasks, accepted), "% wrong among them": wrong}
    return rows


def without_vendors(panels: list[dict]) -> dict[str, str]:
    """Whole panels, as they are and with each model under a vendor of its own."""
    models = sorted({answer["model"] for panel in panels for answer in panel["answers"]})
    own = {model: f"vendor{at}/model{at}" for at, model in enumerate(models)}
    renamed = [
        panel | {"answers": [each | {"model": own[each["model"]]} for each in panel["answers"]]} for panel in panels
    ]
    renamed_right, right = (np.array(scored(each)[0], dtype=float) for each in (renamed, panels))
    return {
        "With": f"{percent(right):.1f}",
        "Without": f"{percent(renamed_right):.1f}",
        "Gain": estimate(percent, tasks_of(panels), right - renamed_right),
    }


def with_clones(earlier: list[dict], panels: list[dict], environments: Path | None) -> dict[str, str]:
    worst = peers.ranking(earlier)[-1]

    def stuffed(panel: dict) -> dict:
        agents = list(marks(panel))
        return seated(panel, [*range(len(agents)), *[agents.index(worst)] * len(agents)]) if worst in agents else panel

    cloned = list(map(stuffed, panels))
    rivals = {
        "Overlap rule": scored(cloned, match="overlap")[0],
        "Majority, extracted": [peers.majority(panel, peers.extracted(panel))[0] for panel in cloned],
        "Dawid-Skene": peers.dawid_skene(environments, list(map(stuffed, earlier)), cloned, gold=False),
    }
    clean = {"moot, no clones": f"{percent(scored(panels)[0]):.1f}"}
    return clean | against_peers(tasks_of(panels), scored(cloned)[0], rivals)


def merged_by(match: str, pairs: list[dict]) -> list[bool]:
    """Whether moot takes each pair for one answer."""
    results = (moot.score(pair["task"], [pair["a"], pair["b"]], match=match) for pair in pairs)
    return [result.agreement_score == 1 for result in results]


def match_pairs(path: Path) -> dict[str, str]:
    pairs = halves(rows_of(path))[1][:MOST_PAIRS]
    tasks, same = tasks_of(pairs), np.array([pair["truth"]["same"] for pair in pairs])
    cells = {}
    for name, match in {"moot": "meaning", "`--match rules`": "rules", "Overlap rule": "overlap"}.items():
        merged = merged_by(match, pairs)
        cells[name] = estimate(balanced_accuracy, tasks, same, merged)
        if match == "meaning":
            cells["% false merges"] = estimate(percent_among, tasks, merged, ~same)
    return cells
