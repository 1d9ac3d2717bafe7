"""`moot serve`, `moot mcp`, `moot keys` and `moot verify`."""

import json
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from moot.cli.flags import listed
from moot.cli.shell import ExitStatus, printable
from moot.errors import UsageError
from moot.extras import require_extra

if TYPE_CHECKING:
    from moot.store.keys import Keys

DEADLINE_SECONDS = 120
SHUTDOWN_SECONDS = 30
MOST_OPEN_FILES = 10_240
MAX_FILE_BYTES = 256 * 1_048_576
DatabaseUrl = Annotated[
    str | None, Parameter(metavar="URL", help="By default MOOT_DATABASE_URL, or else SQLite under MOOT_HOME.")
]
Deadline = Annotated[float, Parameter(metavar="SECONDS", help="How long a request may take, waiting included.")]
Panels = Annotated[Path | None, Parameter(metavar="FOLDER", help="Offer each NAME.toml in it as the panel NAME.")]
keys = App(name="keys", help="Manage the server's keys.")


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    panels: Panels = None,
    database: DatabaseUrl = None,
    max_answers: int = 64,
    queue: int = 16,
    deadline: Deadline = DEADLINE_SECONDS,
    allow_origin: list[str] | None = None,
    signup: bool = False,
) -> None:
    """Serve the HTTP API, a console at /, MCP at /mcp, and with --panels an OpenAI-compatible proxy.

    The first start in a terminal makes a key and shows it once.

    Args:
        host: The address to listen on.
        port: 0 picks a free one.
        max_answers: The most answers in one request.
        queue: How many of one key's requests may wait for a model before more get 503.
        allow_origin: The origin of a web page that may call /mcp, such as https://app.example. Repeat it for more.
        signup: Let visitors to the console make a key of 100 calls a day, which cannot ask the offered panels.
    """
    require_extra("server")
    import signal
    import socket

    import uvicorn

    from moot.server.app import create_app
    from moot.server.offered import OfferedPanels
    from moot.server.operations import Operations
    from moot.server.service import Service
    from moot.store.database import Database

    if not (0 <= port <= 65_535 and 2 <= max_answers <= 1_000 and queue >= 0):
        raise UsageError("--port is from 0 to 65535, --max-answers from 2 to 1000, and --queue 0 or more")
    offered = OfferedPanels(panels)
    _allow_many_connections()
    operations = Operations(deadline, max_answers, queue)
    service = Service(Database(database), operations)
    app = create_app(service, allow_origin or (), offered, signup=signup)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
    # uvicorn raises the signal again once it has shut down. An ordinary exit also removes temporary files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=2048) as listener:
        _offer_first_key(service.keys)
        print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(config).run([listener])


def _allow_many_connections() -> None:
    """A request in flight holds one for each seat, and many systems allow a process only 256 or 1,024 unasked."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _offer_first_key(stored: "Keys") -> None:
    """A key is made only for a terminal, since any other output may be a log."""
    from moot.store.keys import FIRST_ID

    if sys.stdout.isatty() and (secret := stored.create_first()):
        try:
            print(f"Your first key, shown only now: {secret}", flush=True)
        except BaseException:
            stored.revoke(FIRST_ID)
            raise
    elif all(key.revoked for key, _ in stored.listed()):
        print("This server has no key. Make one with `moot keys create NAME`, on the same database.")


def mcp(*, panels: Panels = None, deadline: Deadline = DEADLINE_SECONDS) -> None:
    """Serve the MCP tools over standard input and output, with no key."""
    require_extra("server")
    import asyncio

    from moot.server.offered import OfferedPanels
    from moot.server.operations import Operations
    from moot.server.tools import serve_stdio

    with redirect_stdout(sys.stderr):  # A seat's module may print as it is imported.
        offered = OfferedPanels(panels)
    asyncio.run(serve_stdio(Operations(deadline), offered))


@keys.command
def create(
    name: str = "",
    /,
    *,
    daily_limit: int | None = None,
    panels: Annotated[list[str] | None, Parameter(metavar="A,B", negative="--no-panels")] = None,
    database: DatabaseUrl = None,
) -> None:
    """Make a key and print it. Only its hash is kept.

    Args:
        name: To tell it from others.
        daily_limit: Calls a UTC day. By default there is no limit.
        panels: The offered panels that it may ask. By default, all.
    """
    print(_keys(database).create(printable(name), daily_limit, panels=None if panels is None else listed(panels)))


@keys.command(name="list")
def list_keys(*, database: DatabaseUrl = None) -> None:
    """Show each key's id, state and name."""
    for key, calls in _keys(database).listed():
        quota = "no limit" if key.daily_limit is None else f"{calls} of {key.daily_limit} today"
        limited = "" if key.panels is None else f"\tpanels: {printable(key.panels) or 'none'}"
        print(f"{key.id}\t{'revoked' if key.revoked else quota}\t{key.name}{limited}")


@keys.command
def revoke(id: str, /, *, database: DatabaseUrl = None) -> None:
    """Stop a key from working, on every replica, within a second."""
    _keys(database).revoke(id)
    print(f"Revoked {id}.")


@keys.command
def rotate(*, database: DatabaseUrl = None) -> None:
    """Sign receipts with a new key from now on. Earlier receipts stay valid."""
    _keys(database).add_signing_key()
    print("Receipts are now signed with a new key.")


def verify(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)], /, *, keys: str, request: str | None = None
) -> ExitStatus:
    """Check a receipt offline. The exit status is 3 if it is not valid.

    Args:
        file: A receipt, or a whole response, whose result is then checked too. - is standard input.
        keys: The server's /.well-known/moot-receipt-keys.json, saved.
        request: The request's body, to check as well.
    """
    require_extra("server")
    from moot.server.receipts import is_valid

    if not isinstance(jwks := _read_json(keys), dict) or "keys" not in jwks:
        raise UsageError(f'{keys}: has no "keys"; save it from /.well-known/moot-receipt-keys.json')
    valid = is_valid(_read_json(file), jwks, (_read_json(request) or {}) if request else None)
    print("valid" if valid else "not valid")
    return ExitStatus.DONE if valid else ExitStatus.GATE_FAILED


def _read_json(file: str) -> object:
    from moot.files.json_items import without_repeats
    from moot.files.text import read_text

    text = read_text(file, MAX_FILE_BYTES)
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid JSON: {error}", file=str(file)) from None


def _keys(url: str | None) -> "Keys":
    require_extra("server")
    from moot.store.database import Database
    from moot.store.keys import Keys

    return Keys(Database(url))
