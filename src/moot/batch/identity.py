"""What tells one panel, or one task, from another in a vote history."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from moot.batch.code_digest import code_digest
from moot.files.tasks import TaskRow, plain_tools
from moot.kinds.base import Kind
from moot.types.profile import Profile
from moot.types.seat import Seat

_FREE_TO_CHANGE = {"budget", "fallback", "timeout", "verify_timeout", "api_key_env", "price"}


class PanelIdentity(NamedTuple):
    digest: str
    """Of the seats and settings. It ignores limits and the order of seats, which may change between runs."""
    code: dict[str, str]
    """A digest of each of the user's functions, by its role, such as `seat ann` or `judge`."""


def identify(keywords: Mapping[str, Any]) -> PanelIdentity:
    """`keywords` are a `Panel`'s, with its seats as `Seat`s."""
    described = {name: value for name, value in keywords.items() if name not in _FREE_TO_CHANGE and value is not None}
    if "tools" in described:
        described["tools"] = plain_tools(described["tools"])
    roles = {seat_role(seat.id): seat for seat in described.pop("seats")} | described
    functions = {role: value.function if isinstance(value, Seat) else value for role, value in roles.items()}
    code = {role: code_digest(each) for role, each in functions.items() if callable(each) or isinstance(each, Kind)}
    described["seats"] = {seat.id: seat for seat in keywords["seats"]}
    if not isinstance(described.get("profile"), Profile | None):
        described["profile"] = hashlib.sha256(Path(described["profile"]).read_bytes()).hexdigest()
    return PanelIdentity(_digest(described), code)


def seat_role(seat_id: str) -> str:
    return f"seat {seat_id}"


def task_keys(tasks: Iterable[TaskRow | None]) -> Iterator[str]:
    """One key a task, whatever its place and its label. A task that is listed twice has two."""
    seen: Counter[str] = Counter()
    for task in tasks:
        digest = _digest({name: value for name, value in (task or {}).items() if name != "expected"})
        seen[digest] += 1
        yield f"{digest}-{seen[digest]}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: object) -> object:
    if isinstance(value, Seat):
        return value.model_dump(exclude_defaults=True, exclude=_FREE_TO_CHANGE)
    if isinstance(value, Profile):
        return value.model_dump(mode="json")
    if isinstance(value, Kind):
        return f"{value.name} {value.version}"
    if isinstance(value, type) and issubclass(value, BaseModel):
        return value.model_json_schema()
    if callable(value) or type(value).__repr__ is object.__repr__:  # That repr holds an address.
        named: Any = value if hasattr(value, "__qualname__") else type(value)
        return f"{named.__module__}:{named.__qualname__}"
    return str(value)
