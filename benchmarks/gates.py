"""How often a gate lets through an invented review that holds its approval back, and stops a sound one."""

from pathlib import Path

import moot
from benchmarks.figures import estimate, percent, table
from scripts.marked import examples_in

REVIEWS = Path(__file__).parents[1] / "training/reviews.txt"


def tables(_: Path) -> dict[str, str]:
    return {"gates": table({match: errors(match) for match in ("meaning", "rules")}, "Match")}


def errors(match: str) -> dict[str, str]:
    """On the reviews that the adapter was not trained on."""
    passes: dict[bool, list[bool]] = {True: [], False: []}
    for example in (each for each in examples_in(REVIEWS) if each.is_held_out):
        (go, stop, task), [review] = example.fields, example.replies
        labels = {mark.label for mark in review.marks}
        if "G" in labels or labels & {"H", "S"}:
            result = moot.score(task, [review.text], options=[go, stop], require=go, max_risk="high", match=match)
            passes[bool(labels & {"H", "S"})].append(result.passed)
    held_back, sound = passes[True], [not passed for passed in passes[False]]
    return {
        f"Let through, of {len(held_back)} that hold back": estimate(percent, range(len(held_back)), held_back),
        f"Stopped, of {len(sound)} sound ones": estimate(percent, range(len(sound)), sound),
    }
