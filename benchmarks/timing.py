"""What the speed scripts share: clocks, memory, and a `moot serve` with a bare client."""

import asyncio
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

MOOT = [sys.executable, "-m", "moot"]


def timed(work: Callable, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def peak_memory() -> str:
    """Of this process, on Linux."""
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2:.2f} GB"


def new_key(folder: Path, *flags: str) -> str:
    return subprocess.check_output([*MOOT, "keys", "create", *flags, *_database_in(folder)], text=True).strip()


@contextmanager
def serving(folder: Path, *flags: str) -> Iterator[tuple[int, int]]:
    """Run `moot serve` on a database in the folder. Gives its port and its process id."""
    command = [*MOOT, "serve", "--port", "0", *flags, *_database_in(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(server.stdout.readline().rpartition(":")[2]), server.pid
        finally:
            server.terminate()


def _database_in(folder: Path) -> list[str]:
    return ["--database", f"sqlite:///{folder}/moot.db"]


def post_request(path: str, key: str, body: str) -> bytes:
    """Written out, since a full HTTP client would take much of the cores that it shares with the server."""
    headers = f"Host: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: {len(body)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()


async def read_body(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readuntil(b"\r\n\r\n")
    return await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
