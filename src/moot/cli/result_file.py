"""`-o`: write results to a file as well."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from moot.cli.runner import Output, json_line, refuse_overwriting
from moot.disk import replacing
from moot.files import Item
from moot.files.result_rows import COLUMNS, result_row, spreadsheet_cell


class _AlsoToFile:
    def __init__(self, shown: Output, stream: TextIO, suffix: str) -> None:
        self._shown, self._stream, self.streams = shown, stream, shown.streams
        is_json = suffix in (".json", ".jsonl", ".ndjson")
        self._table = (
            None if is_json else csv.writer(stream, "excel-tab" if suffix == ".tsv" else "excel", quoting=csv.QUOTE_ALL)
        )
        if self._table:
            self._table.writerow(COLUMNS)

    def add(self, item: Item[Any], result: Item[Any]) -> None:
        if self._table:
            row = result_row(result)
            self._table.writerow(spreadsheet_cell(row.get(column)) for column in COLUMNS)
        else:
            self._stream.write(json_line(result) + "\n")
        self._shown.add(item, result)

    def finish(self) -> None:
        self._shown.finish()


@contextmanager
def also_to_file(shown: Output, path: Path | None, source: str | None) -> Iterator[Output]:
    if path is None:
        yield shown
        return
    refuse_overwriting(source, path)
    with replacing(path) as stream:
        yield _AlsoToFile(shown, stream, path.suffix.lower())
