"""Votes that the server holds itself, at the operator's cost: for the proxy, and for the MCP tool `vote`."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from prometheus_client import CollectorRegistry

from moot.api.completions import response_to
from moot.api.live_vote import hold_vote, prepare_vote
from moot.api.panel import Panel
from moot.api.relaying import prepare_relay, relay, within_the_panels_limits
from moot.errors import InputError
from moot.panel.meter import Ledger, Meter
from moot.panel.relayed_question import RelayedQuestion
from moot.server.bodies import MAX_INLINE_BYTES, decode
from moot.server.offered import OfferedPanels
from moot.server.panel_metrics import PanelMetrics
from moot.server.recording import recording_of
from moot.server.refusals import RefusedError
from moot.server.requests import VoteRequest
from moot.server.service import Service
from moot.server.turns import Turns
from moot.store.database import DatabaseUnavailableError
from moot.store.keys import Key
from moot.store.panel_states import PanelState
from moot.types.chat_request import ChatRequest
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel

T = TypeVar("T")

MOST_IN_FLIGHT, MOST_OF_ONE_KEY, MOST_WAITING = 1_024, 512, 512


class Admitted(NamedTuple):
    """A request that has been checked, and counted against its key."""

    request: ChatRequest
    panel: Panel
    record: RecordedPanel
    question: RelayedQuestion
    state: PanelState


class LiveVotes:
    def __init__(self, service: Service, offered: OfferedPanels, registry: CollectorRegistry) -> None:
        self._service, self._offered, self._metrics = service, offered, PanelMetrics(registry)
        self.turns = Turns("panels", slots=MOST_IN_FLIGHT, each=MOST_OF_ONE_KEY, queue=MOST_WAITING)

    def names_for(self, key: Key) -> list[str]:
        return [name for name in self._offered.names if key.may_ask(name)]

    async def admit(self, key: Key, body: bytes) -> Admitted:
        """The call is counted before any seat is asked, so that calls in flight cannot spend past the limit."""
        request = await _sized(body, lambda: ChatRequest.read(decode(body)))
        panel, state = await self._panel(key, request.model, "model")
        record, question = await _sized(body, lambda: prepare_relay(panel, request))
        await self._service.quotas.charge(key)
        return Admitted(request, panel, record, question, state)

    async def complete(self, key: Key, admitted: Admitted) -> tuple[int, dict[str, Any]]:
        """The status and the body."""
        request, panel, record, question, state = admitted
        async with self._metered(key, request.model, panel) as meter:
            relayed = await relay(panel, record, question, meter)
        self._metrics.count(request.model, relayed.consensus, by_fallback=relayed.by_fallback)
        marks = await self._remember(key, request.model, state, panel, relayed.record, relayed.consensus)
        return response_to(request, relayed, **marks)

    async def vote(self, key: Key, body: bytes) -> dict[str, Any]:
        request = await _sized(body, lambda: VoteRequest.parse(decode(body)))
        panel, state = await self._panel(key, request.panel, "panel")
        prepared = await _sized(body, lambda: prepare_vote(panel, request.task, request.task_fields))
        await self._service.quotas.charge(key)
        async with self._metered(key, request.panel, panel) as meter:
            result, record = await hold_vote(panel, *prepared, meter)
        result = within_the_panels_limits(result, record)
        self._metrics.count(request.panel, result)
        return result.model_dump(mode="json") | await self._remember(key, request.panel, state, panel, record, result)

    async def _panel(self, key: Key, name: str, field: str) -> tuple[Panel, PanelState]:
        """A key is not told of a panel that it may not ask."""
        if name not in self.names_for(key):
            raise RefusedError(404, f"{field}: this key has no panel of that name; GET /v1/models lists them")
        await self._service.quotas.check(key)
        state = await self._service.stored(key, self._service.states.state, name)
        return self._offered.panel(name, state), state

    @asynccontextmanager
    async def _metered(self, key: Key, name: str, panel: Panel) -> AsyncIterator[Meter]:
        meter = Meter(Ledger(panel.budget))
        try:
            async with self._service.operations.in_time(is_counted=True), self.turns.turn(key.id):
                yield meter
        finally:
            self._metrics.count_calls(name, meter.spent)

    async def _remember(
        self, key: Key, name: str, state: PanelState, panel: Panel, record: RecordedPanel, result: Consensus
    ) -> dict[str, Any]:
        """What a caller needs to report the outcome. A reply that is paid for is not lost for want of a record."""
        request_id, drawn = str(uuid.uuid4()), False
        with suppress(InputError, DatabaseUnavailableError, RefusedError):
            recording = recording_of(name, state, record, result, panel.scorer.engine)
            await self._service.stored(key, self._service.panels.record, request_id, recording)
            drawn = recording.drawn
        return {"request_id": request_id, "random_check": drawn}


async def _sized(body: bytes, work: Callable[[], T]) -> T:
    """Work on a large body is kept off the event loop."""
    return work() if len(body) <= MAX_INLINE_BYTES else await asyncio.to_thread(work)
