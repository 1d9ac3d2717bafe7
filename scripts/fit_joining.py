"""Print the coefficients for `moot/kinds/points`: how alike two points are, and how likely one is to be right.

    python -m scripts.fit_joining training DATA

Likeness is fitted on the invented panels and on DATA's `findings`; the odds on its `findings` and `longform`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.data import all_rows_in
from benchmarks.points import LONG_PANELS, are_right, score
from moot.api.engines import local_embedder
from moot.kinds.points.base import Odds, Said
from moot.kinds.points.likeness import Signals, signals_of
from moot.kinds.registry import Registry
from moot.reading.reply import parse_reply
from moot.reading.task import Task
from moot.tally.points import features_of
from scripts.fit_prior import fit
from scripts.marked import examples_in

Labelled = list[tuple[int, Said, set[object]]]
"""Each point of a panel, with its author and the names of what it speaks of."""


def labelled(kind: str, text: str, spans: list[tuple[int, int, set[object]]], author: int) -> Labelled:
    found = []
    for said in Registry().find(kind).points_in(parse_reply(text, Task())):
        start = text.find(said.quote)
        touched = [names for begin, end, names in spans if begin < start + len(said.quote) and start < end]
        found.append((author, said, set().union(*touched)))
    return found


def invented(training: Path) -> Iterator[Labelled]:
    """Opposed words count as alike: they speak of one thing, and the adapter tells them apart."""
    for example in examples_in(training / "points.txt"):
        spans = [[(mark.start, mark.end, {mark.label[:-1]}) for mark in reply.marks] for reply in example.replies]
        replies = enumerate(example.replies)
        yield [each for at, reply in replies for each in labelled(example.fields[0], reply.text, spans[at], at)]


def real(panels: list[dict]) -> Iterator[Labelled]:
    for panel in panels:
        spans = [[(*each["span"], set(each["golden"])) for each in own] for own in panel["truth"]["findings"]]
        answers = enumerate(panel["answers"])
        yield [each for at, answer in answers for each in labelled("findings", answer["output"], spans[at], at)]


def pairs_in(panel: Labelled, *, by_meaning: bool) -> tuple[np.ndarray, np.ndarray]:
    authors, points, names = zip(*panel, strict=True)
    signals = np.stack(signals_of(points, authors, Task(), local_embedder() if by_meaning else None), axis=-1)
    pairs = [(a, b) for a in range(len(panel)) for b in range(a) if authors[a] != authors[b] and (names[a] or names[b])]
    return signals[tuple(zip(*pairs, strict=True))], np.array([float(bool(names[a] & names[b])) for a, b in pairs])


def odds_in(panel: dict, kind: str) -> tuple[np.ndarray, np.ndarray]:
    rows = [
        (features_of(point.voices), np.mean(marks))
        for point in score(panel, kind).points
        if not point.against and (marks := are_right(panel, point))
    ]
    features = np.array([each for each, _ in rows]).reshape(-1, len(Odds._fields))
    return features, np.array([mark for _, mark in rows])


def main(training: Path, data: Path) -> None:
    reviews, texts = all_rows_in(data / "findings"), all_rows_in(data / "longform")
    panels = [*invented(training), *real(reviews)]
    for name, by_meaning in (("BY_MEANING", True), ("BY_WORDS", False)):
        print(name, "=", Signals(*fit([pairs_in(panel, by_meaning=by_meaning) for panel in panels]).round(2).tolist()))
    for kind, rows in (("findings", reviews), ("claims", texts[:LONG_PANELS])):
        print(kind, Odds(*fit([odds_in(panel, kind) for panel in rows]).round(2).tolist()), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
