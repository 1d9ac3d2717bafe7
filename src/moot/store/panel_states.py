"""How each named panel stands: its profiles, its suspended certificates, and its settings for review."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update

from moot.store.database import Database
from moot.store.tables import panels, profiles, suspensions

CHECK_SHARE = 0.05
NO_PROFILE = ""
"""As the previous profile: the panel had none."""
Suspended = tuple[tuple[str, str], ...]
"""The id of each suspended certificate, and the reason."""


class PanelState(NamedTuple):
    """What every request to the panel goes by."""

    profile: str | None = None
    suspended: Suspended = ()
    check_share: float = CHECK_SHARE
    keep_days: int | None = None
    """None while the queue is off."""


class Spares(NamedTuple):
    """The profiles that are not in use."""

    draft: str | None
    previous: str | None


@dataclass(frozen=True)
class PanelStates:
    database: Database

    def state(self, key_id: str, panel: str) -> PanelState:
        return self._states(lambda table: _of(table, key_id, panel)).get(panel, PanelState())

    def all_states(self, key_id: str) -> dict[str, PanelState]:
        """By name. A panel of which nothing is stored is left out."""
        return self._states(lambda table: table.c.key_id == key_id)

    def _states(self, which: Callable[[Table], ColumnElement[bool]]) -> dict[str, PanelState]:
        in_use = select(profiles.c.panel, profiles.c.profile).where(which(profiles))
        reasons = select(*suspensions.c["panel", "certificate", "reason"]).where(which(suspensions))
        settings = select(*panels.c["panel", "check_share", "keep_days"]).where(which(panels))
        states: defaultdict[str, PanelState] = defaultdict(PanelState)
        with self.database.transaction() as connection:
            for name, profile in connection.execute(in_use):
                states[name] = PanelState(profile)
            for name, id, reason in sorted(connection.execute(reasons)):
                states[name] = states[name]._replace(suspended=(*states[name].suspended, (id, reason)))
            for name, share, days in connection.execute(settings):
                states[name] = states[name]._replace(
                    check_share=CHECK_SHARE if share is None else share, keep_days=days
                )
        return dict(states)

    def spares(self, key_id: str, panel: str) -> Spares:
        query = select(*panels.c[Spares._fields]).where(_of(panels, key_id, panel))
        return next((Spares(*row) for row in self.database.rows(query)), Spares(None, None))

    def change(self, key_id: str, panel: str, **values: Any) -> None:
        with self.database.transaction() as connection:
            self._put(connection, panels, key_id, panel, values)

    def use(self, key_id: str, panel: str, profile: str) -> None:
        """Put a profile into use, or with `NO_PROFILE` none. The one that it replaces becomes the previous one."""
        with self.database.transaction() as connection:
            previous = connection.scalar(select(profiles.c.profile).where(_of(profiles, key_id, panel))) or NO_PROFILE
            if previous != profile:
                self._put(connection, panels, key_id, panel, {"previous": previous})
            connection.execute(
                update(panels).where(_of(panels, key_id, panel), panels.c.draft == profile).values(draft=None)
            )
            if profile == NO_PROFILE:
                connection.execute(delete(profiles).where(_of(profiles, key_id, panel)))
            else:
                self._put(connection, profiles, key_id, panel, {"profile": profile})

    def suspend(self, key_id: str, panel: str, certificates: Iterable[str], reason: str, shifted: float) -> None:
        """`shifted` is when the errors rose. A certificate's first suspension stands."""
        row = {"key_id": key_id, "panel": panel, "reason": reason, "shifted": shifted}
        with self.database.transaction() as connection:
            for certificate in sorted(certificates):
                new = self.database.insert(suspensions).values(**row, certificate=certificate)
                connection.execute(new.on_conflict_do_nothing())

    def shifted(self, key_id: str, panel: str) -> float:
        """When the panel's traffic last changed so that a certificate failed; 0 if it never has."""
        query = select(func.max(suspensions.c.shifted)).where(_of(suspensions, key_id, panel))
        return self.database.value(query) or 0.0

    def ever_suspended(self) -> list[tuple[str, str]]:
        """The key's id and the name of every panel that has had a certificate suspended."""
        query = select(suspensions.c.key_id, suspensions.c.panel).distinct()
        return [(key_id, panel) for key_id, panel in self.database.rows(query)]

    def _put(self, connection: Connection, table: Table, key_id: str, panel: str, values: dict[str, Any]) -> None:
        new = self.database.insert(table).values(key_id=key_id, panel=panel, **values)
        connection.execute(new.on_conflict_do_update(index_elements=["key_id", "panel"], set_=values))


def _of(table: Table, key_id: str, panel: str) -> ColumnElement[bool]:
    return (table.c.key_id == key_id) & (table.c.panel == panel)
