"""The fixed words of moot's contracts. Free of heavy imports, so that the command line can name them at once."""

from typing import Literal

Strategy = Literal["independent_vote", "majority_vote", "weighted_vote", "llm_judge"]
Match = Literal["meaning", "rules", "exact", "overlap"]
VERBATIM_MATCHES = ("exact", "overlap")
"""Those that take each reply whole, and read no answer out of it."""
ScaleKind = Literal["ordinal"]
Unit = Literal["answers", "fields", "ratings"]
Status = Literal["decided", "tie", "no_quorum"]
Risk = Literal["low", "medium", "high"]
Decision = Literal["accept", "verify", "escalate"]
EngineName = Literal["deterministic", "llm"]
BallotStatus = Literal[
    "voted", "empty", "refused", "truncated", "unreadable", "failed", "timed_out", "not_asked", "cancelled"
]
ReadBy = Literal["structure", "marker", "inference", "llm"]
SeatFailure = Literal["refused", "truncated", "unreadable", "failed", "timed_out", "not_asked", "cancelled"]
ValueType = Literal[
    "choice",
    "yes_no",
    "number",
    "quantity",
    "date",
    "time",
    "version",
    "identifier",
    "structured",
    "expression",
    "phrase",
    "prose",
]

Standing = Literal["agreed", "disputed", "lone"]
Severity = Literal["nit", "low", "medium", "high", "critical"]

SEVERITY_ORDER: dict[Severity, int] = {"nit": 0, "low": 1, "medium": 2, "high": 3, "critical": 4}
RISK_ORDER: dict[Risk, int] = {"low": 0, "medium": 1, "high": 2}
