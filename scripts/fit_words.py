"""Fit `moot/reading/word_models.json`, and report on the tasks that are held out from a first fit.

python -m scripts.fit_words training
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.figures import auroc
from moot.reading.word_model import WEIGHTS, features_of
from scripts.marked import Example, examples_in

RIDGE, FEWEST_USES, SMALLEST_WEIGHT = 0.15, 3, 0.08


class Row(NamedTuple):
    features: dict[str, float]
    answer: bool
    is_held_out: bool


def answers_in(example: Example, is_a_review: bool) -> Iterator[tuple[str, dict[str, float], bool]]:
    for reply in example.replies:
        last = None
        for unit, before, mark in reply.units():
            features, label = features_of(unit, before), mark.label if mark else ""
            if is_a_review:
                yield "holds_back", features, label in ("H", "S")
                yield "is_a_finding", features, label in ("H", "N")
                if label in ("H", "N"):
                    yield "is_small", features, label == "N"
            elif example.fields[0] == "claims":
                yield "is_a_claim", features, bool(mark)
            else:
                yield "is_a_finding", features, label.endswith("+")
                if mark and last and before.passage == unit.passage:
                    yield "opens_a_finding", features, mark.label != last.label
            last = mark


def fitted(rows: list[Row]) -> dict[str, float]:
    uses = Counter(name for features, _, _ in rows for name in features)
    columns = {name: at for at, name in enumerate(["", *sorted(name for name in uses if uses[name] >= FEWEST_USES)])}
    cells = [
        (size, at, columns[name])
        for at, (features, _, _) in enumerate(rows)
        for name, size in (features | {"": 1}).items()
        if name in columns
    ]
    sizes, *places = zip(*cells, strict=True)
    table, answers = csr_array((sizes, places), dtype=float), np.array([answer for _, answer, _ in rows])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = table @ weights
        misfit = np.sum(np.logaddexp(0, logits) - answers * logits) + RIDGE * weights @ weights / 2
        return misfit, table.T @ (expit(logits) - answers) + RIDGE * weights

    weights = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return {
        name: round(weight, 2)
        for name, weight in zip(columns, weights, strict=True)
        if abs(weight) >= SMALLEST_WEIGHT or not name
    }


def main(training: Path) -> None:
    rows = defaultdict(list)
    for name in ("reviews", "points"):
        for example in examples_in(training / f"{name}.txt"):
            for question, features, answer in answers_in(example, name == "reviews"):
                rows[question].append(Row(features, answer, example.is_held_out))
    for question, own in rows.items():
        weights, held_out = fitted([row for row in own if not row.is_held_out]), [row for row in own if row.is_held_out]
        chances = expit(
            [weights[""] + sum(weights.get(name, 0) * size for name, size in row.features.items()) for row in held_out]
        )
        answers = np.array([row.answer for row in held_out])
        found = ", ".join(
            f"{np.mean(chances[answers] >= at):.0%} and {np.mean(chances[~answers] >= at):.0%} at {at}"
            for at in (0.15, 0.3, 0.5)
        )
        print(f"{question}: {len(own)} units, AUROC {auroc(answers, chances):.3f}; true and false alarms {found}")
    models = {question: fitted(own) for question, own in sorted(rows.items())}
    (Path(__file__).parents[1] / "src/moot/reading" / WEIGHTS).write_text(
        json.dumps(models, separators=(",", ":")) + "\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
