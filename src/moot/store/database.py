"""Open the database, and bring it up to date."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Executable,
    Table,
    create_engine,
    delete,
    event,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from moot.disk import moot_home
from moot.errors import MootError, UsageError
from moot.store import tables

CONNECTIONS = 8
WAIT_SECONDS = 5
_MIGRATION_LOCK = 0x6D6F6F74


class DatabaseUnavailableError(MootError):
    """The database cannot be used just now. A later try may succeed."""


class UnconfirmedCommitError(DatabaseUnavailableError):
    """The connection was lost during a commit, which may or may not have taken effect."""


class Database:
    """`url` defaults to `MOOT_DATABASE_URL`, and then to a SQLite file under `MOOT_HOME`."""

    def __init__(self, url: str | None = None) -> None:
        self.engine = _engine(url or os.environ.get("MOOT_DATABASE_URL"))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own way of waiting for a writer is to sleep, and for longer each time.
        self._turn = threading.Lock() if self.is_sqlite else nullcontext()
        try:
            with self.engine.begin() as connection:
                # Replicas may start at once.
                lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
                connection.execute(text(lock))
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", "moot.store:migrations")
                command.upgrade(config, "head")
        except CommandError:
            raise UsageError("the database was written by a newer moot; upgrade moot") from None
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise DatabaseUnavailableError(f"cannot open the database: {cause}") from None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with _reachable(), self._turn, self.engine.connect() as connection:
            yield connection
            try:
                connection.commit()
            except DBAPIError as error:
                if error.connection_invalidated:
                    raise UnconfirmedCommitError("the database was lost while saving; try again shortly") from None
                raise

    def rows(self, query: Executable) -> Sequence[Any]:
        """Read in a transaction of its own."""
        with self.transaction() as connection:
            return connection.execute(query).all()

    def value(self, query: Executable) -> Any:
        """The first column of the first row, or None."""
        with self.transaction() as connection:
            return connection.scalar(query)

    def check(self) -> None:
        """Raise `DatabaseUnavailableError` unless moot's tables can be read."""
        try:
            self.rows(select(tables.signing_keys.c.number).limit(1))
        except DBAPIError:
            raise DatabaseUnavailableError("the database's tables cannot be read") from None

    def insert(self, table: Table) -> Any:
        """An insert that takes ON CONFLICT."""
        return (sqlite if self.is_sqlite else postgresql).insert(table)

    def erase(self, table: Table, which: ColumnElement[bool]) -> bool:
        """Delete rows, and clear them out of SQLite's log or PostgreSQL's table files. False if there were none."""
        with self.transaction() as connection:
            if not connection.execute(delete(table).where(which)).rowcount:
                return False
        statement = "PRAGMA wal_checkpoint(TRUNCATE)" if self.is_sqlite else f"VACUUM {table.name}"
        with _reachable(), self._turn, self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").execute(text(statement))
        return True


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError, PoolTimeoutError):
        raise DatabaseUnavailableError("the database cannot be reached; try again shortly") from None


def _engine(given: str | None) -> Engine:
    try:
        url = make_url(given) if given else URL.create("sqlite", database=str(moot_home() / "moot.db"))
    except (ArgumentError, ValueError):
        raise UsageError("the database URL cannot be read; write postgresql://USER:PASSWORD@HOST/NAME") from None
    shared = {"hide_parameters": True, "pool_size": CONNECTIONS, "pool_timeout": WAIT_SECONDS}
    if url.get_backend_name() in ("postgres", "postgresql"):
        limits = {"connect_timeout": WAIT_SECONDS, "tcp_user_timeout": 2000 * WAIT_SECONDS}
        return create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args=limits, **shared
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise UsageError("the database URL should start with postgresql://, or be sqlite:///FILE")
    path = Path(str(url.database))
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.touch(mode=0o600)  # It holds the signing key.
    engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, **shared)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")

    return engine
