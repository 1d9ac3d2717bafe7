"""What HTTP and MCP share: keys, quotas, retention, receipts and learning, around the operations."""

import asyncio
import hmac
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from moot.server import jobs
from moot.server.bodies import MAX_INLINE_BYTES
from moot.server.operations import Operations
from moot.server.outcomes import Outcomes
from moot.server.quotas import FRESH_SECONDS, Quotas
from moot.server.receipts import signer_of
from moot.server.refusals import RefusedError
from moot.server.storage import Storage
from moot.server.turns import NO_KEY
from moot.server.workers import Offers
from moot.store.database import Database, DatabaseUnavailableError
from moot.store.keys import Key, Keys
from moot.store.panel_states import PanelStates
from moot.store.panels import Panels
from moot.store.retention import Retention
from moot.store.reviews import Reviews
from moot.types.profile import Profile
from moot.types.watch import Watch

T = TypeVar("T")

PURGE_SECONDS = 60


class Service:
    def __init__(self, database: Database, operations: Operations) -> None:
        self.operations = operations
        self.keys, self.retention, self.panels = Keys(database), Retention(database), Panels(database)
        self.states, self.reviews = PanelStates(database), Reviews(database)
        self.outcomes = Outcomes(self.panels, self.states)
        self.storage = Storage(database)
        self.quotas = Quotas(self.keys, self.storage)
        self.keys.add_signing_key(only_if_none=True)
        self._seeds, self._seeds_read_at = tuple(self.keys.signing_seeds()), time.monotonic()
        self._known: dict[str, tuple[Key, float]] = {}
        self._rereading: set[str] = set()

    async def authenticate(self, authorization: str | None) -> Key:
        scheme, _, secret = (authorization or "").partition(" ")
        secret = secret.strip()
        if scheme.lower() == "bearer" and secret and (key := await self._key_with(secret)):
            return key
        raise RefusedError(401, "send a valid key, as Authorization: Bearer KEY")

    async def _key_with(self, secret: str) -> Key | None:
        key, read_at = self._known.get(secret, (None, 0.0))
        # One request reads the key again early, so that the others need not all wait for the database at once.
        trusted_for = FRESH_SECONDS if secret in self._rereading else FRESH_SECONDS / 2
        if key and time.monotonic() - read_at < trusted_for:
            return key
        self._rereading.add(secret)
        try:
            key = await self.storage.run(key.id if key else NO_KEY, self.keys.find, secret)
        finally:
            self._rereading.discard(secret)
        if key:
            self._known[secret] = key, time.monotonic()
        else:
            self._known.pop(secret, None)
        return key

    async def signing_seeds(self, owner: str = NO_KEY, *, fresh: bool = False) -> tuple[bytes, ...]:
        if fresh or time.monotonic() - self._seeds_read_at > FRESH_SECONDS:
            self._seeds_read_at = time.monotonic()  # Other requests go on with the known ones meanwhile.
            self._seeds = tuple(await self.storage.run(owner, self.keys.signing_seeds))
        return self._seeds

    def secret_for(self, purpose: str) -> str:
        """The same on every replica, and after the signing key is rotated."""
        return hmac.digest(self._seeds[0], purpose.encode(), "sha256").hex()

    async def call(self, key: Key, name: str, body: bytes, *, with_quoted: bool = False) -> jobs.Answer:
        await self.quotas.check(key)
        seeds = await self.signing_seeds(key.id)
        answer = await self.operations.answer(
            key.id, name, body, self._readers(key), signing_seeds=seeds, with_quoted=with_quoted
        )
        try:
            if answer.recording:
                await self.stored(key, self.panels.record, answer.request_id, answer.recording)
            if answer.retained:
                await self.stored(key, self.retention.keep, answer.request_id, *answer.retained)
            await self.quotas.charge(key)
        except BaseException:
            await self._discard(key, answer)
            raise
        return answer

    async def add_outcome(self, key: Key, body: bytes) -> None:
        """Store the outcome of a request, in place of any earlier one. It is committed when this returns."""
        lane = self.operations.lane_for(body)
        request_id, outcome = await self.operations.run(lane, key.id, jobs.outcome, body, offers=self._readers(key))
        await self.stored(key, self.outcomes.add, request_id, outcome)

    async def fit(self, key: Key, panel: str, body: bytes, *, as_draft: bool = False) -> bytes:
        await self.quotas.check(key)
        lane = self.operations.models
        profile, response = await self.operations.run(lane, key.id, jobs.fit, panel, body, offers=self._readers(key))
        await self.quotas.check(key)  # Other calls may have spent the limit meanwhile.
        if as_draft:
            await self.stored(key, partial(self.states.change, draft=profile), panel)
        else:
            await self.stored(key, self.states.use, panel, profile)
        await self.quotas.charge(key)
        return response

    async def watch(self, key: Key, panel: str, profile: Profile | None) -> Watch:
        lane = self.operations.rules
        return await self.operations.run(lane, key.id, jobs.watch, panel, profile, offers=self._readers(key))

    async def stored(self, key: Key, work: Callable[..., T], *arguments: object) -> T:
        """Run a method of the store on the key's own rows."""
        return await self.storage.run(key.id, work, key.id, *arguments)

    async def verify(self, body: bytes) -> bool:
        jwks = signer_of(await self.signing_seeds(fresh=True)).jwks
        if len(body) <= MAX_INLINE_BYTES:
            return jobs.verify(body, jwks)
        return await self.operations.run(self.operations.rules, NO_KEY, jobs.verify, body, jwks)

    async def purge_forever(self) -> None:
        while True:
            with suppress(DatabaseUnavailableError, RefusedError):
                await self.storage.run(NO_KEY, self.retention.purge)
                await self.storage.run(NO_KEY, self.reviews.purge)
            await asyncio.sleep(PURGE_SECONDS)

    def _readers(self, key: Key) -> Offers:
        """What a job may read from the database: its own key's rows."""
        panels, states = self.panels, self.states
        reads = (states.state, states.shifted, panels.seating, panels.history, panels.latest, panels.with_outcomes)
        return {read.__name__: partial(self.stored, key, read) for read in reads}

    async def _discard(self, key: Key, answer: jobs.Answer) -> None:
        """Remove what was stored for a call whose caller will never learn its id."""
        with suppress(DatabaseUnavailableError, RefusedError):
            if answer.retained:
                await self.stored(key, self.retention.delete, answer.request_id)
            if answer.recording:
                await self.stored(key, self.panels.forget, answer.request_id)
