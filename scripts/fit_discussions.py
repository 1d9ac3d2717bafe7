"""Fit the two adapters that read a discussion: `moot/models/stance.safetensors` and `follow_up.safetensors`.

    python -m scripts.fit_discussions MODEL training stance follow_up

It needs torch: see docs/models.md. They are trained on five questions in six, and the benchmarks report on the rest.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from moot.deliberation import meanings
from scripts.discussions import NO_SIDE, Discussion, discussions_in
from scripts.low_rank import Lesson, Model

YES, NEITHER, NO = range(3)
STANCE_EPOCHS, FOLLOW_UP_EPOCHS, PAIRS_OF_EACH_SORT = 3, 2, 6


def stance_lessons(discussion: Discussion, others: Sequence[Discussion]) -> Iterator[Lesson]:
    """A sample for one epoch. Half of the rivals are the most alike in words, which are the hardest."""
    question = discussion.question
    said = [(label, text) for label, texts in discussion.posts.items() if label != NO_SIDE for text in texts]
    pairs = [(one, other) for one in said for other in [*said, *discussion.barest.items()] if one != other]
    same = [pair for pair in pairs if pair[0][0] == pair[1][0]]
    rival = sorted((pair for pair in pairs if pair[0][0] != pair[1][0]), key=lambda pair: -_overlap(*pair))
    half = PAIRS_OF_EACH_SORT // 2
    for target, chosen in ((YES, _some(same, 2 * half)), (NO, _some(rival[:10], half - 1) + _some(rival, half + 1))):
        for one, other in chosen:
            yield Lesson(*meanings.as_asked_if_same(question, *random.sample([one[1], other[1]], 2)), target)

    sides = {
        YES: _some([text for _, text in said], 2) + _perhaps_one(list(discussion.barest.values())),
        NO: discussion.posts.get(NO_SIDE, []),
        NEITHER: _perhaps_one(random.choice(others).camps[0]),
    }
    for target, texts in sides.items():
        yield from (Lesson(*meanings.as_asked_for_its_side(question, text), target) for text in texts)


def follow_up_lessons(discussion: Discussion, others: Sequence[Discussion], chatter: list[str]) -> Iterator[Lesson]:
    """Posts from another discussion neither take a signal back nor answer an objection."""
    question, posts = discussion.question, discussion.posts
    [signal], [objection], elsewhere = posts["signal"], posts["objection"], random.choice(others).posts
    kept = posts["keeps"] + _some(posts["answers"], 1) + _some(elsewhere["answers"] + elsewhere["objection"], 1)
    kept += _some(chatter, 2)
    for target, texts in ((YES, kept), (NO, posts["retracts"])):
        yield from (Lesson(*meanings.as_asked_if_kept(question, signal, text), target) for text in texts)
    left = posts["leaves"] + _some([signal, *elsewhere["answers"]], 1) + _some(posts["retracts"] + _some(chatter, 1), 1)
    for target, texts in ((YES, posts["answers"]), (NO, left)):
        yield from (Lesson(*meanings.as_asked_if_answered(objection, text), target) for text in texts)


def reason_lessons(discussion: Discussion) -> Iterator[Lesson]:
    for target, label in ((YES, "reason"), (NO, "deference")):
        for text in discussion.posts[label]:
            yield Lesson(*meanings.as_asked_if_a_reason(discussion.question, text), target)


def _some(items: Sequence, count: int) -> list:
    return random.sample(items, min(count, len(items)))


def _perhaps_one(items: Sequence) -> list:
    return _some(items, 1 if random.random() < 0.4 else 0)


def _overlap(one: tuple[str, str], other: tuple[str, str]) -> float:
    first, second = set(one[1].lower().split()), set(other[1].lower().split())
    return len(first & second) / len(first | second)


def main(folder: Path, training: Path, *adapters: str) -> None:
    stances, follow_ups, reasons = (
        [each for each in discussions_in(training / f"{name}.txt") if not each.is_held_out]
        for name in ("stances", "follow_ups", "reasons")
    )
    if "stance" in adapters:
        model = Model(folder)
        epochs = [[one for each in stances for one in stance_lessons(each, stances)] for _ in range(STANCE_EPOCHS)]
        model.train("stance", epochs)
    if "follow_up" in adapters:
        chatter = (training / "chatter.txt").read_text(encoding="utf-8").splitlines()
        model, fixed = Model(folder), [one for each in reasons for one in reason_lessons(each)]
        epochs = [
            [one for each in follow_ups for one in follow_up_lessons(each, follow_ups, chatter)] + fixed
            for _ in range(FOLLOW_UP_EPOCHS)
        ]
        model.train("follow_up", epochs, batch_size=16)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
