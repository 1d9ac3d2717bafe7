"""What moot has learned of a panel's agents, and its file format."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from moot.disk import replacing
from moot.errors import InputError, UsageError
from moot.types.base import Frozen
from moot.types.vocabulary import Unit

FORMAT = "moot-profile"
VERSION = 2
"""Version 2 added signals. A file of version 1 is read as one without any."""


class RatingLine(Frozen):
    """How a judge's ratings lie against true ones."""

    harshness: float
    """How far below the truth it rates an item of the `centre` rating."""
    stretch: float = Field(gt=0)
    centre: float


class SignalCurve(Frozen):
    """How one signal bears on the weight of one agent's answers: straight lines through a few points."""

    values: tuple[float, ...] = Field(min_length=2)
    """Quantiles of what the agent gave, rising."""
    shifts: tuple[float, ...]
    """For each value, how far it moves the weight. The agent's median has 0."""

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if len(self.shifts) != len(self.values) or list(self.values) != sorted(set(self.values)):
            raise ValueError("should have rising values, and a shift for each")
        return self


class Agent(Frozen):
    agent_id: str
    model: str | None = None
    weight: float = Field(gt=0)
    accuracy: float = Field(ge=0, le=1)
    """The share of its votes that were right; an estimate where there were no labels."""
    tasks: int = Field(ge=0)
    cost: float | None = Field(default=None, ge=0)
    echo_of: str | None = None
    """The agent that it mostly repeats."""
    field_weights: dict[str, float] = Field(default_factory=dict)
    """Its weight on each field of a record, by path, with `*` for any item of a list."""
    rating: RatingLine | None = None
    signals: dict[str, SignalCurve] = Field(default_factory=dict)
    """By name, the signals that tell when it is right."""


class Calibrator(NamedTuple):
    """A logistic model from the shape of a weighted vote to the probability that its leader is right."""

    intercept: float
    log_odds: float
    share: float
    margin: float
    heads: float


class Weighing(Frozen):
    """The fitted model of a vote, apart from the agents' own weights."""

    none_right: float
    """The score of the outcome that no cluster is right."""
    usual_weight: float = Field(gt=0)
    usual_seats: float = Field(gt=0)
    new_agent_weight: float = Field(gt=0)
    stop_margin: float = Field(gt=0, le=1)
    """Asking stops once the lead exceeds this share of the weight not yet asked."""
    all_seats: Calibrator | None = None
    early_stop: Calibrator | None = None
    signal_doubt: float = Field(default=0, ge=0, le=1)
    """The share of its log-odds that a leader loses when its answers lack all their signals."""


class Bound(Frozen):
    """The certificate for one way of asking."""

    threshold: float | None = Field(ge=0, le=1)
    """Answers with at least this confidence are accepted. None where the bound was not earned."""
    accepted: int = 0
    wrong: int = 0
    """Of the certificate's rows, how many that accepts, and how many of those were wrong."""
    why_not: str | None = None


class Certificate(Frozen):
    max_error: float = Field(gt=0, lt=1)
    level: float = 0.95
    rows: int
    all_seats: Bound
    early_stop: Bound
    may_be_absent: tuple[str, ...] = ()
    """The agents that often missed tasks, so that a panel without them is still covered."""
    fewest_seats: int = 1
    needed_signals: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The signals in use that nearly every panel had, each with the agents that nearly always gave it."""


class Estimate(Frozen):
    """A share, with its 95% Wilson interval."""

    value: float
    low: float
    high: float


class FitReport(Frozen):
    """How the profile did on rows that it had not seen, by five-fold cross-validation."""

    panels: int
    labelled: int
    findings: tuple[str, ...] = ()
    moot: Estimate | None = None
    majority: Estimate | None = None
    best_agent: Estimate | None = None
    stopped_early: Estimate | None = None
    calls_saved: float
    cost_saved: float | None = None


class Profile(Frozen):
    agents: tuple[Agent, ...] = Field(min_length=1)
    """In the order in which to ask them."""
    basis: Literal["labels", "agreement"]
    unit: Unit = "answers"
    """What was voted on."""
    weighing: Weighing
    blind: bool
    """Whether no agent in the history saw another's answer."""
    matching: dict[str, str]
    """The settings by which the history was read."""
    certificate: Certificate | None = None
    report: FitReport

    def to_json(self) -> str:
        content = self.model_dump(mode="json")
        return (
            json.dumps({"format": FORMAT, "version": VERSION, "sha256": _digest(content), **content}, indent=1) + "\n"
        )

    @classmethod
    def from_json(cls, text: str | bytes, *, name: str = "the profile") -> Self:
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{name} is damaged, or no profile: it is not JSON ({error})") from None
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            raise UsageError(f"{name} is not a moot profile; make one with `moot fit`")
        version, digest = content.pop("version", None), content.pop("sha256", None)
        if isinstance(version, int) and version > VERSION:
            raise UsageError(
                f"{name} has format version {version}, newer than the {VERSION} of this moot; upgrade moot"
            )
        try:
            profile = cls.parse(content)
        except InputError as error:
            raise UsageError(f"{name} is damaged ({error}); fit it again") from None
        if version not in range(1, VERSION + 1) or digest != _digest(content):
            raise UsageError(f"{name} is damaged or was edited: its checksum does not match; fit it again")
        return profile

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as stream:
            stream.write(self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_json(Path(path).read_bytes(), name=f"the profile {path}")
        except OSError as error:
            raise UsageError(f"cannot read the profile {path}: {error.strerror}") from None


def _digest(content: Any) -> str:
    """Of the content alone, so that a formatter may change spacing and key order, or write 1.0 as 1."""
    floats = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(floats, sort_keys=True).encode()).hexdigest()
