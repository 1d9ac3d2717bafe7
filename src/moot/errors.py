"""Every error that moot raises on purpose, by what the caller can do about it."""

from copy import copy
from typing import Any, NamedTuple, Self, TypeVar

E = TypeVar("E", bound="MootError")


class Place(NamedTuple):
    """Where a fault lies. What is unknown, or does not apply, is None."""

    file: str | None = None
    line: int | None = None
    """In a file, from 1."""
    row: int | None = None
    """In a frame, from 0."""
    panel: int | None = None
    """In a list of panels, from 0."""
    column: str | None = None
    """A table's heading."""
    field: str | None = None
    """A setting's name, or a path such as `answers[2].weight`."""

    def __str__(self) -> str:
        counted = {"line": self.line, "row": self.row, "panel": self.panel}
        position = [f"{name} {number}" for name, number in counted.items() if number is not None]
        if self.column is None:
            return ": ".join(filter(None, (self.file, ", ".join(position), self.field)))
        return ": ".join(filter(None, (self.file, ", ".join([*position, f"column {self.column!r}"]))))


class MootError(Exception):
    """The root of moot's errors. Its message is its `place`, if it has one, and then its `cause`.

    >>> try:
    ...     moot.score("How many?", [{"output": "4", "weight": -1}])
    ... except moot.MootError as error:
    ...     error.place.field, error.cause
    ('answers[0].weight', 'should be greater than or equal to 0')
    """

    def __init__(
        self,
        cause: str,
        *,
        file: str | None = None,
        line: int | None = None,
        column: str | None = None,
        field: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = Place(file=file, line=line, column=column, field=field)
        self.others: tuple[MootError, ...] = ()
        """Further faults that were found in the same item."""

    def __str__(self) -> str:
        return "; ".join([": ".join(filter(None, (str(self.place), self.cause))), *map(str, self.others)])

    def at(self, **place: Any) -> Self:
        """A copy of the error, with these fields of its place changed."""
        moved = copy(self)
        moved.place = self.place._replace(**place)
        return moved

    def recast(self, error_type: type[E]) -> E:
        """The same cause and place as another type of error."""
        error = error_type(self.cause)
        error.place, error.others = self.place, self.others
        return error


class InputError(MootError, ValueError):
    """One item is malformed or past a limit. Fix that item; others are unaffected."""


class UsageError(MootError, ValueError):
    """A setting is wrong, or a whole file cannot be read. Nothing can go on until it is fixed."""


class ChatError(MootError):
    """A chat model gave no usable reply. The message names the model and the cause, and never holds a key."""


class ModelUnavailableError(MootError):
    """A model or optional package is needed and cannot be had. The message names the ways on."""
