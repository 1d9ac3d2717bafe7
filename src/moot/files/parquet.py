"""Parquet in and out, through pyarrow."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

from moot.errors import UsageError
from moot.extras import require_extra
from moot.files.packing import check_expansion
from moot.files.table import Grid, Row, as_single_precision, typed_row

MAX_ROWS = 100_000_000
_ROWS_READ_AT_ONCE, _ROWS_WRITTEN_AT_ONCE = 256, 10_000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_ADVICE = "save it as JSON Lines or CSV"


def read_parquet(file: BinaryIO) -> Grid:
    """The header counts as line 1, as it would in CSV."""
    require_extra("tables")
    named_index: list[int] = []
    rows = _rows(file, named_index)
    return Grid(rows, header=next(rows), index=named_index)


def _rows(file: BinaryIO, named_index: list[int]) -> Iterator[Row]:
    """The header comes first, and by then `named_index` has the columns of a pandas index."""
    import pyarrow
    import pyarrow.parquet

    packed = file.seek(0, os.SEEK_END)
    try:
        source = pyarrow.parquet.ParquetFile(file)
        about, names = source.metadata, source.schema_arrow.names
        if about.num_rows > MAX_ROWS:
            raise UsageError(f"the input has more than the limit of {MAX_ROWS:,} rows; split it")
        check_expansion(packed, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), _ADVICE)
        # pandas stores its index last, and shows it first.
        index = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(len(names)), key=lambda at: names[at] not in index)
        headings = ["" if _UNNAMED_INDEX.fullmatch(names[at]) else names[at].strip() for at in order]
        named_index.extend(place for place, at in enumerate(order) if names[at] in index and headings[place])
        yield Row(1, headings)
        line, unpacked = 1, 0
        for batch in source.iter_batches(_ROWS_READ_AT_ONCE, use_threads=False):
            columns = [batch.column(at) for at in order]
            columns = [each.dictionary_decode() if hasattr(each, "dictionary") else each for each in columns]
            unpacked += sum(column.nbytes for column in columns)
            check_expansion(packed, unpacked, _ADVICE)
            for values in zip(*map(_values, columns), strict=True):
                line += 1
                yield typed_row(line, values)
    except UsageError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UsageError(f"the Parquet file is damaged or cut off ({' '.join(str(error).split())})") from None


def _values(column: Any) -> list[object]:
    values: list[Any] = column.to_pylist(maps_as_pydicts="strict")
    return list(map(as_single_precision, values)) if column.type == "float32" else values


def write_parquet(file: BinaryIO, types: Mapping[str, type], rows: Iterable[Sequence[object]]) -> None:
    """`types` gives each column as `str`, `float` or `bool`."""
    import pyarrow
    import pyarrow.parquet

    arrow_types = {str: pyarrow.string(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    schema = pyarrow.schema({name: arrow_types[kind] for name, kind in types.items()})
    rows = iter(rows)
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, _ROWS_WRITTEN_AT_ONCE)):
            columns = [
                [None if value is None else kind(value) for value in values]
                for kind, values in zip(types.values(), zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))
