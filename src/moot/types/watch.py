"""What later traffic says of a profile and its certificate."""

from typing import Literal

from moot.types.base import Frozen
from moot.types.profile import Estimate, HabitKind

CertificateState = Literal["holds", "doubtful", "unchecked", "suspended", "none"]


class Shift(Frozen):
    """A habit of the panel, or of one agent, that has changed by more than chance explains.

    >>> profile = moot.fit([{"answers": [n, n, n]} for n in range(100)])
    >>> shift = moot.watch(profile, [{"answers": [n, n, None]} for n in range(100)]).shifts[0]
    >>> shift.of, shift.agent_id, shift.before, shift.now
    ('silence', 'agent-3', 0.0, 1.0)
    """

    of: HabitKind
    """Which habit it is."""
    agent_id: str | None
    """Whose it is. None for the whole panel's."""
    before: float
    """Its share when the profile was fitted; or, where the profile does not say, in the older half of the history."""
    now: float
    """Its share in the latest panels."""
    text: str
    """The same as a sentence."""


class AgentRecord(Frozen):
    """How one agent did in the history that was watched.

    >>> history = [{"expected": n, "answers": [n, n, n + n % 2]} for n in range(40)]
    >>> record = moot.watch(moot.fit(history), history).agents[-1]
    >>> record.agent_id, record.dissent, record.accuracy
    ('agent-3', 0.5, 0.5)
    """

    agent_id: str
    """The agent's id."""
    asked: int
    """The number of panels on which it was asked."""
    silence: float
    """The share of those on which it cast no vote."""
    dissent: float | None
    """The share of its votes that a larger group opposed. None where it cast none."""
    labelled: int
    """The number of its votes that have a label."""
    accuracy: float | None
    """The share of those that were right."""


class Watch(Frozen):
    """Whether a certificate still holds, and whether the panel still behaves as it did.

    >>> profile = moot.fit([{"expected": n, "answers": [n, n, n]} for n in range(200)], max_error=0.1)
    >>> moot.watch(profile, [{"expected": n + n % 2, "answers": [n, n, n]} for n in range(100)]).certificate
    'suspended'
    """

    certificate: CertificateState
    """`doubtful`: its error looks too high. `unchecked`: too few outcomes are known. `none`: none was earned."""
    reason: str
    """Why, in a sentence."""
    suspension: str | None = None
    """Where it is suspended, the outcomes that contradicted it."""
    max_error: float | None = None
    """The certificate's bound."""
    accepted: int = 0
    """The number of answers that were accepted under it."""
    reported: int = 0
    """How many of those have an outcome."""
    wrong: int = 0
    """How many of those were wrong."""
    sampled: int = 0
    """How many of the outcomes are a random sample."""
    observed_error: Estimate | None = None
    """The share of that sample that was wrong."""
    panels: int = 0
    """The number of panels that `shifts` and `agents` rest on."""
    shifts: tuple[Shift, ...] = ()
    """The habits that have changed. They suspend nothing."""
    agents: tuple[AgentRecord, ...] = ()
    """Each agent's record, the most accurate first."""
