"""The settings of a `Scorer`, as keywords, and the checks on them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from inspect import getsource
from pathlib import Path
from typing import Any, TypedDict

from moot.api.command_check import CommandCheck
from moot.engine.grouping import Matching
from moot.engine.verifying import OwnCheck
from moot.errors import InputError, UsageError
from moot.fingerprint import fingerprint
from moot.kinds.base import Kind
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.protocols import Chat, Matcher, Reader
from moot.types.settings import SETTINGS
from moot.types.verification import Verifier
from moot.types.vocabulary import Match, Risk, ScaleKind, Severity, Strategy


class PanelKeywords(TypedDict, total=False):
    """`PanelSettings` as keywords, for type checkers only."""

    kind: str | Kind[Any] | type[Kind[Any]] | None
    options: Sequence[object]
    tools: Sequence[object] | str
    sql_schema: str | None
    entry_point: str | None
    quorum: int | None
    scale: ScaleKind | None
    by_field: bool | None
    align_by: str | Mapping[str, str] | None
    vote_key: str | None
    require: object
    veto: object
    max_risk: Risk | None
    stop_on: Severity | None
    stop_voices: int | None


class ScoreSettings(PanelKeywords, total=False):
    """The keywords of `Scorer`."""

    strategy: Strategy
    match: Match
    answer_path: str | None
    reader: Reader | None
    matcher: Matcher | None
    entailment_model: str | Path | None
    symbolic: bool
    llm: str | Chat | None
    profile: Profile | str | Path | None
    stop_early: bool
    verify: Verifier | str | None
    verify_timeout: float | None


def checked_defaults(defaults: PanelKeywords, profile: Profile | None, matching: Matching) -> dict[str, Any]:
    """The defaults as a panel holds them. A profile of ratings implies their scale."""
    if unknown := sorted(defaults.keys() - SETTINGS.keys()):
        raise UsageError("is not a known setting", field=unknown[0])
    given = {name: value for name, value in defaults.items() if value is not None}
    if profile and profile.unit == "ratings" and ("scale" in profile.matching or "method" not in profile.matching):
        given.setdefault("scale", "ordinal")
    if not given:
        return {}
    try:
        panel = RecordedPanel.parse({"answers": [""], **given})
        matching.candidates(panel)
    except InputError as error:
        raise error.recast(UsageError) from None
    return {name: value for name in given if (value := getattr(panel, name)) != ()}


def as_check(verify: Verifier | str | None, seconds: float | None) -> OwnCheck | None:
    if isinstance(verify, str):
        return CommandCheck(verify) if seconds is None else CommandCheck(verify, seconds)
    if seconds is not None:
        raise UsageError("limits a command, and `verify` names none", field="verify_timeout")
    if not (verify is None or callable(verify)):
        raise UsageError(f"should be a function or a command, not {type(verify).__name__}", field="verify")
    return None if verify is None else lambda candidate, _: verify(candidate)


def name_of(function: Callable[..., object]) -> str:
    """A user's function by its name, and by its source where that can be had."""
    name = getattr(function, "__qualname__", type(function).__name__)
    with suppress(OSError, TypeError):
        return f"{name} ({fingerprint(getsource(function))[:8]})"
    return name


def require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"should be one of {', '.join(allowed)}, not {value!r}", field=name)
