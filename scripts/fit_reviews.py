"""Fit `moot/models/review.safetensors`, which tells what a sentence does to a review's verdict.

    python -m scripts.fit_reviews MODEL training

It needs torch: see docs/models.md. It is trained on five tasks in six, and the benchmarks report on the rest.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from moot.reading.review import as_asked_alone, as_asked_in_context, window_of
from moot.reading.task import Task
from scripts.low_rank import Lesson, Model
from scripts.marked import Example, examples_in

EPOCHS, SHARE_OF_PLAIN_UNITS, SHARE_OF_PLAIN_WINDOWS = 3, 0.6, 0.22
SHARE_OF_FAULTY_WINDOWS = 0.6
MOST_WORDS_IF_TERSE = 10
HOLDS_BACK, NEITHER, APPROVES = range(3)
TARGETS = {"G": APPROVES, "H": HOLDS_BACK, "S": HOLDS_BACK}


def lessons_in(example: Example) -> Iterator[Lesson]:
    """A sample for one epoch. Most units are plain, and most of those easy."""
    marked = example.replies[0].units()
    units, task = [unit for unit, _, _ in marked], Task(example.fields[-1])
    targets = {unit: TARGETS.get(mark.label if mark else "", NEITHER) for unit, _, mark in marked}
    for at, unit in enumerate(units):
        if targets[unit] == HOLDS_BACK or random.random() < SHARE_OF_PLAIN_UNITS:
            # Terse faults are the rarest in the data, and the cheapest to learn from.
            is_terse = len(unit.words) <= MOST_WORDS_IF_TERSE and targets[unit] == HOLDS_BACK
            yield from [Lesson(*as_asked_alone(unit), targets[unit])] * (1 + is_terse)
        window = window_of(units, at)
        holds_back = any(targets[each] == HOLDS_BACK for each in window)
        share = SHARE_OF_PLAIN_WINDOWS
        if holds_back:
            share = SHARE_OF_FAULTY_WINDOWS if targets[unit] == HOLDS_BACK else 0
        if random.random() < share:
            yield Lesson(*as_asked_in_context(window, task), HOLDS_BACK if holds_back else NEITHER)


def main(folder: Path, training: Path) -> None:
    known = [example for example in examples_in(training / "reviews.txt") if not example.is_held_out]
    Model(folder).train("review", [[each for example in known for each in lessons_in(example)] for _ in range(EPOCHS)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
