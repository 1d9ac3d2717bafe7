"""`moot.score` and `moot.Scorer`."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from inspect import getsource
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, get_args, overload

from moot.api.engines import chat_model, local_entailer, symbolic_comparer
from moot.engine.grouping import Matching
from moot.engine.pipeline import Engine
from moot.engine.poll import Poll, replay
from moot.errors import InputError, UsageError
from moot.fingerprint import fingerprint
from moot.kinds.base import Kind, Models
from moot.kinds.registry import Registry, as_kind
from moot.reading.own_reader import path_reader
from moot.tally.by_profile import Roster
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.protocols import Chat, Matcher, Reader
from moot.types.settings import SETTINGS
from moot.types.vocabulary import Match, Risk, ScaleKind, Strategy

if TYPE_CHECKING:
    from moot.api.results import Results

_FILE_NAME = re.compile(r"[^\n?]*\.(?:jsonl?|ndjson|[ct]sv|txt)|\S*/\S*[^\s?]", re.IGNORECASE)


class PanelKeywords(TypedDict, total=False):
    """`PanelSettings` as keywords, for type checkers only."""

    kind: str | Kind[Any] | type[Kind[Any]] | None
    options: Sequence[object]
    quorum: int | None
    scale: ScaleKind | None
    by_field: bool | None
    align_by: str | Mapping[str, str] | None
    vote_key: str | None
    require: object
    veto: object
    max_risk: Risk | None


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


class Scorer:
    """Scores any number of panels under one set of settings."""

    def __init__(
        self,
        *,
        strategy: Strategy = "independent_vote",
        match: Match = "meaning",
        answer_path: str | None = None,
        reader: Reader | None = None,
        matcher: Matcher | None = None,
        entailment_model: str | Path | None = None,
        symbolic: bool = False,
        llm: str | Chat | None = None,
        profile: Profile | str | Path | None = None,
        stop_early: bool = False,
        **defaults: Unpack[PanelKeywords],
    ) -> None:
        _require_one_of("strategy", strategy, get_args(Strategy))
        _require_one_of("match", match, get_args(Match))
        if answer_path and reader:
            raise UsageError("give either an answer path or a reader, not both")
        if profile is not None and strategy != "independent_vote":
            raise UsageError(f"a profile gives the weights for independent_vote; it cannot be used with {strategy}")
        if stop_early and profile is None:
            raise UsageError("stopping early takes a profile, for its asking order; make one with `moot fit`")
        self.stop_early = stop_early
        self.entailer, self.chat = local_entailer(entailment_model), chat_model(llm)
        own_kinds = [] if isinstance(kind := defaults.get("kind"), str | None) else [as_kind(kind)]
        if own_kinds:
            defaults["kind"] = own_kinds[0].name
        matching = Matching(
            match=match,
            reader=path_reader(answer_path) if answer_path else reader,
            matcher=matcher,
            models=Models(self.entailer, symbolic_comparer() if symbolic else None, self.chat),
            kinds=Registry(own_kinds),
        )
        described = {
            "match": match,
            "answer path": answer_path,
            "reader": reader and _name_of(reader),
            "matcher": matcher and _name_of(matcher),
            "symbolic": symbolic,
            "entailment model": match == "meaning" and getattr(self.entailer, "source", None),
            "chat model": self.chat and repr(self.chat),
        }
        learned = profile if isinstance(profile, Profile | None) else Profile.load(profile)
        judge = self.chat if strategy == "llm_judge" else None
        if strategy == "llm_judge":
            if judge is None:
                raise UsageError("the strategy llm_judge takes a chat model; name one with --llm")
            strategy = "independent_vote"
        if (match, strategy) == ("overlap", "independent_vote"):
            strategy = "majority_vote"  # The published rule counts heads.
        settings = {name: str(value) for name, value in described.items() if value}
        self.engine = Engine(matching, strategy, Roster(learned) if learned else None, judge, settings)
        self._defaults = _checked(defaults, learned, matching)

    def with_defaults(self, panel: RecordedPanel) -> RecordedPanel:
        """The panel, with these settings where it has none of its own. Vetoes add up; the stricter risk holds."""
        update = {name: value for name, value in self._defaults.items() if getattr(panel, name) in (None, ())}
        if "veto" in self._defaults:
            update["veto"] = (*panel.veto, *(value for value in self._defaults["veto"] if value not in panel.veto))
        if "require" in self._defaults and panel.require not in (None, self._defaults["require"]):
            raise InputError(
                f"is {panel.require!r} on the panel, but {self._defaults['require']!r} was asked for", field="require"
            )
        if "max_risk" in self._defaults and panel.max_risk:
            update["max_risk"] = min(panel.max_risk, self._defaults["max_risk"], key=get_args(Risk).index)
        return panel.model_copy(update=update) if update else panel

    def score(self, panel: RecordedPanel) -> Consensus:
        panel = self.with_defaults(panel)
        return replay(panel, self.engine) if self.stop_early else self.engine.decide(panel)

    def score_all(self, panels: Any, *, agents: Sequence[str] = ()) -> "Results":
        """Score a list of panels, a frame or a file. `agents` names the agents' columns in a wide table."""
        from moot.api.results import Results
        from moot.api.sources import in_own_terms, panels_in
        from moot.files.frames import frame_library, is_frame

        results = (in_own_terms(item.then(self.score), panels) for item in panels_in(panels, agents))
        return Results(results, frame_library(panels) if is_frame(panels) else None)

    def poll(self, task: str | None, *, agents: Iterable[str] | None = None) -> Poll:
        """Start asking step by step. `agents` are those on hand; by default, all of the profile's."""
        if (roster := self.engine.roster) is None:
            raise UsageError("a poll takes a profile, for its asking order; make one with `moot fit`")
        if isinstance(agents, str):
            raise UsageError("should be a list of names", field="agents")
        names = dict.fromkeys(agent.agent_id for agent in roster.profile.agents) if agents is None else agents
        unanswered = panel_from(task, [{"agent_id": name, "output": None} for name in names])
        return Poll(self.with_defaults(unanswered), self.engine)


@overload
def score(task: str | None, answers: Iterable[Any], **settings: Unpack[ScoreSettings]) -> Consensus: ...
@overload
def score(task: Any, *, agents: Sequence[str] = (), **settings: Unpack[ScoreSettings]) -> "Results": ...
def score(
    task: Any, answers: Iterable[Any] | None = None, *, agents: Sequence[str] = (), **settings: Unpack[ScoreSettings]
) -> "Consensus | Results":
    """The consensus of several agents' replies to one task; or, given a frame, a list or a file, of each panel.

    An answer is a bare reply, an `Answer`, or a mapping with `output` and any of `agent_id`, `model`, `sources`,
    `saw` and `weight`.
    """
    if answers is None and (task is None or (isinstance(task, str) and _is_a_task(task))):
        raise UsageError("are missing; call moot.score(task, answers), or name a file of panels", field="answers")
    scorer = Scorer(**settings)
    return scorer.score_all(task, agents=agents) if answers is None else scorer.score(panel_from(task, answers))


def panel_from(task: str | None, answers: Iterable[Any], **fields: Any) -> RecordedPanel:
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError("should be a list", field="answers")
    return RecordedPanel.parse({"task": task, "answers": list(answers), **fields})


def _is_a_task(text: str) -> bool:
    """Whether it is neither a file nor looks like the name of one."""
    return not (text == "-" or os.path.exists(text) or _FILE_NAME.fullmatch(text))  # noqa: PTH110 (Path raises on long text)


def _checked(defaults: PanelKeywords, profile: Profile | None, matching: Matching) -> dict[str, Any]:
    """The defaults as a panel holds them. A profile of ratings implies their scale."""
    if unknown := sorted(defaults.keys() - SETTINGS.keys()):
        raise UsageError("is not a known setting", field=unknown[0])
    given = {name: value for name, value in defaults.items() if value is not None}
    if profile and profile.unit == "ratings":
        given.setdefault("scale", "ordinal")
    if not given:
        return {}
    try:
        panel = RecordedPanel.parse({"answers": [""], **given})
        matching.candidates(panel)
    except InputError as error:
        raise error.recast(UsageError) from None
    return {name: value for name in given if (value := getattr(panel, name)) != ()}


def _name_of(function: Callable[..., object]) -> str:
    """A user's function by its name, and by its source where that can be had."""
    name = getattr(function, "__qualname__", type(function).__name__)
    with suppress(OSError, TypeError):
        return f"{name} ({fingerprint(getsource(function))[:8]})"
    return name


def _require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"should be one of {', '.join(allowed)}, not {value!r}", field=name)
