"""Fit the coefficients in `moot/tally/prior.py`.

    python -m scripts.fit_prior FOLDER

FOLDER holds JSON Lines files of panels, one file a data set, each panel with `truth.correct`: one flag an answer.
Random sub-panels of several sizes are drawn, and every set counts equally.
"""

import random
import sys
from pathlib import Path

import numpy as np

from benchmarks.data import drawn, recorded, sets_in
from moot import Scorer
from moot.engine.grouping import group
from moot.models import entailment
from moot.tally.basis import Prior, vote_shape
from moot.tally.prior import Shape
from moot.tally.weighing import rank_clusters

SIZES = (1, 2, 3, 3, 4, 5, 5, 5, 7, 9, 12)
DRAWS_A_SET = 2500
RIDGE = 1e-4


def examples(panels: list[dict], scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    chance = random.Random(0)
    shapes, outcomes = [], []
    for _ in range(DRAWS_A_SET):
        panel = drawn(chance.choice(panels), chance.choice(SIZES), chance)
        grouped = group(recorded(panel), scorer.engine.matching)
        if clusters := rank_clusters(grouped, Prior()):
            shapes.append((1.0, *vote_shape(grouped, [cluster.voices.total for cluster in clusters])))
            outcomes.append(panel["truth"]["correct"][clusters[0].representative])
    return np.array(shapes), np.array(outcomes, dtype=float)


def fit(sets: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Logistic regression by Newton's method."""
    shapes, outcomes = (np.concatenate(part) for part in zip(*sets, strict=True))
    coefficients = np.zeros(shapes.shape[1])
    ridge = RIDGE * len(outcomes)
    for _ in range(30):
        predicted = predict(coefficients, shapes)
        gradient = shapes.T @ (outcomes - predicted) - ridge * coefficients
        curvature = (shapes.T * predicted * (1 - predicted)) @ shapes + ridge * np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, gradient)
    return coefficients


def predict(coefficients: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-shapes @ coefficients))


def main(folder: Path) -> None:
    entailment.REMEMBERED_PAIRS = 1_000_000  # The same replies are drawn many times.
    sets = [examples(panels, Scorer(llm="")) for panels in sets_in(folder).values()]
    intercept, *rest = (round(float(value), 3) for value in fit(sets))
    print(f"INTERCEPT = {intercept}\nCOEFFICIENTS = {Shape(*rest)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
