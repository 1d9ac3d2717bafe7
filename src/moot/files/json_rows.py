"""JSON objects as the rows of a table, with their keys as its headings."""

from collections.abc import Iterator, Mapping
from typing import Any

from moot.errors import InputError, UsageError
from moot.files.item import Item
from moot.files.json_items import LostItemsError
from moot.files.table import Row, Table, cell_text, column_key

MAX_KEYS = 5_000


def table_of_objects(items: Iterator[Item[Any]], *, line: int, may_be_one_panel: bool = False) -> Table:
    """The header grows as the rows are read, since any of them may bring a new key."""
    header = Row(line, [])
    columns: dict[str, int] = {}

    def column_of(key: str) -> int:
        if key not in columns:
            if len(columns) == MAX_KEYS:
                raise UsageError(f"the rows have more than the limit of {MAX_KEYS:,} different keys")
            columns[key] = len(columns)
            header.cells.append(key)
        return columns[key]

    def row_of(item: Item[Any]) -> Row:
        failure = item.failure.recast(InputError) if item.failure else None
        if isinstance(item.data, dict):
            fields = item.data
        else:
            fields = {} if item.id is None or isinstance(item.failure, LostItemsError) else {"id": item.id}
            failure = failure or InputError("should be an object, as the other rows are", line=item.line)
        values = {column_of(key): value for key, value in fields.items()}
        try:
            cells = [cell_text(values.get(at)) for at in range(len(columns))]
        except RecursionError:
            raise UsageError("is nested too deeply to be a row", line=item.line) from None
        return Row(item.line, cells, failure, values)

    return Table(header, "", map(row_of, items), is_json=True, may_be_one_panel=may_be_one_panel)


def with_stated_keys(data: Any, stated: Mapping[str, list[str]]) -> Any:
    """An object with the fields that `--columns` takes from other keys."""
    if not stated or not isinstance(data, dict):
        return data
    keys = {column_key(key): key for key in data} | {key: key for key in data}
    renamed = {key: value for key, value in data.items() if key not in stated}
    for field, names in stated.items():
        found = [keys.get(name, keys.get(column_key(name))) for name in names]
        if None in found:
            raise InputError(f"has no key {names[found.index(None)]!r}, which --columns names as the {field}")
        values = [data[key] for key in found]
        for key in found:
            if key not in stated:
                renamed.pop(key, None)
        if values:
            renamed[field] = values[0] if len(values) == 1 else "/".join(map(cell_text, values))
    return renamed
