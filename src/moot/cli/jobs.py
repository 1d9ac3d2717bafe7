"""What `score`, `judge` and `settle` do to one item, in a form that can be sent to another process."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, BinaryIO, ClassVar, NamedTuple

from moot.api.scoring import Scorer
from moot.cli.flags import InputFlags, MatchFlags, ModelFlags, PanelFlags, TallyFlags
from moot.cli.gist import Gist, gist_of
from moot.cli.runner import attempt, json_line
from moot.cli.shell import ExitStatus
from moot.engine import method
from moot.errors import UsageError
from moot.files import Item
from moot.files.panels import as_panel, read_panel_data
from moot.files.results import COLUMNS, SETTLEMENT_COLUMNS, VERDICT_COLUMNS
from moot.fingerprint import fingerprint
from moot.kinds.base import Kind
from moot.types.base import Frozen
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.verdict import Settlement, Submission, Verdict
from moot.types.vocabulary import RISK_ORDER, Risk
from moot.user_code import source_of
from moot.version import __version__

_SETTINGS_IN_THE_ENVIRONMENT = ("MOOT_ENTAILMENT_MODEL", "MOOT_LLM", "MOOT_LLM_BASE_URL", "MOOT_LLM_FALLBACK")


class Done(NamedTuple):
    json: str
    status: int
    gist: Item[Gist] | None = None
    """None for an error, and for a result that was read back from an earlier run."""


@dataclass(kw_only=True)
class Job(ABC):
    """The work on one item. A job holds only flags, from which each process makes its own models and keys."""

    result_type: ClassVar[type[Frozen]]
    view: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    models: ModelFlags
    origin: str = field(default_factory=lambda: _installation())

    @abstractmethod
    def read(self, stream: BinaryIO) -> Iterator[Item[object]]: ...

    @abstractmethod
    def parse(self, data: object) -> Frozen: ...

    @abstractmethod
    def prepare(self) -> Callable[[Any], Any]: ...

    @abstractmethod
    def passes(self, result: Any) -> bool: ...

    @cached_property
    def work(self) -> Callable[[Any], Any]:
        if self.origin != _installation():
            names = ", ".join(_SETTINGS_IN_THE_ENVIRONMENT)
            raise UsageError(f"a worker has another version of moot, or differs in one of {names}")
        return self.prepare()

    @property
    def digest(self) -> str:
        return fingerprint(self)

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __call__(self, item: Item[object]) -> Done:
        result = attempt(self.work, item.then(self.parse))
        if result.data is None:
            return Done(json_line(result), ExitStatus.ITEMS_FAILED)
        status = ExitStatus.DONE if self.passes(result.data) else ExitStatus.GATE_FAILED
        return Done(json_line(result), status, result.then(gist_of))


@dataclass(kw_only=True)
class _PanelJob(Job):
    panels: PanelFlags
    matching: MatchFlags
    tally: TallyFlags
    reading: InputFlags
    profile: Profile | None = None
    """Read once, so that workers need not see its file."""

    def __post_init__(self) -> None:
        self.profile = Profile.load(self.tally.profile) if self.tally.profile else None

    def read(self, stream: BinaryIO) -> Iterator[Item[object]]:
        return read_panel_data(stream, self.reading.settings(self.panels))

    def parse(self, data: object) -> RecordedPanel:
        return as_panel(data)

    @property
    def digest(self) -> str:
        settings = self.matching.settings() | self.panels.settings()
        sources = [
            source_of(setting) for setting in settings.values() if callable(setting) or isinstance(setting, Kind)
        ]
        return fingerprint(self, *sources)

    def scorer(self) -> Scorer:
        settings = self.panels.settings() | self.matching.settings() | self.tally.settings()
        return Scorer(**(settings | self.models.settings() | {"profile": self.profile}))


@dataclass(kw_only=True)
class ScoreJob(_PanelJob):
    result_type, view, columns = Consensus, "consensus_view", COLUMNS
    fail_on_risk: Risk | None

    def prepare(self) -> Callable[[RecordedPanel], Consensus]:
        return self.scorer().score

    def passes(self, result: Consensus) -> bool:
        is_too_risky = self.fail_on_risk and RISK_ORDER[result.false_consensus_risk] >= RISK_ORDER[self.fail_on_risk]
        return not (result.stops_the_pipeline or is_too_risky)


@dataclass(kw_only=True)
class SettleJob(_PanelJob):
    result_type, view, columns = Settlement, "settlement_view", SETTLEMENT_COLUMNS
    trust_low_risk: bool
    gate: bool

    def prepare(self) -> Callable[[RecordedPanel], Settlement]:
        from moot.api.judging import settle_panel

        return partial(settle_panel, scorer=self.scorer(), trust_low_risk=self.trust_low_risk)

    def passes(self, result: Settlement) -> bool:
        is_gated = self.gate or result.consensus.passed is not None or result.consensus.vetoed_by
        return result.decision == "accept" or not is_gated


@dataclass(kw_only=True)
class JudgeJob(Job):
    result_type, view, columns = Verdict, "verdict_view", VERDICT_COLUMNS
    reading: InputFlags
    gate: bool

    def read(self, stream: BinaryIO) -> Iterator[Item[object]]:
        from moot.files.submissions import read_submissions

        return read_submissions(stream, self.reading.settings())

    def parse(self, data: object) -> Submission:
        return Submission.parse(data)

    def prepare(self) -> Callable[[Submission], Verdict]:
        from moot.api.judging import examiner

        return examiner(llm=self.models.chat(), entailment_model=self.models.entailment_model).judge

    def passes(self, result: Verdict) -> bool:
        return not self.gate or result.verdict == "pass"


def _installation() -> str:
    """What bears on results besides the flags."""
    return fingerprint(
        __version__, method.VERSION, *(os.environ.get(name, "") for name in _SETTINGS_IN_THE_ENVIRONMENT)
    )
