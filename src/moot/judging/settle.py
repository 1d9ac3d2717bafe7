"""Route a scored panel: check its leader against the evidence, and failing that its dissenters."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from moot.errors import InputError
from moot.judging.evidence import Evidence
from moot.judging.judge import MAX_CLAIMS, Examiner
from moot.reading.task import Task
from moot.tally.grouping import as_text
from moot.text.words import ENGLISH, words_of
from moot.types.consensus import Cluster, Consensus
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.points import Point
from moot.types.verdict import Settlement, Submission, Verdict
from moot.types.vocabulary import Decision

MAX_CANDIDATES = 10
_NO_EVIDENCE = "There is no evidence to check against."
_FRAMING_WORDS = (ENGLISH.function_words - ENGLISH.negations) | {"final", "answer"}
_BY_VERDICT = {"pass": "supported", "fail": "contradicted", "retry": "unsupported"}


def settle(panel: RecordedPanel, consensus: Consensus, examiner: Examiner, *, trust_low_risk: bool) -> Settlement:
    evidence = examiner.index(panel.evidence)

    def judge(cluster: Cluster, against: Evidence) -> Verdict:
        output = _as_claimed(cluster, panel)
        submission = Submission(
            id=panel.id, task=panel.task, agent_output=output, criteria=panel.criteria, checks=panel.checks
        )
        return examiner.judge(submission, against)

    def settled(winner: Cluster | None, decision: Decision, verdict: Verdict | None, *reasons: str) -> Settlement:
        return Settlement(
            id=panel.id,
            answer=winner.value if winner else None,
            reply=_checked_reply(winner, panel, examiner, evidence) if winner else None,
            decision=decision,
            overruled=winner is not None and winner.value != consensus.value and consensus.status == "decided",
            reasons=reasons,
            consensus=consensus,
            verdict=verdict,
        )

    if not consensus.clusters or (consensus.status == "no_quorum" and panel.quorum):
        return settled(None, "escalate", None, consensus.reasons[0])
    if consensus.stops_the_pipeline or "check_failed" in consensus.reason_codes:
        return settled(None, "escalate", None, consensus.reasons[0])
    if panel.evidence and not evidence.passages:
        return settled(None, "verify", None, "The evidence is blank, so nothing could be checked.")
    if consensus.points is not None and not panel.judges_verdicts:
        return _settle_points(panel, consensus, examiner, evidence)
    leader, *others = _candidates(consensus)
    accepted = consensus.decision == "accept"
    if not evidence.passages or (trust_low_risk and accepted):
        unchecked = "The evidence was not consulted." if evidence.passages else _NO_EVIDENCE
        # Arithmetic, checks and criteria need no evidence, and can still stop it.
        verdict = judge(leader, Evidence(()))
        stops = _failed_checks(verdict)
        if verdict.verdict == "fail" or stops:
            grave = verdict.verdict == "fail" or consensus.decision == "escalate"
            return settled(None, "escalate" if grave else "verify", verdict, *(stops or verdict.reasons))
        if not accepted:
            return settled(
                None, consensus.decision, verdict if verdict.checks else None, consensus.reasons[0], unchecked
            )
        return settled(
            leader, "accept", verdict if verdict.verdict == "pass" else None, consensus.reasons[0], unchecked
        )

    first = judge(leader, evidence)
    if first.verdict == "pass" and consensus.status != "tie":
        return settled(leader, "accept", first, f"The evidence supports the panel's answer, {_named(leader)}.")
    verdicts = [(leader, first), *((cluster, judge(cluster, evidence)) for cluster in others)]
    passing = [(cluster, verdict) for cluster, verdict in verdicts if verdict.verdict == "pass"]
    if len(passing) > 1:
        names = " and ".join(_named(cluster) for cluster, _ in passing)
        return settled(None, "escalate", first, f"The evidence does not decide between {names}.")
    if not passing:
        doubtful = first.verdict == "fail" or consensus.decision == "escalate"
        tried = (
            "No answer" if len(consensus.clusters) <= MAX_CANDIDATES else f"None of the top {MAX_CANDIDATES} answers"
        )
        return settled(None, "escalate" if doubtful else "verify", first, f"{tried} passes.", first.reasons[0])
    winner, verdict = passing[0]
    if consensus.passed:
        return settled(None, "escalate", first, f"The evidence supports {_named(winner)}, not the required answer.")
    if consensus.status != "decided":
        return settled(
            winner, "accept", verdict, f"The vote was undecided; the evidence supports only {_named(winner)}."
        )
    overruled = f"The majority was overruled: the evidence supports {_named(winner)}, not {_named(leader)}."
    return settled(winner, "accept", verdict, overruled, first.reasons[0])


def _failed_checks(verdict: Verdict) -> list[str]:
    return [result.detail for result in (*verdict.checks, *verdict.criteria) if not result.passed]


def _checked_reply(winner: Cluster, panel: RecordedPanel, examiner: Examiner, evidence: Evidence) -> object:
    """A reply may add a promise to its answer, so it is handed over only if that holds too."""
    task = Task(panel.task, panel.options)
    said, answer = (
        words_of(as_text(without_envelope(each))) for each in (winner.representative, _as_claimed(winner, panel))
    )
    if set(said) <= {*answer, *words_of(as_text(winner.value)), *words_of(task.question), *_FRAMING_WORDS}:
        return winner.representative
    with suppress(InputError):  # It makes too many claims to be judged.
        whole = Submission(task=panel.task, agent_output=winner.representative)
        if evidence.passages and examiner.judge(whole, evidence).verdict == "pass":
            return winner.representative
    return winner.value


def _settle_points(panel: RecordedPanel, consensus: Consensus, examiner: Examiner, evidence: Evidence) -> Settlement:
    """Each point is judged once. The answer is those that the evidence supports, however few agents made them."""
    given = consensus.points or ()
    if len(given) > MAX_CLAIMS:
        raise InputError(f"make {len(given):,} points; the limit for settling is {MAX_CLAIMS}", field="answers")

    def judged(point: Point) -> Point:
        verdict = examiner.judge(Submission(agent_output=point.text), evidence).verdict
        return point.model_copy(update={"evidence": _BY_VERDICT[verdict]})

    def other_side(point: Point) -> Iterator[Point]:
        """What its opponents say is a point of its own, where the evidence is with them."""
        if point.against and point.evidence != "supported":
            sides = {"support": point.against, "against": point.support, "confidence": round(1 - point.confidence, 4)}
            opposite = judged(point.model_copy(update=sides | {"text": point.against[0].quote, "voices": 1.0}))
            if opposite.evidence == "supported":
                yield opposite

    points = given
    if evidence.passages:
        points = tuple(each for point in map(judged, given) for each in (point, *other_side(point)))
    sound = [point.text for point in points if point.evidence == "supported"]
    counts = Counter(point.evidence for point in points)
    reason = f"The evidence supports {len(sound)} of {len(points)}, and contradicts {counts['contradicted']}."
    reasons = [f"{reason} Only those that it supports are handed over." if evidence.passages else _NO_EVIDENCE]
    verdict = None
    if sound and (panel.checks or panel.criteria):
        whole = Submission(task=panel.task, agent_output="\n".join(sound), criteria=panel.criteria, checks=panel.checks)
        verdict = examiner.judge(whole, evidence)
        reasons += _failed_checks(verdict)
    is_settled = bool(sound) and len(reasons) == 1
    return Settlement(
        id=panel.id,
        answer=sound if is_settled else None,
        reply="\n".join(sound) if is_settled else None,
        decision="accept" if is_settled else "escalate" if counts["contradicted"] else "verify",
        overruled=any(point.standing == "agreed" and point.evidence == "contradicted" for point in points),
        reasons=tuple(reasons),
        consensus=consensus,
        verdict=verdict,
        points=points,
    )


def _candidates(consensus: Consensus) -> list[Cluster]:
    """The answers to try, the vote's first. An assembled record or a median is checked as it is, sums and all."""
    leader = consensus.clusters[0]
    if leader.value == consensus.value:
        standing = [
            each for each in consensus.clusters if not each.verification or each.verification.passed is not False
        ]
        return standing[:MAX_CANDIDATES]
    own = leader.model_copy(update={"value": consensus.value, "representative": consensus.consensus_answer})
    others = consensus.clusters[: MAX_CANDIDATES - 1]
    return [own, *(cluster for cluster in others if cluster.representative != own.representative)]


def _as_claimed(cluster: Cluster, panel: RecordedPanel) -> object:
    """The final answer, without the reasoning around it. A letter stands for its option's text."""
    options = Task(panel.task, panel.options).options
    claimed = next((option.text for option in options if option.value == cluster.value and option.text), cluster.value)
    # The vote writes a rate as "25 USD/seat", and evidence seldom does.
    return re.sub(r"^([\d.]+ [A-Z]{3})/(?=[a-z]+$)", r"\1 per ", claimed) if isinstance(claimed, str) else claimed


def _named(cluster: Cluster) -> str:
    return f'"{" ".join(str(cluster.value).split())[:60]}"'
