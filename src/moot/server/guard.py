"""What every HTTP request passes through: the key, the limit of size, one shape of error, and metrics."""

import asyncio
import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot.server.bodies import encode
from moot.server.refusals import RefusedError, as_refusal
from moot.server.service import Service
from moot.server.turns import Turns

MAX_BODY_BYTES = 16 * 1_048_576
CALLER_LEFT = 499
"""The status in the metrics, as in nginx's logs, of a request that nobody waited for."""
DOCS_ASSETS = "/docs/assets"
CONSOLE = "/console"
"""The console has a guard of its own, which goes by a cookie."""
KEY_PATHS = ("/.well-known/moot-receipt-keys.json", "/.well-known/screwtape-receipt-keys.json")
OPENAI_PATHS = ("/v1/chat/", "/v1/models", "/v1/responses", "/v1/completions", "/v1/embeddings")
OPEN_PATHS = frozenset({"/v1/health", "/v1/receipts/verify", "/openapi.json", "/docs", "/", CONSOLE, *KEY_PATHS})


class Guard:
    """A path is closed unless it is listed as open, so that a new route cannot be left unguarded.

    `screen` sees each request before its key is checked, and may refuse it.
    """

    def __init__(
        self,
        app: ASGIApp,
        service: Service,
        registry: CollectorRegistry,
        screen: Callable[[Request], None],
        live: Turns,
    ) -> None:
        self._app, self._service, self._screen = app, service, screen
        self._seconds = Histogram("moot_request_seconds", "Requests.", ("route", "status"), registry=registry)
        busy = Gauge("moot_lane_busy", "Work that is running or waiting.", ("lane",), registry=registry)
        operations = service.operations
        for lane in (service.storage.turns, operations.small, operations.rules, operations.models, live):
            busy.labels(lane.name).set_function(lambda lane=lane: lane.busy)  # type: ignore[misc]
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            request = Request(scope, receive)
            self._screen(request)
            if scope["path"] not in OPEN_PATHS and not scope["path"].startswith((f"{DOCS_ASSETS}/", f"{CONSOLE}/")):
                scope["moot_key"] = await self._service.authenticate(request.headers.get("authorization"))
            await self._serve_while_wanted(scope, await _read_body(request), receive, watched)
        except ClientDisconnect:
            status = status or CALLER_LEFT
        except Exception as error:
            if not status:
                await refusal_response(as_refusal(error), scope["path"])(scope, receive, watched)
        route = getattr(scope.get("route"), "path", "other")
        return self._seconds.labels(route, status).observe(time.perf_counter() - started)

    async def _serve_while_wanted(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Run the route. If the caller leaves first, cancel it and raise `ClientDisconnect`."""
        is_answered = False

        async def noting_the_end(message: Message) -> None:
            nonlocal is_answered
            is_answered = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def cancel_on_leaving() -> None:
            await receive()  # After the body, the only message is that the exchange is over.
            if not is_answered:
                wanted.reschedule(0)

        try:
            async with asyncio.timeout(None) as wanted:
                watcher = asyncio.create_task(cancel_on_leaving())
                try:
                    await self._app(scope, replaying(body, receive), noting_the_end)
                finally:
                    watcher.cancel()
        except TimeoutError:
            if wanted.expired():
                raise ClientDisconnect from None
            raise


def replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` that first gives a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def json_response(body: bytes | str, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(body, status, headers, "application/json")


def refusal_response(refusal: RefusedError, path: str) -> Response:
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if not path.startswith(OPENAI_PATHS):
        return json_response(encode(refusal.body), refusal.status, headers)
    # OpenAI's clients would pay for a vote that passed its deadline again.
    once = {"X-Should-Retry": "false"} if refusal.status in (429, 504) else {}
    return json_response(encode(refusal.openai_body), refusal.status, headers | once)


async def _read_body(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for piece in request.stream():
        body += piece
        _check_size(len(body))
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise RefusedError(413, f"the body is larger than the limit of {MAX_BODY_BYTES:,} bytes")
