"""`moot.judge` and `moot.settle`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from moot.api.engines import chat_model, local_embedder, local_entailer
from moot.api.score_settings import ScoreSettings
from moot.api.scoring import Scorer, panel_from
from moot.judging import settle as routing
from moot.judging.judge import Examiner
from moot.types.checks import Check
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.verdict import Settlement, Submission, Verdict


def examiner(*, llm: str | Chat | None = None, entailment_model: str | Path | None = None) -> Examiner:
    return Examiner(local_entailer(entailment_model), chat_model(llm), local_embedder())


def judge(
    task: str | None,
    agent_output: object,
    *,
    evidence: str | Sequence[object] = (),
    criteria: Sequence[str] = (),
    checks: Sequence[Check | Mapping[str, object]] = (),
    llm: str | Chat | None = None,
    entailment_model: str | Path | None = None,
) -> Verdict:
    """Check one output against evidence, arithmetic and JSON checks.

    Args:
        task: What the agent was asked. A bare answer such as "4" is read in its light.
        agent_output: Text or a JSON value. Each sentence, or each field, is a claim.
        evidence: A text, or a list of texts or JSON values.
        criteria: Short phrases that the output must meet. Without a chat model they are unchecked, and cannot pass.
        checks: Checks on a JSON output: each a `RequiredFieldsCheck`, `SumCheck` or `JsonSchemaCheck`, or a dict of
            its fields.
        llm: A chat model, as for `Scorer`.
        entailment_model: The local model that reads the evidence, as for `Scorer`.

    Returns:
        The verdict, which is `pass` only if every claim is supported and every check and criterion holds.

    Raises:
        InputError: An argument is malformed or past a limit.
        ModelUnavailableError: The local model is needed and cannot be loaded.

    >>> verdict = moot.judge("Describe the ferry.", "The ferry has 540 seats.", evidence="The ferry has 450 seats.")
    >>> verdict.verdict, verdict.claims[0].quote
    ('fail', 'The ferry has 450 seats.')
    """
    submission = Submission.parse(
        {"task": task, "agent_output": agent_output, "evidence": evidence, "criteria": criteria, "checks": checks}
    )
    return examiner(llm=llm, entailment_model=entailment_model).judge(submission)


def settle(
    task: str | None,
    answers: Iterable[object],
    *,
    evidence: str | Sequence[object] = (),
    criteria: Sequence[str] = (),
    checks: Sequence[Check | Mapping[str, object]] = (),
    trust_low_risk: bool = False,
    **settings: Unpack[ScoreSettings],
) -> Settlement:
    """Score a panel, then check its answers against the evidence, which can overrule the vote.

    Args:
        task: What the agents were asked.
        answers: The agents' replies, as for `score`.
        evidence: A text, or a list of texts or JSON values.
        criteria: Short phrases that the answer must meet, as for `judge`.
        checks: Checks on a JSON answer, as for `judge`.
        trust_low_risk: Whether to skip the evidence where the vote alone is accepted.
        **settings: Any setting of `Scorer`.

    Returns:
        The settled answer, if there is one, with the vote and the verdict behind it.

    Raises:
        InputError: An argument is malformed or past a limit.
        UsageError: A setting is wrong.
        ModelUnavailableError: The local model is needed and cannot be loaded.

    >>> settled = moot.settle("How many seats has it?", ["540", "540", "450"], evidence="The ferry has 450 seats.")
    >>> settled.answer, settled.decision
    ('450', 'accept')
    """
    panel = panel_from(task, answers, evidence=evidence, criteria=criteria, checks=checks)
    return settle_panel(panel, Scorer(**settings), trust_low_risk=trust_low_risk)


def settle_panel(panel: RecordedPanel, scorer: Scorer, *, trust_low_risk: bool = False) -> Settlement:
    panel = scorer.with_defaults(panel)
    judging = Examiner(scorer.entailer, scorer.chat, local_embedder())
    return routing.settle(panel, scorer.score(panel), judging, trust_low_risk=trust_low_risk)
