"""Named panels: who stood where, what turned out right, and the profile fitted on that."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, insert, select, update

from moot.store.database import Database
from moot.store.tables import profiles, seatings

MOST_FITTED = 20_000


@dataclass(frozen=True)
class Panels:
    """Seatings, outcomes and profiles come and go as JSON, which the server leaves its workers to parse."""

    database: Database

    def record(self, key_id: str, panel: str, request_id: str, seating: str) -> None:
        row = {"request_id": request_id, "key_id": key_id, "panel": panel, "created": time.time()}
        with self.database.transaction() as connection:
            connection.execute(insert(seatings), row | {"seating": seating})

    def forget(self, key_id: str, request_id: str) -> None:
        with self.database.transaction() as connection:
            connection.execute(delete(seatings).where(_own(key_id, request_id)))

    def seating(self, key_id: str, request_id: str) -> str | None:
        query = select(seatings.c.seating).where(_own(key_id, request_id))
        with self.database.transaction() as connection:
            found: str | None = connection.scalar(query)
        return found

    def set_outcome(self, key_id: str, request_id: str, outcome: str) -> None:
        own = update(seatings).where(_own(key_id, request_id))
        with self.database.transaction() as connection:
            connection.execute(own.values(outcome=outcome))

    def history(self, key_id: str, panel: str) -> list[str]:
        """The ids of the newest requests, with labelled ones preferred; in the order in which they came."""
        query = (
            select(seatings.c.created, seatings.c.request_id)
            .where(seatings.c.key_id == key_id, seatings.c.panel == panel)
            .order_by(seatings.c.outcome.is_(None), seatings.c.created.desc())
            .limit(MOST_FITTED)
        )
        with self.database.transaction() as connection:
            rows = connection.execute(query).all()
        return [row.request_id for row in sorted(rows, key=lambda row: row.created)]

    def with_outcomes(self, key_id: str, request_ids: Sequence[str]) -> list[tuple[str, str | None]]:
        """The seating and the outcome of each of these requests, in the same order."""
        query = select(seatings).where(seatings.c.request_id.in_(request_ids))
        with self.database.transaction() as connection:
            # Given the key too, SQLite would walk all of that key's rows.
            rows = {row.request_id: row for row in connection.execute(query) if row.key_id == key_id}
        return [(rows[id].seating, rows[id].outcome) for id in request_ids if id in rows]

    def profile(self, key_id: str, panel: str) -> str | None:
        query = select(profiles.c.profile).where(profiles.c.key_id == key_id, profiles.c.panel == panel)
        with self.database.transaction() as connection:
            profile: str | None = connection.scalar(query)
        return profile

    def set_profile(self, key_id: str, panel: str, profile: str) -> None:
        new = self.database.insert(profiles).values(key_id=key_id, panel=panel, profile=profile)
        with self.database.transaction() as connection:
            connection.execute(new.on_conflict_do_update(index_elements=["key_id", "panel"], set_={"profile": profile}))


def _own(key_id: str, request_id: str) -> ColumnElement[bool]:
    return (seatings.c.request_id == request_id) & (seatings.c.key_id == key_id)
