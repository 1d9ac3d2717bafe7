"""Put candidates to the user's own check, and heed what it says."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from copy import deepcopy
from dataclasses import replace
from numbers import Real
from typing import Any

from pydantic import ValidationError

from moot.errors import InputError, MootError
from moot.fingerprint import fingerprint
from moot.kinds.base import Kind
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.weighing import WeighedCluster, rank_clusters
from moot.types.reasons import Reason
from moot.types.verification import Verification

OwnCheck = Callable[[Any, str], object]
"""It is given a candidate, and the suffix that a file with it would have."""
MOST_CANDIDATES = 100
"""Lighter clusters than these stay unchecked."""
MAX_DETAIL_CHARS = 300


def with_verifications(grouped: Grouped, basis: Basis, verify: OwnCheck) -> Grouped:
    """Each cluster is checked once, and those that behave alike are joined."""
    verified: dict[int, Verification] = {}
    joined: dict[Hashable, list[int]] = defaultdict(list)
    for place, cluster in enumerate(rank_clusters(grouped, basis)):
        value = next(grouped.votes[seat] for seat in cluster.members if grouped.shown[seat] is cluster.shown)
        found = _ask(verify, cluster.shown, grouped.kind, value) if place < MOST_CANDIDATES else Verification()
        verified |= dict.fromkeys(cluster.members, found)
        behaviour = place if found.fingerprint is None else (found.fingerprint, found.passed, found.score)
        joined[behaviour] += cluster.members
    return replace(grouped, clusters=list(joined.values()), verified=verified)


def _ask(verify: OwnCheck, candidate: Any, kind: Kind[Any], value: Any) -> Verification:
    try:
        said = verify(deepcopy(candidate), kind.suffix(value))
    except MootError:
        raise
    except AssertionError as error:
        return Verification(passed=False, detail=str(error)[:MAX_DETAIL_CHARS] or "an assertion failed")
    except (Exception, SystemExit) as error:
        return Verification(detail=f"the check raised {type(error).__name__}: {error}"[:MAX_DETAIL_CHARS])
    try:
        return _as_verification(said)
    except ValidationError:
        return Verification(detail=f"the check gave {said!r}"[:MAX_DETAIL_CHARS])


def _as_verification(said: object) -> Verification:
    if type(said).__module__ == "numpy" and hasattr(said, "item") and not getattr(said, "ndim", 0):
        said = said.item()
    if said is None or isinstance(said, Verification):
        return said or Verification()
    if isinstance(said, bool):
        return Verification(passed=said)
    if isinstance(said, Real):
        return Verification(score=float(said))
    if isinstance(said, tuple) and len(said) == 2 and isinstance(said[0], bool) and isinstance(said[1], str | None):
        return Verification(passed=said[0], detail=said[1] and said[1][:MAX_DETAIL_CHARS])
    if isinstance(said, str) and said.lower().startswith(("pass", "fail")):
        raise InputError(f"gave {said[:40]!r}, which would count as a fingerprint; give True or False", field="verify")
    if isinstance(said, str | bytes | list | tuple):
        return Verification(fingerprint=said if isinstance(said, str) else fingerprint(repr(said)))
    getattr(said, "close", lambda: None)()  # A coroutine warns unless it is closed.
    cause = f"should give True, False, None, a score, a fingerprint or a moot.Verification, not {type(said).__name__}"
    raise InputError(cause, field="verify")


def heed_verifications(tally: Tally, grouped: Grouped, verify: OwnCheck, *, is_certified: bool) -> Tally:
    """An answer that was put together is checked as it is. Any other has been, as its cluster's."""
    if not tally.clusters:
        return tally
    leader, *rest = tally.clusters
    found = leader.verification or Verification()
    if tally.is_combined:
        found, rest = _ask(verify, tally.value, grouped.kind, grouped.votes[leader.representative]), []
    tally = replace(tally, notes=[*_notes(leader, rest), *tally.notes], verification=found)
    detail = f" {' '.join(found.detail.split())}" if found.detail else ""
    if found.passed is False:
        which = "every candidate" if rest else "the answer"
        refuted = risk.at_risk("high", "check_failed", f"Your check refuted {which}.{detail}")
        return replace(tally, assessment=refuted, confidence=0.0, is_refuted=True)
    if found.passed is None and found.score is None and found.fingerprint is None:
        return _held_back(tally, f"Your check gave no verdict on the answer.{detail}") if found.detail else tally
    if not found.passed or tally.status == "no_quorum" or is_certified:
        return tally
    if any(_is_unchecked(cluster) and cluster.weight >= leader.weight for cluster in rest):
        return _held_back(tally, "The answer passed your check, but one with as much support could not be checked.")
    if not _is_vouched_for(leader, rest, grouped.kind):
        return replace(
            tally, notes=[Reason("check_undecided", "Several different answers passed your check."), *tally.notes]
        )
    passed = risk.at_risk("low", "check_passed", "The answer passed your check.")
    return replace(tally, status="decided", assessment=passed, confidence=max(tally.confidence, risk.HIGH_CONFIDENCE))


def _is_vouched_for(leader: WeighedCluster, rest: Sequence[WeighedCluster], kind: Kind[Any]) -> bool:
    """Two programs may both be right, unless they behave differently. Two sums may not."""
    rivals = [
        each.verification
        for each in rest
        if each.verification and each.verification.passed and each.rank == leader.rank
    ]
    return not rivals or (kind.has_many_right_answers and all(each.fingerprint is None for each in rivals))


def _is_unchecked(cluster: WeighedCluster) -> bool:
    return cluster.verification is None or cluster.verification.passed is None


def _held_back(tally: Tally, text: str) -> Tally:
    if tally.assessment.risk == "high":
        return replace(tally, notes=[Reason("unchecked", text), *tally.notes])
    return replace(tally, assessment=risk.at_risk("medium", "unchecked", text))


def _notes(leader: WeighedCluster, rest: Sequence[WeighedCluster]) -> list[Reason]:
    overruled = max((each for each in rest if each.rank < leader.rank), key=lambda each: each.weight, default=None)
    if overruled is None or overruled.weight < leader.weight:
        return []
    return [
        Reason("check_overruled", f"{risk.quoted(overruled)} had as much support or more, but did worse in your check.")
    ]
