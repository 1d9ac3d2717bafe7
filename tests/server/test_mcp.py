"""The SDK's own client, over both transports. The panels are invented."""

import asyncio
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from serving import panel


async def use(transport, **options):
    async with Client(transport, **options) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["consensus", "judge", "settle", "audit"]
        refused = await client.call_tool("buy_pack", {})
        assert (refused.is_error, "billing" in refused.content[0].text) == (True, True)
        return [await client.call_tool("consensus", panel("4", "four", "5")) for _ in range(2)]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_with_the_same_keys_and_quotas(server, mode):
    async def run():
        headers = {"Authorization": f"Bearer {server.keys.create(daily_limit=1)}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            return await use(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode)

    first, second = asyncio.run(run())
    assert first.structured_content["value"] == "4"
    assert server.call("/v1/receipts/verify", first.structured_content)["valid"]
    assert (second.is_error, second.structured_content["error"]) == (True, "daily_limit")


def test_over_stdio_with_no_key():
    results = asyncio.run(use(StdioServerParameters(command=sys.executable, args=["-m", "moot", "mcp"])))
    assert [result.structured_content["value"] for result in results] == ["4", "4"]
