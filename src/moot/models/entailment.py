"""Entailment on this machine, with no key and no torch."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Protocol

from moot.types.protocols import Adapter, Entailment

REMEMBERED_PAIRS = 4096


class Classifier(Protocol):
    """A loaded model, in this process or another."""

    @property
    def takes_adapter(self) -> bool: ...

    def classify(self, pairs: Sequence[tuple[str, str]], *, adapter: Adapter | None = None) -> list[Entailment]: ...


class LocalEntailer:
    """An `Entailer` on ONNX Runtime. It loads its model on first use, and threads may share it.

    `source` is None for the default model, a folder with that model's files, or the folder or Hugging Face id of an
    ONNX entailment model. Where the model cannot be had, `entail` raises `ModelUnavailableError`.
    """

    def __init__(self, source: str | Path | None = None) -> None:
        self.source = source
        self._classifier: Classifier | None = None
        self._lock = Lock()
        self._remembered: OrderedDict[tuple[tuple[str, str], Adapter | None], Entailment] = OrderedDict()

    def __reduce__(self) -> tuple[type["LocalEntailer"], tuple[str | Path | None]]:
        """A copy sent to another process loads the model for itself."""
        return type(self), (self.source,)

    @property
    def takes_adapter(self) -> bool:
        """Whether it is the default model, for which moot ships an adapter. Asking loads it."""
        return self._loaded().takes_adapter

    def entail(self, pairs: Sequence[tuple[str, str]], *, adapter: Adapter | None = None) -> list[Entailment]:
        """One result for each (premise, hypothesis). Give many at once: short pairs are run together.

        With an `adapter`, the three shares mean what it was fitted to tell.
        """
        with self._lock:
            known = {pair: found for pair in pairs if (found := self._remembered.get((pair, adapter)))}
        if new := sorted(set(pairs) - known.keys()):
            known.update(zip(new, self._loaded().classify(new, adapter=adapter), strict=True))
            with self._lock:
                self._remembered.update(((pair, adapter), known[pair]) for pair in new)
                while len(self._remembered) > REMEMBERED_PAIRS:
                    self._remembered.popitem(last=False)
        return [known[pair] for pair in pairs]

    def use(self, classifier: Classifier) -> None:
        """Ask this classifier, and load none."""
        self._classifier = classifier

    def _loaded(self) -> Classifier:
        with self._lock:
            if self._classifier is None:
                from moot.models.loading import load_classifier

                self._classifier = load_classifier(self.source)
            return self._classifier
