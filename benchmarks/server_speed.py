"""Load `moot serve` with invented five-answer typed panels, keys and receipts on. The client shares its cores.

python -m benchmarks.server_speed
"""

import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request

CONNECTIONS, SECONDS = 16, 15
MOOT = [sys.executable, "-m", "moot"]


def request(key: str, chance: random.Random) -> bytes:
    a, b = chance.randint(2, 999), chance.randint(2, 999)
    outputs = [f"{a * b}", f"The answer is {a * b}.", f"{a} x {b} = {a * b}", f"\\boxed{{{a * b}}}", f"{a * b + 10}"]
    answers = [{"agent_id": f"a{n}", "model": f"v{n}/m", "output": output} for n, output in enumerate(outputs)]
    body = json.dumps({"task": f"What is {a} times {b}?", "answers": answers})
    head = f"Host: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: {len(body)}"
    return f"POST /v1/consensus HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()


async def load(port: int, key: str) -> list[float]:
    waits, end = [], time.perf_counter() + SECONDS

    async def client() -> None:
        chance = random.Random()
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.perf_counter()) < end:
            writer.write(request(key, chance))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            waits.append(time.perf_counter() - start)
            if b'"signature"' not in body:
                sys.exit(body.decode())
        writer.close()

    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    return waits


def megabytes(port: int, key: str) -> float:
    metrics = urllib.request.Request(f"http://127.0.0.1:{port}/metrics", headers={"Authorization": f"Bearer {key}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(metrics) as reply:
        return float(re.search(rb"^process_resident_memory_bytes (\S+)", reply.read(), re.MULTILINE)[1]) / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = ["--database", f"sqlite:///{folder}/moot.db"]
        keys = {
            name: subprocess.check_output([*MOOT, "keys", "create", name, *flags, *database], text=True).strip()
            for name, flags in (("no limit", []), ("daily limit", ["--daily-limit", "100000000"]))
        }
        with subprocess.Popen([*MOOT, "serve", "--port", "0", *database], stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stdout.readline().rpartition(":")[2])
                for name, key in 2 * list(keys.items()):
                    waits = asyncio.run(load(port, key))
                    p99 = 1000 * statistics.quantiles(waits, n=100)[-1]
                    print(f"{name:12} {len(waits) / SECONDS:5.0f} a second   p99 {p99:3.0f} ms", end="   ")
                    print(f"memory {megabytes(port, key):.0f} MB", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
