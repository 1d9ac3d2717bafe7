"""Tell whether a stored vote came from this panel and this task. A change here is a new format of the journal."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from moot.files.tasks import Task
from moot.types.seat import Seat

_FREE_TO_CHANGE = {"budget", "timeout", "api_key_env", "price"}


def panel_digest(keywords: Mapping[str, Any]) -> str:
    """Of the keywords of a `Panel`. Limits may be raised between runs, and seats reordered."""
    described = {name: value for name, value in keywords.items() if name not in _FREE_TO_CHANGE}
    described["seats"] = {seat.id: seat for seat in keywords["seats"]}
    if "profile" in described:
        described["profile"] = hashlib.sha256(Path(described["profile"]).read_bytes()).hexdigest()
    return _digest(described)


def task_keys(tasks: Iterable[Task | None]) -> Iterator[str]:
    """One key a task, whatever its place and its label. A task that is listed twice has two."""
    seen: Counter[str] = Counter()
    for task in tasks:
        digest = _digest({name: value for name, value in (task or {}).items() if name != "expected"})
        seen[digest] += 1
        yield f"{digest}-{seen[digest]}"


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: Any) -> Any:
    if isinstance(value, Seat):
        return value.model_dump(exclude_defaults=True, exclude=_FREE_TO_CHANGE)
    if callable(value):
        named = value if hasattr(value, "__qualname__") else type(value)
        return f"{named.__module__}:{named.__qualname__}"
    return str(value)
