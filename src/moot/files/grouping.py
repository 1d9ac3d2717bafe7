"""Gather a table's rows into panels, wherever in the file they lie."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import blake2b

from moot.errors import UsageError
from moot.files.table import Row


def group_rows(rows: Iterable[Row], id_at: int | None, task_at: int | None) -> Iterator[Iterator[Row]]:
    """Each panel's rows, in order of first appearance.

    A row belongs to the panel of its id, else of its task, else of the row above. The last row of a file may belong
    to its first panel, so rows wait in a temporary database on disk.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE rows (line INTEGER PRIMARY KEY, key BLOB, row BLOB)")
        spool.execute("CREATE TABLE owners (task BLOB, name BLOB, PRIMARY KEY (task, name)) WITHOUT ROWID")
        key, task_above = b"", b""
        for row in rows:
            name, task = _key(row, id_at, b"id"), _key(row, task_at, b"task")
            if name:
                task_above = task or (task_above if key == name else b"")
                key = name
                if task:
                    spool.execute("INSERT OR IGNORE INTO owners VALUES (?, ?)", (task, name))
            elif task and task != task_above:
                key = task_above = task
            spool.execute("INSERT INTO rows VALUES (?, ?, ?)", (row.line, key, pickle.dumps(row)))
        spool.execute("CREATE INDEX by_key ON rows (key)")
        _refuse_ambiguity(spool)
        spool.execute("UPDATE rows SET key = coalesce((SELECT name FROM owners WHERE task = key), key)")
        for (key,) in spool.execute("SELECT key FROM rows GROUP BY key ORDER BY min(line)"):
            own = spool.execute("SELECT row FROM rows WHERE key = ? ORDER BY line", (key,))
            yield (pickle.loads(stored) for (stored,) in own)


def _refuse_ambiguity(spool: sqlite3.Connection) -> None:
    shared = "SELECT task, count(*) AS panels FROM owners GROUP BY task HAVING panels > 1"
    [(all_differ,)] = spool.execute("SELECT count(*) = count(DISTINCT key) FROM rows")
    if all_differ and spool.execute(shared).fetchone():
        raise UsageError(
            "every row has an id of its own though tasks repeat, so each answer would be a panel; "
            "give the rows of a panel one id, or rename the id column to group them by task"
        )
    if stray := spool.execute(f"SELECT line, panels FROM ({shared}) JOIN rows ON key = task ORDER BY line").fetchone():
        raise UsageError(f"has no id, and {stray[1]} panels have its task; give it its id", line=stray[0])


def _key(row: Row, column: int | None, kind: bytes) -> bytes:
    words = [] if column is None else row.cells[column].split()
    return blake2b(" ".join(words).encode(), digest_size=16, person=kind).digest() if words else b""
