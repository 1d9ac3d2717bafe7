"""The public functions, and the one place that wires models into the core."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from moot.errors import InputError, UsageError
from moot.matching.grouping import Matching, group
from moot.models.entailment import LocalEntailer
from moot.reading.own_reader import path_reader
from moot.tally.consensus import tally
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.protocols import Entailer, ExpressionComparer, Matcher, Reader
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
        self.matching = Matching(
            match=match,
            reader=path_reader(answer_path) if answer_path else reader,
            matcher=matcher,
            entailer=_entailer(entailment_model or os.environ.get("MOOT_ENTAILMENT_MODEL") or None),
            symbolic=_symbolic_comparer() if symbolic else None,
        )

    def score(self, panel: RecordedPanel) -> Consensus:
        quorum = panel.quorum or self.quorum
        return tally(group(panel, self.matching), strategy=self.strategy, quorum=quorum, id=panel.id)


def score(
    task: str | None, answers: Iterable[Any], *, options: Sequence[str] = (), **settings: Unpack[ScoreSettings]
) -> Consensus:
    """The consensus of several agents' replies to one task.

    An answer is a bare reply, an `Answer`, or a mapping with `output` and any of `agent_id`, `model`, `sources`,
    `saw` and `weight`.
    """
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError("answers: should be a list")
    return Scorer(**settings).score(RecordedPanel.parse({"task": task, "answers": list(answers), "options": options}))


def _require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{name}: should be one of {', '.join(allowed)}, not {value!r}")


@cache
def _entailer(source: str | Path | None) -> Entailer:
    return LocalEntailer(source)


@cache
def _symbolic_comparer() -> ExpressionComparer:
    from moot.models.symbolic import SymbolicComparer

    return SymbolicComparer()
