"""The SDK's own client, over both transports. The panels are invented."""

import asyncio
import json
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from proxying import panel_file
from serving import bearer, panel
from stand_in import StandIn

import moot
from moot.server.receipts import is_valid

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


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


def test_a_vote_over_stdio(tmp_path):
    async def run():
        command = StdioServerParameters(command=sys.executable, args=["-m", "moot", "mcp", "--panels", str(tmp_path)])
        async with Client(command) as client:
            tool = (await client.list_tools()).tools[-1]
            assert (tool.name, tool.input_schema["properties"]["panel"]["enum"]) == ("vote", ["sums"])
            asked = {"task": "What is 17 * 23?", "context": "for the invoice"}
            return [await client.call_tool("vote", asked | {"panel": name}) for name in ("sums", "other")]

    def respond(request):
        return {"reasoning": f"{request.model} multiplied.", "answer": "392" if request.model == "cedar" else "391"}

    with StandIn(respond) as seats:
        (tmp_path / "sums.toml").write_text(panel_file(seats.url, "alder", "birch", "cedar"))
        voted, refused = asyncio.run(run())
    assert (voted.structured_content["value"], len(voted.structured_content["ballots"])) == ("391", 3)
    assert ["for the invoice" in json.dumps(request.body) for request in seats.requests] == [True] * 3
    assert (refused.is_error, "no panel of that name" in refused.structured_content["message"]) == (True, True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_large_arguments_and_results_arrive_whole(on_sqlite, mode):
    request = panel(*['Café "4".\n' + "So it is. " * 4_000] * 2, match="exact")

    async def run():
        async with (
            httpx2.AsyncClient(headers=bearer(on_sqlite.key), trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{on_sqlite.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return [await client.call_tool("consensus", request | more) for more in ({}, {"quorum": "many"})]

    result, refused = asyncio.run(run())
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.structured_content["consensus_answer"].strip() == request["answers"][0]["output"].strip()
    assert is_valid(result.structured_content, on_sqlite.call("/.well-known/moot-receipt-keys.json"), request)
    assert on_sqlite.call("/v1/receipts/verify", result.structured_content, key=None)["valid"]
    assert (refused.is_error, "quorum" in refused.structured_content["message"]) == (True, True)


def test_a_large_message_that_is_no_tool_call_is_refused(on_sqlite):
    status, error, _ = on_sqlite.send("/mcp", INITIALIZE | {"id": "1" * 70_000})
    assert (status, "arguments" in error["message"]) == (413, True)


def test_the_server_gives_its_version(on_sqlite):
    assert on_sqlite.call("/mcp", INITIALIZE)["result"]["serverInfo"]["version"] == moot.__version__


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://localhost:6274", 200),
        ("http://127.0.0.1", 200),
        ("https://app.example", 200),
        ("http://app.example", 403),
        ("https://other.example", 403),
        ("http://localhost.other.example", 403),
        ("null", 403),
    ],
)
def test_a_foreign_origin_is_refused_with_or_without_a_key(on_sqlite, origin, status):
    headers = {"Origin": origin, "Host": origin.rpartition("/")[2]}
    assert on_sqlite.send("/mcp", INITIALIZE, headers=headers)[0] == status
    assert on_sqlite.send("/mcp", INITIALIZE, headers=headers, key=None)[0] == (403 if status == 403 else 401)
