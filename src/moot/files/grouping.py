"""Gather a table's rows into panels, wherever in the file they lie."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import blake2b

from moot.errors import UsageError
from moot.files.table import Row


def group_rows(rows: Iterable[Row], id_at: int | None, task_at: int | None) -> Iterator[Iterator[Row]]:
    """Each panel's rows, in order of first appearance.

    A row belongs to the panel of its id, else of its task, else of the row above. The last row of a file may belong
    to its first panel, so rows wait in a temporary database on disk, and only their keys are kept in memory.
    """
    keys: dict[bytes, None] = {}
    ids_of_task: defaultdict[bytes, set[bytes]] = defaultdict(set)
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE rows (line INTEGER PRIMARY KEY, key BLOB, row TEXT)")
        key, task_above, count = b"", b"", 0
        for row in rows:
            count += 1
            name, task = _key(row, id_at, b"id"), _key(row, task_at, b"task")
            if name:
                task_above = task or (task_above if key == name else b"")
                key = name
                if task:
                    ids_of_task[task].add(name)
            elif task and task != task_above:
                key = task_above = task
            keys[key] = None
            spool.execute("INSERT INTO rows VALUES (?, ?, ?)", (row.line, key, json.dumps(row)))
        if len(keys) == count and any(len(names) > 1 for names in ids_of_task.values()):
            raise UsageError(
                "every row has an id of its own though tasks repeat, so each answer would be a panel; "
                "give the rows of a panel one id, or rename the id column to group them by task"
            )
        spool.execute("CREATE INDEX by_key ON rows (key)")
        panels: dict[bytes, list[bytes]] = {}
        for key in keys:
            owners = ids_of_task.get(key, set())
            if len(owners) > 1:
                [(line,)] = spool.execute("SELECT min(line) FROM rows WHERE key = ?", (key,))
                raise UsageError(f"line {line}: has no id, and {len(owners)} panels have its task; give it its id")
            panels.setdefault(min(owners, default=key), []).append(key)
        for merged in panels.values():
            query = f"SELECT row FROM rows WHERE key IN ({', '.join('?' * len(merged))}) ORDER BY line"
            yield (Row(*json.loads(text)) for (text,) in spool.execute(query, merged))


def _key(row: Row, column: int | None, kind: bytes) -> bytes:
    words = [] if column is None else row.cells[column].split()
    return blake2b(" ".join(words).encode(), digest_size=16, person=kind).digest() if words else b""
