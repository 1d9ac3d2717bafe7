"""pandas and Polars frames in and out, through narwhals, so that moot depends on neither."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol, TypeGuard

from moot.errors import ModelUnavailableError
from moot.files.table import Row, Table, as_single_precision, typed_row


class DataFrame(Protocol):
    """A pandas or Polars frame, eager or lazy, or any other that narwhals reads."""

    @property
    def columns(self) -> object: ...


def is_frame(source: object) -> TypeGuard[DataFrame]:
    if isinstance(source, str | list | tuple | dict):
        return False
    from narwhals.dependencies import is_into_dataframe, is_polars_lazyframe

    return bool(is_into_dataframe(source) or is_polars_lazyframe(source))


def frame_library(frame: DataFrame) -> str:
    return type(frame).__module__.partition(".")[0]


def frame_table(frame: Any) -> Table:
    """The frame as a table of text. Its rows are numbered from 0, and an index that is not that serves as the id."""
    import narwhals

    table = narwhals.from_native(frame.collect() if hasattr(type(frame), "collect") else frame, eager_only=True)
    singles = [name for name, kind in table.schema.items() if kind == narwhals.Float32]
    headings, rows = list(map(str, table.columns)), table.iter_rows()
    if singles:
        rows = (
            tuple(as_single_precision(v) if name in singles else v for name, v in zip(table.columns, row, strict=True))
            for row in rows
        )
    index = narwhals.maybe_get_index(table)
    named = [] if index is None else [at for at, name in enumerate(index.names) if name]
    if index is not None and named:
        headings = [*(str(name or "") for name in index.names), *headings]
        rows = ((*(key if isinstance(key, tuple) else (key,)), *row) for key, row in zip(index, rows, strict=True))
    elif index is not None and list(index) != list(range(len(index))):
        headings, rows = ["", *headings], ((key, *row) for key, row in zip(index, rows, strict=True))
    return Table(
        Row(0, headings), "", (typed_row(number, row) for number, row in enumerate(rows)), unit="row", index=named
    )


def to_frame(rows: Sequence[Mapping[str, object]], columns: Sequence[str], library: str | None) -> Any:
    import narwhals

    library = library or next((name for name in ("pandas", "polars") if find_spec(name)), None)
    if library is None or not find_spec(library):
        raise ModelUnavailableError(f"a frame takes {library or 'pandas or polars'}; install it with pip")
    data = {}
    for column in columns:
        values = [row.get(column) for row in rows]
        is_mixed = len({type(value) for value in values} - {type(None)}) > 1
        data[column] = [str(value) if is_mixed and value is not None else value for value in values]
    return narwhals.from_dict(data, backend=import_module(library)).to_native()
