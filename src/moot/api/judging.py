"""`moot.judge` and `moot.settle`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

from moot.api.engines import chat_model, local_entailer
from moot.api.scoring import Scorer, ScoreSettings, panel_from
from moot.judging import settle as routing
from moot.judging.judge import Examiner
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.verdict import Settlement, Submission, Verdict


def examiner(*, llm: str | Chat | None = None, entailment_model: str | Path | None = None) -> Examiner:
    return Examiner(local_entailer(entailment_model), chat_model(llm))


def judge(
    task: str | None,
    agent_output: Any,
    *,
    evidence: str | Sequence[Any] = (),
    criteria: Sequence[str] = (),
    checks: Sequence[Any] = (),
    llm: str | Chat | None = None,
    entailment_model: str | Path | None = None,
) -> Verdict:
    """Whether one output passes: every claim supported by the evidence or by calculation, and every check holding."""
    submission = Submission.parse(
        {"task": task, "agent_output": agent_output, "evidence": evidence, "criteria": criteria, "checks": checks}
    )
    return examiner(llm=llm, entailment_model=entailment_model).judge(submission)


def settle(
    task: str | None,
    answers: Iterable[Any],
    *,
    evidence: str | Sequence[Any] = (),
    criteria: Sequence[str] = (),
    checks: Sequence[Any] = (),
    trust_low_risk: bool = False,
    **settings: Unpack[ScoreSettings],
) -> Settlement:
    """Score a panel, then check its answers against the evidence. With `trust_low_risk`, an `accept` skips that."""
    panel = panel_from(task, answers, evidence=evidence, criteria=criteria, checks=checks)
    return settle_panel(panel, Scorer(**settings), trust_low_risk=trust_low_risk)


def settle_panel(panel: RecordedPanel, scorer: Scorer, *, trust_low_risk: bool = False) -> Settlement:
    panel = scorer.with_defaults(panel)
    judging = Examiner(scorer.entailer, scorer.chat)
    return routing.settle(panel, scorer.score(panel), judging, trust_low_risk=trust_low_risk)
