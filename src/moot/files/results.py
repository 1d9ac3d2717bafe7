"""Results as rows of a table, and as a file in the format that its name gives."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from moot.disk import replacing
from moot.errors import UsageError
from moot.extras import require_extra
from moot.files.item import Item

COLUMNS = (
    *("id", "status", "value", "decision", "false_consensus_risk", "confidence", "agreement_score"),
    *("independent_voices", "passed", "spread", "estimate", "assembled", "disputed", "reasons", "error"),
    *("kind", "reason_codes", "method"),
)
VERDICT_COLUMNS = ("id", "verdict", "score", "reasons", "error")
SETTLEMENT_COLUMNS = ("id", "decision", "answer", "overruled", "reasons", "error")
_FAILED = {"status": "failed", "decision": "escalate", "false_consensus_risk": "high"}
_COLUMN_TYPES: dict[str, type] = {
    **dict.fromkeys(("confidence", "agreement_score", "independent_voices", "spread", "estimate", "score"), float),
    **dict.fromkeys(("passed", "assembled", "overruled"), bool),
}
_TEXT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
_BINARY_SUFFIXES = (".xlsx", ".parquet")


def result_row(result: Item[object], columns: tuple[str, ...] = COLUMNS) -> dict[str, Any]:
    row: dict[str, Any] = {column: getattr(result.data, column, None) for column in columns}
    row |= {"id": result.id, "error": result.error}
    if result.data is None:
        row |= {column: value for column, value in _FAILED.items() if column in columns}
    for column, join in (("disputed", ", ".join), ("reasons", " ".join), ("reason_codes", " ".join)):
        if row.get(column) is not None:
            row[column] = join(row[column]) or None
    for column in ("value", "answer"):
        if not isinstance(row.get(column), str | None):
            row[column] = json.dumps(row[column], ensure_ascii=False)
    return row


def are_result_columns(headings: Iterable[str]) -> bool:
    given = set(headings)
    return any(map(given.issuperset, (("decision", "false_consensus_risk"), VERDICT_COLUMNS, SETTLEMENT_COLUMNS)))


def spreadsheet_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Plain numbers stay numbers."""
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    runs = re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", text) and not re.fullmatch(r"-\d+(?:\.\d+)?", text)
    return "'" + text if runs else text


def output_format(path: Path) -> str:
    """The suffix that gives the format, without any `.gz`. Asked before long work, it spares a late refusal."""
    name = path.name.lower()
    if name.endswith(_BINARY_SUFFIXES):
        require_extra("tables")
        return path.suffix.lower()
    if (suffix := Path(name.removesuffix(".gz")).suffix) in _TEXT_SUFFIXES:
        return suffix
    raise UsageError(
        f"cannot tell which format to write {path} in; end its name in {', '.join(_TEXT_SUFFIXES)} "
        f"(each with or without .gz), {' or '.join(_BINARY_SUFFIXES)}"
    )


def refuse_another_format(path: Path, suffix: str) -> None:
    """For a file that has only one format, whose name must not promise a table or an archive."""
    if path.suffix.lower() in (".csv", ".tsv", ".gz", ".zip", ".xls", ".ods", *_BINARY_SUFFIXES):
        raise UsageError(f"{path} would not hold what its name says; name it {path.with_suffix(suffix)}")


def write_results(
    path: Path, lines: Iterable[str], columns: tuple[str, ...], restore: Callable[[str], Item[object]]
) -> None:
    """`lines` are the results as JSON. The file appears whole, or not at all."""
    suffix = output_format(path)
    rows = (list(map(_encodable, result_row(restore(line), columns).values())) for line in lines)
    with replacing(path) as stream:
        if suffix == ".xlsx":
            from moot.files.workbook import write_sheet

            write_sheet(stream.buffer, columns, rows)
        elif suffix == ".parquet":
            from moot.files.parquet import write_parquet

            write_parquet(stream.buffer, {column: _COLUMN_TYPES.get(column, str) for column in columns}, rows)
        else:
            with ExitStack() as stack:
                text = stack.enter_context(_gzipped(stream.buffer)) if path.suffix.lower() == ".gz" else stream
                if suffix in (".csv", ".tsv"):
                    table = csv.writer(text, "excel-tab" if suffix == ".tsv" else "excel", quoting=csv.QUOTE_ALL)
                    table.writerows(map(spreadsheet_cell, row) for row in chain([columns], rows))
                else:
                    text.writelines(f"{line}\n" for line in lines)


def _gzipped(file: BinaryIO) -> io.TextIOWrapper:
    import gzip

    # With no name or time in it, the same results give the same bytes.
    return io.TextIOWrapper(gzip.GzipFile("", "wb", fileobj=file, mtime=0), encoding="utf-8", newline="")


def _encodable(value: object) -> object:
    """The id of a bad item may hold half a surrogate pair."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
