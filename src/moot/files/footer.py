"""The rows under a table that sum it up, and are no panel."""

import math
from collections.abc import Callable, Sequence
from itertools import islice

from moot.errors import InputError
from moot.files.cells import read_number
from moot.files.column_traits import SAMPLED_ROWS, filled, sort_of
from moot.files.columns import Columns
from moot.files.headings import SUMMARY_WORDS, heading_words
from moot.files.item import Item
from moot.files.row_store import RowStore
from moot.files.table import Row, Table
from moot.types.panel import RecordedPanel

_MOST_ROWS = 5
_LEAST_ABOVE = 2


def remove_footer(
    table: Table, rows: RowStore, columns: Columns, note: Callable[[str], object]
) -> list[Item[RecordedPanel]]:
    """Take the footer out of `rows`. A plain total is skipped, and each row that only may be one comes back failed."""
    if table.is_json:
        return []
    last = rows.last(min(_MOST_ROWS, max(rows.count - _LEAST_ABOVE, 0)))
    sample = list(islice(rows, SAMPLED_ROWS))
    for size in range(len(last), 0, -1):
        above, footer = sample[: rows.count - size], last[-size:]
        if all(_sums_up(row, above, columns) for row in footer):
            break
    else:
        return []
    rows.remove_last(size)
    failed: list[Item[RecordedPanel]] = []
    for row in footer:
        label = row.cells[_label_at(row)]
        if _is_called_a_total(row) and (_lacks_a_voter(row, above, columns) or _has_an_odd_name(row, above)):
            note(f"{table.place(row)} ({label[:40]!r}) sums up the table, and is skipped")
        else:
            cause = "looks like a total or a note under the table; remove it, or if it is a panel, move it up"
            failed.append(Item(row.line, table.name_of([row], columns.ids)).failed(cause))
    return failed


def _sums_up(row: Row, above: Sequence[Row], columns: Columns) -> bool:
    if row.failure or not any(row.cells):
        return False
    label_at = _label_at(row)
    if any(each.cells[label_at] == row.cells[label_at] for each in above) or not filled([row.cells[label_at]]):
        return False
    is_named, is_odd = _is_called_a_total(row), _has_an_odd_name(row, above)
    if _lacks_a_voter(row, above, columns):
        return is_named or is_odd
    if columns.voter_at is not None and row.cells[columns.voter_at] and not (label_at == columns.voter_at and is_named):
        return False
    figures = [at for at, cell in enumerate(row.cells) if at > label_at and filled([cell])]
    if any(sort_of([row.cells[at]]) != "numbers" for at in figures):
        return False
    adds_up = bool(figures) and all(_is_sum_or_mean(row, above, at) for at in figures)
    is_under_text = all(sort_of(each.cells[at] for each in above) == "text" for at in figures)
    return (is_named and (is_odd or adds_up)) or (is_odd and (adds_up or is_under_text))


def _label_at(row: Row) -> int:
    return next(at for at, cell in enumerate(row.cells) if cell)


def _is_called_a_total(row: Row) -> bool:
    words = heading_words(row.cells[_label_at(row)][:100])
    return len(words) <= 2 and not SUMMARY_WORDS.isdisjoint(words)


def _lacks_a_voter(row: Row, above: Sequence[Row], columns: Columns) -> bool:
    """Whether this row alone names no voter."""
    at = columns.voter_at
    return at is not None and _label_at(row) < at and not row.cells[at] and all(each.cells[at] for each in above)


def _has_an_odd_name(row: Row, above: Sequence[Row]) -> bool:
    """Whether every row above is numbered, as `7` and `q7` are, and this one is not."""
    names = [each.cells[0] for each in above if each.cells[0]]
    is_numbered = bool(names) and all(" " not in name and any(map(str.isdigit, name)) for name in names)
    if not row.cells[0]:
        # A sheet may have an id only on the first of its rows.
        return is_numbered and len(names) == len(above) and _is_called_a_total(row)
    return is_numbered and not any(map(str.isdigit, row.cells[0]))


def _is_sum_or_mean(row: Row, above: Sequence[Row], at: int) -> bool:
    try:
        figure, numbers = read_number(row.cells[at]), list(map(read_number, filled(each.cells[at] for each in above)))
    except InputError:
        return False
    total = sum(numbers)
    # A mean is often rounded. The mean of equal numbers shows nothing.
    is_mean = len(set(numbers)) > 1 and math.isclose(figure, total / len(numbers), abs_tol=0.051)
    return is_mean or (len(numbers) > 1 and math.isclose(figure, total))
