"""API keys, their daily quotas, and the keys that sign receipts."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, text, update

from moot.errors import UsageError
from moot.store import tables
from moot.store.database import Database, UnconfirmedCommitError

DAY = 86_400
MAX_LIMIT = 10**15
FIRST_ID = "first"
_ADD_CALLS = text(
    "INSERT INTO usage (key_id, day, calls) VALUES (:key_id, :day, :count) "
    "ON CONFLICT (key_id, day) DO UPDATE SET calls = usage.calls + excluded.calls RETURNING calls"
)
"""As text, which both databases take. Building the statement for each charge costs more than running it."""


class Key(NamedTuple):
    id: str
    name: str
    daily_limit: int | None
    revoked: bool
    panels: str | None = None
    """The names of the offered panels that it may ask, parted by commas. None is all of them."""

    def may_ask(self, panel: str) -> bool:
        return self.panels is None or panel in self.panels.split(",")


def today() -> int:
    """The UTC day's number."""
    return int(time.time() // DAY)


def digest(secret: str) -> str:
    """A key is 256 random bits, so it needs no salt or stretching."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Keys:
    database: Database

    def create(
        self,
        name: str = "",
        daily_limit: int | None = None,
        *,
        id: str | None = None,
        panels: Sequence[str] | None = None,
    ) -> str | None:
        """The secret, which is not kept; or None if a key with that `id` exists."""
        if daily_limit is not None and not 0 <= daily_limit <= MAX_LIMIT:
            raise UsageError(f"the daily limit should be from 0 to {MAX_LIMIT:,}")
        secret = f"moot_{secrets.token_urlsafe(32)}"
        row = {"id": id or secrets.token_hex(6), "digest": digest(secret), "name": name, "daily_limit": daily_limit}
        row["panels"] = None if panels is None else ",".join(panels)
        insert = self.database.insert(tables.keys).values(**row, created=time.time(), revoked=False)
        with self.database.transaction() as connection:
            return secret if connection.scalar(insert.on_conflict_do_nothing().returning(tables.keys.c.id)) else None

    def create_first(self) -> str | None:
        """A key, if there has never been one. Of replicas that start at once, one gets it."""
        return None if self.listed() else self.create("made on first start", id=FIRST_ID)

    def find(self, secret: str) -> Key | None:
        return self._valid(tables.keys.c.digest == digest(secret))

    def with_id(self, id: str) -> Key | None:
        return self._valid(tables.keys.c.id == id)

    def _valid(self, which: ColumnElement[bool]) -> Key | None:
        query = select(*tables.keys.c[Key._fields]).where(which)
        return next((Key(*row) for row in self.database.rows(query) if not row.revoked), None)

    def listed(self) -> list[tuple[Key, int]]:
        """Each key, with the calls counted against its limit today."""
        keys, usage = tables.keys, tables.usage
        joined = keys.outerjoin(usage, (usage.c.key_id == keys.c.id) & (usage.c.day == today()))
        query = select(*keys.c[Key._fields], usage.c.calls).select_from(joined).order_by(keys.c.created)
        return [(Key(*row[:-1]), row.calls or 0) for row in self.database.rows(query)]

    def revoke(self, id: str) -> None:
        with self.database.transaction() as connection:
            if not connection.execute(update(tables.keys).where(tables.keys.c.id == id).values(revoked=True)).rowcount:
                raise UsageError("no key has that id; `moot keys list` shows them")

    def calls(self, key: Key, day: int) -> int:
        """How many calls are counted against the key on that day."""
        return self.database.value(select(tables.usage.c.calls).where(_usage_of(key, day))) or 0

    def charge(self, key: Key, day: int, count: int) -> int:
        """Count as many of the calls as the limit allows, and return how many were counted before them.

        The row is locked meanwhile, so processes cannot overrun. If this raises, nothing was counted.
        """
        assert key.daily_limit is not None
        # An unconfirmed count may stand, so the calls that it allows must be answered.
        with suppress(UnconfirmedCommitError), self.database.transaction() as connection:
            total = int(connection.scalar(_ADD_CALLS, {"key_id": key.id, "day": day, "count": count}))
            if total > key.daily_limit:
                connection.execute(update(tables.usage).where(_usage_of(key, day)).values(calls=key.daily_limit))
        return total - count

    def signing_seeds(self) -> list[bytes]:
        """Oldest first. The last one signs."""
        query = select(tables.signing_keys.c.seed).order_by(tables.signing_keys.c.number)
        return [bytes.fromhex(row.seed) for row in self.database.rows(query)]

    def add_signing_key(self, *, only_if_none: bool = False) -> None:
        table = tables.signing_keys
        with self.database.transaction() as connection:
            number = 1 if only_if_none else (connection.scalar(select(func.max(table.c.number))) or 0) + 1
            insert = self.database.insert(table).values(number=number, seed=secrets.token_hex(32))
            connection.execute(insert.on_conflict_do_nothing())


def _usage_of(key: Key, day: int) -> ColumnElement[bool]:
    return (tables.usage.c.key_id == key.id) & (tables.usage.c.day == day)
