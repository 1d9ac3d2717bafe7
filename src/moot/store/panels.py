"""The requests to named panels: who stood where, what was decided, and what turned out right."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Integer, cast, delete, func, insert, select, update

from moot.profile.sampling import Report
from moot.store.database import Database
from moot.store.keys import DAY
from moot.store.tables import reviews, seatings

MOST_FITTED = 20_000
MOST_READ = 100_000
"""Statistics, and the random sample for a certificate, go back at most so many requests."""
WATCHED_EACH_SIDE = 2_500
_REPORTS = select(seatings.c.request_id, seatings.c.created, seatings.c.wrong, seatings.c.drawn, seatings.c.reviewed)


class Recording(NamedTuple):
    """What is stored of one request."""

    panel: str
    seating: str
    decision: str
    seats: int
    calls_saved: int
    drawn: bool
    certificate: str | None
    """The id of the certificate that the answer was accepted under."""
    max_error: float | None
    review: tuple[float, str] | None
    """If it joins the queue: when it expires, and its text."""


class Outcome(NamedTuple):
    expected: str
    wrong: bool
    """Whether the winner was wrong."""


class Reported(NamedTuple):
    request_id: str
    created: float
    report: Report


class Accept(NamedTuple):
    """A request that was accepted under a certificate."""

    panel: str
    created: float
    certificate: str
    max_error: float


class Day(NamedTuple):
    """A panel's traffic on one UTC day."""

    day: int
    requests: int
    accepted: int
    escalated: int
    labelled: int
    seats: int
    calls_saved: int


@dataclass(frozen=True)
class Panels:
    """Seatings and outcomes come and go as JSON, which the server leaves its workers to parse."""

    database: Database

    def record(self, key_id: str, request_id: str, recording: Recording) -> None:
        row = {"request_id": request_id, "key_id": key_id, "panel": recording.panel, "created": time.time()}
        fields = recording._asdict()
        review = fields.pop("review")
        with self.database.transaction() as connection:
            connection.execute(insert(seatings), row | fields)
            if review:
                queued = {"expires": review[0], "item": review[1], "drawn": recording.drawn, "done": False}
                connection.execute(insert(reviews), row | queued)

    def forget(self, key_id: str, request_id: str) -> None:
        with self.database.transaction() as connection:
            for table in (seatings, reviews):
                connection.execute(delete(table).where(table.c.request_id == request_id, table.c.key_id == key_id))

    def seating(self, key_id: str, request_id: str) -> str | None:
        query = select(seatings.c.seating).where(_own(key_id, request_id))
        found: str | None = self.database.value(query)
        return found

    def set_outcome(
        self, key_id: str, request_id: str, outcome: Outcome | None, *, reviewed: bool | None = None
    ) -> Accept | None:
        """With no outcome, it is a skip if `reviewed`, and else undoes a review."""
        values: dict[str, object] = {"outcome": outcome and outcome.expected, "wrong": outcome and outcome.wrong}
        if reviewed is not None:
            values["reviewed"] = reviewed
        own = update(seatings).where(_own(key_id, request_id)).values(values)
        is_skip = reviewed and not outcome
        if is_skip:  # A skip must not erase an outcome that came in meanwhile.
            own = own.where(seatings.c.outcome.is_(None))
        skipped = time.time() if is_skip else None
        queued = update(reviews).where(reviews.c.request_id == request_id).values(done=bool(outcome), skipped=skipped)
        with self.database.transaction() as connection:
            if row := connection.execute(own.returning(*seatings.c[Accept._fields])).first():
                connection.execute(queued)
        return Accept(*row) if row and row.certificate else None

    def request_counts(self, key_id: str) -> dict[str, int]:
        """Each of the key's panels, with its number of requests."""
        query = select(seatings.c.panel, func.count()).where(seatings.c.key_id == key_id).group_by(seatings.c.panel)
        return dict(self.database.rows(query))

    def history(self, key_id: str, panel: str) -> list[tuple[float, str]]:
        """When the newest requests came, and their ids, with labelled ones preferred; oldest first."""
        query = (
            select(seatings.c.created, seatings.c.request_id)
            .where(_of(key_id, panel))
            .order_by(seatings.c.outcome.is_(None), seatings.c.created.desc())
            .limit(MOST_FITTED)
        )
        return sorted((created, id) for created, id in self.database.rows(query))

    def with_outcomes(self, key_id: str, request_ids: Sequence[str]) -> list[tuple[str, str, str | None]]:
        """The id, the seating and the outcome of each of these requests, in the same order."""
        query = select(seatings).where(seatings.c.request_id.in_(request_ids))
        # Given the key too, SQLite would walk all of that key's rows.
        rows = {row.request_id: row for row in self.database.rows(query) if row.key_id == key_id}
        return [(id, rows[id].seating, rows[id].outcome) for id in request_ids if id in rows]

    def latest(self, key_id: str, panel: str, certificate: str | None = None, most: int = MOST_READ) -> list[Reported]:
        """Oldest first. With a `certificate`, only those that were accepted under it."""
        which = _of(key_id, panel) & (seatings.c.certificate == certificate if certificate else True)
        return self._reports(which, seatings.c.created.desc(), most)[::-1]

    def around(self, key_id: str, accept: Accept, *, only_drawn: bool) -> list[Reported]:
        """The accepts under the same certificate before and after this one, oldest first."""
        which = _of(key_id, accept.panel) & (seatings.c.certificate == accept.certificate)
        which &= seatings.c.drawn.is_(True) if only_drawn else True
        created = seatings.c.created
        before = self._reports(which & (created <= accept.created), created.desc(), WATCHED_EACH_SIDE)
        return before[::-1] + self._reports(which & (created > accept.created), created.asc(), WATCHED_EACH_SIDE)

    def _reports(self, which: ColumnElement[bool], order: ColumnElement[float], most: int) -> list[Reported]:
        query = _REPORTS.add_columns(seatings.c.outcome.is_not(None)).where(which).order_by(order).limit(most)
        # An outcome from before format 3 has no `wrong`. No certificate covers it, so it only counts as given.
        return [
            Reported(id, created, Report(bool(wrong) if is_given else None, bool(drawn), bool(reviewed)))
            for id, created, wrong, drawn, reviewed, is_given in self.database.rows(query)
        ]

    def traffic(self, key_id: str, panel: str) -> list[Day]:
        """The days that had any, oldest first."""
        columns = seatings.c["created", "decision", "outcome", "seats", "calls_saved"]
        newest = select(*columns).where(_of(key_id, panel)).order_by(seatings.c.created.desc()).limit(MOST_READ)
        rows = newest.subquery().c
        # SQLite's cast cuts the fraction off, and PostgreSQL's rounds it.
        day = cast(rows.created / DAY if self.database.is_sqlite else func.floor(rows.created / DAY), Integer)
        query = select(
            day.label("day"),
            func.count(),
            func.count().filter(rows.decision == "accept"),
            func.count().filter(rows.decision != "accept"),
            func.count(rows.outcome),
            func.coalesce(func.sum(rows.seats), 0),
            func.coalesce(func.sum(rows.calls_saved), 0),
        )
        return [Day(*row) for row in self.database.rows(query.group_by("day").order_by("day"))]


def _own(key_id: str, request_id: str) -> ColumnElement[bool]:
    return (seatings.c.request_id == request_id) & (seatings.c.key_id == key_id)


def _of(key_id: str, panel: str) -> ColumnElement[bool]:
    return (seatings.c.key_id == key_id) & (seatings.c.panel == panel)
