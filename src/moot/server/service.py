"""What HTTP and MCP share: keys, quotas, retention, receipts and learning, around the operations."""

import asyncio
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from moot.profile.masking import outcome_of
from moot.server.lanes import Lane
from moot.server.operations import Operations
from moot.server.quotas import Quotas
from moot.server.receipts import Signer, timestamp
from moot.server.refusals import RefusedError
from moot.server.requests import ConsensusRequest, FitRequest, OutcomeRequest
from moot.store.database import CONNECTIONS, Database, DatabaseUnavailableError
from moot.store.keys import Key, Keys
from moot.store.panels import Panels
from moot.store.retention import Retention

FRESH_SECONDS = 1.0
"""How long a key that was read from the database is trusted."""
RETENTION = timedelta(hours=24)
PURGE_SECONDS = 60


class Service:
    def __init__(self, database: Database, operations: Operations) -> None:
        self.operations = operations
        self.keys, self.retention, self.panels = Keys(database), Retention(database), Panels(database)
        self.storage = Lane("database", CONNECTIONS, 512)
        self._quotas = Quotas(self.keys, self.storage)
        self.keys.add_signing_key(only_if_none=True)
        self._signer = Signer(self.keys.signing_seeds()), time.monotonic()
        self._known: dict[str, tuple[Key, float]] = {}
        self._rereading: set[str] = set()

    async def authenticate(self, authorization: str | None) -> Key:
        scheme, _, secret = (authorization or "").partition(" ")
        key, read_at = self._known.get(secret := secret.strip(), (None, 0.0))
        if scheme.lower() == "bearer" and secret:
            # One request reads it again early, so that the others need not all wait for that at once.
            if key and time.monotonic() - read_at < FRESH_SECONDS / (1 if secret in self._rereading else 2):
                return key
            self._rereading.add(secret)
            try:
                key = await self.storage.run(self.keys.find, secret)
            finally:
                self._rereading.discard(secret)
            if key:
                self._known[secret] = key, time.monotonic()
                return key
            self._known.pop(secret, None)
        raise RefusedError(401, "send a valid key, as Authorization: Bearer KEY")

    async def signer(self, *, fresh: bool = False) -> Signer:
        if fresh or time.monotonic() - self._signer[1] > FRESH_SECONDS:
            self._signer = self._signer[0], time.monotonic()  # Other requests go on with this one meanwhile.
            self._signer = Signer(await self.storage.run(self.keys.signing_seeds)), time.monotonic()
        return self._signer[0]

    async def call(self, key: Key, name: str, body: Any, size: int) -> dict[str, Any]:
        request = await self.operations.parse(name, body, size)
        panel = request.panel if isinstance(request, ConsensusRequest) else None
        async with self._quotas.charged(key):
            profile = await self.storage.run(self.panels.profile, key.id, panel) if panel else None
            done, signer = await self.operations.run(request, size, profile), await self.signer()
            request_id, expires = str(uuid.uuid4()), datetime.now(UTC) + RETENTION
            retention = {"retained": True, "expires_at": timestamp(expires)} if request.retain else {"retained": False}
            response = done.result | {"request_id": request_id, "retention": retention}
            response["receipt"] = signer.receipt(name, body, response)
            if panel and done.seating:
                await self.storage.run(self.panels.record, key.id, panel, request_id, done.seating)
            if request.retain:
                content = {"request": body, "response": response}
                await self.storage.run(self.retention.keep, key.id, request_id, expires.timestamp(), content)
            return response

    async def add_outcome(self, key: Key, request: OutcomeRequest) -> None:
        """Store the outcome of a request, in place of any earlier one. It is committed when this returns."""
        if (seating := await self.storage.run(self.panels.seating, key.id, request.request_id)) is None:
            raise RefusedError(404, "request_id: is not that of a request with a `panel`, under this key")
        outcome = outcome_of(seating, request.cluster, request.fields)
        await self.storage.run(self.panels.set_outcome, key.id, request.request_id, outcome)

    async def fit(self, key: Key, panel: str, request: FitRequest) -> dict[str, Any]:
        async with self._quotas.charged(key):
            if not (history := await self.storage.run(self.panels.history, key.id, panel)):
                raise RefusedError(404, "no request under this key has named that panel")
            profile, left_out = await self.operations.fit(history, request.max_error)
            await self.storage.run(self.panels.set_profile, key.id, panel, profile.to_json())
            return profile.model_dump(mode="json") | {"left_out": left_out}

    async def purge_forever(self) -> None:
        while True:
            with suppress(DatabaseUnavailableError, RefusedError):
                await self.storage.run(self.retention.purge)
            await asyncio.sleep(PURGE_SECONDS)
