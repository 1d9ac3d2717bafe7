"""Read the data sets, and part each into rows to fit on and rows to report on."""

import json
import math
import random
import zlib
from pathlib import Path

import moot

CLAIMS_HELD_OUT = 160
SEATS, FEWEST_DRAWS = 5, 600


def rows_of(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def files_in(folder: Path) -> dict[str, Path]:
    """Each data set's file, by the set's name."""
    return {path.stem: path for path in sorted(folder.glob("*.jsonl"))}


def sets_in(folder: Path) -> dict[str, list[dict]]:
    return {name: rows_of(path) for name, path in files_in(folder).items()}


def all_rows_in(folder: Path) -> list[dict]:
    return [row for rows in sets_in(folder).values() for row in rows]


def tasks_of(rows: list[dict]) -> list[str]:
    return [row["task"] for row in rows]


def halves(panels: list[dict]) -> tuple[list[dict], list[dict]]:
    """By task, so that a question that is repeated falls on one side."""
    sides = [], []
    for panel in panels:
        sides[zlib.crc32(panel["task"].encode()) % 2].append(panel)
    return sides


def claim_parts(rows: list[dict]) -> tuple[list[dict], list[dict]]:
    """The rows that may be fitted on, and the rows that are reported."""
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


def drawn(panel: dict, size: int, chance: random.Random) -> dict:
    """The panel with at most `size` of its answers, drawn at random."""
    seats = range(len(panel["answers"]))
    return seated(panel, chance.sample(seats, min(size, len(seats))))


def enough_draws(panels: list[dict], chance: random.Random) -> list[dict]:
    """`SEATS` answers of each panel, in as many whole rounds as make `FEWEST_DRAWS`."""
    return [drawn(panel, SEATS, chance) for panel in panels * math.ceil(FEWEST_DRAWS / len(panels))]


def has_extractor(panel: dict) -> bool:
    """Whether the source read a final answer out of the replies. If not, they are free text."""
    return any(panel["truth"].get("final", ()))


def marks(panel: dict) -> dict[str, bool]:
    """Whether each agent was right."""
    return dict(zip((answer["agent_id"] for answer in panel["answers"]), panel["truth"]["correct"], strict=True))


def is_right(panel: dict, result: moot.Consensus) -> bool:
    return bool(result.clusters) and marks(panel)[result.clusters[0].representative_id]


def blind(panel: dict) -> dict:
    return {name: value for name, value in panel.items() if name != "truth"}


def recorded(panel: dict) -> moot.RecordedPanel:
    return moot.RecordedPanel.parse(blind(panel))


def with_labels(panel: dict) -> dict:
    right = marks(panel)
    return blind(panel) | {"answers": [answer | {"correct": right[answer["agent_id"]]} for answer in panel["answers"]]}
