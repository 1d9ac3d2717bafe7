"""What every HTTP request passes through: the key, the limit of size, one shape of error, and metrics."""

import json
import math
import time
from typing import Any

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot.files.json_items import without_repeats
from moot.server.refusals import RefusedError, as_refusal
from moot.server.service import Service

MAX_BODY_BYTES = 16 * 1_048_576
MAX_BRACKETS = 500_000
KEY_PATHS = ("/.well-known/moot-receipt-keys.json", "/.well-known/screwtape-receipt-keys.json")
OPEN_PATHS = frozenset({"/v1/health", "/v1/receipts/verify", "/openapi.json", "/docs", *KEY_PATHS})


class Guard:
    """A path is closed unless it is listed as open, so that a new route cannot be left unguarded."""

    def __init__(self, app: ASGIApp, service: Service, registry: CollectorRegistry) -> None:
        self._app, self._service = app, service
        self._seconds = Histogram("moot_request_seconds", "Requests.", ("route", "status"), registry=registry)
        busy = Gauge("moot_lane_busy", "Work that is running or waiting.", ("lane",), registry=registry)
        for lane in (service.storage, service.operations.rules, service.operations.models):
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
            headers = Request(scope).headers
            if scope["path"] not in OPEN_PATHS:
                scope["moot_key"] = await self._service.authenticate(headers.get("authorization"))
            _check_size(int(headers.get("content-length", 0)))
            await self._app(scope, receive, watched)
        except ClientDisconnect:
            return None
        except Exception as error:
            if not status:
                await refusal_response(as_refusal(error))(scope, receive, watched)
        route = getattr(scope.get("route"), "path", "other")
        return self._seconds.labels(route, status).observe(time.perf_counter() - started)


def json_response(body: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(body, separators=(",", ":")), status, headers, "application/json")


def refusal_response(refusal: RefusedError) -> Response:
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    return json_response(
        refusal.body, refusal.status, headers | {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else headers
    )


async def read_json(request: Request, *, if_empty: object = None) -> tuple[Any, int]:
    """The body and its size."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        _check_size(len(body))
    if body.count(b"[") + body.count(b"{") > MAX_BRACKETS:
        raise RefusedError(413, f"the body opens more than the limit of {MAX_BRACKETS:,} lists and objects")
    if not body:
        return if_empty, 0
    try:
        parsed = json.loads(body, parse_constant=_finite, parse_float=_finite, object_pairs_hook=without_repeats)
    except RecursionError:
        raise RefusedError(400, "the body is nested too deeply") from None
    except ValueError as error:
        raise RefusedError(400, f"the body is not valid JSON: {error}") from None
    return parsed, len(body)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise RefusedError(413, f"the body is larger than the limit of {MAX_BODY_BYTES:,} bytes")
