"""What a user states about a table, where its columns do not make it plain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from moot.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """How to read a table or a frame. Whatever is left out is told from the table itself.

    Raises:
        UsageError: A field has the wrong form.

    >>> _ = open("runs.csv", "w").write("doc,guess\\nd1,4\\nd1,four\\nd2,9\\nd2,9\\n")
    >>> layout = moot.TableLayout(columns={"id": "doc", "output": "guess"})
    >>> [(result.id, result.value) for result in moot.score("runs.csv", layout=layout)]
    [('d1', '4'), ('d2', '9')]
    """

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The heading of each field's column, such as `{"output": "guess"}`. The `id` may take several; "" is none."""
    sheet: str | None = None
    """The name of a workbook's sheet."""
    decimal_mark: Literal["point", "comma"] | None = None
    """Whether 1.250 or 1,250 is one and a quarter."""
    missing: Sequence[str] | None = None
    """The cells that are no vote, in place of `NA`, `NULL`, `#DIV/0!` and the like."""

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise UsageError('should map fields to headings, such as {"id": "doc"}', field="columns")
        if self.decimal_mark not in (None, "point", "comma"):
            raise UsageError("should be point or comma", field="decimal_mark")
        if isinstance(self.missing, str):
            raise UsageError("should be a list of texts", field="missing")

    def headings(self) -> dict[str, list[str]]:
        """List the stated columns.

        Returns:
            The headings of each field that `columns` names. A field that has no column has an empty list.
        """
        listed = {name: given if isinstance(given, list | tuple) else [given] for name, given in self.columns.items()}
        return {name: [str(each) for each in given if each not in ("", None)] for name, given in listed.items()}


@dataclass(frozen=True, kw_only=True)
class InputSettings:
    """All that bears on how one input is read."""

    encoding: str = "utf-8"
    agents: Sequence[str] = ()
    """The agents' columns in a wide table."""
    layout: TableLayout = field(default_factory=TableLayout)
    named_answers: Sequence[object] = ()
    """What the run's options and gates name. Such a cell is an answer, though it looks like a missing value."""
    note: Callable[[str], object] = lambda note: None
    """Is told of each thing that the reader concluded for itself."""


def named_answers(settings: Mapping[str, object]) -> list[object]:
    """The answers that these settings of a panel name."""
    given = [settings.get(name) for name in ("options", "require", "veto")]
    lists = (value if isinstance(value, list | tuple) else [value] for value in given if value is not None)
    return [answer for answers in lists for answer in answers]
