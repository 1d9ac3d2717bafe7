"""Fit the weights in `moot/judging/support.py`.

    python -m scripts.fit_judge training DATA

They are fitted on outputs that the adapter has not met, and that are not reported: the invented answers that its
training held out, and the rows of DATA/claims that it left out. Labels belong to whole outputs, so an output is
modelled as only as likely as its weakest claim. Each set counts equally, unless it has too few rows.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.data import claim_parts, sets_in
from moot.api.judging import examiner
from moot.judging.claims import claims_of
from moot.judging.signals import Signals
from moot.judging.support import MOST_COMPANY, Weights, measure
from moot.reading.task import Task
from scripts.fit_grounding import is_taught, reported_in
from scripts.grounding import answers_in

FEWEST_ROWS, MOST_ROWS = 30, 100
RIDGE = 0.03
MOST_ALLOWANCE = 0.15
"""For the number of claims. With more, long real answers with one false claim pass too often."""


def unseen_sets(training: Path, data: Path) -> Iterator[tuple[str, list[dict]]]:
    chance, invented = random.Random(0), []
    answers = [*answers_in(training / "grounding_long.txt"), *answers_in(training / "grounding.txt")]
    for answer in (each for each in answers if each.is_held_out and each.faults):
        for label, output in (("supported", answer.sound), ("unsupported", chance.choice(answer.faults).output)):
            row = {"task": answer.task, "agent_output": output, "evidence": answer.evidence}
            invented.append(row | {"truth": {"label": label}})
    yield "invented", invented[: 3 * MOST_ROWS]
    reported = reported_in(data)
    for name, rows in sets_in(data / "claims").items():
        yield name, [row for row in claim_parts(rows)[0] if not is_taught(row, name, reported)][:MOST_ROWS]


def signals_of(row: dict) -> np.ndarray | None:
    """One line a claim, or None where the rules decide the output and the model has no say."""
    judge, task = examiner(llm=""), Task(row["task"])
    evidence, lines = judge.index(row["evidence"]), []
    claims = judge.without_courtesies(claims_of(row["agent_output"], task), evidence, task)
    for claim in claims:
        measured = measure(claim, evidence, task, judge.entailer)
        if measured.is_ruled_out:
            return None
        lines.append((1.0, *measured.signals, np.log(min(len(claims), MOST_COMPANY))))
    return np.array(lines, dtype=float) if lines else None


def fit(sets: dict[str, list[tuple[bool, np.ndarray | None]]]) -> Weights:
    outputs, labels, weights = [], [], []
    for rows in (rows for rows in sets.values() if len(rows) >= FEWEST_ROWS):
        supported = [label for label, _ in rows]
        for label, signals in (row for row in rows if row[1] is not None):
            outputs.append(signals)
            labels.append(label)
            weights.append(1 / supported.count(label))
    claims, starts = np.concatenate(outputs), np.cumsum([0, *map(len, outputs)])[:-1]
    signs = np.where(labels, -1, 1)

    def loss(coefficients: np.ndarray) -> float:
        weakest = np.minimum.reduceat(claims @ coefficients, starts)
        return weights @ np.logaddexp(0, signs * weakest) + RIDGE * np.sum(coefficients[1:] ** 2)

    bounds = [(None, None)] + [(0, None)] * len(Signals._fields) + [(0, MOST_ALLOWANCE)]
    found = minimize(loss, np.full(len(bounds), 0.1), bounds=bounds).x
    intercept, *signals, company = (round(float(value), 3) for value in found)
    return Weights(intercept, Signals(*signals), company)


if __name__ == "__main__":
    labelled = {
        name: [(row["truth"]["label"] == "supported", signals_of(row)) for row in rows]
        for name, rows in unseen_sets(*map(Path, sys.argv[1:]))
    }
    print(f"ADAPTED = {fit(labelled)}")
