"""Judge one output: its claims, its checks and its criteria make one verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from moot.errors import InputError
from moot.judging import arithmetic, by_chat
from moot.judging.by_calculation import by_calculation, calculated
from moot.judging.checks import paths_matching, run_check
from moot.judging.claims import Assertion, as_record, claims_of
from moot.judging.evidence import Evidence, terms_of
from moot.judging.relevance import misses_the_point
from moot.judging.signals import as_asked_if_a_claim
from moot.judging.silence import is_about_the_sources
from moot.judging.support import weigh
from moot.reading.no_vote import is_refusal
from moot.reading.restating import restate
from moot.reading.task import Task
from moot.tracing import span
from moot.types.checks import SumCheck
from moot.types.envelope import CAUSES, open_envelope
from moot.types.protocols import Chat, Embedder, Entailer
from moot.types.verdict import CheckResult, Claim, ErrorType, NextStep, Submission, Verdict, VerdictLabel

MAX_CLAIMS = 500
MERE_COURTESY = 0.8
_HINTS: dict[ErrorType, str] = {
    "contradicted_claim": "Correct it.",
    "unsupported_claim": "Remove it, or say only what the evidence says.",
    "conflicting_evidence": "Say that the sources disagree, or settle which one holds.",
    "cannot_verify": "Supply evidence to check it against.",
    "empty_output": "Answer the task.",
    "off_task": "Give the value that the task asks for.",
    "invalid_json": "Reply with JSON alone.",
    "missing_field": "Add those fields.",
    "sum_mismatch": "Read the amounts again, and make them add up.",
    "schema_violation": "Make the output fit the schema.",
    "criterion_unmet": "Revise the output to meet it.",
    "criterion_unchecked": "Configure a chat model that answers, or drop the criterion.",
}


@dataclass(frozen=True, slots=True)
class Examiner:
    """Judges outputs with the models that it is given."""

    entailer: Entailer
    chat: Chat | None = None
    embedder: Embedder | None = None

    def index(self, sources: Sequence[str]) -> Evidence:
        return Evidence(sources, self.embedder)

    def judge(self, submission: Submission, evidence: Evidence | None = None) -> Verdict:
        """`evidence` is the submission's own, where it is already indexed."""
        with span("moot.judge", {"gen_ai.evaluation.name": "groundedness"}) as traced:
            verdict = self._judge(submission, evidence)
            traced.note(
                {
                    "gen_ai.evaluation.score.label": verdict.verdict,
                    "gen_ai.evaluation.score.value": verdict.score,
                    "moot.claims": len(verdict.claims),
                    "moot.error_type": verdict.next_step.error_type,
                }
            )
        return verdict

    def _judge(self, submission: Submission, evidence: Evidence | None) -> Verdict:
        no_claims = "The output is empty, or asserts nothing."
        if message := open_envelope(submission.agent_output):
            is_finished = message.ending == "finished"
            submission = submission.model_copy(update={"agent_output": message.text if is_finished else ""})
            if not is_finished:
                no_claims = f"There is no output to judge: {CAUSES[message.ending]}."
        task = Task(submission.task)
        output = submission.agent_output
        record = as_record(output)
        checks = [run_check(check, record) for check in submission.checks]
        assertions = claims_of(output, task)
        if len(assertions) > MAX_CLAIMS:
            raise InputError(f"makes {len(assertions):,} claims; the limit is {MAX_CLAIMS}", field="agent_output")
        evidence = evidence or self.index(submission.evidence)
        if evidence.passages:
            assertions = self.without_courtesies(assertions, evidence, task)
        results: set[Fraction] = set()
        summed = _summed_paths(submission, checks, record, parts_too=not evidence.passages)
        claims = [self._claim(assertion, task, evidence, results, summed, len(assertions)) for assertion in assertions]

        criteria = [by_chat.unchecked(criterion, "it takes a chat model") for criterion in submission.criteria]
        notes, consulted = list(evidence.notes), False
        # Calculations and checks are not a chat model's to overrule, so after one has failed there is nothing to ask.
        is_miscalculated = any(claim.basis == "calculation" and claim.status != "supported" for claim in claims)
        if self.chat and claims and all(check.passed for check in checks) and not is_miscalculated:
            claims, criteria, consulted, failure = by_chat.consult(self.chat, submission, evidence, assertions, claims)
            notes += filter(None, [failure])

        problems = _problems(claims, checks, criteria)
        if not claims:
            problems.insert(0, ("empty_output", no_claims))
        elif not problems and (problem := self._beside_the_point(assertions, claims, task, evidence, results)):
            problems.append(problem)
        return _verdict(submission, claims, checks, criteria, problems, notes, consulted=consulted)

    def without_courtesies(self, assertions: list[Assertion], evidence: Evidence, task: Task) -> list[Assertion]:
        """A courtesy that holds a figure, a fact or a promise stays a claim."""
        doubtful = [each for each in assertions if each.is_in_passing and not _takes_for_granted(each, evidence, task)]
        if not doubtful or not self.entailer.takes_adapter:
            return assertions
        found = self.entailer.entail([as_asked_if_a_claim(each.text) for each in doubtful], adapter="grounding")
        mere = {each for each, said in zip(doubtful, found, strict=True) if said.contradicted >= MERE_COURTESY}
        return [each for each in assertions if each not in mere]

    def _claim(
        self, assertion: Assertion, task: Task, evidence: Evidence, results: set[Fraction], summed: set[str], among: int
    ) -> Claim:
        if claim := calculated(assertion, task, results):
            return claim
        if evidence.passages:
            claim = weigh(assertion, evidence, task, self.entailer, among=among)
        if assertion.path in summed and (claim is None or claim.error_type == "unsupported_claim"):
            return by_calculation(assertion, holds=True, reason="The sum check holds.")
        reason = "moot cannot verify it: there is no evidence, and calculation does not settle it."
        return claim or Claim(
            text=assertion.text, status="unsupported", score=0, reason=reason, error_type="cannot_verify"
        )

    def _beside_the_point(
        self,
        assertions: Sequence[Assertion],
        claims: Sequence[Claim],
        task: Task,
        evidence: Evidence,
        results: set[Fraction],
    ) -> tuple[ErrorType, str] | None:
        off_task: tuple[ErrorType, str] = "off_task", "What it says holds, but it does not give what the task asks for."
        if (asked := arithmetic.asked_for(task.text)) is not None:
            return None if asked in results else off_task
        if results and all(claim.basis == "calculation" for claim in claims):
            if not (task.figures or task.wants or "?" in task.text):
                return None
            last = [found for claim in claims for found in arithmetic.calculations_in(claim.text)][-1]
            answer = arithmetic.show_result(last.result)
            restated = Assertion(answer, restate(task.text, answer), answer=answer)
            if evidence.passages and weigh(restated, evidence, task, self.entailer).status == "supported":
                return None
            return (
                "cannot_verify",
                "The arithmetic is right, but moot cannot verify that it is the sum that the task calls for.",
            )
        if any(is_about_the_sources(each.text) for each in assertions):
            return None
        declines = len(assertions) == 1 and is_refusal(assertions[0].text)
        return off_task if declines or misses_the_point(assertions, claims, task, evidence, self.entailer) else None


def _takes_for_granted(sentence: Assertion, evidence: Evidence, task: Task) -> bool:
    """Whether it has a figure, or says "your" of something unheard of, as in "Shall I apply your free upgrade?"."""
    owned = (terms_of(words) for words in re.findall(r"(?i)\byour ((?:[\w-]+ ?){2,3})", sentence.text))
    is_unheard_of = any(sum(term not in evidence and term not in task.stems for term in terms) > 1 for terms in owned)
    return is_unheard_of or any(map(str.isdigit, sentence.text))


def _summed_paths(
    submission: Submission, results: Sequence[CheckResult], record: object, *, parts_too: bool
) -> set[str]:
    """The fields that a sum check vouches for. Where there is evidence, the parts must stand in it."""
    return {
        found
        for check, result in zip(submission.checks, results, strict=True)
        if isinstance(check, SumCheck) and result.passed and check.total not in check.parts
        for path in (check.total, *(check.parts if parts_too else ()))
        for found in paths_matching(path, record)
    }


def _problems(
    claims: Sequence[Claim], checks: Sequence[CheckResult], criteria: Sequence[CheckResult]
) -> list[tuple[ErrorType, str]]:
    """What stands in the way of a pass, the gravest first."""

    def describe(claim: Claim) -> tuple[ErrorType, str]:
        quote = f' It says: "{claim.quote}"' if claim.quote and claim.error_type != "unsupported_claim" else ""
        return claim.error_type, f'"{claim.text[:200]}": {claim.reason}{quote}'

    return [
        *(describe(claim) for claim in claims if claim.status == "contradicted"),
        *((check.error_type, check.detail) for check in checks if not check.passed),
        *(describe(claim) for claim in sorted(claims, key=lambda each: each.score) if claim.status == "unsupported"),
        *((criterion.error_type, criterion.detail) for criterion in criteria if not criterion.passed),
    ]


def _verdict(
    submission: Submission,
    claims: Sequence[Claim],
    checks: Sequence[CheckResult],
    criteria: Sequence[CheckResult],
    problems: Sequence[tuple[ErrorType, str]],
    notes: Sequence[str],
    *,
    consulted: bool,
) -> Verdict:
    outcome: VerdictLabel = "pass"
    score = min((claim.score for claim in claims), default=0.0)
    reasons = ["Every claim is supported" + (", and every check holds." if checks or criteria else ".")]
    next_step = NextStep(action="pass", error_type="none", hint="")
    if problems:
        error_type, problem = problems[0]
        outcome = "fail" if error_type == "contradicted_claim" else "retry"
        weakest_is_supported = any(claim.status == "supported" for claim in claims if claim.score == score)
        if weakest_is_supported or not all(check.passed for check in checks):
            score = 0.0  # The claims' scores do not show this problem.
        reasons = [reason for _, reason in problems[:10]]
        if len(problems) > 10:
            reasons.append(f"And {len(problems) - 10} more.")
        hint = f"{problem} {_HINTS[error_type]}"
        next_step = NextStep(action="escalate" if outcome == "fail" else "retry", error_type=error_type, hint=hint)
    return Verdict(
        id=submission.id,
        verdict=outcome,
        score=score,
        reasons=(*reasons, *notes),
        claims=tuple(claims),
        checks=tuple(checks),
        criteria=tuple(criteria),
        next_step=next_step,
        engine="llm" if consulted else "deterministic",
    )
