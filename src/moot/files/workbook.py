"""xlsx workbooks in, through calamine, and out, through XlsxWriter."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from moot.errors import UsageError
from moot.extras import require_extra
from moot.files.packing import check_expansion
from moot.files.table import Grid, typed_row

MAX_CELLS = 50_000_000
MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]{0,200}\s)?r=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]{0,200}>""")
_AS_CSV = "save the sheet as CSV"


def read_sheet(file: BinaryIO, name: str | None) -> Grid:
    """The named sheet, or else the only visible one that holds anything."""
    try:
        _check_size(file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise UsageError(f"the input starts as a workbook does, but is damaged or cut off ({error})") from None
    require_extra("tables")
    import python_calamine as calamine

    file.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(file)
        if name is not None and name not in book.sheet_names:
            raise UsageError(f"no sheet is named {name!r}; there are {', '.join(map(repr, book.sheet_names))}")
        visible = [
            about.name
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
        ]
        if name is None and len(visible) > 1:
            visible = [
                each for each in visible if book.get_sheet_by_name(each, load_merged_cells=False).start is not None
            ]
        if name is None and len(visible) > 1:
            raise UsageError(f"the workbook has the sheets {', '.join(map(repr, visible))}; name one with --sheet")
        if name is None and not visible:
            raise UsageError("the input is empty")
        sheet = book.get_sheet_by_name(name or visible[0], load_merged_cells=True)
    except calamine.CalamineError as error:
        raise UsageError(f"the workbook cannot be read ({error})") from None
    if sheet.start is None:
        raise UsageError("the input is empty")
    return Grid(typed_row(number, values) for number, values in enumerate(_values(sheet), 1))


def _values(sheet: Any) -> Iterator[list[object]]:
    """Each row from the sheet's first. A cell that is merged downwards stands in each row that it covers."""
    from python_calamine import CellError

    left = sheet.start[1]
    merged: dict[int, dict[int, int]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        merged.setdefault(top, {})[column - left] = bottom
    carried: dict[int, tuple[int, object]] = {}
    for index, row in enumerate(sheet.iter_rows(preserve_errors=True)):
        values = [value.value if isinstance(value, CellError) else value for value in row]
        for column, (bottom, value) in carried.items():
            if index <= bottom:
                values[column] = value
        carried |= {at: (bottom, values[at]) for at, bottom in merged.get(index, {}).items() if 0 <= at < len(values)}
        yield values


def _check_size(file: BinaryIO) -> None:
    """calamine holds a sheet as a full rectangle, so one far cell in a tiny file would take all memory."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise UsageError("the input is a zip archive but no xlsx workbook; unpack it, or save it as xlsx or CSV")
        parts = archive.infolist()
        check_expansion(sum(part.compress_size for part in parts), sum(part.file_size for part in parts), _AS_CSV)
        for part in parts:
            height = width = 0
            with archive.open(part) as stream:
                text = b""
                while chunk := stream.read(1_000_000):
                    text = text[-500:] + chunk
                    places = _FILLED_CELL.findall(text)
                    height = max([height, *(int(row) for _, row in places)])
                    width = max([width, *map(_column_number, {letters for letters, _ in places})])
            if height * width > MAX_CELLS:
                raise UsageError(
                    f"a sheet spans {height:,} rows by {width:,} columns, which is more than the limit of "
                    f"{MAX_CELLS:,} cells; delete its stray cells, or {_AS_CSV}"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def write_sheet(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text is written as text, never as a formula or a link. What a sheet cannot hold is refused, never cut."""
    import xlsxwriter

    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet("results")
        sheet.write_row(0, 0, columns)
        sheet.freeze_panes(1, 0)
        try:
            for number, row in enumerate(rows, 1):
                if number >= MAX_ROWS:
                    raise UsageError(f"a sheet holds at most {MAX_ROWS - 1:,} results")
                for at, value in enumerate(row):
                    if isinstance(value, str) and len(value.encode("utf-16-le")) // 2 > MAX_CELL_CHARACTERS:
                        raise UsageError(
                            f"the {columns[at]} of result {number:,} is longer than the "
                            f"{MAX_CELL_CHARACTERS:,} characters that a cell holds"
                        )
                    _write_cell(sheet, number, at, value)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_INTEGERS):
        sheet.write_number(row, column, value)
    elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, and would put it in the sheet unescaped.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif value is not None:
        sheet.write_string(row, column, str(value))
