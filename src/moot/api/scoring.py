"""`moot.score` and `moot.Scorer`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from moot.api.engines import chat_model, local_entailer, symbolic_comparer
from moot.errors import InputError, UsageError
from moot.matching.grouping import Matching, group
from moot.reading.own_reader import path_reader
from moot.tally.consensus import tally
from moot.tally.review import reviewed
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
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
    ) -> None:
        _require_one_of("strategy", strategy, get_args(Strategy))
        _require_one_of("match", match, get_args(Match))
        if quorum is not None and (not isinstance(quorum, int) or quorum < 1):
            raise UsageError(f"quorum: should be a whole number of at least 1, not {quorum!r}")
        if answer_path and reader:
            raise UsageError("give either an answer path or a reader, not both")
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

    def with_defaults(self, panel: RecordedPanel) -> RecordedPanel:
        """The panel, with these settings wherever it has none of its own."""
        return panel.model_copy(update={"quorum": self.quorum}) if self.quorum and not panel.quorum else panel

    def score(self, panel: RecordedPanel) -> Consensus:
        panel = self.with_defaults(panel)
        consensus = tally(group(panel, self.matching), strategy=self.strategy, quorum=panel.quorum, id=panel.id)
        return reviewed(consensus, panel.task, self.matching.chat) if self.matching.chat else consensus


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


def _require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{name}: should be one of {', '.join(allowed)}, not {value!r}")
