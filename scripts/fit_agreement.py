"""Fit `moot/models/agreement.safetensors`, and print the coefficients for `moot/kinds/prose/agreement.py`.

    python -m scripts.fit_agreement MODEL training [DATA]

It needs torch, so run it in an environment of its own: see docs/models.md. MODEL is the folder of the default
entailment model. `training` holds invented, model-labelled answers. DATA holds public `panels` with a label for each
answer: two right answers agree, and a right and a wrong one differ. Tasks that DATA's `pairs` measure are left out.

The adapter is trained on five tasks in six. The coefficients are fitted on the rest.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.data import all_rows_in, has_extractor, rows_of, tasks_of
from benchmarks.figures import auroc
from moot.kinds.prose.agreement import SAME, Signals, as_asked, signals_of
from moot.kinds.prose.statement import Statement
from moot.kinds.values.reading import read_words
from moot.reading.reply import parse_reply, part_of
from moot.reading.task import Task
from moot.types.protocols import Entailment
from scripts.fit_prior import fit, predict
from scripts.low_rank import Lesson, Model
from scripts.marked import is_held_out

EPOCHS, BATCH, LEARNING_RATE = 2, 16, 1.5e-3
MOST_PAIRS_A_TASK = {"invented": 6, "public": 1}
"""Of each sort, agreeing and differing, in each epoch."""


class Pair(NamedTuple):
    one: Statement
    other: Statement
    agree: bool
    source: str


def groups_in(training: Path, data: Path | None) -> Iterator[tuple[str, str, list[tuple[str, int | None]]]]:
    """Each task with its source and its answers' groups. Wrong public answers have none: they may or may not agree."""
    for row in rows_of(training / "positions.jsonl"):
        yield row["type"], row["task"], [(text, at) for at, group in enumerate(row["groups"]) for text in group]
    for row in rows_of(training / "panels.jsonl"):
        if row["type"] in ("advice", "cause", "fact", "yes_no"):
            answers = [(answer["output"], answer["group"]) for answer in row["answers"] if answer["group"] is not None]
            yield f"whole {row['type']}", row["task"], answers
    if data is None:
        return
    measured = set(tasks_of(all_rows_in(data / "pairs")))
    for row in all_rows_in(data / "panels"):
        if not has_extractor(row) and row["task"] not in measured and Task(row["task"]).wants is None:
            marks = zip(row["answers"], row["truth"]["correct"], strict=True)
            yield "public", row["task"], [(answer["output"], 0 if right else None) for answer, right in marks]


def pairs_of(source: str, text: str, answers: Sequence[tuple[str, int | None]]) -> list[Pair]:
    task, read = Task(text), []
    for output, group in answers:
        reply = parse_reply(output, task)
        stated = None if reply.no_vote else read_words(part_of(reply, reply.answer), task, None, reply).value
        if stated and stated.statement:
            read.append((stated.statement, group))
    if source.endswith("yes_no"):
        bare = [(Statement("Yes.", task), 0), (Statement("No.", task), 1)]
        return [Pair(one, other, group == side, source) for one, group in read for other, side in bare]
    return [
        Pair(one, other, group == other_group, source)
        for (one, group), (other, other_group) in combinations(read, 2)
        if one.text != other.text and (group, other_group) != (None, None)
    ]


def sampled(tasks: Sequence[Sequence[Pair]]) -> list[Pair]:
    chosen = []
    for pairs in filter(None, tasks):
        most = MOST_PAIRS_A_TASK["public" if pairs[0].source == "public" else "invented"]
        for alike in ([pair for pair in pairs if pair.agree == agree] for agree in (True, False)):
            chosen += random.sample(alike, min(len(alike), most))
    return chosen


def lessons_of(pairs: Sequence[Pair], *, adapted: bool) -> list[Lesson]:
    return [Lesson(*as_asked(pair.one, pair.other, adapted=adapted), int(pair.agree)) for pair in pairs]


def loss(logits: torch.Tensor, agree: torch.Tensor) -> torch.Tensor:
    """Entailment is to outscore contradiction just where two answers agree."""
    entailed, _, contradicted = logits.T
    return torch.nn.functional.binary_cross_entropy_with_logits((entailed - contradicted) / 2, agree.float())


def report(name: str, model: Model, pairs: Sequence[Pair], *, adapted: bool) -> None:
    shares = model.shares(lessons_of(pairs, adapted=adapted))
    rows = [signals_of(pair.one, pair.other, Entailment(*found)) for pair, found in zip(pairs, shares, strict=True)]
    signals, agree = np.array(rows, dtype=float), np.array([pair.agree for pair in pairs])
    coefficients = fit([(signals, agree.astype(float))])
    print(f"{name} = {Signals(*(round(float(value), 3) for value in coefficients))}")
    chances, sources = predict(coefficients, signals), np.array([pair.source for pair in pairs])
    for source in ("all", *sorted(set(sources))):
        own = (sources == source) | (source == "all")
        same, different = chances[own & agree], chances[own & ~agree]
        area = auroc(agree[own].astype(float), chances[own])
        joined = f"joins {np.mean(same >= SAME):.0%} that agree and {np.mean(different >= SAME):.0%} that differ"
        print(f"  {source}: {own.sum()} pairs, AUROC {area:.3f}, {joined}", flush=True)


def main(folder: Path, training: Path, data: Path | None = None) -> None:
    random.seed(0)
    parts: dict[bool, list[list[Pair]]] = {True: [], False: []}
    for source, task, answers in groups_in(training, data):
        parts[is_held_out(task)].append(pairs_of(source, task, answers))
    model, held_out = Model(folder), sampled(parts[True])
    report("PLAIN", model, held_out, adapted=False)
    epochs = [lessons_of(sampled(parts[False]), adapted=True) for _ in range(EPOCHS)]
    model.train("agreement", epochs, loss, batch_size=BATCH, rate=LEARNING_RATE)
    report("ADAPTED", model, held_out, adapted=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
