"""Seeded histories of invented agents whose true skill is known."""

import random

import moot


def simulate(skills, count, *, seed=0, echoes=None, labels=True, wrong_answers=3, absence=0.0, costs=None):
    """`skills` gives each agent's chance of being right. `echoes` maps further agents to those they repeat."""
    chance = random.Random(seed)
    panels = []
    for _ in range(count):
        said = {
            name: "0" if chance.random() < skill else str(chance.randint(1, wrong_answers))
            for name, skill in skills.items()
        }
        said |= {name: said[source] for name, source in (echoes or {}).items()}
        # The right answer is not always the first in order of content.
        shift = chance.randrange(wrong_answers + 1)
        relabel = {str(n): str((n + shift) % (wrong_answers + 1)) for n in range(wrong_answers + 1)}
        present = [name for name in said if chance.random() >= absence] or list(said)
        answers = [
            {"agent_id": name, "output": relabel[said[name]], "cost": (costs or {}).get(name)} for name in present
        ]
        panels.append({"task": "How many?", "answers": answers, "truth": relabel["0"]})
        if labels:
            panels[-1]["expected"] = relabel["0"]
    return panels


def with_signals(panels, *, seed=0, absence=0.0, told=1.5):
    """Adds `sure`, which is `told` deviations higher on a right answer, and `noise`. Each agent has its own scale."""
    chance = random.Random(f"signals {seed}")

    def signalled(answer, truth):
        sure = chance.gauss(told * (answer["output"] == truth), 1)
        scale = 1 + sum(answer["agent_id"].encode()) % 50
        signals = {"sure": scale * (sure + scale), "noise": chance.random()}
        return answer | {"signals": {name: value for name, value in signals.items() if chance.random() >= absence}}

    return [panel | {"answers": [signalled(answer, panel["truth"]) for answer in panel["answers"]]} for panel in panels]


def results(panels, **settings):
    scorer = moot.Scorer(**settings)
    return [scorer.score(moot.RecordedPanel.parse(panel)) for panel in panels]


def accuracy(panels, **settings):
    scored = results(panels, **settings)
    return sum(result.value == panel["truth"] for panel, result in zip(panels, scored, strict=True)) / len(panels)
