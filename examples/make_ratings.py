"""Write an invented wide table: eight judges rate 2,000 essays from 1 to 5. One essay in ten is labelled."""

import random

JUDGES = {  # how far each rates above the truth, and how unsteadily
    "flint": (-1.3, 0.3),
    "granite": (-1.0, 0.4),
    "slate": (-0.8, 0.5),
    "chalk": (-0.4, 0.9),
    "marble": (0.0, 0.5),
    "pumice": (0.0, 1.4),
    "sand": (0.4, 0.8),
    "clay": (0.9, 0.4),
}

chance = random.Random(0)
print("id", "expected", *JUDGES, sep=",")
for number in range(2000):
    truth = chance.choice([1, 2, 2, 3, 3, 3, 4, 4, 5])
    ratings = [min(5, max(1, round(truth + bias + chance.gauss(0, noise)))) for bias, noise in JUDGES.values()]
    print(f"essay-{number}", "" if number % 10 else truth, *ratings, sep=",")
