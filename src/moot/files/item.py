"""One entry of a file, and where it was found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from moot.errors import MootError

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True, slots=True)
class Item(Generic[T]):
    """Either `data`, or an `error` that names the line and the cause."""

    line: int
    """The line on which the item starts, from 1."""
    id: str | int | None = None
    data: T | None = None
    error: str | None = None

    def then(self, step: Callable[[T], U]) -> "Item[U]":
        """This item with `step` applied to its data. One of moot's errors spoils the item and is not raised."""
        if self.data is None:
            return Item(self.line, self.id, error=self.error)
        try:
            return Item(self.line, self.id, step(self.data))
        except MootError as error:
            return self.failed(str(error))

    def failed(self, cause: str) -> "Item[Any]":
        return Item(self.line, self.id, error=f"line {self.line}: {cause}")
