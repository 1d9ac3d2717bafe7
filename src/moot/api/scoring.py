"""`moot.score` and `moot.Scorer`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from moot.api.engines import chat_model, local_entailer, symbolic_comparer
from moot.errors import InputError, UsageError
from moot.matching.grouping import Matching, group
from moot.profile.poll import Poll, replay
from moot.profile.weighing import ByProfile, Roster
from moot.reading.own_reader import path_reader
from moot.tally.basis import Prior
from moot.tally.consensus import tally
from moot.tally.review import reviewed
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.protocols import Chat, Matcher, Reader
from moot.types.vocabulary import Match, Strategy


class ScoreSettings(TypedDict, total=False):
    """The keywords of `Scorer`."""

    strategy: Strategy
    match: Match
    quorum: int | None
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
        quorum: int | None = None,
        answer_path: str | None = None,
        reader: Reader | None = None,
        matcher: Matcher | None = None,
        entailment_model: str | Path | None = None,
        symbolic: bool = False,
        llm: str | Chat | None = None,
        profile: Profile | str | Path | None = None,
        stop_early: bool = False,
    ) -> None:
        _require_one_of("strategy", strategy, get_args(Strategy))
        _require_one_of("match", match, get_args(Match))
        if quorum is not None and (not isinstance(quorum, int) or quorum < 1):
            raise UsageError(f"quorum: should be a whole number of at least 1, not {quorum!r}")
        if answer_path and reader:
            raise UsageError("give either an answer path or a reader, not both")
        if profile is not None and strategy != "independent_vote":
            raise UsageError(f"a profile gives the weights for independent_vote; it cannot be used with {strategy}")
        if stop_early and profile is None:
            raise UsageError("stopping early takes a profile, for its asking order; make one with `moot fit`")
        self.stop_early = stop_early
        # The published overlap rule counts heads.
        self.strategy: Strategy = "majority_vote" if (match, strategy) == ("overlap", "independent_vote") else strategy
        self.quorum = quorum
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
            "quorum": quorum,
            "answer path": answer_path,
            "reader": reader and _name_of(reader),
            "matcher": matcher and _name_of(matcher),
            "symbolic": symbolic,
            "entailment model": match == "meaning" and getattr(self.entailer, "source", None),
            "chat model": self.matching.chat and repr(self.matching.chat),
        }
        self.fingerprint = {name: str(value) for name, value in described.items() if value}
        """The settings that a profile's certificate depends on."""
        self._roster = (
            None if profile is None else Roster(profile if isinstance(profile, Profile) else Profile.load(profile))
        )

    def with_defaults(self, panel: RecordedPanel) -> RecordedPanel:
        """The panel, with these settings wherever it has none of its own."""
        return panel.model_copy(update={"quorum": self.quorum}) if self.quorum and not panel.quorum else panel

    def score(self, panel: RecordedPanel) -> Consensus:
        panel = self.with_defaults(panel)
        if self.stop_early:
            consensus = replay(panel, self._poll(panel))
        else:
            basis = (
                ByProfile(self._roster, panel.answers, changed=self._changed(panel))
                if self._roster
                else Prior(self.strategy)
            )
            consensus = tally(group(panel, self.matching), basis, quorum=panel.quorum, id=panel.id)
        return reviewed(consensus, panel.task, self.matching.chat) if self.matching.chat else consensus

    def poll(self, task: str | None, *, agents: Iterable[str] | None = None, options: Sequence[str] = ()) -> Poll:
        """Start asking step by step. `agents` are those on hand; by default, all of the profile's."""
        if agents is None and self._roster:
            agents = dict.fromkeys(agent.agent_id for agent in self._roster.profile.agents)
        seats = [{"agent_id": agent_id, "output": None} for agent_id in agents or ["none"]]
        return self._poll(self.with_defaults(panel_from(task, seats, options=options)))

    def _poll(self, panel: RecordedPanel) -> Poll:
        if self._roster is None:
            raise UsageError("a poll takes a profile, for its asking order; make one with `moot fit`")
        return Poll(panel, self._roster, self.matching, self._changed(panel))

    def _changed(self, panel: RecordedPanel) -> str | None:
        """The first setting that is not as it was for the profile's fit."""
        fitted = self._roster.profile.matching if self._roster else {}
        now = self.fingerprint | ({"quorum": str(panel.quorum)} if panel.quorum else {})
        for name in sorted(fitted.keys() | now.keys()):
            if fitted.get(name) != now.get(name):
                return f"it was fitted with {name} {fitted.get(name, 'unset')}, not {now.get(name, 'unset')}"
        return None


def score(
    task: str | None, answers: Iterable[Any], *, options: Sequence[str] = (), **settings: Unpack[ScoreSettings]
) -> Consensus:
    """The consensus of several agents' replies to one task.

    An answer is a bare reply, an `Answer`, or a mapping with `output` and any of `agent_id`, `model`, `sources`,
    `saw` and `weight`.
    """
    return Scorer(**settings).score(panel_from(task, answers, options=options))


def panel_from(task: str | None, answers: Iterable[Any], **fields: Any) -> RecordedPanel:
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError("answers: should be a list")
    return RecordedPanel.parse({"task": task, "answers": list(answers), **fields})


def _name_of(function: object) -> str:
    return getattr(function, "__qualname__", type(function).__name__)


def _require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{name}: should be one of {', '.join(allowed)}, not {value!r}")
