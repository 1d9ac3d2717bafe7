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


def results(panels, **settings):
    scorer = moot.Scorer(**settings)
    return [scorer.score(moot.RecordedPanel.parse(panel)) for panel in panels]


def accuracy(panels, **settings):
    scored = results(panels, **settings)
    return sum(result.value == panel["truth"] for panel, result in zip(panels, scored, strict=True)) / len(panels)
