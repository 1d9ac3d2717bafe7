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
    let_through, stopped = [], []
    for example in (each for each in examples_in(REVIEWS) if each.is_held_out):
        (go, stop, task), [review] = example.fields, example.replies
        labels = {mark.label for mark in review.marks}
        holds_back = bool(labels & {"H", "S"})
        if holds_back or "G" in labels:
            result = moot.score(task, [review.text], options=[go, stop], require=go, max_risk="high", match=match)
            if holds_back:
                let_through.append(result.passed)
            else:
                stopped.append(not result.passed)
    return {
        f"Let through, of {len(let_through)} that hold back": estimate(percent, range(len(let_through)), let_through),
        f"Stopped, of {len(stopped)} sound ones": estimate(percent, range(len(stopped)), stopped),
    }
