"""Write an invented log of 600 labelled panels to standard output, as JSON Lines.

Six made-up agents count parcels. Three of them run one weak model, and mostly repeat each other.
"""

import json
import random

AGENTS = {  # model, chance of being right, cost of a call
    "senior": ("alder-large", 0.86, 8),
    "careful": ("birch-2", 0.80, 3),
    "quick": ("cedar-mini", 0.72, 1),
    "intern-1": ("dogwood-1", 0.45, 1),
    "intern-2": ("dogwood-1", 0.45, 1),
    "intern-3": ("dogwood-1", 0.45, 1),
}

chance = random.Random(0)
for number in range(600):
    truth = chance.randint(10, 99)
    by_model = {
        model: truth if chance.random() < skill else truth + chance.choice([-2, -1, 1, 2])
        for model, skill, _ in AGENTS.values()
    }
    answers = [
        {"agent_id": name, "model": model, "output": f"Answer: {by_model[model]}", "cost": cost}
        for name, (model, _, cost) in AGENTS.items()
    ]
    print(
        json.dumps(
            {"id": number, "task": f"How many parcels are in van {number}?", "expected": truth, "answers": answers}
        )
    )
