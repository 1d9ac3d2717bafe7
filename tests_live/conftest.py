"""A real OpenAI-compatible server for the live tests. `make test-live` sets LIVE_ENV to where it is installed."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import pytest

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
HOST = "127.0.0.1"
START_SECONDS = 900  # The first start downloads the model.
REPLY_SECONDS = 600


class ModelServer(NamedTuple):
    url: str
    model: str = MODEL

    def seat(self, id, *, max_tokens=48, **fields):
        settings = {"max_tokens": max_tokens}
        return dict(id=id, model=self.model, base_url=self.url, settings=settings, timeout=REPLY_SECONDS, **fields)


@pytest.fixture(scope="session")
def model_server(tmp_path_factory):
    if not os.environ.get("LIVE_ENV"):
        pytest.fail("Run these tests with `make test-live`.", pytrace=False)
    program = Path(os.environ["LIVE_ENV"], "bin", "transformers")
    port, log = _free_port(), tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as output:
        command = [program, "serve", MODEL, "--host", HOST, "--port", str(port), "--dtype", "bfloat16"]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _is_healthy(port):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"The model server did not start:\n{log.read_text()[-3000:]}", pytrace=False)
            time.sleep(0.5)
        yield ModelServer(f"http://{HOST}:{port}/v1")
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(10)
        server.kill()
        server.wait()


def _free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def _is_healthy(port):
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
