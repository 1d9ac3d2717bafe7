"""Take a panel from its replies to a `Consensus`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from moot.engine.checks import (
    ChatReview,
    WinnerCheck,
    check_arithmetic,
    check_camps,
    check_cancelled_seats,
    check_faults,
    check_length,
    check_sameness,
    check_stated_doubt,
    check_what_was_left_out,
    heed,
)
from moot.engine.grouping import Matching, group
from moot.engine.llm_judge import judged
from moot.engine.method import describe_method, first_change
from moot.engine.verifying import OwnCheck, heed_verifications, with_verifications
from moot.errors import InputError
from moot.fingerprint import fingerprint
from moot.kinds.base import PooledKind, SplitKind
from moot.kinds.points.base import PointKind
from moot.kinds.registry import blaming
from moot.reading.reply import Reading, Reply
from moot.tally.basis import Basis, Prior
from moot.tally.by_profile import ByProfile, Roster
from moot.tally.counting import Tally, check_quorum, count
from moot.tally.finding_gate import stop_on_findings
from moot.tally.gates import apply_gate
from moot.tally.grouping import Grouped
from moot.tally.parts import count_parts
from moot.tally.points import count_points
from moot.tally.pooling import count_pool
from moot.tally.weighing import WeighedCluster
from moot.types.consensus import Ballot, Cluster, Consensus, Usage
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.reasons import Reason
from moot.types.settings import SETTINGS
from moot.types.vocabulary import ReadBy, Strategy

MAX_QUOTE_CHARS = 300


@dataclass(frozen=True)
class Engine:
    """Decides panels under one set of settings. Every door ends here."""

    matching: Matching = field(default_factory=Matching)
    strategy: Strategy = "independent_vote"
    roster: Roster | None = None
    judge: Chat | None = None
    """For the strategy `llm_judge`."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """`matching` in words, as a profile records it."""
    verify: OwnCheck | None = None
    """The user's own check."""

    def decide(
        self, panel: RecordedPanel, *, stopped_early: bool = False, usage: Callable[[], Usage] | None = None
    ) -> Consensus:
        """Read, cluster, count, check and gate.

        `stopped_early` says that the profile's stopping rule chose whom to ask. `usage` is called for last, so that it
        covers the judge.
        """
        check_quorum(panel.quorum, len(panel.answers))
        if panel.stop_voices and not panel.stop_on:
            raise InputError("does nothing without stop_on", field="stop_voices")
        method = self.describe(panel)
        with blaming(self.matching.candidates(panel)[0]):
            grouped = group(panel, self.matching)
            basis = self._basis(panel, grouped, method, stopped_early)
            if self.verify and not isinstance(grouped.kind, PooledKind | SplitKind | PointKind):
                grouped = with_verifications(grouped, basis, self.verify)
            tally = self._combine(panel, grouped, basis)
        certified = bool(self.roster and self.roster.profile.certificate)
        if self.verify:
            tally = heed_verifications(tally, grouped, self.verify, is_certified=certified)
        for check in self._checks():
            tally = heed(tally, check(tally, grouped, panel))
        if tally.assessment.reason.code == "method_changed":  # Once is enough.
            tally = replace(tally, notes=[note for note in tally.notes if note.code != "method_changed"])
        reviews = grouped
        if panel.wants_findings and tally.points is None:
            for_findings = panel.model_copy(update={"kind": "findings", "require": None, "veto": (), "options": ()})
            reviews = group(for_findings, replace(self.matching, reader=None))
            tally = replace(tally, points=self._combine(for_findings, reviews, basis).points)
        gate = apply_gate(tally, grouped, panel, certified=certified)
        if panel.stop_on:
            gate = stop_on_findings(gate, tally, reviews, panel, self.matching.allowed_models.entailer)

        reasons = [gate.reason, *tally.reasons] if gate.reason else tally.reasons
        strategy: Strategy = "llm_judge" if self.judge and not tally.is_combined else self.strategy
        gating = [getattr(panel, name) for name, about in SETTINGS.items() if about.is_gate]
        return Consensus(
            id=panel.id,
            status=tally.status,
            consensus_answer=tally.reply,
            value=tally.value,
            agreement_score=round(tally.agreement, 4),
            confidence=tally.confidence,
            independent_voices=round(tally.voices, 4),
            false_consensus_risk=tally.assessment.risk,
            decision=tally.assessment.decision,
            reasons=tuple(reason.text for reason in reasons),
            reason_codes=tuple(reason.code for reason in reasons),
            clusters=tuple(_cluster(cluster, grouped) for cluster in tally.clusters),
            ballots=tuple(_ballots(panel, grouped, tally)),
            engine="llm" if tally.used_chat or grouped.used_chat else "deterministic",
            strategy=strategy,
            match=self.matching.match,
            kind=grouped.kind.name_for(list(grouped.votes.values())),
            method=fingerprint(sorted(method.items()), gating, strategy, stopped_early, self.roster and self.roster.id),
            passed=gate.passed,
            vetoed_by=gate.vetoed_by,
            objections=gate.objections,
            fields=tally.fields,
            disputed=tally.disputed,
            assembled=tally.assembled,
            spread=tally.spread,
            estimate=tally.estimate,
            points=tally.points,
            usage=usage() if usage else None,
        )

    def describe(self, panel: RecordedPanel) -> dict[str, str]:
        """How this panel is read and matched, in the terms of `Profile.matching`."""
        return describe_method(panel, self.matching.candidates(panel)) | dict(self.settings)

    def check(self, panel: RecordedPanel) -> None:
        """Raises InputError if the panel could not be decided, whatever its answers. It calls no model."""
        Engine(Matching(self.matching.match, kinds=self.matching.kinds)).decide(panel)

    def _basis(self, panel: RecordedPanel, grouped: Grouped, method: Mapping[str, str], stopped_early: bool) -> Basis:
        if self.roster is None:
            return Prior(self.strategy)
        changed = first_change(self.roster.profile.matching, method)
        if len(grouped.answers) < len(panel.answers) and not stopped_early:
            # Seats that were left out by another rule than the profile's are not what it was certified on.
            changed, stopped_early = Reason("not_covered", "some seats were not asked"), True
        # Nothing is used of a seat that was not asked, not even whom it saw.
        seats = [seat if seat.was_asked else seat.model_copy(update={"saw": ()}) for seat in panel.answers]
        return ByProfile(self.roster, seats, stopped=stopped_early, changed=changed)

    def _combine(self, panel: RecordedPanel, grouped: Grouped, basis: Basis) -> Tally:
        """In whichever of the three ways the kind combines."""
        kind = grouped.kind
        if isinstance(kind, PointKind):
            return count_points(count(grouped, basis, panel.quorum), kind, grouped, basis, panel.quorum)
        if isinstance(kind, PooledKind):
            basis = basis.for_pool()
            return count_pool(count(grouped, basis, panel.quorum), kind, grouped, basis, panel.quorum)
        tally = count(grouped, basis, panel.quorum)
        if self.judge and not (kind.needs_every_seat or grouped.verified):
            tally = judged(tally, grouped, panel.task, self.judge)
        parts = [part for part in kind.split(grouped.votes, panel.align_by or {}) if part.values]
        return count_parts(tally, parts, grouped, basis, panel.quorum) if parts else tally

    def _checks(self) -> Iterator[WinnerCheck]:
        if self.roster is None:
            yield check_cancelled_seats
        yield from (
            check_faults,
            check_sameness,
            check_stated_doubt,
            check_what_was_left_out,
            check_length,
            check_camps,
            check_arithmetic,
        )
        if self.matching.models.chat:
            yield ChatReview(self.matching.models.chat)


def _cluster(cluster: WeighedCluster, grouped: Grouped) -> Cluster:
    representative = grouped.answers[cluster.representative]
    return Cluster(
        size=len(cluster.members),
        agent_ids=tuple(sorted(grouped.answers[seat].agent_id for seat in cluster.members)),
        representative=representative.output,
        representative_id=representative.agent_id,
        value=cluster.shown,
        weight=round(cluster.weight, 6),
        voices=round(cluster.voices.total, 4),
        verification=cluster.verification,
    )


def _ballots(panel: RecordedPanel, grouped: Grouped, tally: Tally) -> Iterator[Ballot]:
    """One for every seat, asked or not, in the panel's order."""
    seat_of = {answer.agent_id: seat for seat, answer in enumerate(grouped.answers)}
    worth = {
        seat: (voice, echo)
        for cluster in tally.clusters
        for seat, voice, echo in zip(cluster.members, cluster.voices.worth, cluster.voices.echoes, strict=True)
    }
    for answer in panel.answers:
        if (seat := seat_of.get(answer.agent_id)) is None:
            reason = "the vote was settled without it"
            yield Ballot(agent_id=answer.agent_id, status=answer.status or "not_asked", reason=reason)
            continue
        reading, (voice, echo) = grouped.readings[seat], worth.get(seat, (0.0, None))
        quote, read_by = _source_of(reading, grouped.replies[seat])
        yield Ballot(
            agent_id=answer.agent_id,
            status=reading.status,
            value=grouped.shown.get(seat),
            kind=None if reading.value is None else grouped.kind.label(reading.value),
            reason=reading.reason,
            quote=quote,
            read_by=read_by,
            model=answer.model,
            error=answer.error if answer.status else None,
            note=answer.note,
            voice=round(voice, 4),
            echo=str(echo) if echo else None,
        )


def _source_of(reading: Reading[Any], reply: Reply) -> tuple[str | None, ReadBy | None]:
    """The words that a vote came from, and how they were found."""
    if reading.value is None:
        return None, None
    quote = reading.quote or reply.answer
    is_marked = reply.marked and reading.read_by != "llm" and quote in reply.answer
    return quote[:MAX_QUOTE_CHARS], "marker" if is_marked else reading.read_by or "structure"
