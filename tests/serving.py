"""Real `moot serve` processes and a real PostgreSQL, on 127.0.0.1, with a plain-urllib client."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from http.client import HTTPConnection
from pathlib import Path

from moot.store.database import Database
from moot.store.keys import Keys

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
_INITDB = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
POSTGRES_PROGRAMS = _INITDB and Path(_INITDB).parent


class Postgres:
    def __init__(self):
        self.folder = tempfile.mkdtemp()
        self.user = "postgres" if os.getuid() == 0 else None  # It will not run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://moot@127.0.0.1:{self.port}/postgres"
        self._run("initdb", "--no-sync", "-U", "moot", "-A", "trust", "-E", "UTF8")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", f"{self.folder}/log")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def _run(self, program, *arguments):
        command = [POSTGRES_PROGRAMS / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


def serve_command(database, *flags):
    return [sys.executable, "-m", "moot", "serve", "--port", "0", "--database", database, *flags]


class Server:
    def __init__(self, database, log, *flags, **variables):
        self.database, self.log = database, Path(log)
        environment = os.environ | {"MOOT_LLM": ""} | variables
        with self.log.open("a") as errors:
            self.process = subprocess.Popen(
                serve_command(database, *flags), stdout=subprocess.PIPE, stderr=errors, text=True, env=environment
            )
        self.greeting = ""
        for line in self.process.stdout:
            if line.startswith("Listening"):
                self.url = line.split()[-1]
                break
            self.greeting += line
        else:
            raise RuntimeError(self.log.read_text())
        self.keys = Keys(Database(database))
        self.key = self.keys.create()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)
        self.keys.database.engine.dispose()

    def send(self, path, body=None, *, key=..., method=None, headers=None):
        """The status, the JSON and the headers."""
        key = self.key if key is ... else key
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {**JSON, **(bearer(key) if key else {}), **(headers or {})}
        try:
            reply = DIRECT.open(urllib.request.Request(self.url + path, data, headers, method=method), timeout=120)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            is_json = "json" in reply.headers["Content-Type"]
            return reply.status, json.load(reply) if is_json else reply.read().decode(), reply.headers

    def call(self, path, body=None, **more):
        status, result, _ = self.send(path, body, **more)
        assert status == 200, result
        return result

    def begin(self, path, body, *, key, headers=None):
        """Send a request, and return its connection without waiting for the reply."""
        connection = HTTPConnection(self.url.removeprefix("http://"), timeout=120)
        connection.request("POST", path, json.dumps(body), JSON | bearer(key) | (headers or {}))
        return connection

    def busy(self, lane):
        return float(re.search(rf'moot_lane_busy{{lane="{lane}"}} (.+)', self.call("/metrics"))[1])

    def counted(self, secret):
        """The calls counted against a key today."""
        return dict(self.keys.listed())[self.keys.find(secret)]


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def tool_call(name, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def wait_until(condition):
    """The limit only keeps a failing test from hanging."""
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up, "it never came true"
        time.sleep(0.02)


def panel(*outputs, task="How large was the crew?", **more):
    return {"task": task, "answers": [{"output": output} for output in outputs], **more}
