"""An output to be judged, the verdict on it, and a panel settled by evidence."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import model_validator

from moot.types.base import Frozen, respell_keys
from moot.types.checks import Checks
from moot.types.consensus import Consensus
from moot.types.fields import EvidenceTexts, Names, Output, TaskText, Text
from moot.types.vocabulary import Decision, EngineName

ClaimStatus = Literal["supported", "contradicted", "unsupported"]
VerdictLabel = Literal["pass", "retry", "fail"]
ErrorType = Literal[
    "none",
    "contradicted_claim",
    "unsupported_claim",
    "conflicting_evidence",
    "cannot_verify",
    "empty_output",
    "off_task",
    "invalid_json",
    "missing_field",
    "sum_mismatch",
    "schema_violation",
    "criterion_unmet",
    "criterion_unchecked",
]


class Submission(Frozen):
    """One agent's output, and what to hold it against."""

    id: Text | int | None = None
    task: TaskText = ""
    agent_output: Output
    evidence: EvidenceTexts = ()
    criteria: Names = ()
    checks: Checks = ()

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, data: Any) -> Any:
        synonyms = {"output": "agent_output", "question": "task"}
        return respell_keys(data, tuple(cls.model_fields), synonyms) if isinstance(data, Mapping) else data


class Claim(Frozen):
    text: str
    status: ClaimStatus
    score: float
    """From 0 to 1; a supported claim has at least 0.5."""
    reason: str
    basis: Literal["evidence", "calculation", "llm"] | None = None
    """What decided it. None where there was nothing to go by."""
    quote: str | None = None
    """The evidence that decided it; for an unsupported claim, the closest that was found."""
    source: int | None = None
    """The index of the quote's item in `evidence`."""
    start: int | None = None
    """The quote's offset in that item, in characters. None for a field of JSON evidence."""
    error_type: ErrorType = "none"


class CheckResult(Frozen):
    type: str
    """The check's type, or `criterion`."""
    passed: bool | None
    """None where it could not be checked."""
    detail: str
    error_type: ErrorType = "none"


class NextStep(Frozen):
    action: Literal["pass", "retry", "escalate"]
    error_type: ErrorType
    hint: str


class Verdict(Frozen):
    id: str | int | None = None
    verdict: VerdictLabel
    score: float
    """The weakest claim's score, or 0 where something else stands in the way."""
    reasons: tuple[str, ...]
    claims: tuple[Claim, ...]
    checks: tuple[CheckResult, ...]
    criteria: tuple[CheckResult, ...]
    next_step: NextStep
    engine: EngineName


class Settlement(Frozen):
    id: str | int | None = None
    answer: Any
    """The final answer alone, which is what was checked; None where nothing is settled."""
    reply: Any
    """The whole of a reply that gave it. Whatever else that says is unchecked."""
    decision: Decision
    overruled: bool
    """Whether the evidence put aside the vote's winner for another answer."""
    reasons: tuple[str, ...]
    consensus: Consensus
    verdict: Verdict | None
    """On the settled answer, or else on the vote's leader. None where nothing was checked."""
