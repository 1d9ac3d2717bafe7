"""Entailment on this machine, with no key and no torch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from moot.types.protocols import Entailment

if TYPE_CHECKING:
    from moot.models.pair_classifier import PairClassifier

REMEMBERED_PAIRS = 4096


class LocalEntailer:
    """An `Entailer` on ONNX Runtime. It loads its model on first use, and threads may share it.

    `source` is None for the default model, a folder with that model's files, or the folder or Hugging Face id of an
    ONNX entailment model. Where the model cannot be had, `entail` raises `ModelUnavailableError`.
    """

    def __init__(self, source: str | Path | None = None) -> None:
        self.source = source
        self._classifier: PairClassifier | None = None
        self._loading = Lock()
        self._entail_pair = lru_cache(REMEMBERED_PAIRS)(self._classify)

    def __reduce__(self) -> tuple[type["LocalEntailer"], tuple[str | Path | None]]:
        """A copy sent to another process loads the model for itself."""
        return type(self), (self.source,)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """One result for each (premise, hypothesis). Pairs run one by one, so none can affect another."""
        results = {pair: self._entail_pair(*pair) for pair in dict.fromkeys(pairs)}
        return [results[pair] for pair in pairs]

    def _classify(self, premise: str, hypothesis: str) -> Entailment:
        with self._loading:
            if self._classifier is None:
                from moot.models.loading import load_classifier

                self._classifier = load_classifier(self.source)
        return self._classifier.classify(premise, hypothesis)
