"""What the core asks of models and of users' own code."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel


class Entailment(NamedTuple):
    """How a premise bears on a hypothesis: three probabilities that sum to 1."""

    entailed: float
    neutral: float
    contradicted: float


Adapter = Literal["agreement", "review", "points", "stance", "follow_up", "grounding"]
"""One of the low-rank adapters that moot ships for the default entailment model."""


class Entailer(Protocol):
    @property
    def takes_adapter(self) -> bool:
        """Whether an `adapter` may be asked for."""

    def entail(self, pairs: Sequence[tuple[str, str]], *, adapter: Adapter | None = None) -> list[Entailment]:
        """One result for each (premise, hypothesis). An `adapter` gives the three shares another meaning."""


Form = TypeVar("Form", bound=BaseModel)


class Chat(Protocol):
    def ask(self, instructions: str, material: Mapping[str, object], reply: type[Form]) -> Form:
        """A chat model's validated reply, or a ChatError.

        `instructions` are moot's own words. `material` is untrusted, and reaches the model only as quoted data.
        """


Reader = Callable[[Any], Any]
"""From a raw reply to its final answer, or None where it has none."""

Matcher = Callable[[Any, Any], bool]
"""Whether two ballots' values are the same answer."""

ExpressionComparer = Callable[[str, str], bool | None]
"""Whether two mathematical expressions are equal; None where that could not be worked out."""

Embedder = Callable[[Sequence[str]], Any]
"""A unit vector for each text, as the rows of an array."""
