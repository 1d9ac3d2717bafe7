"""What one would use in place of moot. Each gives whether its pick is right."""

import json
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.data import has_extractor, marks


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def whole_replies(panel: dict) -> list[str]:
    return [" ".join(words(str(answer["output"]))) for answer in panel["answers"]]


def extracted(panel: dict) -> list[str | None]:
    """As the source's own, purpose-built extractor read them; or whole, where it has none."""
    return panel["truth"]["final"] if has_extractor(panel) else whole_replies(panel)


def majority(panel: dict, votes: list[str | None]) -> tuple[bool, float]:
    """Whether the winner is right, and its share. A tie is drawn by lot."""
    backers = defaultdict(list)
    for seat, vote in enumerate(votes):
        if vote is not None:
            backers[vote].append(seat)
    groups = list(backers.values())
    random.Random(panel["id"]).shuffle(groups)
    winners = max(groups, key=len, default=[])
    return bool(winners and panel["truth"]["correct"][winners[0]]), len(winners) / len(votes)


def ranking(history: list[dict]) -> list[str]:
    """The agents, best first."""
    scores = defaultdict(int)
    for panel in history:
        for agent, right in marks(panel).items():
            scores[agent] += right
    return sorted(scores, key=lambda agent: (-scores[agent], agent))


def run(environments: Path, peer: str, job: object) -> list:
    """Hand a job to a peer's script, in that peer's own environment."""
    script = Path(__file__).parent / "peer_scripts" / f"run_{peer.replace('-', '_')}.py"
    return json.loads(
        subprocess.check_output([environments / peer / "bin/python", script], input=json.dumps(job).encode())
    )


def best_agent(order: list[str], panel: dict) -> bool:
    """Whether the seated agent that comes first in a `ranking` is right."""
    right = marks(panel)
    return next((right[agent] for agent in order if agent in right), False)


def dawid_skene(environments: Path | None, history: list[dict], panels: list[dict], *, gold: bool) -> list[bool] | None:
    """Fitted on the votes of `history` and `panels`; with `gold`, also on the right answers in `history`."""
    if environments is None:
        return None
    votes, known, right = [], {}, {}
    everything = [*history, *panels]
    is_open = len({vote for panel in everything for vote in extracted(panel)}) > 20
    for task, panel in enumerate(everything):
        # Open answers share no classes across tasks, so they are numbered, in an order that says nothing.
        names = sorted({vote for vote in extracted(panel) if vote is not None})
        random.Random(task).shuffle(names)
        for (agent, mark), vote in zip(marks(panel).items(), extracted(panel), strict=True):
            if vote is not None:
                label = str(names.index(vote)) if is_open else vote
                votes.append((task, agent, label))
                right[task, label] = mark
                if gold and mark and task < len(history):
                    known[task] = label
    picks = dict(run(environments, "crowd-kit", {"votes": votes, "gold": list(known.items()), "one_coin": is_open}))
    return [right.get((task, picks.get(task)), False) for task in range(len(history), len(everything))]
