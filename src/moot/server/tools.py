"""The MCP tools."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from moot.api.relaying import within_the_panels_limits
from moot.errors import InputError
from moot.server.bodies import encode
from moot.server.offered import OfferedPanels
from moot.server.operations import Operations
from moot.server.refusals import as_refusal
from moot.server.requests import REQUESTS, VoteRequest
from moot.server.screwtape import NOT_OFFERED
from moot.server.turns import NO_KEY
from moot.version import __version__

Call = Callable[[Any, str, dict[str, Any]], Awaitable[types.CallToolResult]]
"""From the HTTP request if any, the tool's name and its arguments, to its result."""

DESCRIPTIONS = {
    "consensus": "Use when several agents have answered one task and you have no source to check them against. Give "
    "each raw reply as `output`, with its `model` if known. Groups them by meaning and discounts echoes. Act on "
    "`decision`: accept; verify (call judge or settle); or escalate to a person.",
    "judge": "Use to check one output against evidence, arithmetic or JSON checks before relying on it. Only the "
    "verdict `pass` is a pass; `retry` includes not being able to tell. `next_step` says what to do.",
    "settle": "Use when you have several answers and also evidence. Votes, then checks the answers against the "
    "evidence, which can overrule the majority. Use `answer` only if `decision` is accept.",
    "audit": "Use on a history of many panels, not on one: tells how many independent opinions the agents amount to, "
    "who echoes whom, and which to keep.",
}
VOTE = (
    "Use to get a second opinion before you act: asks a panel of other models one question, blind, and counts their "
    "independent opinions. They see only `task` and `context`, so give all that they need, and not your own answer. "
    "Act on `decision`: accept `value`; verify it; or escalate to a person. Each call costs money."
)


def mcp_server(call: Call, panels_for: Callable[[Any], Sequence[str]]) -> Server[Any]:
    """`panels_for` gives the panels that the HTTP request, if any, may ask."""
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)  # It would log the messages that it cannot read.
    tools = [
        types.Tool(name=name, description=description, input_schema=REQUESTS[name].model_json_schema())
        for name, description in DESCRIPTIONS.items()
    ]

    async def list_tools(context: Any, params: object) -> types.ListToolsResult:
        if not (panels := panels_for(context.request)):
            return types.ListToolsResult(tools=tools)
        schema = VoteRequest.model_json_schema()
        schema["properties"]["panel"]["enum"] = list(panels)
        return types.ListToolsResult(tools=[*tools, types.Tool(name="vote", description=VOTE, input_schema=schema)])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in (*DESCRIPTIONS, "vote"):
                raise InputError(f"{NOT_OFFERED.get(params.name, 'that tool')} is not offered by moot")
            return await call(context.request, params.name, params.arguments or {})
        except Exception as error:
            return _tool_result(encode(as_refusal(error).body), failed=True)

    return Server("moot", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(operations: Operations, offered: OfferedPanels) -> None:
    """Serve MCP on standard input and output. There is no key or database, and so no receipts."""

    async def call(_: Any, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        if name == "vote":
            return await vote(VoteRequest.parse(arguments))
        if stateful := [field for field in ("retain", "panel") if arguments.get(field)]:
            raise InputError("needs the database of `moot serve`", field=stateful[0])
        answer = await operations.answer(NO_KEY, name, await asyncio.to_thread(encode, arguments))
        return await asyncio.to_thread(_tool_result, answer.response)

    async def vote(request: VoteRequest) -> types.CallToolResult:
        if request.panel not in offered.names:
            raise InputError("there is no panel of that name; `moot mcp --panels FOLDER` offers them", field="panel")
        async with operations.in_time():
            voted = await offered.panel(request.panel).vote_and_record(request.task, request.task_fields)
        return _tool_result(encode(within_the_panels_limits(*voted).model_dump(mode="json")))

    server = mcp_server(call, lambda _: offered.names)
    with closing(operations):
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


def _tool_result(body: bytes, *, failed: bool = False) -> types.CallToolResult:
    text = types.TextContent(type="text", text=body.decode())
    return types.CallToolResult(content=[text], structured_content=json.loads(body), is_error=failed)
