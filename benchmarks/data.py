"""Read the data sets, and part each into rows to fit on and rows to report on."""

import json
import random
import zlib
from pathlib import Path

CLAIMS_HELD_OUT = 160


def rows_of(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def halves(panels: list[dict]) -> tuple[list[dict], list[dict]]:
    """By task, so that a question that is repeated falls on one side."""
    sides = [], []
    for panel in panels:
        sides[zlib.crc32(panel["task"].encode()) % 2].append(panel)
    return sides


def claim_parts(path: Path) -> tuple[list[dict], list[dict]]:
    rows = rows_of(path)
    held_out = random.Random(0).sample(rows, min(CLAIMS_HELD_OUT, len(rows)))
    names = {row["id"] for row in held_out}
    rest = [row for row in rows if row["id"] not in names]
    random.Random(1).shuffle(rest)
    return rest, held_out


def seated(panel: dict, seats: list[int]) -> dict:
    """The panel with just those answers. One that is listed again is a clone, under a new id."""
    answers = [panel["answers"][at] for at in seats]
    answers = [
        answer | {"agent_id": f"clone-{place}"} if seats[place] in seats[:place] else answer
        for place, answer in enumerate(answers)
    ]
    truth = {
        name: [panel["truth"][name][at] for at in seats] for name in ("correct", "final") if name in panel["truth"]
    }
    return panel | {"answers": answers, "truth": truth}


def marks(panel: dict) -> dict[str, bool]:
    """Whether each agent was right."""
    return dict(zip((answer["agent_id"] for answer in panel["answers"]), panel["truth"]["correct"], strict=True))


def blind(panel: dict) -> dict:
    return {name: value for name, value in panel.items() if name != "truth"}


def with_labels(panel: dict) -> dict:
    right = marks(panel)
    return blind(panel) | {"answers": [answer | {"correct": right[answer["agent_id"]]} for answer in panel["answers"]]}
