"""One process holds the entailment model for all workers, and serves them a few pairs at a turn."""

from collections.abc import Iterator, Sequence

from moot.api.engines import local_entailer
from moot.models.entailment import LocalEntailer
from moot.server.worker import ask_server
from moot.types.protocols import Adapter, Entailment

Pair = tuple[str, str]

CHARACTERS_A_TURN = 600
"""About one pass of the model, which is the longest that another key then waits."""


def use_shared_model() -> None:
    """Have this worker ask the server, wherever the library would load the model."""
    entailer = local_entailer(None)
    assert isinstance(entailer, LocalEntailer)
    entailer.use(_SharedClassifier())


def entail(pairs: Sequence[Pair], adapter: Adapter | None) -> list[Entailment]:
    """Runs in the model's process."""
    return local_entailer(None).entail(pairs, adapter=adapter)


def takes_adapter() -> bool:
    """Runs in the model's process."""
    return local_entailer(None).takes_adapter


class _SharedClassifier:
    @property
    def takes_adapter(self) -> bool:
        return bool(ask_server("model", takes_adapter))

    def classify(self, pairs: Sequence[Pair], *, adapter: Adapter | None = None) -> list[Entailment]:
        return [found for few in _few_at_a_time(pairs) for found in ask_server("model", entail, few, adapter)]


def _few_at_a_time(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    few: list[Pair] = []
    size = 0
    for pair in pairs:
        length = sum(map(len, pair))
        if few and size + length > CHARACTERS_A_TURN:
            yield few
            few, size = [], 0
        few.append(pair)
        size += length
    if few:
        yield few
