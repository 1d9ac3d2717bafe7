"""Test a certificate against the outcomes of the answers that were accepted under it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moot.profile.certificate import fewest_accepted
from moot.profile.detector import first_alarm
from moot.profile.habits import Conduct, records_of, shifts_in
from moot.profile.learning import wilson
from moot.profile.sampling import Report, random_sample, reached
from moot.types.certificate import written_bound
from moot.types.profile import Profile
from moot.types.watch import CertificateState, Watch

SHARE_OF_ALL, SHARE_OF_DRAWN, SHARE_OF_REACHED = 0.7, 0.15, 0.15
"""How the chance of a false alarm is divided among the streams that are watched."""


class Breach(NamedTuple):
    start: int
    """The place of the accepted answer from which the errors rose."""
    end: int
    """The place of the one that made it plain."""
    reason: str


def find_breach(accepts: Sequence[Report], max_error: float, *, only_drawn: bool = False) -> Breach | None:
    """An outcome that nobody reported counts as right, so a report of a success changes nothing.

    Reporting only errors then cannot raise a false alarm, and reporting successes cannot hide a breach.
    """
    drawn = [at for at, report in enumerate(accepts) if report.drawn]
    streams = (
        ("accepted answers", range(len(accepts)), SHARE_OF_ALL),
        ("random checks", reached(accepts), SHARE_OF_REACHED),
        ("random checks", drawn, SHARE_OF_DRAWN),
    )
    for name, places, share in streams[1:] if only_drawn else streams:
        wrong = [bool(accepts[at].wrong) for at in places]
        if alarm := first_alarm(wrong, max_error, share):
            run = wrong[alarm.start : alarm.end + 1]
            seen = f"in a stretch of {len(run):,} {name}, {sum(run):,} were wrong"
            return Breach(
                places[alarm.start], places[alarm.end], f"{seen}, against a bound of {written_bound(max_error)}"
            )
    return None


def report_on(profile: Profile | None, accepts: Sequence[Report], history: Sequence[Conduct]) -> Watch:
    """`accepts` are the answers that were accepted under its certificate. A breach among them is not looked for."""
    certificate = profile.certificate if profile else None
    order = [agent.agent_id for agent in profile.agents] if profile else []
    sample = [wrong for at in random_sample(accepts) if (wrong := accepts[at].wrong) is not None]
    state, reason = _state(profile, sample)
    return Watch(
        certificate=state,
        reason=reason,
        suspension=certificate.suspended if certificate else None,
        max_error=certificate.max_error if certificate else None,
        accepted=len(accepts),
        reported=sum(report.wrong is not None for report in accepts),
        wrong=sum(bool(report.wrong) for report in accepts),
        sampled=len(sample),
        observed_error=wilson(np.array(sample, dtype=float)) if sample else None,
        panels=len(history),
        shifts=shifts_in(history, profile.habits if profile else (), order),
        agents=records_of(history),
    )


def _state(profile: Profile | None, sample: Sequence[bool]) -> tuple[CertificateState, str]:
    if not (profile and (certificate := profile.certificate)):
        return "none", "There is no certificate to watch."
    if certificate.suspended:
        return "suspended", f"The certificate is suspended: {certificate.suspended}."
    if not certificate.is_earned:
        limit = written_bound(certificate.max_error)
        return "none", f"The {limit} bound was not earned, so nothing is accepted: {certificate.all_seats.why_not}."
    state, reason = _by_sample(sample, certificate.max_error)
    if certificate.all_seats.threshold is None:
        reason += " It was earned only for votes that stop early; others are never accepted."
    return state, reason


def _by_sample(sample: Sequence[bool], max_error: float) -> tuple[CertificateState, str]:
    limit = written_bound(max_error)
    if not sample:
        return "unchecked", f"No random sample of accepted answers has tested the {limit} bound yet."
    seen = f"{sum(sample):,} of {len(sample):,} accepted answers in a random sample were wrong"
    if wilson(np.array(sample, dtype=float)).low > max_error:
        return (
            "doubtful",
            f"{seen}, well above the {limit} bound. It is suspended if that goes on; better fit again now.",
        )
    if len(sample) < fewest_accepted(max_error):
        return "unchecked", f"{seen}: too few to test the {limit} bound."
    if sum(sample) > max_error * len(sample):
        return "holds", f"{seen}. That is above the {limit} bound, but may be chance."
    return "holds", f"{seen}, within the {limit} bound."
