"""moot beside two packages that do the same job offline: DSPy's `majority`, and uqlm's grouping by meaning."""

import random
from pathlib import Path

import numpy as np

import moot
from benchmarks import peers
from benchmarks.data import halves, rows_of, seated
from benchmarks.figures import against_peers, balanced_accuracy, estimate, percent_among, table
from benchmarks.voting import SEATS, scored, tasks_of

MOST_PANELS = 300
MOST_FOR_UQLM = 100
"""Its model is large, and takes seconds a panel on a CPU."""
MOST_PAIRS = 200


def tables(data: Path, environments: Path | None) -> dict[str, str]:
    if environments is None:
        return {}
    paths = [*sorted((data / "panels").glob("*.jsonl")), *sorted((data / "work").glob("*.jsonl"))]
    sets = {path.stem: five_seats(halves(rows_of(path))[1][:MOST_PANELS]) for path in paths}
    free_text = {
        path.stem: sets[path.stem] for path in paths if path.parent.name == "panels" and is_free(sets[path.stem])
    }
    pairs = {path.stem: halves(rows_of(path))[1][:MOST_PAIRS] for path in sorted((data / "pairs").glob("*.jsonl"))}
    return {
        "dspy": table({name: beside_dspy(panels, environments) for name, panels in sets.items()}),
        "uqlm": table({name: beside_uqlm(panels[:MOST_FOR_UQLM], environments) for name, panels in free_text.items()}),
        "uqlm-pairs": table({name: pairs_beside_uqlm(rows, environments) for name, rows in pairs.items()}),
    }


def five_seats(panels: list[dict]) -> list[dict]:
    chance = random.Random(0)
    return [
        seated(each, chance.sample(range(len(each["answers"])), min(SEATS, len(each["answers"])))) for each in panels
    ]


def is_free(panels: list[dict]) -> bool:
    """Whether the source has no extractor for its answers."""
    return not any(any(panel["truth"].get("final", ())) for panel in panels)


def replies_of(panel: dict) -> list[str]:
    return [str(answer["output"]) for answer in panel["answers"]]


def beside_dspy(panels: list[dict], environments: Path) -> dict[str, str]:
    def right(votes: list[list[str]]) -> list[bool]:
        picks = peers.run(environments, "dspy", votes)
        return [panel["truth"]["correct"][pick] for panel, pick in zip(panels, picks, strict=True)]

    extracted = (
        None if is_free(panels) else right([[each or "" for each in panel["truth"]["final"]] for panel in panels])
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
        "moot": [moot.score(pair["task"], [pair["a"], pair["b"]], llm="").agreement_score == 1 for pair in pairs],
        "uqlm": [len(found) == 1 for found in groups],
    }
    accuracies = {name: estimate(balanced_accuracy, tasks, same, merged) for name, merged in merges.items()}
    return accuracies | {
        f"% false merges, {name}": f"{percent_among(np.array(merged), ~same):.1f}" for name, merged in merges.items()
    }
