"""Put to a chat model what the offline judge cannot do: criteria, and claims that it is unsure of."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import Field

from moot.errors import ChatError
from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, Query, terms_of
from moot.judging.signals import find_evidence
from moot.reading.task import Task
from moot.types.base import ChatForm
from moot.types.protocols import Chat
from moot.types.verdict import CheckResult, Claim, ClaimStatus, ErrorType, Submission

SURE_ABOVE = 0.7
CLAIMS_A_CALL = 10
WORDS_A_CLAIM = 300
MAX_OUTPUT_CHARS = 50_000
_ON_CLAIMS = """You check claims against evidence. Use only the material, never your own knowledge.
For each entry of "claims", give its number. Copy the one sentence of "evidence" that bears most on it, word for word,
into "quote". Then give its "status": "supported" if the evidence states all of it, "contradicted" if the evidence
states otherwise, and else "unsupported". Never quote the claim itself. An example of material:
{"claims": [{"number": 1, "claim": "The pool opens at 6."}], "evidence": ["Towels are free.", "The pool opens at 9."]}
Its reply:
{"claims": [{"number": 1, "quote": "The pool opens at 9.", "status": "contradicted"}]}
Another example:
{"claims": [{"number": 1, "claim": "Parking is free."}], "evidence": ["Guests can park at the back.", "We shut at 8."]}
Its reply:
{"claims": [{"number": 1, "quote": "Guests can park at the back.", "status": "unsupported"}]}"""
_ON_CRITERIA = """You check an agent's output. Use only the material, never your own knowledge.
For each entry of "criteria", give its number, one sentence of "reason", and whether "output" meets it.
The form of a reply:
{"criteria": [{"number": 1, "reason": "...", "met": true or false}]}"""
_ERRORS: dict[ClaimStatus, ErrorType] = {
    "supported": "none",
    "contradicted": "contradicted_claim",
    "unsupported": "unsupported_claim",
}


class _ClaimFinding(ChatForm):
    number: int
    quote: str | None = None
    status: ClaimStatus


class _CriterionFinding(ChatForm):
    number: int
    reason: str = ""
    met: bool


class ClaimFindings(ChatForm):
    claims: list[_ClaimFinding] = Field(default=[])


class CriterionFindings(ChatForm):
    criteria: list[_CriterionFinding] = Field(default=[])


class Consulted(NamedTuple):
    claims: list[Claim]
    criteria: list[CheckResult]
    was_heard: bool
    failure: str | None


def is_unsure(claim: Claim) -> bool:
    """A conflict in the evidence is not a chat model's to overrule: it would have a quote for either side."""
    return claim.basis == "evidence" and claim.error_type != "conflicting_evidence" and claim.score <= SURE_ABOVE


def consult(
    chat: Chat, submission: Submission, evidence: Evidence, assertions: Sequence[Assertion], offline: Sequence[Claim]
) -> Consulted:
    """Every doubtful claim, in batches, and then the criteria. After a fault, what was not heard stays as it was."""
    task, claims, was_heard = Task(submission.task), list(offline), False
    unsure = [at for at, claim in enumerate(claims) if is_unsure(claim)]
    try:
        for start in range(0, len(unsure), CLAIMS_A_CALL):
            batch = unsure[start : start + CLAIMS_A_CALL]
            revised = _ask_about_claims(chat, task, evidence, [(assertions[at], claims[at]) for at in batch])
            for at, claim in zip(batch, revised, strict=True):
                claims[at] = claim
            was_heard = True
        criteria = _ask_about_criteria(chat, submission, evidence) if submission.criteria else []
    except ChatError as error:
        criteria = [unchecked(criterion, "the chat model failed") for criterion in submission.criteria]
        what = "Part of this" if was_heard else "This"
        return Consulted(claims, criteria, was_heard, f"{what} is the offline result, because {error}.")
    return Consulted(claims, criteria, was_heard or any(each.passed is not None for each in criteria), None)


def _ask_about_claims(
    chat: Chat, task: Task, evidence: Evidence, unsure: Sequence[tuple[Assertion, Claim]]
) -> list[Claim]:
    retrieved = [find_evidence(assertion, evidence, task, WORDS_A_CLAIM) for assertion, _ in unsure]
    passages = _in_order(passage for each in retrieved for passage in each.shown)
    entries = [
        {"number": number, "claim": "It is false that " * assertion.denied + assertion.statement}
        | ({"said_just_before": assertion.before} if assertion.before else {})
        for number, (assertion, _) in enumerate(unsure, 1)
    ]
    material = {"task": task.text[-4000:], "claims": entries, "evidence": passages}
    findings = chat.ask(_ON_CLAIMS, material, ClaimFindings).claims
    claims = []
    for number, ((assertion, claim), each) in enumerate(zip(unsure, retrieved, strict=True), 1):
        found = [finding for finding in findings if finding.number == number]
        if len(found) == 1:
            claims.append(_revised(assertion, claim, found[0], evidence, lacks_a_figure=bool(each.figures.missing)))
        else:
            claims.append(claim.model_copy(update={"reason": f"{claim.reason} The chat model gave no finding on it."}))
    return claims


def _ask_about_criteria(chat: Chat, submission: Submission, evidence: Evidence) -> list[CheckResult]:
    if len(str(submission.agent_output)) > MAX_OUTPUT_CHARS:
        return [unchecked(each, "the output is too long to show to the chat model") for each in submission.criteria]
    queries = [Query(criterion, terms_of(criterion)) for criterion in submission.criteria]
    gathered = (each for query in queries for each in evidence.gather(query, evidence.search(query), WORDS_A_CLAIM))
    material = {
        "task": submission.task[-4000:],
        "output": submission.agent_output,
        "evidence": _in_order(gathered),
        "criteria": [{"number": n, "criterion": text} for n, text in enumerate(submission.criteria, 1)],
    }
    findings = chat.ask(_ON_CRITERIA, material, CriterionFindings).criteria
    results = []
    for number, criterion in enumerate(submission.criteria, 1):
        found = [finding for finding in findings if finding.number == number]
        is_answered = len(found) == 1
        results.append(
            _criterion(criterion, found[0]) if is_answered else unchecked(criterion, "the chat model did not answer it")
        )
    return results


def _in_order(passages: Iterable[Passage]) -> list[str]:
    """Each passage's text once, in the evidence's own order."""
    return [passage.in_full for passage in sorted(set(passages), key=lambda passage: passage.position)]


def unchecked(criterion: str, cause: str) -> CheckResult:
    detail = f'The criterion "{criterion}" is unchecked: {cause}.'
    return CheckResult(type="criterion", passed=None, detail=detail, error_type="criterion_unchecked")


def _criterion(criterion: str, finding: _CriterionFinding) -> CheckResult:
    detail = f'The criterion "{criterion}" is {"met" if finding.met else "not met"}. {finding.reason[:300]}'.strip()
    error_type: ErrorType = "none" if finding.met else "criterion_unmet"
    return CheckResult(type="criterion", passed=finding.met, detail=detail, error_type=error_type)


def _revised(
    assertion: Assertion, claim: Claim, finding: _ClaimFinding, evidence: Evidence, *, lacks_a_figure: bool
) -> Claim:
    scores = {"supported": max(claim.score, 0.7), "unsupported": min(claim.score, 0.3), "contradicted": 0.0}
    changes = {
        "status": finding.status,
        "score": scores[finding.status],
        "reason": f"The chat model finds it {finding.status}.",
        "basis": "llm",
        "error_type": _ERRORS[finding.status],
    }
    if finding.status == "unsupported":
        # With no quote, it may doubt a claim, but not lift a contradiction.
        return claim if claim.status == "contradicted" else claim.model_copy(update=changes)
    quote = " ".join((finding.quote or "").strip('"').split())[:1000]
    place = _locate(quote, evidence)
    wanted, quoted = set(terms_of(assertion.statement)), set(terms_of(quote))
    # Figures are compared by calculation, which stands.
    is_barred = finding.status == "supported" and lacks_a_figure
    if place is None or len(quoted) < 2 or len(wanted & quoted) < min(2, len(wanted)) or is_barred:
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
    return next(((passage.source, passage.start) for passage in evidence.passages if quote in passage.in_full), None)
