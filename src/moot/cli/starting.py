"""The commands to start with: `moot demo` and `moot init`."""

import shlex
import shutil
import sys
from importlib.resources import as_file, files
from pathlib import Path

from moot.cli.flags import JsonFlag, RunFlags
from moot.cli.score import score, settle
from moot.cli.shell import ExitStatus, printable
from moot.errors import UsageError


def demo(*, json: JsonFlag = False) -> ExitStatus:
    """Score a few invented panels that show what moot catches, and settle one by evidence."""

    def say(text: str) -> None:
        if not json:
            print(text, flush=True)

    say("These panels are invented, to show what moot catches. The first run downloads its local models.\n")
    with as_file(files("moot") / "examples" / "panels.jsonl") as path:
        scored = score(str(path), run=RunFlags(json=json))
    say("\nAgreement is not proof. The next panel is checked against evidence.\n")
    with as_file(files("moot") / "examples" / "evidence.jsonl") as path:
        settled = settle(str(path), run=RunFlags(json=json))
    command = "moot" if shutil.which("moot") else shlex.join([sys.executable, "-m", "moot"])
    say(f'\nTry your own:  echo \'["42", "It is forty-two.", "41"]\' | {command} score')
    return max(scored, settled)


def init(path: Path = Path("panel.toml"), /) -> ExitStatus:
    """Write a commented panel file to start from, with seats from the providers whose keys are set.

    No file is ever overwritten.

    Args:
        path: The file to write, or a folder for panel.toml.
    """
    from moot.files.starter import starter_panel

    text, providers = starter_panel()
    path = path / "panel.toml" if path.is_dir() else path
    try:
        with path.open("xb") as stream:
            stream.write(text.encode())
    except FileExistsError:
        raise UsageError(f"{path} already exists; name another file") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    seated = f"with seats from {', '.join(providers)}" if providers else "with local seats, as no provider's key is set"
    print(printable(f"Wrote {path}, {seated}."))
    print(printable(f"Check the seats:  moot doctor {shlex.quote(str(path))}"))
    print(printable(f'Then ask them:    moot vote {shlex.quote(str(path))} "your task"'))
    return ExitStatus.DONE
