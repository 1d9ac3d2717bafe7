"""Write results as JSON Lines or as a table, by the file's name."""

import csv
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from moot.disk import replacing
from moot.files.item import Item
from moot.files.result_rows import result_row, spreadsheet_cell


def write_results(
    path: Path, lines: Iterable[str], columns: tuple[str, ...], restore: Callable[[str], Item[Any]]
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
