"""Time the proxy on an invented typed panel of five seats. The client and the seats share its cores.

python -m benchmarks.proxy_speed
"""

import asyncio
import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import new_key, post_request, read_body, serving

SEATS, IN_FLIGHT, ONE_BY_ONE = 5, 200, 100


class Seats:
    """A bare OpenAI-compatible server. The last seat is the slowest."""

    slowest = 0.05
    waiting = most_waiting = 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request = json.loads(await read_body(reader))
        is_slowest = request["model"].startswith(f"v{SEATS - 1}")
        self.waiting += is_slowest
        self.most_waiting = max(self.most_waiting, self.waiting)
        await asyncio.sleep(self.slowest if is_slowest else self.slowest / 2)
        self.waiting -= is_slowest
        a, b = map(int, re.findall(r"\d+", request["messages"][-1]["content"]))
        choice = {"index": 0, "message": {"role": "assistant", "content": f"{a * b}"}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 2}})
        writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode())
        writer.close()


async def ask(port: int, key: str, number: int) -> float:
    body = json.dumps({"model": "sums", "messages": [{"role": "user", "content": f"What is {number} times 17?"}]})
    started = time.perf_counter()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(post_request("/v1/chat/completions", key, body))
    reply = await read_body(reader)
    seconds = time.perf_counter() - started
    writer.close()
    if json.loads(reply).get("moot", {}).get("clusters", [{}])[0].get("size") != SEATS:
        sys.exit(reply.decode())
    return seconds


async def main(folder: Path) -> None:
    seats = Seats()
    behind = await asyncio.start_server(seats.serve, "127.0.0.1", 0, backlog=4096)
    url = f"http://127.0.0.1:{behind.sockets[0].getsockname()[1]}/v1"
    (folder / "sums.toml").write_text(
        "".join(f'[[seat]]\nmodel = "v{n}/m{n}"\nbase_url = "{url}"\n' for n in range(SEATS))
    )
    key = new_key(folder)
    with serving(folder, "--panels", str(folder)) as (port, _):
        await ask(port, key, 1)
        added = sorted([1000 * (await ask(port, key, n) - seats.slowest) for n in range(ONE_BY_ONE)])
        print(f"one by one   added to the slowest seat: median {added[50]:.0f} ms, p95 {added[94]:.0f} ms")
        seats.slowest = 3
        waits = await asyncio.gather(*(ask(port, key, n) for n in range(IN_FLIGHT)))
        print(
            f"{IN_FLIGHT} at once  {seats.most_waiting} in flight, none failed; with a slowest seat of "
            f"{seats.slowest} s, median {statistics.median(waits):.1f} s, slowest {max(waits):.1f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
