"""Put to a chat model what the offline judge cannot do: criteria, and claims that it is unsure of."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, terms_of
from moot.types.protocols import Chat
from moot.types.verdict import CheckResult, Claim, ClaimStatus, ErrorType, Submission

SURE_ABOVE = 0.7
MAX_CLAIMS = 30
WORDS_A_CLAIM = 300
MAX_OUTPUT_CHARS = 50_000
_INSTRUCTIONS = """You check an agent's output. Use only the material, never your own knowledge.
For each entry of "claims", give its number and its status: "supported" if the evidence states it, "contradicted" if the
evidence states the opposite, otherwise "unsupported". With the first two, copy the deciding sentence of the evidence,
word for word, into "quote".
For each entry of "criteria", give its number, whether "output" meets it, and one sentence of reason."""
_ERRORS: dict[ClaimStatus, ErrorType] = {
    "supported": "none",
    "contradicted": "contradicted_claim",
    "unsupported": "unsupported_claim",
}


class _ClaimFinding(BaseModel):
    number: int
    status: ClaimStatus
    quote: str | None = None


class _CriterionFinding(BaseModel):
    number: int
    met: bool
    reason: str = ""


class Findings(BaseModel):
    claims: list[_ClaimFinding] = []
    criteria: list[_CriterionFinding] = []


def is_unsure(claim: Claim) -> bool:
    """Calculation, contradictions and conflicts in the evidence are not a chat model's to overturn."""
    open_to_doubt = claim.basis == "evidence" and claim.error_type in ("none", "unsupported_claim")
    return open_to_doubt and claim.score <= SURE_ABOVE


def consult(
    chat: Chat, submission: Submission, evidence: Evidence, unsure: Sequence[tuple[Assertion, Claim]]
) -> tuple[list[Claim], list[CheckResult]]:
    """The unsure claims as the model finds them, and the criteria. Raises ChatError."""
    statements = [("It is false that " if assertion.denied else "") + assertion.statement for assertion, _ in unsure]
    queries = [terms_of(text) for text in (*statements, *submission.criteria)]
    passages = {
        p.position: p.text for terms in queries for p in evidence.gather(terms, evidence.search(terms), WORDS_A_CLAIM)
    }
    fits = len(str(submission.agent_output)) <= MAX_OUTPUT_CHARS
    material = {
        "task": submission.task[-4000:],
        "output": submission.agent_output if submission.criteria and fits else None,
        "evidence": [passages[position] for position in sorted(passages)],
        "claims": [{"number": number, "claim": text} for number, text in enumerate(statements, 1)],
        "criteria": [{"number": n, "criterion": text} for n, text in enumerate(submission.criteria, 1) if fits],
    }
    findings = chat.ask(_INSTRUCTIONS, material, Findings)
    claims = []
    for number, (assertion, claim) in enumerate(unsure, 1):
        found = [finding for finding in findings.claims if finding.number == number]
        claims.append(_revised(assertion, claim, found[0], evidence) if len(found) == 1 else claim)
    criteria = []
    for number, criterion in enumerate(submission.criteria, 1):
        answers = [finding for finding in findings.criteria if finding.number == number and fits]
        cause = "the chat model did not answer it" if fits else "the output is too long to show to the chat model"
        criteria.append(_criterion(criterion, answers[0]) if len(answers) == 1 else unchecked(criterion, cause))
    return claims, criteria


def unchecked(criterion: str, cause: str) -> CheckResult:
    detail = f'The criterion "{criterion}" is unchecked: {cause}.'
    return CheckResult(type="criterion", passed=None, detail=detail, error_type="criterion_unchecked")


def _criterion(criterion: str, finding: _CriterionFinding) -> CheckResult:
    detail = f'The criterion "{criterion}" is {"met" if finding.met else "not met"}. {finding.reason[:300]}'.strip()
    error_type: ErrorType = "none" if finding.met else "criterion_unmet"
    return CheckResult(type="criterion", passed=finding.met, detail=detail, error_type=error_type)


def _revised(assertion: Assertion, claim: Claim, finding: _ClaimFinding, evidence: Evidence) -> Claim:
    changes = {
        "status": finding.status,
        "score": {"supported": max(claim.score, 0.7), "unsupported": min(claim.score, 0.3), "contradicted": 0.0}[
            finding.status
        ],
        "reason": f"The chat model finds it {finding.status}.",
        "basis": "llm",
        "error_type": _ERRORS[finding.status],
    }
    if finding.status == "unsupported":
        return claim.model_copy(update=changes)
    quote = " ".join((finding.quote or "").strip('"').split())[:1000]
    place = _locate(quote, evidence)
    wanted, quoted = set(terms_of(assertion.statement)), set(terms_of(quote))
    lacks_a_figure = finding.status == "supported" and any(
        term[0].isdigit() and term not in evidence for term in wanted
    )
    if place is None or len(quoted) < 2 or len(wanted & quoted) < min(2, len(wanted)) or lacks_a_figure:
        note = (
            "The chat model's finding does not count: its quote is not in the evidence, or does not bear on the claim."
        )
        return claim.model_copy(update={"reason": f"{claim.reason} {note}"})
    return claim.model_copy(update=changes | {"quote": quote, "source": place[0], "start": place[1]})


def _locate(quote: str, evidence: Evidence) -> tuple[int, int | None] | None:
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    for index, source in enumerate(evidence.sources):
        if found := pattern.search(source):
            return index, found.start()
    return next(((passage.source, passage.start) for passage in evidence.passages if quote in passage.text), None)
