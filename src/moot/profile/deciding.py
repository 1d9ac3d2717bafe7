"""Decide one panel, with or without a profile: its vote, its fields or ratings, and its gate."""

from dataclasses import dataclass, field, replace

from moot.errors import InputError
from moot.matching.grouping import Grouped, Matching, group
from moot.matching.records import records_of
from moot.profile.poll import Poll, replay
from moot.profile.weighing import ByProfile, Roster
from moot.tally.basis import Basis, Prior
from moot.tally.by_judge import judged
from moot.tally.consensus import check_quorum, tally, with_unasked
from moot.tally.gates import gate_options, with_gate
from moot.tally.ratings import tally_ratings
from moot.tally.records import with_fields
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.vocabulary import Strategy


def panel_settings(panel: RecordedPanel) -> dict[str, str]:
    """The fields of a panel that a certificate depends on."""
    described = {"quorum": panel.quorum, "by_field": panel.by_field, "scale": panel.scale, "align_by": panel.align_by}
    return {name: str(value) for name, value in described.items() if value}


def read(panel: RecordedPanel, matching: Matching) -> Grouped:
    """The seats that were asked, read and grouped."""
    asked = tuple(answer for answer in panel.answers if answer.was_asked)
    if not asked:
        raise InputError("answers: no seat was asked")
    return group(
        with_gate_options(panel if len(asked) == len(panel.answers) else panel.model_copy(update={"answers": asked})),
        matching,
    )


def needs_every_seat(panel: RecordedPanel) -> bool:
    """Any seat may veto, and any may swing a field or a median, so such panels never stop early."""
    return bool(panel.veto or panel.by_field or panel.scale)


def check_gate(panel: RecordedPanel, matching: Matching) -> None:
    """Raises InputError if the panel could not be decided, whatever its answers."""
    Decider(Matching(matching.match)).decide(panel)


def with_gate_options(panel: RecordedPanel) -> RecordedPanel:
    options = gate_options(panel)
    return panel if options == panel.options else panel.model_copy(update={"options": options})


def _wary_of_cancelled(consensus: Consensus) -> Consensus:
    """A vote stops because its first seats agree, so their agreement says little about the slower ones."""
    if not (cancelled := sum(ballot.status == "cancelled" for ballot in consensus.ballots)):
        return consensus
    reason = f"{cancelled} of {len(consensus.ballots)} seats were cancelled, and might have dissented."
    held_back = {"decision": "verify", "false_consensus_risk": "medium"} if consensus.decision == "accept" else {}
    return consensus.model_copy(update={**held_back, "reasons": (reason, *consensus.reasons)})


@dataclass(frozen=True)
class Decider:
    matching: Matching
    strategy: Strategy = "independent_vote"
    roster: Roster | None = None
    settings: dict[str, str] = field(default_factory=dict)
    """How replies are read and matched, in the terms of `Profile.matching`."""
    judge: Chat | None = None
    """For the strategy `llm_judge`."""

    @property
    def certified(self) -> bool:
        return bool(self.roster and self.roster.profile.certificate)

    def decide(self, panel: RecordedPanel, *, stop_early: bool = False) -> Consensus:
        check_quorum(panel.quorum, len(panel.answers))
        if stop_early:
            return replay(panel, self.poll(panel))
        grouped = read(panel, self.matching)
        if len(grouped.answers) == len(panel.answers):
            return self.conclude(panel, grouped)
        # Seats that were left out by another rule than the profile's are not what it was certified on.
        changed = "some seats were not asked"
        learned = ByProfile(self.roster, panel.answers, stopped=True, changed=changed) if self.roster else None
        consensus = with_unasked(self.conclude(panel, grouped, learned), panel.answers)
        return consensus if learned else _wary_of_cancelled(consensus)

    def poll(self, panel: RecordedPanel) -> Poll:
        assert self.roster is not None
        may_stop = not needs_every_seat(panel) and self.roster.profile.unit == "answers"

        def conclude(grouped: Grouped, basis: ByProfile) -> Consensus:
            return self.conclude(panel, grouped, replace(basis, stopped=may_stop, changed=self._changed(panel)))

        return Poll(with_gate_options(panel), self.roster, self.matching, conclude, may_stop=may_stop)

    def conclude(self, panel: RecordedPanel, grouped: Grouped, learned: ByProfile | None = None) -> Consensus:
        if self.roster and learned is None:
            learned = ByProfile(self.roster, panel.answers, changed=self._changed(panel))
        basis: Basis = learned or Prior(self.strategy)
        if grouped.scale is not None:
            rated = replace(learned, unit="ratings") if learned else basis
            correct = self.roster.corrected if self.roster and self.roster.profile.unit == "ratings" else None
            consensus = tally_ratings(grouped, rated, grouped.scale, correct, quorum=panel.quorum, id=panel.id)
        else:
            consensus = tally(grouped, basis, quorum=panel.quorum, id=panel.id)
        if self.judge and not (panel.by_field or panel.scale):
            consensus = judged(consensus, grouped, panel.task, self.judge)
        if records_of(grouped):
            consensus = with_fields(
                consensus,
                grouped,
                lambda topic: replace(learned, unit="fields", topic=topic) if learned else basis,
                quorum=panel.quorum,
                align_by=panel.align_by or {},
                assemble=bool(panel.by_field),
            )
        elif panel.by_field and consensus.status != "no_quorum" and consensus.value != {}:
            raise InputError("by_field: most answers are not JSON objects")
        if panel.require is None and not panel.veto:
            return consensus
        return with_gate(consensus, grouped, panel, certified=self.certified)

    def _changed(self, panel: RecordedPanel) -> str | None:
        """The first setting that is not as it was for the profile's fit."""
        fitted = self.roster.profile.matching if self.roster else {}
        now = self.settings | panel_settings(panel)
        for name in sorted(fitted.keys() | now.keys()):
            if fitted.get(name) != now.get(name):
                return f"it was fitted with {name} {fitted.get(name, 'unset')}, not {now.get(name, 'unset')}"
        return None
