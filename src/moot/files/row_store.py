"""A table's rows in a temporary database, to be read more than once and gathered into panels."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from itertools import groupby, islice

from moot.errors import UsageError
from moot.files.packing import temporary_folder_error
from moot.files.table import Row, Table
from moot.types.base import MAX_ANSWERS


@contextmanager
def stored(table: Table) -> Iterator["RowStore"]:
    """The last row of a file may belong to its first panel, or show its decimal mark, so all rows are read first."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield RowStore(database, table)
    except sqlite3.OperationalError as error:
        raise temporary_folder_error(error) from None


class RowStore:
    def __init__(self, database: sqlite3.Connection, table: Table) -> None:
        self._database, self._table = database, table
        database.execute("CREATE TABLE rows (row BLOB)")
        self.count = database.executemany("INSERT INTO rows VALUES (?)", map(_packed, table.rows)).rowcount

    def __iter__(self) -> Iterator[Row]:
        return (self._unpacked(row) for (row,) in self._database.execute("SELECT row FROM rows ORDER BY rowid"))

    def last(self, count: int) -> list[Row]:
        found = self._database.execute("SELECT row FROM rows WHERE rowid > ? ORDER BY rowid", (self.count - count,))
        return [self._unpacked(row) for (row,) in found]

    def remove_last(self, count: int) -> None:
        self.count -= count
        self._database.execute("DELETE FROM rows WHERE rowid > ?", (self.count,))

    def group(self, id_at: Sequence[int], task_at: int | None) -> None:
        """Give each row to the panel of its id, else of its task, else of the row above."""
        database = self._database
        database.execute("CREATE TABLE keys (number INTEGER PRIMARY KEY, line INTEGER, key BLOB)")
        database.execute("CREATE TABLE owners (task BLOB, name BLOB, PRIMARY KEY (task, name)) WITHOUT ROWID")
        database.executemany("INSERT INTO keys VALUES (NULL, ?, ?)", self._keys(id_at, task_at))
        self._refuse_ambiguity()
        database.execute("UPDATE keys SET key = coalesce((SELECT name FROM owners WHERE task = key), key)")
        database.execute(
            "CREATE TABLE seats (first INTEGER, number INTEGER, PRIMARY KEY (first, number)) WITHOUT ROWID"
        )
        database.execute("INSERT INTO seats SELECT min(number) OVER (PARTITION BY key), number FROM keys")

    def panels(self) -> Iterator[list[Row]]:
        """Each panel's rows, in order of first appearance. Past the limit of answers, only one more row is given."""
        query = "SELECT first, row FROM seats CROSS JOIN rows ON rows.rowid = number ORDER BY first, number"
        for _, own in groupby(self._database.execute(query), key=lambda found: found[0]):
            yield [self._unpacked(row) for _, row in islice(own, MAX_ANSWERS + 1)]

    def every_row_is_a_panel(self) -> bool:
        return self.count > 1 and not self._database.execute("SELECT 1 FROM seats WHERE first != number").fetchone()

    def a_task_has_several_ids(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM owners GROUP BY task HAVING count(*) > 1").fetchone())

    def _keys(self, id_at: Sequence[int], task_at: int | None) -> Iterator[tuple[int, bytes]]:
        key, task_above, id_above = b"", b"", [""] * len(id_at)
        # Objects have no row above: only a sheet leaves a repeated cell empty.
        needs_own_key = self._table.is_json and (bool(id_at) or task_at is not None)
        for row in self:
            parts = [row.cells[at] for at in id_at]
            if any(parts) and not self._table.is_json:
                parts = id_above = [part or above for part, above in zip(parts, id_above, strict=True)]
            name, task = _key(parts, b"id"), _key([] if task_at is None else [row.cells[task_at]], b"task")
            if name:
                task_above = task or (task_above if key == name else b"")
                key = name
                if task:
                    self._database.execute("INSERT OR IGNORE INTO owners VALUES (?, ?)", (task, name))
            elif task and task != task_above:
                key = task_above = task
            elif needs_own_key and not task and (id_at or row.failure):
                cause = row.failure.cause if row.failure else "has no id"
                raise UsageError(f"{cause}. Any panel may have lost this row, so none is scored", line=row.line)
            yield row.line, key

    def _refuse_ambiguity(self) -> None:
        shared = "SELECT task, count(*) AS panels FROM owners GROUP BY task HAVING panels > 1"
        query = f"SELECT line, panels FROM ({shared}) JOIN keys ON key = task ORDER BY number"
        if stray := self._database.execute(query).fetchone():
            raise UsageError(f"has no id, and {stray[1]} panels have its task; give it its id", line=stray[0])

    def _unpacked(self, packed: bytes) -> Row:
        row = Row(*pickle.loads(packed))
        # A later object may have brought a new key.
        row.cells.extend([""] * (len(self._table.header.cells) - len(row.cells)))
        return row


def _packed(row: Row) -> tuple[bytes]:
    return (pickle.dumps(tuple(row)),)


def _key(cells: list[str], kind: bytes) -> bytes:
    if not any(cells):
        return b""
    text = "\n".join(" ".join(cell.split()) for cell in cells)
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16, person=kind).digest()
