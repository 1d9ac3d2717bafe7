"""`moot init`."""

import shlex
from importlib.resources import files
from pathlib import Path

from moot.cli.exit_status import ExitStatus
from moot.cli.safe_text import printable
from moot.errors import UsageError


def init(path: Path = Path("panel.toml"), /) -> ExitStatus:
    """Write a commented panel file to start from. No file is ever overwritten.

    Args:
        path: The file to write, or a folder for panel.toml.
    """
    path = path / "panel.toml" if path.is_dir() else path
    try:
        with path.open("xb") as stream:
            stream.write((files("moot") / "examples" / "panel.toml").read_bytes())
    except FileExistsError:
        raise UsageError(f"{path} already exists; name another file") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(printable(f'Wrote {path}. Name your models in it, then: moot vote {shlex.quote(str(path))} "your task"'))
    return ExitStatus.DONE
