"""A live panel's TOML file, as keywords for `moot.Panel`. No error repeats a value that could be a key."""

import os
import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from moot.errors import InputError, UsageError
from moot.files.text import read_text
from moot.types.base import Frozen
from moot.types.panel import RecordedPanel
from moot.types.seat import Budget, Seat
from moot.types.settings import SETTINGS
from moot.types.vocabulary import Match, Strategy
from moot.user_code import load_function, load_object

MAX_PANEL_FILE_BYTES = 16 * 1_048_576
_KEY_ADVICE = 'put the key in an environment variable, and give its name: api_key_env = "MY_KEY"'
_KEY_FIELDS = ("api_key", "apikey", "key", "token")
# A long unbroken run of capitals and digits is more likely a key than a name.
_VARIABLE = re.compile(r"(?!.*[A-Z0-9]{20})[A-Z_][A-Z0-9_]*")


class _Settings(Frozen):
    """What a file may set besides the settings of each panel."""

    model_config = ConfigDict(strict=True)

    strategy: Strategy | None = None
    timeout: float | None = Field(default=None, gt=0)
    match: Match | None = None
    profile: str | None = None
    stop_early: bool | None = None
    verify: str | None = None
    verify_timeout: float | None = Field(default=None, gt=0)
    weights: dict[str, float] | None = None


_TOP_FIELDS = (*_Settings.model_fields, *SETTINGS)


def read_panel_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    text = read_text(Path(path), MAX_PANEL_FILE_BYTES)
    try:
        return _keywords(tomllib.loads(text), Path(path).absolute().parent)
    except (InputError, UsageError) as error:
        cause = str(error)
    except RecursionError:
        cause = "is nested too deeply"
    except ValueError as error:
        cause = f"not valid TOML: {error}"
    # Raised out here so that it carries no link to the parser's error, which holds the file's text.
    raise UsageError(cause, file=str(path))


def _keywords(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    _check_table("", document, [*_TOP_FIELDS, "seat", "judge", "fallback", "budget"])
    seats = document.get("seat")
    if not seats or not isinstance(seats, list):
        raise UsageError("needs a [[seat]] table, in double brackets, for each seat; `moot init` writes an example")
    keywords = _Settings.parse(document).model_dump(exclude_unset=True)
    settings = {name: value for name, value in document.items() if name in SETTINGS}
    if isinstance(tools := settings.get("tools"), str) and not tools.lstrip().startswith(("[", "{")):
        settings["tools"] = read_text(folder / tools, MAX_PANEL_FILE_BYTES)
    RecordedPanel.parse({"answers": [""], **settings})
    keywords |= settings
    if ":" in str(settings.get("kind", "")):
        keywords["kind"] = load_object("kind", settings["kind"], folder)
    keywords["seats"] = [_seat(f"[[seat]] {number}: ", table, folder) for number, table in enumerate(seats, 1)]
    for role in ("judge", "fallback"):
        if role in document:
            keywords[role] = _seat(f"[{role}]: ", document[role], folder)
    if "budget" in document:
        _check_table("[budget]: ", document["budget"], Budget.model_fields)
        keywords["budget"] = Budget(**document["budget"])
    if "profile" in keywords:
        keywords["profile"] = folder / keywords["profile"]
    return keywords


def _seat(place: str, table: Any, folder: Path) -> Seat:
    _check_table(place, table, Seat.model_fields)
    variable, function = table.get("api_key_env"), table.get("function")
    if isinstance(variable, str) and not (_VARIABLE.fullmatch(variable) or variable in os.environ):
        raise UsageError(f"{place}api_key_env: looks like a key, and names no variable that is set; {_KEY_ADVICE}")
    fields = {"id": table.get("model") or str(function or "").rpartition(":")[2], **table}
    if function is not None:
        fields["function"] = load_function(f"{place}function", str(function), folder)
    elif not table.get("model"):
        raise UsageError(f"{place}needs a `model` or a `function`")
    try:
        return Seat(**fields)
    except UsageError as error:
        raise UsageError(place + error.cause) from None


def _check_table(place: str, table: object, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise UsageError(f"{place}should be one table")
    for name in (name for name in table if name not in known):
        if name.lower().endswith(_KEY_FIELDS) and not get_close_matches(name, ["vote_key"], cutoff=0.8):
            raise UsageError(f"{place}a panel file holds no keys; {_KEY_ADVICE}")
        if place and name in _TOP_FIELDS:
            advice = "it belongs at the top of the file, above the first table"
        elif meant := get_close_matches(name[:40], known, n=1, cutoff=0.7):
            advice = f"did you mean {meant[0]!r}?"
        else:
            advice = f"those are {', '.join(known)}"
        shown = repr(name) if len(name) < 20 else f"{name[:4]!r}..."
        raise UsageError(f"{place}{shown} is not a known field; {advice}")
