"""`moot label`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import OUTPUT, File, InputFlags, MatchFlags, ModelFlags, PanelFlags, scoring_settings
from moot.cli.shell import ExitStatus, printable
from moot.disk import check_writable, locked
from moot.errors import UsageError
from moot.extras import require_extra


def label(
    file: File = None,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], group=OUTPUT, metavar="HISTORY")],
    port: int = 0,
    open: Annotated[bool, Parameter(negative="--no-open", show_default=False)] = True,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    models: ModelFlags = ModelFlags(),
) -> ExitStatus:
    """Say in a browser which answers were right, in random order, and write a history for `moot fit`.

    Each label is saved as it is given. Stop with Ctrl-C at any time; the same command carries on.

    Args:
        output: The .jsonl file to write, or to carry on with.
        port: The port on 127.0.0.1. By default, a free one.
        open: Whether to open the page in a browser, when run in a terminal.
    """
    require_extra("server")
    import secrets
    import socket
    import sys
    import threading
    import webbrowser

    import uvicorn

    from moot.api.scoring import Scorer
    from moot.cli.runner import gather, refuse_overwriting
    from moot.files.results import refuse_another_format
    from moot.server.console.labelling import FileQueue, labelling_site
    from moot.types.panel import RecordedPanel

    if not 0 <= port <= 65_535:
        raise UsageError("--port is from 0 to 65535")
    refuse_overwriting(file, output)
    refuse_another_format(output, ".jsonl")
    check_writable(output)
    scorer = Scorer(**scoring_settings(panels, matching, models))
    found: list[RecordedPanel] = []
    read = partial(reading.read, panels=panels)
    status = gather(file, read=read, take=lambda panel: found.append(scorer.with_defaults(panel)), json=False)
    if not found:
        raise UsageError("there is no panel to label")
    with locked(output), socket.create_server(("127.0.0.1", port)) as listener:
        queue = FileQueue(found, output, scorer)
        token, port = secrets.token_urlsafe(), listener.getsockname()[1]
        address = f"http://127.0.0.1:{port}/open/{token}"
        print(f"Label at {address}\nStop with Ctrl-C. Each label is saved as you give it.", flush=True)
        if open and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(labelling_site(queue, token, port), log_level="warning", ws="none", lifespan="off")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    print(f"{printable(queue.summary)}.")
    if queue.skipped:
        print(f"{queue.skipped:,} skipped: until they have a label, they count as wrong in a certificate.")
    return status
