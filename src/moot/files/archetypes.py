"""The archetypes that moot ships, and users' own."""

import os
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from moot.errors import UsageError
from moot.files.text import read_text

ArchetypeSource = Mapping[str, str] | str | os.PathLike[str]
MAX_BYTES = 1_048_576


def read_archetypes(own: ArchetypeSource | None) -> dict[str, str]:
    """The user's come first, so that they are cast first. One with a shipped name replaces that one."""
    shipped = tomllib.loads((files("moot.deliberation") / "archetypes.toml").read_text("utf-8"))
    try:
        added = (
            tomllib.loads(read_text(Path(own), MAX_BYTES)) if isinstance(own, str | os.PathLike) else dict(own or {})
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}", file=str(own)) from None
    for name, role in added.items():
        if not isinstance(role, str) or not role.strip():
            raise UsageError(f'archetype {name!r}: should be a text, as in {name} = "Ask what it costs."')
    return added | shipped | added
