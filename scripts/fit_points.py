"""Fit `moot/models/points.safetensors`, which tells whether two agents make the same point, opposed ones, or neither.

    python -m scripts.fit_points MODEL training

It needs torch: see docs/models.md. It is trained on five tasks in six, and reports on the rest.
"""

import random
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from moot.kinds.points.base import Said
from moot.kinds.points.likeness import as_asked
from scripts.low_rank import Lesson, Model
from scripts.marked import Example, examples_in

EPOCHS = 2
SAME, NEITHER, OPPOSED = range(3)


def statements_in(example: Example) -> Iterator[tuple[int, str, str]]:
    """Each marked point and each other sentence: its author, its label and its text."""
    for author, reply in enumerate(example.replies):
        texts: dict[object, list[str]] = {}
        for unit, _, mark in reply.units():
            if unit.place != "heading":
                texts.setdefault(mark or unit.start, []).append(unit.text.replace(" | ", ": "))
        yield from ((author, getattr(mark, "label", ""), " ".join(own)) for mark, own in texts.items())


def lessons_in(example: Example) -> list[Lesson]:
    """All pairs that are the same or opposed, and as many others, half of them with the most words in common."""
    related, others = [], []
    for (author, label, text), (other, other_label, other_text) in combinations(statements_in(example), 2):
        if author != other and (label or other_label):
            asked = as_asked(Said(text, text), Said(other_text, other_text))
            if label[:-1] != other_label[:-1]:
                others.append(Lesson(*asked, NEITHER))
            elif "+" in label + other_label:
                related.append(Lesson(*asked, SAME if label == other_label else OPPOSED))

    def shared_words(lesson: Lesson) -> float:
        first, second = ({word[:5] for word in text.lower().split() if len(word) > 3} for text in lesson[:2])
        return len(first & second) + random.random()

    others.sort(key=shared_words, reverse=True)
    half = len(related) // 2 + 1
    return [*related, *others[:half], *random.sample(others[half:], min(half, len(others[half:])))]


def main(folder: Path, training: Path) -> None:
    model, examples = Model(folder), list(examples_in(training / "points.txt"))
    known = [example for example in examples if not example.is_held_out]
    model.train("points", [[each for example in known for each in lessons_in(example)] for _ in range(EPOCHS)])
    lessons = [each for example in examples if example.is_held_out for each in lessons_in(example)]
    told, targets = model.shares(lessons).argmax(axis=1), np.array([each.target for each in lessons])
    for target, name in enumerate(("same", "neither", "opposed")):
        print(f"{name}: told as same, neither and opposed {np.bincount(told[targets == target], minlength=3)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
