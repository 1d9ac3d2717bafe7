"""Requests that their callers asked to have kept."""

import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, insert, select

from moot.store.database import Database
from moot.store.tables import retained


@dataclass(frozen=True)
class Retention:
    database: Database

    def keep(self, key_id: str, request_id: str, expires: float, content: str) -> None:
        """`content` is JSON."""
        row = {"request_id": request_id, "key_id": key_id, "expires": expires, "content": content}
        with self.database.transaction() as connection:
            connection.execute(insert(retained), row)

    def read(self, key_id: str, request_id: str) -> str | None:
        content: str | None = self.database.value(select(retained.c.content).where(_own(key_id, request_id)))
        return content

    def delete(self, key_id: str, request_id: str) -> bool:
        return self.database.erase(retained, _own(key_id, request_id))

    def purge(self) -> None:
        self.database.erase(retained, retained.c.expires <= time.time())


def _own(key_id: str, request_id: str) -> ColumnElement[bool]:
    return (retained.c.request_id == request_id) & (retained.c.key_id == key_id) & (retained.c.expires > time.time())
