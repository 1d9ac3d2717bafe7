"""The OpenAI-compatible routes, on which each offered panel is a model."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.types import Receive, Scope, Send

from moot.api.completions import KEEP_ALIVE, events_of
from moot.server.bodies import encode
from moot.server.guard import json_response
from moot.server.live import LiveVotes
from moot.server.refusals import RefusedError, as_refusal
from moot.types.chat_request import ChatRequest

KEEP_ALIVE_SECONDS = 1.0
Completing = Coroutine[Any, Any, tuple[int, dict[str, Any]]]


def add_proxy(app: FastAPI, live: LiveVotes) -> None:
    @app.get("/v1/models")
    async def models(request: Request) -> dict[str, Any]:
        """The panels that this key may ask."""
        return {"object": "list", "data": list(map(_as_model, live.names_for(request.scope["moot_key"])))}

    @app.get("/v1/models/{name}")
    async def model(request: Request, name: str) -> dict[str, Any]:
        if name not in live.names_for(request.scope["moot_key"]):
            raise RefusedError(404, "model: this key has no panel of that name")
        return _as_model(name)

    @app.post("/v1/chat/completions")
    async def chat_completion(request: Request) -> Response:
        """Ask the panel that `model` names. It takes and gives what OpenAI's route does, with the vote as `moot`."""
        key = request.scope["moot_key"]
        admitted = await live.admit(key, await request.body())
        if admitted.request.stream:
            return _Stream(live.complete(key, admitted), admitted.request)
        status, body = await live.complete(key, admitted)
        return json_response(encode(body), status, _headers_for(body))


def _as_model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "moot"}


def _headers_for(body: dict[str, Any]) -> dict[str, str]:
    """OpenAI's clients would try a 502 again by themselves, after each seat has had its own tries."""
    if "moot" not in body:
        return {}
    vote = body["moot"]
    return {"X-Moot-Decision": vote["decision"], "X-Request-Id": vote["request_id"], "X-Should-Retry": "false"}


class _Stream(Response):
    """It starts once the vote has ended or a second has passed, so that only a quick vote has its headers."""

    def __init__(self, completing: Completing, request: ChatRequest) -> None:
        super().__init__()
        self._completing, self._request = completing, request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        vote = asyncio.ensure_future(self._ending())
        try:
            await asyncio.wait([vote], timeout=KEEP_ALIVE_SECONDS)
            headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            headers |= _headers_for(vote.result()) if vote.done() else {}
            written = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": 200, "headers": written})
            while not vote.done():
                await send({"type": "http.response.body", "body": KEEP_ALIVE, "more_body": True})
                await asyncio.wait([vote], timeout=KEEP_ALIVE_SECONDS)
            await send({"type": "http.response.body", "body": b"".join(events_of(vote.result(), self._request))})
        finally:
            vote.cancel()

    async def _ending(self) -> dict[str, Any]:
        try:
            return (await self._completing)[1]
        except Exception as error:
            return as_refusal(error).openai_body
