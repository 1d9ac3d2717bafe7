"""The text of escalations and random checks, for the panels whose owners have turned the queue on."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, update

from moot.store.database import Database
from moot.store.keys import DAY
from moot.store.tables import reviews


class Waiting(NamedTuple):
    checks: int
    escalations: int
    skipped: int


@dataclass(frozen=True)
class Reviews:
    database: Database

    def waiting(self, key_id: str, panel: str) -> Waiting:
        is_new = reviews.c.skipped.is_(None)
        counts = (is_new & reviews.c.drawn, is_new & ~reviews.c.drawn, ~is_new)
        query = select(*map(func.count().filter, counts)).where(_kept(key_id, panel), ~reviews.c.done)
        [row] = self.database.rows(query)
        return Waiting(*row)

    def queue_lengths(self, key_id: str) -> dict[str, int]:
        """By panel, for those of the key's panels that have anything waiting."""
        is_waiting = (reviews.c.key_id == key_id) & (reviews.c.expires > time.time()) & ~reviews.c.done
        query = select(reviews.c.panel, func.count()).where(is_waiting).group_by(reviews.c.panel)
        return dict(self.database.rows(query))

    def next_id(self, key_id: str, panel: str, skipped: bool) -> str | None:
        """Random checks come first and the newest first, which `moot.profile.sampling` relies on."""
        query = select(reviews.c.request_id).where(_kept(key_id, panel), ~reviews.c.done).limit(1)
        if skipped:
            query = query.where(reviews.c.skipped.is_not(None)).order_by(reviews.c.skipped)
        else:
            query = query.where(reviews.c.skipped.is_(None)).order_by(reviews.c.drawn.desc(), reviews.c.created.desc())
        found: str | None = self.database.value(query)
        return found

    def item(self, key_id: str, panel: str, request_id: str) -> str | None:
        query = select(reviews.c.item).where(reviews.c.request_id == request_id, _kept(key_id, panel))
        found: str | None = self.database.value(query)
        return found

    def keep_at_most(self, key_id: str, panel: str, days: int) -> None:
        """Shorten the stay of what is kept already. A longer setting holds only for later requests."""
        sooner = reviews.c.created + days * DAY
        with self.database.transaction() as connection:
            connection.execute(
                update(reviews).where(_kept(key_id, panel), reviews.c.expires > sooner).values(expires=sooner)
            )
        self.purge()

    def purge(self) -> None:
        self.database.erase(reviews, reviews.c.expires <= time.time())


def _kept(key_id: str, panel: str) -> ColumnElement[bool]:
    return (reviews.c.key_id == key_id) & (reviews.c.panel == panel) & (reviews.c.expires > time.time())
