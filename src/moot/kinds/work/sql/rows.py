"""Run queries on generated rows, in a locked database in memory, to see which give the same."""

import random
import sqlite3
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from sqlglot import ErrorLevel, exp

from moot.errors import InputError
from moot.kinds.work.sql.parsing import parse_in_any

DATABASES, ROWS = 4, 14
MAX_STEPS = 2_000_000
"""Of SQLite's virtual machine, for one query on one database."""
MAX_RESULT_ROWS, MAX_VALUE_BYTES, MAX_CONSTANTS = 5_000, 10_000, 200
_STEPS_BETWEEN_CHECKS = 10_000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_UNSAFE_FUNCTIONS = ("load_extension", "random", "randomblob", "zeroblob", "fts3_tokenizer", "readfile", "writefile")
_SHARE_OF_NULLS = 0.05


class Table(NamedTuple):
    types: dict[str, str]
    """By column: INTEGER, REAL, TEXT, DATE or BOOLEAN."""
    key: tuple[str, ...]
    references: dict[str, tuple[str, str]]
    """By column, the table and column that it refers to; the latter empty for that table's key."""
    required: frozenset[str]


class Outcome(NamedTuple):
    """What one query gave."""

    results: tuple[Hashable, ...] = ()
    """A digest for each database; None where it gave no rows, or could not be run."""
    fault: str | None = None


@lru_cache(maxsize=16)
def tables_in(schema: str) -> dict[str, Table]:
    """The tables that DDL creates, in lower case. The DDL itself is never run."""
    pieces = (piece for piece in schema.split(";") if "create" in piece.lower())
    statements = (each for piece in pieces for each in parse_in_any(piece, "sqlite"))
    created = [each.this for each in statements if isinstance(each, exp.Create) and isinstance(each.this, exp.Schema)]
    tables = {each.this.name.lower(): table for each in created if (table := _table(each)).types}
    if not tables:
        raise InputError("holds no CREATE TABLE statement that can be read", field="sql_schema")
    return {name: table for name, table in tables.items() if not name.startswith("sqlite_")}


def _table(schema: exp.Schema) -> Table:
    columns = {
        each.name.lower(): each for each in schema.expressions if isinstance(each, exp.ColumnDef | exp.Identifier)
    }
    key = [name for name, each in columns.items() if each.find(exp.PrimaryKeyColumnConstraint)]
    key += [part.name.lower() for each in schema.find_all(exp.PrimaryKey) for part in each.expressions]
    references: dict[str, tuple[str, str]] = {}
    for reference in schema.find_all(exp.Reference):
        holder, table = reference.find_ancestor(exp.ForeignKey, exp.ColumnDef), reference.find(exp.Table)
        if holder and table:
            own = holder.expressions if isinstance(holder, exp.ForeignKey) else [holder]
            theirs = [each.name.lower() for each in reference.this.expressions] or [""]
            references |= {
                each.name.lower(): (table.name.lower(), name) for each, name in zip(own, theirs, strict=False)
            }
    required = frozenset(name for name, each in columns.items() if each.find(exp.NotNullColumnConstraint))
    types = {name: _type_of(each.args.get("kind")) for name, each in columns.items()}
    return Table(types, tuple(name for name in key if name in types), references, required)


def _type_of(declared: exp.DataType | None) -> str:
    kinds = exp.DataType
    families = {
        "INTEGER": kinds.INTEGER_TYPES,
        "REAL": kinds.REAL_TYPES,
        "DATE": kinds.TEMPORAL_TYPES,
        "BOOLEAN": {kinds.Type.BOOLEAN},
    }
    return next((name for name, family in families.items() if declared and declared.this in family), "TEXT")


def run_all(queries: Sequence[exp.Expr], tables: dict[str, Table], *, with_rows: bool) -> list[Outcome]:
    """The rows depend on the constants in all the queries, and not on their order."""
    texts = [query.sql("sqlite", comments=False, unsupported_level=ErrorLevel.IGNORE) for query in queries]
    named = sorted({table.name.lower() for query in queries for table in query.find_all(exp.Table)} & tables.keys())
    constants = _constants(queries)
    results: list[list[Hashable]] = [[] for _ in queries]
    faults: list[str | None] = [None] * len(queries)
    for seed in range(DATABASES if with_rows else 1):
        generator = _Generator(tables, constants, random.Random(seed))
        filled = {name: (tables[name], generator.rows(name) if with_rows else []) for name in named}
        with _database(filled) as database:
            for at, (query, text) in enumerate(zip(queries, texts, strict=True)):
                try:
                    results[at].append(_digest(database, text, is_ordered=bool(query.args.get("order"))))
                except (sqlite3.Error, sqlite3.Warning, MemoryError, ValueError) as error:
                    results[at].append(None)
                    if str(error).startswith(("no such column", "no such table", "ambiguous column")):
                        faults[at] = f"its query does not fit the schema: {str(error)[:100]}"
    return [Outcome(tuple(found), fault) for found, fault in zip(results, faults, strict=True)]


@contextmanager
def _database(tables: dict[str, tuple[Table, list[list[Any]]]]) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.execute("PRAGMA temp_store = MEMORY")
        for name, (table, rows) in tables.items():
            columns = ", ".join(f"{_quoted(column)} {kind}" for column, kind in table.types.items())
            database.execute(f"CREATE TABLE {_quoted(name)} ({columns})")
            database.executemany(f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(table.types))})", rows)
        database.execute("PRAGMA query_only = ON")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.set_authorizer(_only_reading)
        yield database


def _only_reading(action: int, _: str | None, function: str | None, *where: str | None) -> int:
    is_allowed = action in _READING or (action == sqlite3.SQLITE_FUNCTION and function not in _UNSAFE_FUNCTIONS)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _digest(database: sqlite3.Connection, query: str, *, is_ordered: bool) -> Hashable:
    checks = iter(range(MAX_STEPS // _STEPS_BETWEEN_CHECKS))
    database.set_progress_handler(lambda: next(checks, None) is None, _STEPS_BETWEEN_CHECKS)
    rows = database.execute(query).fetchmany(MAX_RESULT_ROWS + 1)
    if len(rows) > MAX_RESULT_ROWS or all(value is None for row in rows for value in row):
        return None
    # Columns in another order give the same answer.
    written = [
        sorted(f"{value:.6g}" if isinstance(value, int | float) else str(value) for value in row) for row in rows
    ]
    return hash(repr(written if is_ordered else sorted(written)))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _constants(queries: Sequence[exp.Expr]) -> dict[str, list[Any]]:
    """By column, the values that queries compare it with, so that their conditions hold for some rows."""
    found: dict[str, set[str]] = {}
    for predicate in (each for query in queries for each in query.find_all(exp.Predicate)):
        terms = list(predicate.find_all(exp.Literal, exp.Column))
        values = {each.name[:100] for each in terms if isinstance(each, exp.Literal) or each.this.args.get("quoted")}
        for column in (each for each in terms if isinstance(each, exp.Column)):
            found.setdefault(column.name.lower(), set()).update(values - {column.name})
    return {
        column: [value.replace("%", "") for value in sorted(values)[:MAX_CONSTANTS]] for column, values in found.items()
    }


class _Generator:
    """Rows with few distinct values, so that they join, repeat and tie. Keys are unique, and references hold."""

    def __init__(self, tables: dict[str, Table], constants: dict[str, list[Any]], chance: random.Random) -> None:
        self._tables, self._constants, self._chance = tables, constants, chance
        self._rows: dict[str, list[dict[str, Any]]] = {}

    def rows(self, name: str) -> list[list[Any]]:
        return [list(row.values()) for row in self._made(name)]

    def _made(self, name: str) -> list[dict[str, Any]]:
        if name not in self._rows:
            table, self._rows[name] = self._tables[name], []
            pools = {column: self._pool(table, column) for column in table.types}
            by_key = {}
            for number in range(ROWS):
                row = {column: self._chance.choice(pool) for column, pool in pools.items()}
                if len(table.key) == 1:
                    row[table.key[0]] = pools[table.key[0]][number % len(pools[table.key[0]])]
                by_key[tuple(str(row[column]) for column in table.key) or number] = row
            self._rows[name] = list(by_key.values())
        return self._rows[name]

    def _pool(self, table: Table, column: str) -> list[Any]:
        parent, target = table.references.get(column, ("", ""))
        if parent in self._tables and (rows := self._made(parent)):
            target = target or next(iter(self._tables[parent].key), "")
            # Some parents are left with no child.
            if keys := [row[target] for row in rows if row.get(target) is not None]:
                return self._chance.sample(keys, len(keys) * 2 // 3 + 1)
        kind, given = table.types[column], self._constants.get(column, [])
        numbers = [float(value) for value in given if value.replace(".", "", 1).isdecimal()]
        near = [
            int(each) if each.is_integer() and abs(each) < 2**53 else each
            for number in numbers
            for each in (number - 1, number, number + 1)
        ]
        if table.key == (column,):
            return list(dict.fromkeys([*(near or given)[:3], *range(1, ROWS + 1)]))
        if kind == "BOOLEAN":
            return [0, 1]
        own: list[Any]
        if kind == "DATE":
            own = [f"20{self._chance.randint(10, 29)}-0{self._chance.randint(1, 9)}-15" for _ in range(6)]
        elif kind == "TEXT" and not numbers:
            own = [f"{column} {number}" for number in range(self._chance.choice([3, 8, 30]))]
        else:
            own = [self._chance.randint(1, 20) for _ in range(self._chance.choice([4, 12, 30]))]
        wanted = near or given
        pool = [*own, *wanted * (len(own) // max(len(wanted), 1) + 1)]
        may_be_null = column not in table.required and column not in table.key
        return [*pool, *[None] * (may_be_null and self._chance.random() < _SHARE_OF_NULLS)]
