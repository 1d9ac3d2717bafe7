"""Real `moot serve` processes and a real PostgreSQL, on 127.0.0.1, with a plain-urllib client."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from moot.store.database import Database
from moot.store.keys import Keys

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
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

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def _run(self, program, *arguments):
        command = [POSTGRES_PROGRAMS / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class Server:
    def __init__(self, database, log, *flags):
        self.database, self.log, self.key = database, Path(log), None
        command = [sys.executable, "-m", "moot", "serve", "--port", "0", "--database", database, *flags]
        with self.log.open("a") as errors:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | {"MOOT_LLM": ""}
            )
        for line in self.process.stdout:
            if line.startswith("Listening"):
                self.url = line.split()[-1]
                break
            self.key = line.split()[-1]
        else:
            raise RuntimeError(self.log.read_text())
        self.first_key = self.key
        self.keys = Keys(Database(database))
        self.key = self.key or self.keys.create()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)
        self.keys.database.engine.dispose()

    def send(self, path, body=None, *, key=..., method=None):
        """The status, the JSON and the headers."""
        key = self.key if key is ... else key
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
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


def panel(*outputs, task="How large was the crew?", **more):
    return {"task": task, "answers": [{"output": output} for output in outputs], **more}
