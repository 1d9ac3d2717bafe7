"""Find a kind by its name, or infer it from a panel."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from moot.errors import InputError, MootError, UsageError
from moot.kinds.base import Kind, is_built_in
from moot.kinds.choice import Choice, Letter
from moot.kinds.estimates import Estimate, Probability
from moot.kinds.lists.ranking import Ranking
from moot.kinds.lists.set import Set
from moot.kinds.points.claims import Claims
from moot.kinds.points.findings import Findings
from moot.kinds.rating import Rating
from moot.kinds.record.kind import Record
from moot.kinds.values import PLAIN_KINDS, AnyValue
from moot.kinds.verbatim import Exact, Overlap
from moot.kinds.work.calls import ToolCall
from moot.kinds.work.code import Code
from moot.kinds.work.diff import Diff
from moot.kinds.work.shell import Shell
from moot.kinds.work.sql import Sql
from moot.types.vocabulary import Match

ENTRY_POINT_GROUP = "moot.kinds"
_WORK: tuple[Kind[Any], ...] = (ToolCall(), Diff(), Sql(), Code(), Shell())
_POOLED = (Probability(), Estimate())
BUILT_IN: tuple[Kind[Any], ...] = (
    Choice(),
    *PLAIN_KINDS,
    Record(),
    Set(),
    Rating(),
    Ranking(),
    *_WORK,
    *_POOLED,
    Findings(),
    Claims(),
)
_BY_MEANING: tuple[Kind[Any], ...] = (*_WORK, *_POOLED, Ranking(), Set(), Choice(), Letter(), AnyValue())
_INFERRED: dict[Match, tuple[Kind[Any], ...]] = {"exact": (Exact(),), "overlap": (Overlap(),)}


def inferable(match: Match) -> Sequence[Kind[Any]]:
    """The kinds that `auto` tries, in order. The last fits any panel."""
    return _INFERRED.get(match, _BY_MEANING)


def as_kind(found: object) -> Kind[Any]:
    """A kind, from an object or its class."""
    try:
        kind = found() if isinstance(found, type) and issubclass(found, Kind) else found
    except TypeError as error:
        raise UsageError(str(error), field="kind") from None
    if not isinstance(kind, Kind):
        raise UsageError(f"should be a name or a moot.Kind, not {type(kind).__name__}", field="kind")
    if not isinstance(name := getattr(kind, "name", None), str) or name in ("", "auto") or name != name.strip():
        raise UsageError(f"{type(kind).__name__} needs a `name` of its own", field="kind")
    if not is_built_in(kind) and any(name == each.name for each in BUILT_IN):
        raise UsageError(f"{name!r} is one of moot's kinds; give {type(kind).__name__} another `name`", field="kind")
    return kind


@contextmanager
def blaming(kind: Kind[Any]) -> Iterator[None]:
    """A fault in a user's kind becomes an error that names it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MootError) or is_built_in(kind):
            raise
        raise InputError(f"{kind.name} failed: {type(error).__name__}: {error}", field="kind") from error


class Registry:
    """The kinds that a panel may name: moot's, the user's `own`, and those of installed packages."""

    def __init__(self, own: Iterable[Kind[Any]] = ()) -> None:
        self._by_name = {kind.name: kind for kind in map(as_kind, (*BUILT_IN, *own))}

    def find(self, name: str) -> Kind[Any]:
        """Raises InputError if there is none."""
        return self._by_name.get(name) or self._by_name.get(name.lower()) or self._installed(name)

    def _installed(self, name: str) -> Kind[Any]:
        offered = _entry_points()
        if name not in offered:
            known = ", ".join(["auto", *self._by_name, *sorted(offered)])
            raise InputError(f"{name[:60]!r} is not a kind of answer; those are {known}", field="kind")
        try:
            self._by_name[name] = as_kind(offered[name].load())
        except Exception as error:
            raise InputError(f"{name} cannot be loaded: {type(error).__name__}: {error}", field="kind") from error
        return self._by_name[name]


@cache
def _entry_points() -> dict[str, Any]:
    from importlib.metadata import entry_points  # Slow to import, and most runs never need it.

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}
