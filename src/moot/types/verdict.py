"""An output to be judged, the verdict on it, and a panel settled by evidence."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import model_validator

from moot.types.base import Frozen, respell_keys
from moot.types.checks import Checks
from moot.types.consensus import Consensus
from moot.types.fields import EvidenceTexts, Names, Output, TaskText, Text
from moot.types.points import Point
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
    def _respell(cls, data: object) -> object:
        synonyms = {"output": "agent_output", "question": "task"}
        return respell_keys(data, tuple(cls.model_fields), synonyms) if isinstance(data, Mapping) else data


class Claim(Frozen):
    """One statement of an output, and whether the evidence or a calculation supports it.

    >>> [claim] = moot.judge("What is 17 * 24?", "418").claims
    >>> claim.status, claim.basis
    ('contradicted', 'calculation')
    """

    text: str
    """The statement, as the output put it."""
    status: ClaimStatus
    """`supported`, `contradicted` or `unsupported`."""
    score: float
    """From 0 to 1; a supported claim has at least 0.5."""
    reason: str
    """Why the claim has that status."""
    basis: Literal["evidence", "calculation", "llm"] | None = None
    """What decided the claim. None where there was nothing to go by."""
    quote: str | None = None
    """The evidence that decided the claim; for an unsupported claim, the closest that was found."""
    source: int | None = None
    """The index of the quote's item in `evidence`."""
    start: int | None = None
    """The quote's offset in that item, in characters. None for a field of JSON evidence."""
    error_type: ErrorType = "none"
    """A stable code for what is wrong, or `none`."""


class CheckResult(Frozen):
    """The result of one check or criterion.

    >>> checks = [{"type": "required_fields", "paths": ["total"]}]
    >>> [result] = moot.judge("Extract the bill.", {"vendor": "Acme"}, checks=checks).checks
    >>> result.passed, result.error_type
    (False, 'missing_field')
    """

    type: str
    """The check's type, or `criterion`."""
    passed: bool | None
    """Whether the check holds. None where it could not be run."""
    detail: str
    """What was found, in a sentence."""
    error_type: ErrorType = "none"
    """A stable code for what is wrong, or `none`."""


class NextStep(Frozen):
    """What to do with an output that was judged.

    >>> step = moot.judge("What is 17 * 24?", "418").next_step
    >>> step.action, step.error_type
    ('escalate', 'contradicted_claim')
    """

    action: Literal["pass", "retry", "escalate"]
    """`pass` the output on, have the agent `retry`, or `escalate` to a person."""
    error_type: ErrorType
    """A stable code for the gravest problem, or `none`."""
    hint: str
    """What to tell the agent on its retry."""


class Verdict(Frozen):
    """The result of `moot.judge`: whether one output holds against its evidence and checks.

    >>> verdict = moot.judge("What is 17 * 24?", "408")
    >>> verdict.verdict, verdict.score
    ('pass', 1.0)
    """

    id: str | int | None = None
    """The id that came with the output, if any."""
    verdict: VerdictLabel
    """`pass` if everything holds, `fail` if a claim is contradicted, and otherwise `retry`."""
    score: float
    """The weakest claim's score, or 0 where something else stands in the way."""
    reasons: tuple[str, ...]
    """Sentences that explain the verdict, the gravest first."""
    claims: tuple[Claim, ...]
    """Each statement of the output, with its status."""
    checks: tuple[CheckResult, ...]
    """The result of each check."""
    criteria: tuple[CheckResult, ...]
    """The result of each criterion."""
    next_step: NextStep
    """What to do now."""
    engine: EngineName
    """`llm` where a chat model took part, and otherwise `deterministic`."""


class Settlement(Frozen):
    """The result of `moot.settle`: a panel's answer, once its answers were checked against the evidence.

    >>> settled = moot.settle("How many seats has it?", ["540", "540", "450"], evidence="The ferry has 450 seats.")
    >>> settled.consensus.value, settled.answer, settled.overruled
    ('540', '450', True)
    """

    id: str | int | None = None
    """The panel's id, if it has one."""
    answer: Any
    """The final answer alone, which is what was checked; None where nothing is settled."""
    reply: Any
    """The whole of a reply that gave the answer, if the evidence supports all of it; otherwise the answer alone."""
    decision: Decision
    """`accept`, `verify` or `escalate`."""
    overruled: bool
    """Whether the evidence put aside the vote's winner for another answer."""
    reasons: tuple[str, ...]
    """Sentences that explain the decision."""
    consensus: Consensus
    """The vote, before any evidence."""
    verdict: Verdict | None
    """The verdict on the settled answer, or else on the vote's leader. None where nothing was checked."""
    points: tuple[Point, ...] | None = None
    """For claims and findings, each point with how the evidence bears on it."""
