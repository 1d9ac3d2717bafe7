"""Fit `moot/models/agreement.safetensors`, and print the coefficients for `moot/kinds/prose/agreement.py`.

    python -m scripts.fit_agreement MODEL training [DATA]

It needs torch, so run it in an environment of its own: see docs/models.md. MODEL is the folder of the default
entailment model. `training` holds invented, model-labelled answers. DATA holds public `panels` with a label for each
answer: two right answers agree, and a right and a wrong one differ. Tasks that DATA's `pairs` measure are left out.

The adapter (Hu et al., arXiv:2106.09685) is trained on five tasks in six. The coefficients are fitted on the rest.
"""

import random
import sys
import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file
from scipy.stats import rankdata
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.data import rows_of
from moot.kinds.prose.agreement import SAME, Signals, as_asked, signals_of
from moot.kinds.prose.statement import Statement
from moot.kinds.values.reading import read_words
from moot.reading.reply import parse_reply, part_of
from moot.reading.task import Task
from moot.types.protocols import Entailment
from scripts.export_entailment import ADAPTED
from scripts.fit_prior import fit, predict

ADAPTER = Path(__file__).parents[1] / "src/moot/models/agreement.safetensors"
RANK, EPOCHS, BATCH, LEARNING_RATE = 8, 2, 16, 1.5e-3
MOST_PAIRS_A_TASK = {"invented": 6, "public": 1}
"""Of each sort, agreeing and differing, in each epoch."""


class Pair(NamedTuple):
    one: Statement
    other: Statement
    agree: bool
    source: str


class LowRank(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.down = torch.nn.Parameter(torch.randn(layer.in_features, RANK) / layer.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, layer.out_features))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.layer(rows) + rows @ self.down.to(rows.dtype) @ self.up.to(rows.dtype)


def groups_in(training: Path, data: Path | None) -> Iterator[tuple[str, str, list[tuple[str, int | None]]]]:
    """Each task with its source and its answers' groups. Wrong public answers have none: they may or may not agree."""
    for row in rows_of(training / "positions.jsonl"):
        yield row["type"], row["task"], [(text, at) for at, group in enumerate(row["groups"]) for text in group]
    for row in rows_of(training / "panels.jsonl"):
        if row["type"] in ("advice", "cause", "fact", "yes_no"):
            answers = [(answer["output"], answer["group"]) for answer in row["answers"] if answer["group"] is not None]
            yield f"whole {row['type']}", row["task"], answers
    measured = {row["task"] for path in data.glob("pairs/*.jsonl") for row in rows_of(path)} if data else set()
    for row in (row for path in sorted(data.glob("panels/*.jsonl") if data else ()) for row in rows_of(path)):
        if not any(row["truth"]["final"]) and row["task"] not in measured and Task(row["task"]).wants is None:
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


def batches_of(pairs: Sequence[Pair], size: int) -> list[list[Pair]]:
    """Of like lengths, so that little is padding."""
    ordered = sorted(pairs, key=lambda pair: len("".join(as_asked(*pair[:2], adapted=True))) + 25 * random.random())
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


class Model:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.bfloat16)
        self.network.eval().requires_grad_(False)

    def logits(self, pairs: Sequence[Pair], *, adapted: bool) -> torch.Tensor:
        premises, hypotheses = zip(*(as_asked(pair.one, pair.other, adapted=adapted) for pair in pairs), strict=True)
        inputs = self.tokenizer(list(premises), list(hypotheses), padding=True, return_tensors="pt")
        return self.network(**inputs).logits.float()

    def train(self, tasks: Sequence[Sequence[Pair]]) -> dict[str, np.ndarray]:
        """Add the adapter and fit it, so that entailment outscores contradiction just where two answers agree."""
        for name, layer in list(self.network.named_modules()):
            if ADAPTED.fullmatch(name):
                self.network.set_submodule(name, LowRank(layer))
        trained = {name: matrix for name, matrix in self.network.named_parameters() if matrix.requires_grad}
        epochs = [batches_of(sampled(tasks), BATCH) for _ in range(EPOCHS)]
        batches = [batch for epoch in epochs for batch in random.sample(epoch, len(epoch))]
        optimiser = torch.optim.AdamW(trained.values())
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, LEARNING_RATE, total_steps=len(batches), pct_start=0.1, anneal_strategy="linear"
        )
        for number, batch in enumerate(batches):
            entailed, _, contradicted = self.logits(batch, adapted=True).T
            targets = torch.tensor([float(pair.agree) for pair in batch])
            torch.nn.functional.binary_cross_entropy_with_logits((entailed - contradicted) / 2, targets).backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if number % 100 == 0:
                print(f"batch {number} of {len(batches)}", file=sys.stderr)
        return {name: matrix.detach().numpy().astype(np.float16) for name, matrix in trained.items()}

    @torch.no_grad()
    def report(self, name: str, held_out: Sequence[Pair], *, adapted: bool) -> None:
        pairs, rows = [], []
        for batch in batches_of(held_out, 64):
            shares = self.logits(batch, adapted=adapted).softmax(dim=1).tolist()
            rows += [signals_of(*pair[:2], Entailment(*found)) for pair, found in zip(batch, shares, strict=True)]
            pairs += batch
        signals, agree = np.array(rows, dtype=float), np.array([pair.agree for pair in pairs])
        coefficients = fit([(signals, agree.astype(float))])
        print(f"{name} = {Signals(*(round(float(value), 3) for value in coefficients))}")
        chances, sources = predict(coefficients, signals), np.array([pair.source for pair in pairs])
        for source in ("all", *sorted(set(sources))):
            own = (sources == source) | (source == "all")
            same, different = chances[own & agree], chances[own & ~agree]
            area = (rankdata(np.r_[same, different])[: len(same)].mean() - (len(same) + 1) / 2) / len(different)
            joined = f"joins {np.mean(same >= SAME):.0%} that agree and {np.mean(different >= SAME):.0%} that differ"
            print(f"  {source}: {own.sum()} pairs, AUROC {area:.3f}, {joined}", flush=True)


def main(folder: Path, training: Path, data: Path | None = None) -> None:
    random.seed(0)
    torch.manual_seed(0)
    parts: dict[bool, list[list[Pair]]] = {True: [], False: []}
    for source, task, answers in groups_in(training, data):
        parts[zlib.crc32(task.encode()) % 6 == 0].append(pairs_of(source, task, answers))
    model, held_out = Model(folder), sampled(parts[True])
    model.report("PLAIN", held_out, adapted=False)
    save_file(model.train(parts[False]), ADAPTER)
    model.report("ADAPTED", held_out, adapted=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
