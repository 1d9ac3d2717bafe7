"""One entry of a file, and where it was found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Never, TypeVar

from moot.errors import InputError, MootError

T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")


@dataclass(frozen=True, slots=True)
class Item(Generic[T_co]):
    """Either `data`, or a `failure` that names the line and the cause."""

    line: int
    """The line on which the item starts, from 1."""
    id: str | int | None = None
    data: T_co | None = None
    failure: MootError | None = None

    @property
    def error(self) -> str | None:
        """The failure's message."""
        return None if self.failure is None else str(self.failure)

    def then(self, step: Callable[[T_co], U]) -> "Item[U]":
        """This item with `step` applied to its data. One of moot's errors spoils the item and is not raised."""
        if self.data is None:
            return Item(self.line, self.id, failure=self.failure)
        try:
            return Item(self.line, self.id, step(self.data))
        except MootError as error:
            return self.failed(error)

    def failed(self, cause: str | MootError) -> "Item[Never]":
        """This item, spoilt by a fault on its line."""
        failure = InputError(cause) if isinstance(cause, str) else cause
        return Item(self.line, self.id, failure=failure.at(line=self.line))
