"""The results of many panels."""

from collections.abc import Iterable
from typing import Any

from moot.files import Item
from moot.files.frames import to_frame
from moot.files.result_rows import COLUMNS, result_row
from moot.types.consensus import Consensus


class Results(list[Consensus]):
    """The consensus of each panel that could be scored, in order. `errors` names the others."""

    def __init__(self, items: Iterable[Item[Consensus]], library: str | None = None) -> None:
        self._items, self._library = list(items), library
        super().__init__(item.data for item in self._items if item.data)
        self.errors = [item.error for item in self._items if item.error]

    def to_frame(self, library: str | None = None) -> Any:
        """A row a panel, failed ones too. `library` is "pandas" or "polars"; by default, that of the input."""
        return to_frame(list(map(result_row, self._items)), COLUMNS, library or self._library)
