"""Pool the votes into one answer, and count those near it as its support."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from moot.kinds.base import PooledKind
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.counting import Tally, count
from moot.tally.grouping import Grouped
from moot.tally.voices import Voices
from moot.tally.weighing import rank_clusters
from moot.types.reasons import Reason

NEAR, BELOW, ABOVE = 0, -1, 1


def count_pool(exact: Tally, kind: PooledKind[Any], grouped: Grouped, basis: Basis, quorum: int | None) -> Tally:
    """`exact` is the tally of the clusters of equal votes."""
    weights = _seat_weights(grouped, basis)
    if not any(weights.values()):
        return exact
    votes, correct = grouped.votes, basis.correction
    if correct:
        votes = {seat: kind.corrected(vote, partial(correct, grouped.answers[seat])) for seat, vote in votes.items()}
    pool = kind.pool(list(votes.values()), [weights[seat] for seat in votes], grouped.task)
    offsets = {seat: kind.distance(vote, pool.value) for seat, vote in votes.items()}

    # Risk is that of a vote between those near the pool, those far below it, and those far above.
    reach = (pool.step if pool.reach is None else pool.reach) + 1e-9
    sides = {seat: NEAR if abs(offset) <= reach else BELOW if offset < 0 else ABOVE for seat, offset in offsets.items()}
    groups = [members for side in (NEAR, BELOW, ABOVE) if (members := [seat for seat in sides if sides[seat] == side])]
    if pool.reach == 0:  # Votes that differ from the pool need not be like each other.
        groups = [list(members) for members in grouped.clusters]
    near = count(replace(grouped, clusters=groups, options=pool.options), basis, quorum)
    status, assessment, confidence = near.status, near.assessment, near.confidence
    is_tie = pool.is_tie or (status == "tie" and not pool.is_a_mean)
    if status != "no_quorum" and (is_tie or status == "tie" or sides[near.clusters[0].members[0]] != NEAR):
        split = f"The {kind.plural} are split, and no more than half lie near their {kind.pool_name}. Ask a person."
        status = "tie" if is_tie else "decided"
        assessment, confidence = risk.at_risk("high", "pool_split", split), min(confidence, 0.5)

    as_given = {seat: abs(kind.distance(vote, pool.value)) for seat, vote in grouped.votes.items()}
    clusters = sorted(exact.clusters, key=lambda cluster: as_given[cluster.representative])
    supporters = list(sides.values()).count(NEAR)
    corrected = ", once each judge's harshness is corrected" if votes != grouped.votes else ""
    how_near = "give" if pool.reach == 0 else f"are within {pool.step:,.10g} of"
    summary = f"{supporters} of {len(sides)} {kind.plural} {how_near} the {kind.pool_name}{corrected}."
    agreement = math.fsum(max(0, 1 - abs(offset) / (2 * pool.step)) for offset in offsets.values())
    spread = math.fsum(weights[seat] * abs(offset) for seat, offset in offsets.items()) / math.fsum(weights.values())
    return Tally(
        clusters=clusters,
        status=status,
        value=kind.show(pool.value),
        reply=grouped.answers[clusters[0].representative].output,
        agreement=agreement / len(grouped.answers),
        confidence=confidence,
        voices=near.voices,
        assessment=assessment,
        notes=[Reason("pool_spread", summary), *_on_other_scales(grouped), *risk.silences(grouped)],
        source=near.source,
        is_combined=True,
        spread=_rounded(spread),
        estimate=None if pool.estimate is None else _rounded(pool.estimate),
    )


def _rounded(figure: float) -> float:
    return round(figure, 4) if abs(figure) >= 0.01 else float(f"{figure:.3g}")


def _on_other_scales(grouped: Grouped) -> list[Reason]:
    seats = zip(grouped.answers, grouped.readings, strict=True)
    names = sorted(answer.agent_id for answer, reading in seats if reading.is_off_scale)
    return (
        [Reason("other_scale", f"Left out, for a figure on another scale: {risk.listed(names, 5)}.")] if names else []
    )


def _seat_weights(grouped: Grouped, basis: Basis) -> dict[int, float]:
    """Echoes are discounted across the whole panel, since samples of one model seldom give the very same vote."""
    voters = [seat for members in grouped.clusters for seat in members]
    if not voters:
        return {}
    [everyone] = rank_clusters(replace(grouped, clusters=[voters]), basis)
    return {
        seat: basis.weigh([grouped.answers[seat]], Voices((worth,), (None,), 1, False))
        for seat, worth in zip(everyone.members, everyone.voices.worth, strict=True)
    }
