"""Results as rows of a table, and as a file of JSON Lines or CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from moot.disk import replacing
from moot.files.item import Item

COLUMNS = (
    *("id", "status", "value", "decision", "false_consensus_risk", "confidence", "agreement_score"),
    *("independent_voices", "passed", "spread", "estimate", "assembled", "disputed", "reasons", "error"),
    *("kind", "reason_codes", "method"),
)
VERDICT_COLUMNS = ("id", "verdict", "score", "reasons", "error")
_FAILED = {"status": "failed", "decision": "escalate", "false_consensus_risk": "high"}
SETTLEMENT_COLUMNS = ("id", "decision", "answer", "overruled", "reasons", "error")


def result_row(result: Item[object], columns: tuple[str, ...] = COLUMNS) -> dict[str, Any]:
    row: dict[str, Any] = {column: getattr(result.data, column, None) for column in columns} | {
        "id": result.id,
        "error": result.error,
    }
    if result.data is None:
        row |= {column: value for column, value in _FAILED.items() if column in columns}
    for column, join in (("disputed", ", ".join), ("reasons", " ".join), ("reason_codes", " ".join)):
        if row.get(column) is not None:
            row[column] = join(row[column]) or None
    for column in ("value", "answer"):
        if not isinstance(row.get(column), str | None):
            row[column] = json.dumps(row[column], ensure_ascii=False)
    return row


def spreadsheet_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Plain numbers stay numbers."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    runs = re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", text) and not re.fullmatch(r"-\d+(?:\.\d+)?", text)
    return "'" + text if runs else text


def write_results(
    path: Path, lines: Iterable[str], columns: tuple[str, ...], restore: Callable[[str], Item[object]]
) -> None:
    """`lines` are the results as JSON. The file appears whole, or not at all."""
    suffix = path.suffix.lower()
    with replacing(path) as stream:
        if suffix in (".json", ".jsonl", ".ndjson"):
            stream.writelines(f"{line}\n" for line in lines)
            return
        rows = (result_row(restore(line), columns).values() for line in lines)
        table = csv.writer(stream, "excel-tab" if suffix == ".tsv" else "excel", quoting=csv.QUOTE_ALL)
        table.writerows(map(spreadsheet_cell, row) for row in chain([columns], rows))
