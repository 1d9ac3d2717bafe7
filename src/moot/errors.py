"""Every error that moot raises on purpose, by what the caller can do about it."""

from copy import copy
from typing import Any, NamedTuple, Self, TypeVar

E = TypeVar("E", bound="MootError")


class Place(NamedTuple):
    """Where a fault lies. What is unknown, or does not apply, is None.

    >>> str(moot.Place(file="panels.csv", line=3, column="weight"))
    "panels.csv: line 3, column 'weight'"
    """

    file: str | None = None
    """The file's name."""
    line: int | None = None
    """The line of a file, from 1."""
    row: int | None = None
    """The row of a frame, from 0."""
    panel: int | None = None
    """The index in a list of panels, from 0."""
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
    """The root of moot's errors. The message is the `place`, if there is one, and then the `cause`.

    Args:
        cause: What is wrong.
        file: The file in which the fault lies.
        line: The line of that file, from 1.
        column: The heading of a table's column.
        field: A setting's name, or the path of a field.

    Attributes:
        cause: What is wrong, without the place.
        place: Where the fault lies.
        others: Further faults that were found in the same item.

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
        """Copy the error to another place.

        Args:
            **place: The fields of `Place` to change.

        Returns:
            The copy.
        """
        moved = copy(self)
        moved.place = self.place._replace(**place)
        return moved

    def recast(self, error_type: type[E]) -> E:
        """Copy the error as another type.

        Args:
            error_type: A subclass of `MootError`.

        Returns:
            An error of that type, with the same cause and place.
        """
        error = error_type(self.cause)
        error.place, error.others = self.place, self.others
        return error


class InputError(MootError, ValueError):
    """One item is malformed or past a limit. Fix that item; others are unaffected.

    >>> moot.score("How many?", [])
    Traceback (most recent call last):
    moot.errors.InputError: answers: has 0 answers; a panel takes from 1 to 1,000
    """


class UsageError(MootError, ValueError):
    """A setting is wrong, or a whole file cannot be read. Nothing can go on until it is fixed.

    >>> moot.Scorer(match="fuzzy")
    Traceback (most recent call last):
    moot.errors.UsageError: match: should be one of meaning, rules, exact, overlap, not 'fuzzy'
    """


class ChatError(MootError):
    """A chat model gave no usable reply. The message names the model and the cause, and never holds a key.

    Raise it from your own `llm` object, and moot goes on without that reply.

    >>> class Offline:
    ...     def ask(self, instructions, material, reply):
    ...         raise moot.ChatError("alder-1 is offline")
    >>> moot.judge("What is 17 * 24?", "408", criteria=["is brief"], llm=Offline()).next_step.error_type
    'criterion_unchecked'
    """


class ModelUnavailableError(MootError):
    """A model or optional package is needed and cannot be had. The message says how to get it, or to do without.

    >>> moot.judge("Who built it?", "Acme built it.", evidence="It was built by Acme.", entailment_model="./missing")
    Traceback (most recent call last):
    moot.errors.ModelUnavailableError: The entailment model ./missing is needed and cannot be loaded ...
    """
