"""Points over HTTP and MCP. The reviews are invented."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from serving import bearer, panel

import moot


def test_http_and_mcp_give_the_librarys_points(on_sqlite):
    request = panel(*["- High: `db.py:7` has no timeout."] * 2, stop_on="high", match="rules")

    async def over_mcp():
        async with (
            httpx2.AsyncClient(headers=bearer(on_sqlite.key), trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{on_sqlite.url}/mcp", http_client=http)) as client,
        ):
            return (await client.call_tool("consensus", request)).structured_content

    [point] = moot.Scorer(match="rules").score(moot.RecordedPanel.parse(request)).points
    for result in (on_sqlite.call("/v1/consensus", request), asyncio.run(over_mcp())):
        assert (result["points"], result["passed"]) == ([point.model_dump(mode="json")], False)
