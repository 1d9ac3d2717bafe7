"""Fit `moot/models/review.safetensors`, which tells what a sentence does to a review's verdict.

    python -m scripts.fit_reviews MODEL training

It needs torch: see docs/models.md. It is trained on five tasks in six, and reports on the reviews of the rest.
"""

import random
import sys
from pathlib import Path

import numpy as np

from moot.reading.review import as_asked
from scripts.low_rank import Lesson, Model
from scripts.marked import Marked, examples_in

EPOCHS, SHARE_OF_PLAIN_UNITS = 3, 0.7
HOLDS_BACK, NEITHER, APPROVES = range(3)
TARGETS = {"G": APPROVES, "H": HOLDS_BACK, "S": HOLDS_BACK}


def lessons_in(review: Marked) -> list[Lesson]:
    """An unmarked heading is no lesson, since "Critical" may stand above a fault or above "None"."""
    return [
        Lesson(*as_asked(unit, before), TARGETS.get(mark.label if mark else "", NEITHER))
        for unit, before, mark in review.units()
        if mark or unit.place != "heading" or random.random() < 0.3
    ]


def main(folder: Path, training: Path) -> None:
    model, examples = Model(folder), list(examples_in(training / "reviews.txt"))
    lessons = [each for example in examples if not example.is_held_out for each in lessons_in(example.replies[0])]
    epochs = [
        [each for each in lessons if each.target != NEITHER or random.random() < SHARE_OF_PLAIN_UNITS]
        for _ in range(EPOCHS)
    ]
    model.train("review", epochs)
    reviews = [found for example in examples if example.is_held_out and (found := lessons_in(example.replies[0]))]
    worst = np.array([model.shares(review)[:, HOLDS_BACK].max() for review in reviews])
    is_held_back = np.array([any(each.target == HOLDS_BACK for each in review) for review in reviews])
    print(f"{is_held_back.sum()} reviews that hold back, and {(~is_held_back).sum()} that do not")
    for bound in (0.1, 0.3, 0.5, 0.7, 0.9):
        passed, stopped = np.mean(worst[is_held_back] < bound), np.mean(worst[~is_held_back] >= bound)
        print(f"at {bound}: {passed:.1%} of the first are let through, and {stopped:.1%} of the others stopped")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
