"""The offline judge, beside a check of shared words."""

import json
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.data import claim_parts, sets_in
from benchmarks.figures import balanced_accuracy, estimate, percent_among, table
from benchmarks.peers import words
from benchmarks.timing import MOOT


def tables(data: Path) -> dict[str, str]:
    parts = {name: claim_parts(rows) for name, rows in sets_in(data / "claims").items()}
    to_tune = [(truths_of(rows), words_found(rows)) for rows, _ in parts.values()]

    def tuned_accuracy(cut: float) -> float:
        return sum(balanced_accuracy(truths, found >= cut) for truths, found in to_tune)

    cut = max(np.linspace(0.5, 1, 21), key=tuned_accuracy)
    columns = {
        name: np.array([[number] * len(rows), truths_of(rows), passes(rows), words_found(rows) >= cut], dtype=float)
        for number, (name, (_, rows)) in enumerate(parts.items())
    }
    columns["Mean"] = np.hstack(list(columns.values()))
    return {"judge": table({name: cells(*each) for name, each in columns.items()})}


def truths_of(rows: list[dict]) -> np.ndarray:
    return np.array([row["truth"]["label"] == "supported" for row in rows], dtype=float)


def words_found(rows: list[dict]) -> np.ndarray:
    """The share of each output's words that its evidence has."""
    said = [set(words(row["agent_output"])) for row in rows]
    found = [own.intersection(words(" ".join(row["evidence"]))) for own, row in zip(said, rows, strict=True)]
    return np.array([len(each) / max(len(own), 1) for each, own in zip(found, said, strict=True)])


def passes(rows: list[dict]) -> list[bool]:
    lines = "".join(json.dumps(row | {"truth": None}) + "\n" for row in rows)
    command = [*MOOT, "judge", "--json", "--jobs", "2"]
    results = subprocess.check_output(command, input=lines, text=True).splitlines()
    return [json.loads(result)["verdict"] == "pass" for result in results]


def cells(sets: np.ndarray, truths: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> dict[str, str]:
    def over_sets(statistic, *columns) -> str:
        def mean(which, *arrays):
            return np.mean([statistic(*(array[which == each] for array in arrays)) for each in np.unique(which)])

        return estimate(mean, range(len(sets)), sets, *columns)

    return {
        "Balanced accuracy": over_sets(balanced_accuracy, truths, ours),
        "% false passes": over_sets(percent_among, ours, 1 - truths),
        "% false stops": over_sets(percent_among, 1 - ours, truths),
        "Shared words": over_sets(balanced_accuracy, truths, theirs),
    }
