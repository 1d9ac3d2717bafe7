"""One key's load beside another's. Tests go by the order of events, never by the clock. All requests are invented."""

import asyncio
import os
import re
import select
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from serving import Server, panel, tool_call, wait_until
from stand_in import Reply, StandIn

from moot.server.operations import Operations
from moot.server.refusals import RefusedError

ENDLESS = (re.match, "(a+)+$", "a" * 99 + "b")
"""A job that holds the GIL, and has no place at which it could be asked to stop."""
MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def judgement(claims, first=1000):
    ships = range(first, first + claims)
    evidence = [" ".join(f"Salt was the cargo of ship {ship}." for ship in ships)]
    return {"agent_output": " ".join(f"Ship {ship} carried salt." for ship in ships), "evidence": evidence}


def begin_judging(server, door, body, key):
    if door == "http":
        return server.begin("/v1/judge", body, key=key)
    message, headers = tool_call("judge", body), {}
    if door == "modern mcp":
        message["params"]["_meta"] = MODERN_META
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "judge"}
    return server.begin("/mcp", message, key=key, headers=headers)


def has_reply(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def workers_of(server):
    return [worker for child in psutil.Process(server.process.pid).children() for worker in child.children()]


def demoted_workers(server):
    """Those that are alive, and have run for long enough to be given a lower priority."""
    demoted = []
    for worker in workers_of(server):
        with suppress(psutil.NoSuchProcess):
            if worker.nice() > os.nice(0) and not has_ended(worker):
                demoted.append(worker)
    return demoted


def test_short_requests_pass_the_long_judgements_of_several_keys(on_sqlite):
    server = on_sqlite
    with ExitStack() as stack:
        long = [
            stack.enter_context(closing(begin_judging(server, door, judgement(450, 1000 * n), server.keys.create())))
            for n, door in enumerate(["http", "http", "legacy mcp", "modern mcp"], 1)
        ]
        wait_until(lambda: server.busy("model") == len(long))
        assert server.call("/v1/judge", judgement(1, 71))["verdict"] == "pass"
        assert server.call("/mcp", tool_call("judge", judgement(1, 72)))["result"]["isError"] is False
        assert server.call("/v1/consensus", panel("4", "4"))["value"] == "4"
        assert server.call("/v1/health")["status"] == "ok"
        assert not any(map(has_reply, long))
    wait_until(lambda: server.busy("model") == 0)


def test_endless_jobs_hold_up_no_other_key_and_are_killed_when_cancelled():
    async def run():
        with closing(Operations(deadline=60)) as operations:
            lane = operations.rules
            pid = await operations.run(lane, "a", os.getpid)  # The idle worker takes the next job.
            endless = [asyncio.create_task(operations.run(lane, key, *ENDLESS)) for key in "aaaaaaaaabc"]
            await asyncio.sleep(0)
            assert await operations.run(lane, "d", pow, 2, 5) == 32
            worker = psutil.Process(pid)
            assert not any(task.done() for task in endless)
            for task in endless:
                task.cancel()
            await asyncio.wait(endless)
            wait_until(lambda: has_ended(worker))

    asyncio.run(run())


def test_a_worker_that_dies_costs_only_its_own_request():
    async def run():
        with closing(Operations(deadline=60)) as operations:
            with pytest.raises(RefusedError, match="died"):
                await operations.run(operations.rules, "a", os._exit, 1)
            assert await operations.run(operations.rules, "a", pow, 2, 5) == 32

    asyncio.run(run())


@pytest.mark.parametrize(("door", "first"), [("http", 7000), ("legacy mcp", 8000), ("modern mcp", 9000)])
def test_work_stops_uncounted_when_its_caller_leaves(on_sqlite, door, first):
    """Each door has claims of its own, since those that the model remembers take no time."""
    server, key = on_sqlite, on_sqlite.keys.create(daily_limit=5)
    wait_until(lambda: not demoted_workers(server))  # An earlier test's may still be dying.
    with closing(begin_judging(server, door, judgement(450, first), key)):
        wait_until(lambda: demoted_workers(server))
        [worker] = demoted_workers(server)
    wait_until(lambda: has_ended(worker) and server.busy("model") == 0)
    assert server.counted(key) == 0  # Had it run to its end, it would have been counted.


def test_the_deadline_is_a_clear_error_that_is_not_counted(tmp_path):
    body = {"task": "What is 2 + 2?", "agent_output": "2 + 2 = 4", "criteria": ["is brief"]}
    with StandIn(Reply(delay=600)) as chat:
        variables = {"MOOT_LLM": "alder-1", "MOOT_LLM_BASE_URL": chat.url}
        with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "log", "--deadline", "1", **variables) as server:
            key = server.keys.create(daily_limit=1)
            status, error, _ = server.send("/v1/judge", body, key=key)
            assert (status, error["error"], "--deadline" in error["message"]) == (504, "deadline_exceeded", True)
            result = server.call("/mcp", tool_call("judge", body), key=key)["result"]
            assert (result["isError"], result["structuredContent"], server.counted(key)) == (True, error, 0)
    assert server.log.read_text() == ""


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_process_outlives_the_server(tmp_path, ending):
    with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "log") as server:
        server.call("/v1/consensus", panel("4", "4"))
        family = psutil.Process(server.process.pid).children(recursive=True)
        getattr(server.process, ending)()
    assert family
    wait_until(lambda: all(map(has_ended, family)))
