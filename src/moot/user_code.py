"""Load a function or an object that the user names as `module:name`."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from moot.errors import UsageError

_searched: set[Path] = set()
"""The folders that moot has added to `sys.path`."""


def load_object(flag: str, name: str, *folders: Path) -> object:
    """Load `module:name` from an installed module, `folders` or the current folder. Errors name the `flag`."""
    if ":" not in name:
        raise UsageError(f"{flag} should be module:function, not {name!r}")
    _look_in([folder.resolve() for folder in (*folders, Path.cwd())])
    try:
        with redirect_stdout(sys.stderr):
            return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {name}: {type(error).__name__}: {error}", field=flag) from None


def _look_in(folders: Sequence[Path]) -> None:
    """Python keeps one module for each name, so another project's `agents` would be sent this project's prompts."""
    own = {module.name for module in pkgutil.iter_modules([str(folders[0])])}
    others = [folder for folder in _searched if folder != folders[0]]
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        file = Path(getattr(module, "__file__", None) or "") if top in own else None
        if file and any(file.is_relative_to(other / top) or file == other / f"{top}.py" for other in others):
            del sys.modules[name]
    for folder in dict.fromkeys([*folders, *_searched]):
        # Last, so that a stray file in a folder cannot stand in for a package that moot imports later.
        if folder in _searched and str(folder) in sys.path:
            sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
            _searched.add(folder)


def load_function(flag: str, name: str | None, *folders: Path) -> Callable[..., Any] | None:
    if name is None:
        return None
    if not callable(function := load_object(flag, name, *folders)):
        raise UsageError(f"{name} is not a function", field=flag)
    return function


def source_of(function: object) -> bytes:
    """The content of the file that defines the function; empty if there is none."""
    file = getattr(inspect.getmodule(function), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""
