"""Combine ratings on an ordered scale: a weighted median, with ratings a step away counted as near agreement."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from moot.matching.grouping import Grouped
from moot.reading.numbers import show_number
from moot.reading.ratings import Scale
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.camps import rank_camps
from moot.tally.consensus import count, tally
from moot.tally.voices import Voices
from moot.types.consensus import Consensus
from moot.types.panel import Answer

Correction = Callable[[Answer, float], float]
"""From a judge's rating to what an even-handed judge would have given."""


def ratings_of(grouped: Grouped) -> dict[int, float]:
    keys = {index: reading.value.key for index, reading in enumerate(grouped.readings) if reading.value}
    return {index: float(key) for index, key in keys.items() if isinstance(key, Fraction)}


def step_of(scale: Scale, ratings: Sequence[float]) -> float:
    """How far apart two ratings may be and still be near: one point, or a tenth of a long or fine scale."""
    low, high = (
        (min(0.0, *ratings), max(ratings)) if scale.low is None or scale.high is None else (scale.low, scale.high)
    )
    if high - low <= 1 and (scale.low is not None or any(rating % 1 for rating in ratings)):
        return 0.1
    return 1.0 if high - low <= 10 else float(high - low) / 10


def weighted_median(ratings: Sequence[float], weights: Sequence[float]) -> tuple[float, float]:
    """The lower and the upper median, which differ only where the weight splits evenly."""
    ordered = sorted((rating, weight) for rating, weight in zip(ratings, weights, strict=True) if weight > 0)
    totals = list(accumulate(weight for _, weight in ordered))
    half, slack = totals[-1] / 2, totals[-1] * 1e-9
    lower = next(rating for (rating, _), total in zip(ordered, totals, strict=True) if total >= half - slack)
    return lower, next(rating for (rating, _), total in zip(ordered, totals, strict=True) if total > half + slack)


def smooth_median(ratings: Sequence[float], weights: Sequence[float], step: float) -> float:
    """The weighted median with each rating spread over a step either way, which undoes their rounding."""
    low, high = min(ratings) - step, max(ratings) + step
    for _ in range(30):
        middle = (low + high) / 2
        pull = math.fsum(w * max(-step, min(rating - middle, step)) for rating, w in zip(ratings, weights, strict=True))
        low, high = (middle, high) if pull > 0 else (low, middle)
    return (low + high) / 2


def tally_ratings(
    grouped: Grouped,
    basis: Basis,
    scale: Scale,
    correct: Correction | None,
    *,
    quorum: int | None,
    id: str | int | None,
) -> Consensus:
    exact = tally(grouped, basis, quorum=quorum, id=id)
    given = ratings_of(grouped)
    weights = _seat_weights(grouped, basis)
    if not any(weights.values()):
        return exact
    step = step_of(scale, list(given.values()))
    ratings = {index: correct(grouped.answers[index], rating) if correct else rating for index, rating in given.items()}
    columns = list(ratings.values()), [weights[index] for index in ratings]
    lower, upper = weighted_median(*columns)
    estimate = smooth_median(*columns, step) if correct else (lower + upper) / 2
    median = _on_scale(estimate, scale, list(given.values())) if correct else lower if scale.words else estimate
    away = {index: abs(rating - median) for index, rating in ratings.items()}

    # Risk is that of a vote between the ratings near the median, those far below it, and those far above.
    reach = step * (1.5 if correct else 1) + 1e-9  # Corrected ratings fall between the steps.
    sides = {index: 0 if away[index] <= reach else math.copysign(1, ratings[index] - median) for index in ratings}
    camps = [members for side in (0, -1, 1) if (members := [index for index in sides if sides[index] == side])]
    levels = (
        int((scale.high - scale.low) / Fraction(repr(step))) + 1
        if scale.low is not None and scale.high is not None
        else 5
    )
    near = count(replace(grouped, clusters=camps, options=levels), basis, quorum)
    status, assessment, confidence = near.status, near.assessment, near.confidence
    if status != "no_quorum" and (upper - lower > 2 * step or status == "tie" or sides[near.camps[0].members[0]]):
        status = "tie" if upper - lower > 2 * step or status == "tie" else "decided"
        assessment = risk.at_risk(
            "high", "The ratings are split, and no more than half lie near their median. Ask a person."
        )
        confidence = min(confidence, 0.5)

    shown = scale.words[round(median) - 1] if scale.words else show_number(Fraction(repr(round(median, 6))))
    rating_by_name = {grouped.answers[index].agent_id: rating for index, rating in given.items()}
    clusters = sorted(exact.clusters, key=lambda cluster: abs(rating_by_name[cluster.representative_id] - median))
    spread = math.fsum(weights[index] * away[index] for index in away) / math.fsum(weights.values())
    corrected = ", once each judge's harshness is corrected" if correct else ""
    summary = f"{list(sides.values()).count(0)} of {len(sides)} ratings are within {step:g} of the median{corrected}."
    return exact.model_copy(
        update={
            "status": status,
            "value": shown,
            "estimate": round(estimate, 4),
            "spread": round(spread, 4),
            "consensus_answer": clusters[0].representative,
            "clusters": tuple(clusters),
            "agreement_score": round(
                math.fsum(max(0, 1 - gap / (2 * step)) for gap in away.values()) / len(grouped.answers), 4
            ),
            "confidence": confidence,
            "independent_voices": round(near.camps[0].voices.total, 4),
            "false_consensus_risk": assessment.risk,
            "decision": assessment.decision,
            "reasons": (assessment.reason, summary, *risk.silences(grouped), near.notes[-1]),
        }
    )


def _seat_weights(grouped: Grouped, basis: Basis) -> dict[int, float]:
    """Echoes are discounted across the whole panel, since samples of one model seldom give the very same rating."""
    voters = [index for members in grouped.clusters for index in members]
    if not voters:
        return {}
    [everyone] = rank_camps(replace(grouped, clusters=[voters]), basis)
    return {
        index: basis.weigh([grouped.answers[index]], Voices((worth,), (None,), 1, False))
        for index, worth in zip(everyone.members, everyone.voices.worth, strict=True)
    }


def _on_scale(estimate: float, scale: Scale, given: Sequence[float]) -> float:
    low = min(1.0, *given) if scale.low is None else float(scale.low)
    high = max(5.0, *given) if scale.high is None else float(scale.high)
    return max(low, min(round(estimate, 2 if any(rating % 1 for rating in given) else 0), high))
