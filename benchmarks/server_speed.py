"""Load `moot serve` with invented five-answer typed panels, keys and receipts on. The client shares its cores.

Then time short requests while other keys keep the server busy with long ones.

python -m benchmarks.server_speed [SECONDS]
"""

import asyncio
import json
import math
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import psutil

from benchmarks.timing import new_key, post_request, read_body, serving

CONNECTIONS, SECONDS = 16, 15
HEAVY_KEYS = 4

Request = tuple[str, dict]
"""An operation and its body."""
chance, serials = random.Random(0), count(1000)


def typed_panel() -> Request:
    a, b = chance.randint(2, 999), chance.randint(2, 999)
    outputs = [f"{a * b}", f"The answer is {a * b}.", f"{a} x {b} = {a * b}", f"\\boxed{{{a * b}}}", f"{a * b + 10}"]
    answers = [{"agent_id": f"a{n}", "model": f"v{n}/m", "output": output} for n, output in enumerate(outputs)]
    return "consensus", {"task": f"What is {a} times {b}?", "answers": answers}


def judgement(claims: int = 1) -> Request:
    """Each claim is new, so that the model has no result for it in memory."""
    ships = [next(serials) for _ in range(claims)]
    evidence = [" ".join(f"Salt was the cargo of ship {ship}." for ship in ships)]
    return "judge", {"agent_output": " ".join(f"Ship {ship} carried salt." for ship in ships), "evidence": evidence}


def long_judgement() -> Request:
    return judgement(450)


def wide_records() -> Request:
    records = [{f"field_{n}": chance.randint(0, 2) for n in range(6_000)} for _ in range(16)]
    return "consensus", {"answers": [{"output": record} for record in records], "kind": "record"}


async def keep_asking(port: int, key: str, make: Callable[[], Request], seconds: float) -> list[float]:
    """One request after another. Returns how long each took."""
    waits, end = [], time.perf_counter() + seconds
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        while (start := time.perf_counter()) < end:
            operation, fields = make()
            writer.write(post_request(f"/v1/{operation}", key, json.dumps(fields)))
            reply = await read_body(reader)
            waits.append(time.perf_counter() - start)
            if b'"signature"' not in reply:
                sys.exit(reply.decode())
    finally:
        writer.close()
    return waits


async def load(port: int, key: str, seconds: float) -> list[float]:
    clients = [keep_asking(port, key, typed_panel, seconds) for _ in range(CONNECTIONS)]
    return [wait for waits in await asyncio.gather(*clients) for wait in waits]


async def beside_heavy_keys(port: int, key: str, heavy_keys: list[str], seconds: float) -> list[list[float]]:
    """The waits of typed panels, and of one-claim judgements. Each heavy key has two long requests of each kind."""
    heavy = [
        asyncio.create_task(keep_asking(port, other, make, math.inf))
        for other in heavy_keys
        for make in 2 * (wide_records, long_judgement)
    ]
    await asyncio.sleep(1)
    try:
        return await asyncio.gather(*(keep_asking(port, key, make, seconds) for make in (typed_panel, judgement)))
    finally:
        for task in heavy:
            task.cancel()


def megabytes(pid: int) -> float:
    """Of the server and its workers. Memory that they share is counted once, where the system can tell."""
    server = psutil.Process(pid)
    usage = [process.memory_full_info() for process in (server, *server.children(recursive=True))]
    return sum(getattr(each, "pss", each.rss) for each in usage) / 1e6


def main(folder: Path, seconds: float = SECONDS) -> None:
    keys = {"no limit": new_key(folder), "daily limit": new_key(folder, "--daily-limit", "100000000")}
    key, heavy_keys = keys["no limit"], [new_key(folder) for _ in range(HEAVY_KEYS)]
    with serving(folder) as (port, pid):
        asyncio.run(load(port, key, 1))  # Waits until the server is up.
        for name, each in 2 * list(keys.items()):
            waits = asyncio.run(load(port, each, seconds))
            p99 = 1000 * statistics.quantiles(waits, n=100)[-1]
            print(f"{name:12} {len(waits) / seconds:5.0f} a second   p99 {p99:3.0f} ms", end="   ")
            print(f"memory {megabytes(pid):.0f} MB", flush=True)
        asyncio.run(keep_asking(port, key, judgement, 1))  # Loads the model.
        for heavy in (0, 1, HEAVY_KEYS):
            typed, judged = asyncio.run(beside_heavy_keys(port, key, heavy_keys[:heavy], seconds))
            print(f"heavy keys {heavy}   typed panel {summary(typed)}   one claim {summary(judged)}", flush=True)


def summary(waits: list[float]) -> str:
    return f"median {1000 * statistics.median(waits):4.0f} ms, longest {1000 * max(waits):4.0f} ms"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *map(float, sys.argv[1:]))
