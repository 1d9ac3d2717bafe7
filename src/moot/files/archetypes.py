"""The archetypes that moot ships, and users' own."""

import os
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from moot.errors import UsageError
from moot.files.text import read_text
from moot.types.deliberation import Archetype

ArchetypeSource = Mapping[str, str | Mapping[str, str]] | str | os.PathLike[str]
MAX_BYTES = 1_048_576


def read_archetypes(own: ArchetypeSource | None) -> dict[str, Archetype]:
    """The user's come first, so that they are cast first. One with a shipped name replaces that one."""
    shipped = tomllib.loads((files("moot.deliberation") / "archetypes.toml").read_text("utf-8"))
    try:
        added = (
            tomllib.loads(read_text(Path(own), MAX_BYTES)) if isinstance(own, str | os.PathLike) else dict(own or {})
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"not valid TOML: {error}", file=str(own)) from None
    entries = added | {name: entry for name, entry in shipped.items() if name not in added}
    return {name: _archetype(name, entry) for name, entry in entries.items()}


def _archetype(name: str, entry: object) -> Archetype:
    fields = dict(entry) if isinstance(entry, Mapping) else {"role": entry}
    are_texts = all(isinstance(text, str) and text.strip() for text in fields.values())
    if not (are_texts and "role" in fields and fields.keys() <= set(Archetype._fields)):
        raise UsageError(
            f'archetype {name!r}: should be a text, as in {name} = "Ask what it costs.", '
            "or a table with `role` and perhaps `agrees`"
        )
    return Archetype(str(fields["role"]), str(fields.get("agrees", "")))
