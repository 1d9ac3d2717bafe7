"""Train a low-rank adapter (Hu et al., arXiv:2106.09685) for the default entailment model. It needs torch."""

import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scripts.export_entailment import ADAPTED

MODELS = Path(__file__).parents[1] / "src/moot/models"
RANK, BATCH, LEARNING_RATE = 8, 24, 2e-3
POSITIONS = 512


class Lesson(NamedTuple):
    premise: str
    hypothesis: str
    target: int


class LowRank(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.down = torch.nn.Parameter(torch.randn(layer.in_features, RANK) / layer.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, layer.out_features))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.layer(rows) + rows @ self.down.to(rows.dtype) @ self.up.to(rows.dtype)


class RemembersPositions(torch.nn.Module):
    """DeBERTa projects its table of positions anew for each batch, which costs more than a batch of short texts."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer, self.positions = layer, None

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        if rows.shape[:2] != (1, POSITIONS):
            return self.layer(rows)
        if self.positions is None:
            self.positions = self.layer(rows)
        return self.positions


class Model:
    def __init__(self, folder: Path) -> None:
        random.seed(0)
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.bfloat16)
        self.network.eval().requires_grad_(False)
        for path, layer in list(self.network.named_modules()):
            if path.endswith(("query_proj", "key_proj")):
                self.network.set_submodule(path, RemembersPositions(layer))

    def logits(self, lessons: Sequence[Lesson]) -> torch.Tensor:
        """Entailed, neutral and contradicted, in that order."""
        premises, hypotheses, _ = zip(*lessons, strict=True)
        inputs = self.tokenizer(list(premises), list(hypotheses), padding=True, return_tensors="pt")
        return self.network(**inputs).logits.float()

    @torch.no_grad()
    def shares(self, lessons: Sequence[Lesson]) -> np.ndarray:
        batches = _batches(lessons, 64)
        found = {
            each: row
            for batch in batches
            for each, row in zip(batch, self.logits(batch).softmax(1).tolist(), strict=True)
        }
        return np.array([found[each] for each in lessons])

    def train(
        self,
        name: str,
        epochs: Sequence[Sequence[Lesson]],
        loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor] = torch.nn.functional.cross_entropy,
        *,
        batch_size: int = BATCH,
        rate: float = LEARNING_RATE,
        goes_on: bool = False,
    ) -> None:
        """Add an adapter, fit it on each epoch's lessons, and save it in the package under that name.

        With `goes_on`, it starts from the adapter that is saved there.
        """
        for path, layer in list(self.network.named_modules()):
            if ADAPTED.fullmatch(path):
                self.network.set_submodule(path, LowRank(layer))
        trained = {path: matrix for path, matrix in self.network.named_parameters() if matrix.requires_grad}
        if goes_on:
            for path, saved in load_file(MODELS / f"{name}.safetensors").items():
                trained[path].data = torch.tensor(saved, dtype=torch.float32)
        by_epoch = [_batches(lessons, batch_size) for lessons in epochs]
        batches = [batch for epoch in by_epoch for batch in random.sample(epoch, len(epoch))]
        optimiser = torch.optim.AdamW(trained.values())
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rate, total_steps=len(batches), pct_start=0.1, anneal_strategy="linear"
        )
        for number, batch in enumerate(batches):
            loss(self.logits(batch), torch.tensor([each.target for each in batch])).backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if number % 50 == 0:
                print(f"batch {number} of {len(batches)}", file=sys.stderr)
        matrices = {path: matrix.detach().numpy().astype(np.float16) for path, matrix in trained.items()}
        save_file(matrices, MODELS / f"{name}.safetensors")


def _batches(lessons: Sequence[Lesson], size: int) -> list[list[Lesson]]:
    """Of like lengths, so that little is padding."""
    ordered = sorted(lessons, key=lambda each: len(each.premise + each.hypothesis) + 25 * random.random())
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]
