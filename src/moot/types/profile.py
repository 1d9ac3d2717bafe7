"""What moot has learned of a panel's agents, and its file format."""

import hashlib
import json
import os
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from moot.disk import replacing
from moot.errors import InputError, UsageError
from moot.types.base import Frozen
from moot.types.certificate import Certificate
from moot.types.vocabulary import Unit

FORMAT = "moot-profile"
VERSION = 2
"""Version 2 added signals, habits and suspension. A file of version 1 is read as one without any."""
HabitKind = Literal["agreement", "opening", "dissent", "silence"]


class RatingLine(Frozen):
    """How one judge's ratings lie against the true ones, as a straight line.

    >>> history = [{"expected": n, "answers": [n, n, n - 1]} for n in (2, 3, 4, 5) * 10]
    >>> agents = moot.fit(history, scale="ordinal").agents
    >>> max(agents, key=lambda agent: agent.rating.harshness).agent_id
    'agent-3'
    """

    harshness: float
    """How far below the truth the judge rates an item whose true rating is `centre`."""
    stretch: float = Field(gt=0)
    """How far the judge's rating moves for each point of the true one."""
    centre: float
    """The rating at which `harshness` is measured."""


class SignalCurve(Frozen):
    """How one signal bears on the weight of one agent's answers: straight lines through a few points.

    >>> moot.SignalCurve(values=(-2.0, 0.0), shifts=(-0.5, 0.0)).shifts
    (-0.5, 0.0)
    """

    values: tuple[float, ...] = Field(min_length=2)
    """Quantiles of what the agent gave, rising."""
    shifts: tuple[float, ...]
    """For each value, how far it moves the weight. The agent's median has 0."""

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if len(self.shifts) != len(self.values) or list(self.values) != sorted(set(self.values)):
            raise ValueError("should have rising values, and a shift for each")
        return self


class AgentProfile(Frozen):
    """What a profile has learned of one agent.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> first = moot.fit(history).agents[0]
    >>> first.agent_id, first.accuracy, first.tasks
    ('agent-1', 1.0, 40)
    """

    agent_id: str
    """The agent's id in the history."""
    model: str | None = None
    """The agent's model. Under another model, the agent counts as new."""
    weight: float = Field(gt=0)
    """What the agent's vote counts for."""
    accuracy: float = Field(ge=0, le=1)
    """The share of the agent's votes that were right; an estimate where there were no labels."""
    tasks: int = Field(ge=0)
    """The number of tasks that the agent was fitted on."""
    cost: float | None = Field(default=None, ge=0)
    """What a call to the agent costs, where the history gives costs."""
    echo_of: str | None = None
    """The agent that this one mostly repeats."""
    field_weights: dict[str, float] = Field(default_factory=dict)
    """The agent's weight on each field of a record, by path, with `*` for any item of a list."""
    rating: RatingLine | None = None
    """For ratings, how the agent's lie against the true ones."""
    signals: dict[str, SignalCurve] = Field(default_factory=dict)
    """By name, the signals that tell when it is right."""


class Calibrator(NamedTuple):
    """The coefficients of a logistic model, from the shape of a weighted vote to the chance that its leader is right.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.fit(history).weighing.all_seats.log_odds > 0
    True
    """

    intercept: float
    """The constant term."""
    log_odds: float
    """The coefficient of the leader's log odds before calibration."""
    share: float
    """The coefficient of the leader's share of the available weight."""
    margin: float
    """The coefficient of the leader's lead over the runner-up, as a share of that weight."""
    heads: float
    """The coefficient of the leader's share of the seats."""


class Weighing(Frozen):
    """The fitted model of a vote, apart from the agents' own weights.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.fit(history).weighing.usual_seats
    3.0
    """

    none_right: float
    """The score of the outcome that no cluster is right."""
    usual_weight: float = Field(gt=0)
    """The median total weight of a panel in the history."""
    usual_seats: float = Field(gt=0)
    """The usual number of seats of a panel in the history."""
    new_agent_weight: float = Field(gt=0)
    """The weight of an agent that the profile does not know."""
    stop_margin: float = Field(gt=0, le=1)
    """Asking stops once the lead exceeds this share of the weight not yet asked."""
    all_seats: Calibrator | None = None
    """What calibrates the confidence when every seat was asked. None with too few labels."""
    early_stop: Calibrator | None = None
    """What calibrates the confidence after an early stop. None with too few labels."""
    signal_doubt: float = Field(default=0, ge=0, le=1)
    """The share of its log-odds that a leader loses when its answers lack all their signals."""


class Estimate(Frozen):
    """A share, with its 95% Wilson interval.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> accuracy = moot.fit(history).report.majority
    >>> accuracy.value, round(accuracy.low, 2), round(accuracy.high, 2)
    (0.5, 0.35, 0.65)
    """

    value: float
    """The share that was measured, from 0 to 1."""
    low: float
    """The lower end of the interval."""
    high: float
    """The upper end of the interval."""


class Habit(Frozen):
    """How often a panel, or one of its agents, behaves in some way. It takes no labels to measure.

    >>> history = [{"answers": [n, n, n + n % 2]} for n in range(40)]
    >>> [(habit.agent_id, habit.share) for habit in moot.fit(history).habits if habit.of == "dissent"][-1]
    ('agent-3', 0.5)
    """

    of: HabitKind
    """`agreement` among all seats, `opening` agreement of the first two asked, or an agent's `dissent` or `silence`."""
    agent_id: str | None = None
    """Whose it is. None for the whole panel's."""
    share: float
    """How often, from 0 to 1."""
    spread: float
    """Its standard deviation from panel to panel."""
    panels: int
    """The number of panels that it was measured on."""


class FitReport(Frozen):
    """How a profile did on rows that it had not seen, by five-fold cross-validation.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> report = moot.fit(history).report
    >>> report.labelled, report.moot.value, report.majority.value
    (40, 1.0, 0.5)
    """

    panels: int
    """The number of panels that were learned from."""
    labelled: int
    """The number of those that say what was right."""
    findings: tuple[str, ...] = ()
    """What stood out, in sentences."""
    moot: Estimate | None = None
    """The accuracy with the profile. None with too few labels, like the three that follow."""
    majority: Estimate | None = None
    """The accuracy of a plain majority."""
    best_agent: Estimate | None = None
    """The accuracy of the best agent alone."""
    stopped_early: Estimate | None = None
    """The accuracy with the profile, when asking stops early."""
    calls_saved: float
    """The share of calls that stopping early saves."""
    cost_saved: float | None = None
    """The share of the cost that stopping early saves. None where costs are unknown."""


class Profile(Frozen):
    """What `moot.fit` has learned of a panel's agents: their weights, an asking order and a calibrated confidence.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.fit(history).save("profile.json")
    >>> moot.score("How many parcels?", ["7", "8", "8"], profile=moot.Profile.load("profile.json")).value
    '7'
    """

    agents: tuple[AgentProfile, ...] = Field(min_length=1)
    """The agents, in the order in which to ask them."""
    basis: Literal["labels", "agreement"]
    """Whether the weights were learned from labels, or estimated from agreement."""
    unit: Unit = "answers"
    """What was voted on."""
    weighing: Weighing
    """The rest of the fitted model."""
    blind: bool
    """Whether no agent in the history saw another's answer."""
    matching: dict[str, str]
    """The settings by which the history was read."""
    certificate: Certificate | None = None
    """The bound on the error of accepted answers. None unless `max_error` was given."""
    report: FitReport
    """How the profile did on held-out panels."""
    habits: tuple[Habit, ...] = ()
    """How the panel behaved in the history, for `moot.watch` to compare with."""

    @property
    def certificate_id(self) -> str | None:
        """What tells its certificate from others, suspended or not. None where none was earned."""
        if not (self.certificate and self.certificate.is_earned):
            return None
        proof = self.certificate.model_dump(mode="json", include={"max_error", "rows"})
        bounds = [(each.threshold, each.accepted) for each in (self.certificate.all_seats, self.certificate.early_stop)]
        return _digest([proof, bounds, [agent.weight for agent in self.agents]])[:32]

    def suspend(self, reason: str) -> Self:
        """Copy the profile with its certificate suspended, so that it accepts nothing.

        Args:
            reason: What results then give as the cause.

        Returns:
            The copy.

        Raises:
            UsageError: The profile has no certificate.
        """
        if self.certificate is None:
            raise UsageError("the profile has no certificate to suspend")
        return self.model_copy(update={"certificate": self.certificate.model_copy(update={"suspended": reason})})

    def to_json(self) -> str:
        """Return the text of the profile's file, with its format version and checksum."""
        content = self.model_dump(mode="json")
        return (
            json.dumps({"format": FORMAT, "version": VERSION, "sha256": _digest(content), **content}, indent=1) + "\n"
        )

    @classmethod
    def from_json(cls, text: str | bytes, *, name: str = "the profile") -> Self:
        """Read a profile from the text of its file.

        Args:
            text: What `to_json` gave.
            name: What error messages call the profile.

        Returns:
            The profile.

        Raises:
            UsageError: The text is no profile, is damaged or edited, or is in a newer format.
        """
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
        """Write the profile to a file, which appears whole or not at all.

        Args:
            path: The file to write or replace.

        Raises:
            UsageError: The file cannot be written.
        """
        with replacing(path) as stream:
            stream.write(self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a profile from a file.

        Args:
            path: A file that `save` or `moot fit` wrote.

        Returns:
            The profile.

        Raises:
            UsageError: The file cannot be read, is damaged or edited, or is in a newer format.
        """
        try:
            return cls.from_json(Path(path).read_bytes(), name=f"the profile {path}")
        except OSError as error:
            raise UsageError(f"cannot read the profile {path}: {error.strerror}") from None


def _digest(content: object) -> str:
    """A checksum of the content alone, so that a formatter may change spacing and key order, or write 1.0 as 1."""
    floats = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(floats, sort_keys=True).encode()).hexdigest()
