"""moot beside two packages that do the same job offline: DSPy's `majority`, and uqlm's grouping by meaning."""

import random
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.data import SEATS, drawn, halves, has_extractor, sets_in, tasks_of
from benchmarks.figures import against_peers, balanced_accuracy, estimate, percent_among, table
from benchmarks.voting import merged_by, scored

MOST_PANELS = 300
MOST_FOR_UQLM = 100
"""Its model is large, and takes seconds a panel on a CPU."""
MOST_PAIRS = 200


def tables(data: Path, environments: Path | None) -> dict[str, str]:
    if environments is None:
        return {}
    answers, work = (
        {name: five_seats(halves(rows)[1][:MOST_PANELS]) for name, rows in sets_in(data / folder).items()}
        for folder in ("panels", "work")
    )
    free_text = {name: panels for name, panels in answers.items() if is_free_text(panels)}
    pairs = {name: halves(rows)[1][:MOST_PAIRS] for name, rows in sets_in(data / "pairs").items()}
    return {
        "dspy": table({name: beside_dspy(panels, environments) for name, panels in (answers | work).items()}),
        "uqlm": table({name: beside_uqlm(panels[:MOST_FOR_UQLM], environments) for name, panels in free_text.items()}),
        "uqlm-pairs": table({name: pairs_beside_uqlm(rows, environments) for name, rows in pairs.items()}),
    }


def five_seats(panels: list[dict]) -> list[dict]:
    chance = random.Random(0)
    return [drawn(panel, SEATS, chance) for panel in panels]


def is_free_text(panels: list[dict]) -> bool:
    return not any(map(has_extractor, panels))


def replies_of(panel: dict) -> list[str]:
    return [str(answer["output"]) for answer in panel["answers"]]


def beside_dspy(panels: list[dict], environments: Path) -> dict[str, str]:
    def right(votes: list[list[str]]) -> list[bool]:
        picks = peers.run(environments, "dspy", votes)
        return [panel["truth"]["correct"][pick] for panel, pick in zip(panels, picks, strict=True)]

    extracted = (
        None if is_free_text(panels) else right([[each or "" for each in panel["truth"]["final"]] for panel in panels])
    )
    rivals = {"DSPy, raw replies": right(list(map(replies_of, panels))), "DSPy, extracted": extracted}
    return against_peers(tasks_of(panels), scored(panels)[0], rivals)


def beside_uqlm(panels: list[dict], environments: Path) -> dict[str, str]:
    groups = peers.run(environments, "uqlm", [(panel["task"], replies_of(panel)) for panel in panels])
    right = [panel["truth"]["correct"][max(found, key=len)[0]] for panel, found in zip(panels, groups, strict=True)]
    return against_peers(tasks_of(panels), scored(panels)[0], {"uqlm": right})


def pairs_beside_uqlm(pairs: list[dict], environments: Path) -> dict[str, str]:
    tasks, same = tasks_of(pairs), np.array([pair["truth"]["same"] for pair in pairs])
    groups = peers.run(environments, "uqlm", [(pair["task"], [pair["a"], pair["b"]]) for pair in pairs])
    merges = {
        "moot": merged_by("meaning", pairs),
        "uqlm": [len(found) == 1 for found in groups],
    }
    accuracies = {name: estimate(balanced_accuracy, tasks, same, merged) for name, merged in merges.items()}
    return accuracies | {
        f"% false merges, {name}": f"{percent_among(np.array(merged), ~same):.1f}" for name, merged in merges.items()
    }
