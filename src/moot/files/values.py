"""What a table's cells mean, given the whole table: its decimal mark, and its markers of a missing value."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from moot.errors import InputError
from moot.files import cells
from moot.files.columns import SIGNAL
from moot.files.layout import InputSettings
from moot.files.table import Row, Table
from moot.types.settings import SETTINGS

_TEXT_FIELDS = frozenset({"id", "task", "context", "agent_id"})
_FIGURE = re.compile(
    r"(?P<before>[-+−(~]?(?:[^\w\s.,]|[A-Z]{3})?\s?[-−]?)(?P<digits>\d[\d.,]{1,40}\d)(?P<after>\s?[^\d\s]{0,12})"
)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SHOWS_MARK = {
    ",": re.compile(r"\d+,\d+|\d{1,3}(?:\.\d{3})+,\d+"),
    ".": re.compile(r"\d+\.\d+|\d{1,3}(?:,\d{3})+\.\d+"),
}


class CellReader:
    def __init__(self, table: Table, rows: Iterable[Row], numbers_at: Sequence[int], settings: InputSettings) -> None:
        """`numbers_at` are the columns that may show the decimal mark. `rows` are read only if that is needed."""
        self._table, self._rows, self._numbers_at, self._settings = table, rows, numbers_at, settings
        self._marks_shown: set[str] | None = None
        self._noted: set[str] = set()

    def field(self, row: Row, at: int, field: str, options: Sequence[object] = ()) -> Any:
        """The cell as a field other than an answer. None where it gives nothing."""
        cell, value = row.cells[at], row.value(at)
        if field in _TEXT_FIELDS or not cell:
            return cell or None
        if not isinstance(value, str):
            return value
        if field == "evidence":
            return None if cells.is_missing_marker(cell) else cells.read_list_or_text(cell)
        # A gate may be about an option such as "None"; dropping it would let that answer through.
        if cells.is_placeholder(cell) and not (field in ("require", "veto") and self._is_named(cell, options)):
            return None
        try:
            return self._typed(cell, field)
        except InputError as error:
            raise self._table.in_cell(error, row, at) from None

    def answer(self, row: Row, at: int, *, task: str | None, named: Sequence[object] = ()) -> Any:
        """The cell as an answer, or None if it marks a missing one. `named` are the panel's own options and gates."""
        cell, value = row.cells[at], row.value(at)
        if not isinstance(value, str):
            return value if self._table.is_json or isinstance(value, dict | list) else cell
        if self.is_missing(cell, task, named):
            self._note_once(
                cell,
                f"{cell!r} (first in {self._table.place(row)}) is read as a missing value. "
                "If it is an answer, list it among the options, or name the true markers with --missing",
            )
            return None
        figure = _figure_in(cell)
        if figure is None or not _EITHER_WAY.fullmatch(digits := figure["digits"]) or self._is_named(cell, named):
            return value
        if (mark := self._decimal_mark()) is None:
            cause = f"{cell!r} is ambiguous in this table; give --decimal-mark comma or --decimal-mark point"
            raise self._table.in_cell(InputError(cause), row, at)
        if mark == ".":
            return value
        # A fourth decimal leaves the number one reading, whatever the language of the task.
        plain = digits.replace(",", ".") + "0" if "," in digits else digits.replace(".", "")
        return figure["before"] + plain + figure["after"]

    def is_missing(self, cell: str, task: str | None, named: Sequence[object]) -> bool:
        if (markers := self._settings.layout.missing) is not None:
            return cell in markers
        if not cells.is_missing_marker(cell):
            return False
        return not (self._is_named(cell, named) or re.search(rf"(?<!\w){re.escape(cell)}(?!\w)", task or ""))

    def _is_named(self, cell: str, named: Sequence[object]) -> bool:
        return cell.casefold() in (str(each).casefold() for each in (*named, *self._settings.named_answers))

    def _typed(self, cell: str, field: str) -> Any:
        # With the mark unknown, read_number refuses whichever form is foreign to the table's delimiter.
        usual = "," if self._table.delimiter == ";" else "."
        mark = (self._decimal_mark() if _EITHER_WAY.search(cell) else None) or usual
        if field in SETTINGS:
            return cells.read_setting(field, cell, decimal_mark=mark)
        if field in ("weight", "cost") or field.startswith(SIGNAL):
            return cells.read_number(cell, decimal_mark=mark)
        match field:
            case "sources" | "saw":
                return cells.read_list(cell)
            case "correct" | "sampled":
                return cells.read_truth(cell)
            case "criteria":
                # A criterion is prose, so a comma does not end it.
                return cells.read_list(cell, separators="|\n")
            case "checks":
                try:
                    return json.loads(cell)
                except (ValueError, RecursionError):
                    raise InputError("should be a JSON list of checks") from None
        return cell

    def _decimal_mark(self) -> str | None:
        """None where the table leaves it open."""
        if stated := self._settings.layout.decimal_mark:
            return "," if stated == "comma" else "."
        if self._marks_shown is None:
            texts = (row.value(at) for row in self._rows for at in self._numbers_at)
            self._marks_shown = {mark for text in texts if isinstance(text, str) and (mark := _mark_shown_by(text))}
        if self._table.delimiter != ";":
            # Here 1,2 may as well be a list, so it casts doubt on the point but does not prove the comma.
            return None if self._marks_shown == {","} else "."
        if self._marks_shown == {","}:
            self._note_once(",", "numbers are read with a decimal comma; --decimal-mark point would change that")
        return next(iter(self._marks_shown)) if len(self._marks_shown) == 1 else None

    def _note_once(self, subject: str, note: str) -> None:
        if subject not in self._noted and len(self._noted) < 20:
            self._noted.add(subject)
            self._settings.note(note)


def _figure_in(cell: str) -> re.Match[str] | None:
    return _FIGURE.fullmatch(cell) if len(cell) < 64 else None


def _mark_shown_by(text: str) -> str | None:
    figure = _figure_in(text)
    if figure is None or _EITHER_WAY.fullmatch(figure["digits"]):
        return None
    return next((mark for mark, pattern in _SHOWS_MARK.items() if pattern.fullmatch(figure["digits"])), None)
