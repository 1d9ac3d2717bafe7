"""Fit a model that picks one of several rows, each a set of features."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from moot.reading.logit import WORD

FEWEST_TASKS_FOR_A_WORD = 8
RIDGE, WORD_RIDGE = 1.0, 2.0
FOLDS = 5


class Example(NamedTuple):
    task: str
    rows: list[set[str]]
    right: list[int]
    """The rows that it is right to pick."""
    weight: float = 1.0


def common_features(examples: Iterable[Example]) -> list[str]:
    """Words count only where many tasks use them, so that none of a single topic has weight."""
    uses = {(each.task, name) for each in examples for row in each.rows for name in row}
    tasks = Counter(name for _, name in uses)
    return sorted(
        name for name, count in tasks.items() if count >= FEWEST_TASKS_FOR_A_WORD or not name.startswith(WORD)
    )


def fit(examples: list[Example], names: list[str]) -> dict[str, float]:
    column = {name: at for at, name in enumerate(names)}
    rows = [row for each in examples for row in each.rows]
    cells = [(at, column[name]) for at, row in enumerate(rows) for name in row if name in column]
    table = csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))), shape=(len(rows), len(names)))
    sizes = np.array([len(each.rows) for each in examples])
    starts = np.cumsum(sizes) - sizes
    is_right = np.array([at in each.right for each in examples for at in range(len(each.rows))])
    weights = np.array([each.weight for each in examples])
    ridge = np.array([WORD_RIDGE if name.startswith(WORD) else RIDGE for name in names])

    def totals_and_shares(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = np.logaddexp.reduceat(scores, starts)
        return totals, np.exp(scores - np.repeat(totals, sizes))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ coefficients
        totals, shares = totals_and_shares(scores)
        right_totals, right_shares = totals_and_shares(np.where(is_right, scores, -np.inf))
        value = weights @ (totals - right_totals) + ridge @ coefficients**2 / 2
        return value, table.T @ ((shares - right_shares) * np.repeat(weights, sizes)) + ridge * coefficients

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 2) for name, value in zip(names, found, strict=True) if abs(value) >= 0.03}


def folds(examples: list[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """Examples to fit on and examples to hold out, parted by task."""
    fold_of = {task: at % FOLDS for at, task in enumerate(sorted({each.task for each in examples}))}
    for fold in range(FOLDS):
        held_out = [each for each in examples if fold_of[each.task] == fold]
        yield [each for each in examples if fold_of[each.task] != fold], held_out


def picks_rightly(weights: dict[str, float], example: Example) -> bool:
    return np.argmax([sum(weights.get(name, 0) for name in row) for row in example.rows]) in example.right


def save(weights: dict[str, float], path: Path) -> None:
    path.write_text(json.dumps(weights, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
