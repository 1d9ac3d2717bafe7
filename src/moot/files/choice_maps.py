"""Concept maps in and out: `{"concepts": {name: pattern}}`."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from moot.auditing.patterns import exact_pattern
from moot.disk import replacing
from moot.errors import UsageError
from moot.files.reader import read_items

FORMAT = 1
_NOTE = (
    "Each concept is a JavaScript regular expression, tried anywhere in a concern, ignoring case. "
    "To merge two concepts, join their patterns with |."
)

MapSource = str | os.PathLike[str] | Mapping[str, object]


def read_map(source: MapSource) -> dict[str, str]:
    """Each concept's pattern, from a file or from what it would hold. A bare `{name: pattern}` will do."""
    name = "the concept map" if isinstance(source, Mapping) else os.fspath(source)
    try:
        return _patterns(source if isinstance(source, Mapping) else _document(Path(source)))
    except UsageError as error:
        raise UsageError(str(error) if name in str(error) else f"{name}: {error}") from None


def _document(path: Path) -> object:
    first, *more = islice(read_items(path), 2)
    if first.failure:
        raise first.failure.recast(UsageError)
    return None if more else first.data


def _patterns(document: Any) -> dict[str, str]:
    patterns = document.get("concepts", document) if isinstance(document, Mapping) else None
    if not isinstance(patterns, Mapping):
        raise UsageError('should be one object, such as {"concepts": {"cost": "pricey|budget"}}')
    if patterns is not document and type(version := document.get("format")) is int and version > FORMAT:
        raise UsageError(f"is in format {version}, and this moot reads up to {FORMAT}; upgrade moot")
    for concept, pattern in patterns.items():
        if not isinstance(pattern, str) or not pattern:
            raise UsageError(f'concept {str(concept)[:60]!r} should have a pattern as text, such as "pricey|budget"')
    return {str(concept).encode(errors="replace").decode(): pattern for concept, pattern in patterns.items()}


def save_map(path: str | os.PathLike[str], groups: Mapping[str, Sequence[str]], given: Mapping[str, str]) -> None:
    """The `given` patterns as they were, and for each other group one that matches just its concerns."""
    added = {name: exact_pattern(concerns) for name, concerns in groups.items() if name not in given}
    with replacing(path) as stream:
        document = {"format": FORMAT, "note": _NOTE, "concepts": {**given, **added}}
        stream.write(json.dumps(document, indent=2, ensure_ascii=False) + "\n")
