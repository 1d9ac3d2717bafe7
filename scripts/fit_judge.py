"""Fit the coefficients in `moot/judging/support.py`.

    python -m scripts.fit_judge FOLDER

FOLDER holds JSON Lines files, one a data set, with `task`, `agent_output`, `evidence` and `truth.label`. A seeded
sample of each file is held out and never seen here. Labels belong to whole
outputs, so an output is modelled as only as likely as its weakest claim. Each set counts equally, and a false pass
costs a little more than a false stop.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.data import claim_parts
from moot.api.engines import local_entailer
from moot.judging.claims import claims_of
from moot.judging.evidence import Evidence
from moot.judging.signals import Signals, match_evidence
from moot.judging.support import is_ruled_out
from moot.reading.task import Task

MOST_ROWS = 200
FALSE_PASS_COST = 1.1
RIDGE = 0.003


def signals_of(row: dict) -> np.ndarray | None:
    """One line a claim, or None where the rules decide the output and the model has no say."""
    task, evidence = Task(row["task"], infer_options=False), Evidence(row["evidence"])
    lines = []
    for claim in claims_of(row["agent_output"], task):
        matched = match_evidence(claim, evidence, task, local_entailer(None))
        if is_ruled_out(claim, matched):
            return None
        lines.append((1.0, *matched.signals))
    return np.array(lines, dtype=float) if lines else None


def main(folder: Path) -> None:
    outputs, labels, weights = [], [], []
    for path in sorted(folder.glob("*.jsonl")):
        rows = claim_parts(path)[0][:MOST_ROWS]
        supported = [row["truth"]["label"] == "supported" for row in rows]
        for row, label in zip(rows, supported, strict=True):
            if (signals := signals_of(row)) is not None:
                outputs.append(signals)
                labels.append(label)
                weights.append((1 if label else FALSE_PASS_COST) / supported.count(label))
    claims, starts = np.concatenate(outputs), np.cumsum([0, *map(len, outputs)])[:-1]
    signs = np.where(labels, -1, 1)

    def loss(coefficients: np.ndarray) -> float:
        weakest = np.minimum.reduceat(claims @ coefficients, starts)
        return weights @ np.logaddexp(0, signs * weakest) + RIDGE * np.sum(coefficients[1:] ** 2)

    bounds = [(None, None)] + [(0, None)] * len(Signals._fields)
    intercept, *rest = (round(float(value), 3) for value in minimize(loss, np.zeros(len(bounds)), bounds=bounds).x)
    print(f"INTERCEPT = {intercept}\nCOEFFICIENTS = {Signals(*rest)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
