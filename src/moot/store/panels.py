"""Named panels: who stood where, what turned out right, and the profile fitted on that."""

import time
from dataclasses import dataclass

from sqlalchemy import insert, select, update

from moot.store.database import Database
from moot.store.tables import profiles, seatings
from moot.types.masked_panel import MaskedPanel, ReportedOutcome

MOST_FITTED = 20_000


@dataclass(frozen=True)
class Panels:
    database: Database

    def record(self, key_id: str, panel: str, request_id: str, seating: MaskedPanel) -> None:
        row = {"request_id": request_id, "key_id": key_id, "panel": panel, "created": time.time()}
        with self.database.transaction() as connection:
            connection.execute(insert(seatings), row | {"seating": seating.model_dump_json(exclude_defaults=True)})

    def seating(self, key_id: str, request_id: str) -> MaskedPanel | None:
        query = select(seatings.c.seating).where(seatings.c.request_id == request_id, seatings.c.key_id == key_id)
        with self.database.transaction() as connection:
            found = connection.scalar(query)
        return MaskedPanel.model_validate_json(found) if found else None

    def set_outcome(self, key_id: str, request_id: str, outcome: ReportedOutcome) -> None:
        own = update(seatings).where(seatings.c.request_id == request_id, seatings.c.key_id == key_id)
        with self.database.transaction() as connection:
            connection.execute(own.values(outcome=outcome.model_dump_json()))

    def history(self, key_id: str, panel: str) -> list[tuple[MaskedPanel, ReportedOutcome | None]]:
        """The newest, with labelled ones preferred; in the order in which they came."""
        query = (
            select(seatings.c.created, seatings.c.seating, seatings.c.outcome)
            .where(seatings.c.key_id == key_id, seatings.c.panel == panel)
            .order_by(seatings.c.outcome.is_(None), seatings.c.created.desc())
            .limit(MOST_FITTED)
        )
        with self.database.transaction() as connection:
            rows = sorted(connection.execute(query), key=lambda row: row.created)
        return [
            (
                MaskedPanel.model_validate_json(seating),
                ReportedOutcome.model_validate_json(outcome) if outcome else None,
            )
            for _, seating, outcome in rows
        ]

    def profile(self, key_id: str, panel: str) -> str | None:
        query = select(profiles.c.profile).where(profiles.c.key_id == key_id, profiles.c.panel == panel)
        with self.database.transaction() as connection:
            profile: str | None = connection.scalar(query)
        return profile

    def set_profile(self, key_id: str, panel: str, profile: str) -> None:
        new = self.database.insert(profiles).values(key_id=key_id, panel=panel, profile=profile)
        with self.database.transaction() as connection:
            connection.execute(new.on_conflict_do_update(index_elements=["key_id", "panel"], set_={"profile": profile}))
