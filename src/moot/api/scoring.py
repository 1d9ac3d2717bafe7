"""`moot.score` and `moot.Scorer`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, get_args, overload

from moot.api.engines import chat_model, local_entailer, symbolic_comparer
from moot.errors import InputError, UsageError
from moot.judging.recount import recounted
from moot.matching.grouping import Matching
from moot.profile.deciding import Decider
from moot.profile.poll import Poll
from moot.profile.weighing import Roster
from moot.reading.own_reader import path_reader
from moot.tally.review import reviewed
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.protocols import Chat, Matcher, Reader
from moot.types.vocabulary import Match, Risk, ScaleKind, Strategy

if TYPE_CHECKING:
    from moot.api.results import Results


class PanelDefaults(TypedDict, total=False):
    """Fields of a panel, for panels that do not set them."""

    options: Sequence[Any]
    quorum: int | None
    require: Any
    veto: Any
    max_risk: Risk | None
    by_field: bool | None
    align_by: str | Mapping[str, str] | None
    scale: ScaleKind | None
    vote_key: str | None


class ScoreSettings(PanelDefaults, total=False):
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
        **defaults: Unpack[PanelDefaults],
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
        self.entailer = local_entailer(entailment_model)
        self.matching = Matching(
            match=match,
            reader=path_reader(answer_path) if answer_path else reader,
            matcher=matcher,
            entailer=self.entailer,
            symbolic=symbolic_comparer() if symbolic else None,
            chat=chat_model(llm),
        )
        described = {
            "match": match,
            "answer path": answer_path,
            "reader": reader and _name_of(reader),
            "matcher": matcher and _name_of(matcher),
            "symbolic": symbolic,
            "entailment model": match == "meaning" and getattr(self.entailer, "source", None),
            "chat model": self.matching.chat and repr(self.matching.chat),
        }
        learned = profile if isinstance(profile, Profile | None) else Profile.load(profile)
        judge = self.matching.chat if strategy == "llm_judge" else None
        if strategy == "llm_judge":
            if judge is None:
                raise UsageError("the strategy llm_judge takes a chat model; name one with --llm")
            strategy = "independent_vote"
        if (match, strategy) == ("overlap", "independent_vote"):
            strategy = "majority_vote"  # The published rule counts heads.
        settings = {name: str(value) for name, value in described.items() if value}
        self.decider = Decider(self.matching, strategy, Roster(learned) if learned else None, settings, judge)
        self._defaults = _checked(defaults, learned)

    def with_defaults(self, panel: RecordedPanel) -> RecordedPanel:
        """The panel, with these settings where it has none of its own. Vetoes add up; the stricter risk holds."""
        update = {name: value for name, value in self._defaults.items() if getattr(panel, name) in (None, ())}
        if "veto" in self._defaults:
            update["veto"] = (*panel.veto, *(value for value in self._defaults["veto"] if value not in panel.veto))
        if "require" in self._defaults and panel.require not in (None, self._defaults["require"]):
            raise InputError(
                f"require: is {panel.require!r} on the panel, but {self._defaults['require']!r} was asked for"
            )
        if "max_risk" in self._defaults and panel.max_risk:
            update["max_risk"] = min(panel.max_risk, self._defaults["max_risk"], key=get_args(Risk).index)
        return panel.model_copy(update=update) if update else panel

    def score(self, panel: RecordedPanel) -> Consensus:
        return self.score_by(self.decider, self.with_defaults(panel))

    def score_by(self, decider: Decider, panel: RecordedPanel) -> Consensus:
        consensus = recounted(decider.decide(panel, stop_early=self.stop_early), panel.task)
        chat = self.matching.chat
        return reviewed(consensus, panel, chat, certified=self.decider.certified) if chat else consensus

    def score_all(self, panels: Any, *, agents: Sequence[str] = ()) -> "Results":
        """Score a list of panels, a frame or a file. `agents` names the agents' columns in a wide table."""
        from moot.api.results import Results
        from moot.api.sources import in_own_terms, panels_in
        from moot.files.frames import frame_library, is_frame

        results = (in_own_terms(item.then(self.score), panels) for item in panels_in(panels, agents))
        return Results(results, frame_library(panels) if is_frame(panels) else None)

    def poll(self, task: str | None, *, agents: Iterable[str] | None = None) -> Poll:
        """Start asking step by step. `agents` are those on hand; by default, all of the profile's."""
        if (roster := self.decider.roster) is None:
            raise UsageError("a poll takes a profile, for its asking order; make one with `moot fit`")
        if isinstance(agents, str):
            raise UsageError("agents: should be a list of names")
        names = dict.fromkeys(agent.agent_id for agent in roster.profile.agents) if agents is None else agents
        return self.decider.poll(
            self.with_defaults(panel_from(task, [{"agent_id": name, "output": None} for name in names]))
        )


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
    scorer = Scorer(**settings)
    return scorer.score_all(task, agents=agents) if answers is None else scorer.score(panel_from(task, answers))


def panel_from(task: str | None, answers: Iterable[Any], **fields: Any) -> RecordedPanel:
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError("answers: should be a list")
    return RecordedPanel.parse({"task": task, "answers": list(answers), **fields})


def _checked(defaults: PanelDefaults, profile: Profile | None) -> dict[str, Any]:
    """The defaults as a panel holds them. A profile of ratings implies their scale."""
    if unknown := sorted(defaults.keys() - PanelDefaults.__optional_keys__):
        raise UsageError(f"{unknown[0]}: is not a known setting")
    given = {name: value for name, value in defaults.items() if value is not None}
    if profile and profile.unit == "ratings":
        given.setdefault("scale", "ordinal")
    if not given:
        return {}
    try:
        panel = RecordedPanel.parse({"answers": [""], **given})
    except InputError as error:
        raise UsageError(str(error)) from None
    return {name: value for name in given if (value := getattr(panel, name)) != ()}


def _name_of(function: object) -> str:
    return getattr(function, "__qualname__", type(function).__name__)


def _require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{name}: should be one of {', '.join(allowed)}, not {value!r}")
