"""A bound on the error of accepted answers."""

from pydantic import Field

from moot.types.base import Frozen


class CertificateBound(Frozen):
    """What a certificate accepts for one way of asking: all seats, or stopping early.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> bound = moot.fit(history, max_error=0.01).certificate.all_seats
    >>> bound.threshold is None  # Forty labels are too few to show an error under 1%.
    True
    """

    threshold: float | None = Field(ge=0, le=1)
    """Answers with at least this confidence are accepted. None where the bound was not earned."""
    accepted: int = 0
    """How many of the certificate's rows the threshold accepts."""
    wrong: int = 0
    """How many of the accepted rows were wrong."""
    why_not: str | None = None
    """Why the bound was not earned."""
    labels_needed: int | None = None
    """Where it was not: how many random labels to plan for, in all. None if more are unlikely to earn it."""
    within_reach: float | None = None
    """Where it was not: about the tightest bound that the present labels prove."""


class Certificate(Frozen):
    """A bound on how often an accepted answer is wrong, on tasks like those of the history.

    >>> history = [{"expected": n, "answers": [n, n, n + n % 2]} for n in range(200)]
    >>> certificate = moot.fit(history, max_error=0.1).certificate
    >>> certificate.max_error, certificate.all_seats.wrong
    (0.1, 0)
    """

    max_error: float = Field(gt=0, lt=1)
    """The largest share of accepted answers that may be wrong."""
    level: float = 0.95
    """The statistical confidence with which the bound holds."""
    rows: int
    """The number of labelled panels that were set aside to test the bound."""
    all_seats: CertificateBound
    """The bound when every seat is asked."""
    early_stop: CertificateBound
    """The bound when asking stops early."""
    may_be_absent: tuple[str, ...] = ()
    """The agents that often missed tasks, so that a panel without them is still covered."""
    fewest_seats: int = 1
    """The smallest panel that is covered."""
    needed_signals: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The signals in use that nearly every panel had, each with the agents that nearly always gave it."""
    most_agreement: float = 1.0
    """The largest share of the votes for one answer that is covered. Under 1 if no labelled panel was unanimous."""
    suspended: str | None = None
    """How later outcomes contradicted it. Nothing is accepted under a suspended certificate."""

    @property
    def is_earned(self) -> bool:
        """Whether the bound was proved for either way of asking."""
        return self.all_seats.threshold is not None or self.early_stop.threshold is not None


def written_bound(max_error: float) -> str:
    """As a percentage, with no more digits than the user gave, such as 10% or 12.25%."""
    return f"{100 * max_error:.4g}%"
