"""Load a function or an object that the user names as `module:name`."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from moot.errors import UsageError


def load_object(flag: str, name: str, *folders: Path) -> object:
    """Load `module:name` from an installed module, `folders` or the current folder. Errors name the `flag`."""
    if ":" not in name:
        raise UsageError(f"{flag} should be module:function, not {name!r}")
    # Last, so that a stray file in the folder cannot stand in for a package that moot imports later.
    sys.path.extend(folder for folder in map(str, (*folders, Path.cwd())) if folder not in sys.path)
    try:
        with redirect_stdout(sys.stderr):
            return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {name}: {type(error).__name__}: {error}", field=flag) from None


def load_function(flag: str, name: str | None, *folders: Path) -> Callable[..., Any] | None:
    if name is None:
        return None
    if not callable(function := load_object(flag, name, *folders)):
        raise UsageError(f"{name} is not a function", field=flag)
    return function


def source_of(function: object) -> bytes:
    """The file that defines it, if it has one."""
    file = getattr(inspect.getmodule(function), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""
