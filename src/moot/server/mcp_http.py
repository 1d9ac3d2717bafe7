"""MCP over HTTP. The SDK speaks the protocol on the event loop, so large arguments and all results go around it."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from moot.errors import UsageError
from moot.server import jobs
from moot.server.bodies import MAX_INLINE_BYTES, encode
from moot.server.guard import json_response, replaying
from moot.server.live import LiveVotes
from moot.server.refusals import RefusedError
from moot.server.service import Service
from moot.server.tools import mcp_server
from moot.store.keys import Key

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s*]+")
_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


@dataclass
class _Exchange:
    """What one request's tool call keeps from the SDK."""

    arguments: bytes | None = None
    work: asyncio.Task[jobs.Answer] | None = None
    answer: jobs.Answer | None = None


class McpEndpoint:
    path = "/mcp"

    def __init__(self, service: Service, live: LiveVotes, origins: Sequence[str]) -> None:
        self._service, self._live = service, live
        self._origins = {origin.lower().removesuffix("/") for origin in origins}
        if not all(map(_ORIGIN.fullmatch, self._origins)):
            raise UsageError("--allow-origin takes a scheme and a host with no path, such as https://app.example")
        server = mcp_server(self._call_tool, lambda request: live.names_for(request.scope["moot_key"]))
        self.sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def check_origin(self, request: Request) -> None:
        """Refuse a foreign web page. `Host` cannot vouch for one: after DNS rebinding, it names the page's own site."""
        if request.scope["path"] == self.path:
            for origin in map(str.lower, request.headers.getlist("origin")):
                if origin not in self._origins and not _THIS_MACHINE.fullmatch(origin):
                    raise RefusedError(403, "that Origin may not call /mcp; the server's --allow-origin can admit it")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = scope["moot_exchange"] = _Exchange()
        body = await Request(scope, receive).body()
        if len(body) > MAX_INLINE_BYTES:
            operations, owner = self._service.operations, scope["moot_key"].id
            body, exchange.arguments = await operations.run(operations.rules, owner, jobs.split_arguments, body)
            MutableHeaders(scope=scope)["content-length"] = str(len(body))

        async def send_with_answer(message: Message) -> None:
            if exchange.answer is None:
                await send(message)
            elif message["type"] == "http.response.body":
                await json_response(_filled_in(message["body"], exchange.answer))(scope, receive, send)

        try:
            await self.sessions.handle_request(scope, replaying(body, receive), send_with_answer)
        finally:
            if exchange.work:  # The SDK may run a tool in a task that outlives the request.
                exchange.work.cancel()

    async def _call_tool(self, request: Request, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        exchange: _Exchange = request.scope["moot_exchange"]
        body = exchange.arguments or encode(arguments)
        key = request.scope["moot_key"]
        work = self._vote(key, body) if name == "vote" else self._service.call(key, name, body, with_quoted=True)
        exchange.work = asyncio.create_task(work)
        exchange.answer = await exchange.work
        return types.CallToolResult(content=[])

    async def _vote(self, key: Key, body: bytes) -> jobs.Answer:
        result = await self._live.vote(key, body)
        response = encode(result)
        return jobs.Answer(response, encode(response.decode()), result["request_id"], None, None)


def _filled_in(reply: bytes, answer: jobs.Answer) -> bytes:
    """The SDK's reply, whose result is empty, with the answer written into it unparsed."""
    message = json.loads(reply)
    result = {name: encode(value) for name, value in message.pop("result").items()}
    result |= {"content": b'[{"type":"text","text":%b}]' % answer.quoted, "structuredContent": answer.response}
    return _json_object({name: encode(value) for name, value in message.items()} | {"result": _json_object(result)})


def _json_object(members: dict[str, bytes]) -> bytes:
    return b"{%b}" % b",".join(b"%b:%b" % (encode(name), value) for name, value in members.items())
