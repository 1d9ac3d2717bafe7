"""Tally a panel by a profile. Plain Python, so that scoring does not load numpy."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from moot.fingerprint import fingerprint, mask_path
from moot.tally import risk
from moot.tally.basis import Correction, Prior, total, vote_shape
from moot.tally.grouping import Grouped
from moot.tally.model_names import is_same_release
from moot.tally.prior import prior_confidence
from moot.tally.voices import Voices
from moot.tally.weighing import WeighedCluster, rank_clusters
from moot.types.certificate import written_bound
from moot.types.panel import Answer
from moot.types.profile import AgentProfile, Calibrator, Profile, SignalCurve
from moot.types.reasons import Reason, ReasonCode
from moot.types.vocabulary import Strategy, Unit

MOST_LOG_ODDS = 9.0
MOST_SHIFT = 3.0
"""So signals leave an answer from a tenth of its agent's weight to nearly twice it."""
WILD_SPANS = 2
"""A value is wild if it lies this many times the span of an agent's usual values outside them."""


def usual_range(values: Sequence[float]) -> tuple[float, float]:
    """The lowest and highest value that is not wild, given a curve's `values`."""
    reach = WILD_SPANS * (values[-1] - values[0])
    return values[0] - reach, values[-1] + reach


def _is_known(curve: SignalCurve, value: float | None) -> bool:
    """A wild value is as likely a change of scale, or a code for an error, as a measurement."""
    low, high = usual_range(curve.values)
    return value is not None and low <= value <= high


def _shift(curve: SignalCurve, value: float | None) -> float:
    """An absent value counts as the agent's median. A wild one may lower a weight, but never raise it."""
    if value is None:
        return 0.0
    above = min(max(bisect_right(curve.values, value), 1), len(curve.values) - 1)
    start, end = curve.values[above - 1], curve.values[above]
    along = (min(max(value, start), end) - start) / (end - start)
    shift = (1 - along) * curve.shifts[above - 1] + along * curve.shifts[above]
    return shift if _is_known(curve, value) else min(shift, 0.0)


def _factor(shift: float) -> float:
    """What a weight is multiplied by: 1 at a shift of 0."""
    return 2 / (1 + math.exp(-max(-MOST_SHIFT, min(shift, MOST_SHIFT))))


class Roster:
    """A profile's agents by id and model."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.id = fingerprint(profile.model_dump_json())
        self._by_id: dict[str, list[AgentProfile]] = {}
        for agent in profile.agents:
            self._by_id.setdefault(agent.agent_id, []).append(agent)
        self._place = {(agent.agent_id, agent.model): place for place, agent in enumerate(profile.agents)}

    def find(self, agent_id: str, model: str | None) -> AgentProfile | None:
        """None for an agent that is new, or whose model has changed."""
        namesakes = self._by_id.get(agent_id, [])
        fitting = [agent for agent in namesakes if not (model and agent.model) or is_same_release(model, agent.model)]
        return min(fitting, key=lambda agent: agent.weight, default=None)

    def weight(self, agent_id: str, model: str | None, topic: str = "") -> float:
        if (agent := self.find(agent_id, model)) is None:
            return self.profile.weighing.new_agent_weight
        # A profile that the server learnt knows its fields by their masked names.
        return agent.field_weights.get(topic if topic in agent.field_weights else mask_path(topic), agent.weight)

    def curves(self, seat: Answer) -> Mapping[str, SignalCurve]:
        agent = self.find(seat.agent_id, seat.model)
        return agent.signals if agent else {}

    def answer_weight(self, seat: Answer, topic: str = "") -> float:
        """The weight of the answer that a seat gave, by its agent and its signals."""
        shift = math.fsum(_shift(curve, seat.signals.get(name)) for name, curve in self.curves(seat).items())
        return seat.weight * self.weight(seat.agent_id, seat.model, topic) * _factor(shift)

    def most_weight(self, seat: Answer) -> float:
        """The most that any answer from this seat could weigh. Its signals are not looked at."""
        shift = math.fsum(max(curve.shifts) for curve in self.curves(seat).values())
        return seat.weight * self.weight(seat.agent_id, seat.model) * _factor(shift)

    def unknown_signals(self, seat: Answer) -> list[str]:
        """The signals that count for this seat's agent, and that its answer lacks or has a wild value for."""
        return [name for name, curve in self.curves(seat).items() if not _is_known(curve, seat.signals.get(name))]

    def corrected(self, seat: Answer, rating: float) -> float:
        """The rating that an even-handed judge would have given in this one's place."""
        agent = self.find(seat.agent_id, seat.model)
        if agent is None or (line := agent.rating) is None:
            return rating
        return line.centre + (rating - line.centre + line.harshness) / line.stretch

    def place(self, seat: Answer) -> tuple[int, str]:
        """Where a seat comes in the asking order. New agents come last."""
        agent = self.find(seat.agent_id, seat.model)
        return self._place[agent.agent_id, agent.model] if agent else len(self._place), seat.agent_id

    def unlike(self, seats: Sequence[Answer]) -> str | None:
        """How these seats differ from those that the certificate covers."""
        if new := sorted(seat.agent_id for seat in seats if not self.find(seat.agent_id, seat.model)):
            on_this_model = " on this model" if self._by_id.keys() >= set(new) else ""
            return f"{_names(new)} did not sit on the certified panel{on_this_model}"
        certificate = self.profile.certificate
        absent = set(self._by_id) - {seat.agent_id for seat in seats}
        if certificate and (
            needed := absent.difference(certificate.may_be_absent) or (len(seats) < certificate.fewest_seats and absent)
        ):
            return f"the panel lacks {_names(sorted(needed))}"
        if any(seat.weight != 1 for seat in seats):
            return "the seats have weights of their own"
        return "the agents saw each other's answers" if self.profile.blind and any(seat.saw for seat in seats) else None

    def lacking(self, voters: Sequence[Answer]) -> str | None:
        """Which signal these answers lack, of those that the certificate rests on."""
        needed = self.profile.certificate.needed_signals if self.profile.certificate else {}
        for name, always_from in needed.items():
            givers = [seat for seat in voters if name in self.curves(seat)]
            without = sorted(seat.agent_id for seat in givers if name in self.unknown_signals(seat))
            if without and (len(without) == len(givers) or set(without) & set(always_from)):
                return f"the signal {name} is absent, or far outside its usual range, for {_names(without)}"
        return None


@dataclass(frozen=True)
class ByProfile:
    """The basis for tallying one panel by a profile."""

    roster: Roster
    seats: Sequence[Answer]
    """The whole panel. Of a seat that was not asked, only its name, model and weight are used."""
    stopped: bool = False
    changed: Reason | None = None
    """How the method or a setting differs from the fit. That voids the certificate."""
    unit: Unit = "answers"
    topic: str = ""
    """For a field of a record, its path."""
    strategy: Strategy = field(default="independent_vote", init=False)

    @property
    def _calibrator(self) -> Calibrator | None:
        """None where the profile has no labels, or has them for another unit: fields say little of whole records."""
        profile = self.roster.profile
        calibrator = profile.weighing.early_stop if self.stopped else profile.weighing.all_seats
        return calibrator if profile.unit == self.unit else None

    @property
    def correction(self) -> Correction | None:
        return self.roster.corrected if self.roster.profile.unit == "ratings" else None

    @property
    def is_calibrated(self) -> bool:
        return self._calibrator is not None

    def for_part(self, topic: str) -> "ByProfile":
        return replace(self, unit="fields", topic=topic)

    def for_pool(self) -> "ByProfile":
        return replace(self, unit="ratings")

    @cached_property
    def _new(self) -> list[str]:
        return sorted(seat.agent_id for seat in self.seats if not self.roster.find(seat.agent_id, seat.model))

    def weigh(self, seats: Sequence[Answer], voices: Voices) -> float:
        # Learned weights already hold the echoes of the history. Those of new agents, or of a new debate, they do not.
        unblinded = self.roster.profile.blind and any(seat.saw for seat in seats)
        return total(
            [
                self.roster.answer_weight(seat, self.topic) * (worth if unblinded or seat.agent_id in self._new else 1)
                for seat, worth in zip(seats, voices.worth, strict=True)
            ]
        )

    def confidence(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> float:
        if self._rests_on_new_agents(grouped, clusters[0]):
            return min(Prior().confidence(grouped, clusters), risk.HIGH_CONFIDENCE - 0.01)
        if (calibrator := self._calibrator) is None:
            agents = self.roster.profile.agents
            voice = math.fsum(agent.weight for agent in agents) / sum(agent.echo_of is None for agent in agents)
            return prior_confidence(vote_shape(grouped, [max(cluster.weight / voice, 1e-9) for cluster in clusters]))
        features = self.features(grouped, clusters)
        log_odds = math.fsum(c * f for c, f in zip(calibrator, features, strict=True))
        if doubt := self.roster.profile.weighing.signal_doubt:
            log_odds -= doubt * self.unknown_share(grouped, clusters[0]) * max(log_odds, 0)
        return 1 / (1 + math.exp(-max(log_odds, -50)))

    def unknown_share(self, grouped: Grouped, leader: WeighedCluster) -> float:
        """The share of the leader's signals that are unknown, going by its members' weights."""
        whole = unknown = 0.0
        for index in leader.members:
            seat = grouped.answers[index]
            weight = self.roster.answer_weight(seat, self.topic)
            whole += weight
            if lacked := self.roster.unknown_signals(seat):
                unknown += weight * len(lacked) / len(self.roster.curves(seat))
        return unknown / whole if whole else 0.0

    def features(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> tuple[float, ...]:
        """In the order of `Calibrator`."""
        weighing = self.roster.profile.weighing
        lead, *rest = (cluster.weight for cluster in clusters)
        rivals = [*rest, weighing.none_right]
        log_odds = lead - max(rivals) - math.log(math.fsum(math.exp(rival - max(rivals)) for rival in rivals))
        available = math.fsum(
            seat.weight * self.roster.weight(seat.agent_id, seat.model, self.topic) for seat in self.seats
        )
        available = available if self.topic else max(available, weighing.usual_weight)
        heads = sum(grouped.answers[index].agent_id not in self._new for index in clusters[0].members)
        seats = max(len(grouped.answers), 1 if self.stopped else weighing.usual_seats)
        margin = lead - max(rest, default=0)
        return 1, max(-MOST_LOG_ODDS, min(log_odds, MOST_LOG_ODDS)), lead / available, margin / available, heads / seats

    def _rests_on_new_agents(self, grouped: Grouped, leader: WeighedCluster) -> bool:
        return all(grouped.answers[index].agent_id in self._new for index in leader.members)

    def assess(self, grouped: Grouped, clusters: Sequence[WeighedCluster], confidence: float) -> risk.Assessment:
        profile = self.roster.profile
        unblinded = profile.blind and any(seat.saw for seat in grouped.answers)
        calibrated = bool(self._calibrator) and not unblinded and not self._rests_on_new_agents(grouped, clusters[0])
        found = risk.assess(clusters[0], confidence, needs_independence=not calibrated)
        if found.risk == "high":
            return found
        if profile.certificate:
            return self._by_certificate(found, confidence, grouped)
        if found.decision == "accept" and not calibrated and not _accepted_without_profile(grouped, clusters[0]):
            return risk.at_risk(
                "medium", "estimated_weights", "Only estimated weights make this confident. Check the answer."
            )
        return found

    def _by_certificate(self, found: risk.Assessment, confidence: float, grouped: Grouped) -> risk.Assessment:
        certificate = self.roster.profile.certificate
        assert certificate is not None
        bound = certificate.early_stop if self.stopped else certificate.all_seats
        limit = written_bound(certificate.max_error)
        code: ReasonCode
        if certificate.suspended:
            code = "certificate_suspended"
            reason = f"The certificate is suspended, so nothing is accepted: {certificate.suspended}."
        elif bound.threshold is None:
            code = "bound_not_earned"
            reason = f"The profile's {limit} error bound was not earned, so it accepts nothing: {bound.why_not}."
        elif unlike := self._why_not_covered(grouped, certificate.most_agreement):
            code = self.changed.code if self.changed else "not_covered"
            reason = f"The certificate does not cover this panel, so nothing is accepted: {unlike}."
        elif confidence < bound.threshold:
            code = "under_certified_confidence"
            reason = f"Confidence is {confidence:.1%}, under the certified {bound.threshold:.1%}. Check the answer."
        else:
            reason = f"Certified: accepted answers on like tasks are wrong at most {limit} of the time."
            return risk.Assessment(found.risk, "accept", Reason("certified", reason))
        return risk.at_risk("medium", code, reason)

    def _why_not_covered(self, grouped: Grouped, most_agreement: float) -> str | None:
        if self.changed:
            return self.changed.text
        if max(map(len, grouped.clusters)) / len(grouped.votes) > most_agreement:
            return "it agrees more than any labelled panel did"
        return self.roster.unlike(self.seats) or self.roster.lacking(_voters(grouped))

    def notes(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> list[Reason]:
        profile = self.roster.profile
        notes = risk.outweighed(clusters, ", by the profile's weights")
        changed = Counter(agent.agent_id for agent in profile.agents)
        for names, cause in (
            ([name for name in self._new if name not in changed], "not in the profile"),
            ([name for name in self._new if name in changed], "on another model than when the profile was fitted"),
        ):
            if names:
                text = f"Treated as new, with a cautious default weight: {_names(names)} ({cause})."
                notes.append(Reason("new_agents", text))
        if without := sorted(seat.agent_id for seat in _voters(grouped) if self.roster.unknown_signals(seat)):
            text = (
                f"Signals that the profile goes by are absent, or far outside their usual range, for {_names(without)}."
            )
            notes.append(Reason("unknown_signals", text))
        if self.changed and (self.changed.code == "method_changed" or not profile.certificate):
            notes.append(Reason(self.changed.code, f"The profile may not suit this panel: {self.changed.text}."))
        if len(grouped.answers) < len(self.seats):
            notes.append(
                Reason("stopped_early", f"Stopped early, after {len(grouped.answers)} of {len(self.seats)} seats.")
            )
        return notes

    def source(self, grouped: Grouped, clusters: Sequence[WeighedCluster]) -> Reason:
        if self._calibrator is None or self._rests_on_new_agents(grouped, clusters[0]):
            text = "Confidence is an estimate: the profile has not calibrated it for such a vote."
            return Reason("estimated_confidence", text)
        labelled = self.roster.profile.report.labelled
        return Reason("calibrated_confidence", f"Confidence is calibrated on {labelled:,} labelled panels.")


def _accepted_without_profile(grouped: Grouped, leader: WeighedCluster) -> bool:
    prior = Prior()
    clusters = rank_clusters(grouped, prior)
    wins = clusters[0].members == leader.members and (len(clusters) == 1 or clusters[1].weight < clusters[0].weight)
    return wins and prior.assess(grouped, clusters, prior.confidence(grouped, clusters)).decision == "accept"


def _voters(grouped: Grouped) -> list[Answer]:
    return [grouped.answers[index] for index in grouped.votes]


def _names(names: Sequence[str]) -> str:
    return risk.listed(names, 5)
