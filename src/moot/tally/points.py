"""Count who backs and who opposes each point. An agent that passes a point over has no say on it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from statistics import fmean

from moot.kinds.base import Part
from moot.kinds.lists.set import Membership
from moot.kinds.points.base import Joined, Odds, PointKind, Said
from moot.tally import risk
from moot.tally.basis import Basis
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.stopping import usual_quorum
from moot.tally.weighing import WeighedCluster, rank_clusters
from moot.types.points import Point, Quote
from moot.types.vocabulary import SEVERITY_ORDER, Standing


def as_part(joined: Joined) -> Part:
    sides = {seat: False for seat, _ in joined.against} | {seat: True for seat, _ in joined.support}
    return Part((), Membership(), sides)


def features_of(voices: float) -> Odds:
    return Odds(1, math.log(max(voices, 1)))


def count_points(whole: Tally, kind: PointKind, grouped: Grouped, basis: Basis, quorum: int | None) -> Tally:
    """`whole` is the tally of the replies as wholes."""
    if not grouped.votes:
        return replace(whole, points=())
    everyone = grouped.authors.voices(sorted(grouped.votes), heed_weights=True, on_a_part=True).total
    weighed = [_weighed(joined, kind, grouped, basis.for_part("")) for joined in grouped.joined]
    weighed.sort(
        key=lambda each: (
            -each[0],
            -each[1].confidence,
            -SEVERITY_ORDER.get(each[1].severity or "low", 0),
            each[1].text,
        )
    )
    points = tuple(point for _, point in weighed)
    kept = [point for point in points if kind.hands_over_lone_points or point.standing == "agreed"]
    clusters = sorted(whole.clusters, key=lambda cluster: -_typicality(cluster, grouped, points))
    standings = Counter(point.standing for point in points)
    counts = f"{standings['agreed']} agreed, {standings['disputed']} disputed and {standings['lone']} lone {kind.noun}s"
    has_quorum = len(grouped.votes) >= (quorum or usual_quorum(len(grouped.answers)))
    if not has_quorum:
        assessment = whole.assessment
    elif standings["disputed"]:
        assessment = risk.at_risk("high", "disputed_points", f"There are {counts}. Settle those that are disputed.")
    else:
        assessment = risk.at_risk("medium", "points", f"There are {counts}. Agreement proves none, so check them.")
    return Tally(
        clusters=clusters,
        status="decided" if has_quorum else "no_quorum",
        value=[point.text for point in kept],
        reply=grouped.answers[clusters[0].representative].output,
        agreement=standings["agreed"] / len(points) if points else len(grouped.votes) / len(grouped.answers),
        confidence=round(fmean(point.confidence for point in kept), 4) if kept else 0.0,
        voices=everyone,
        assessment=assessment,
        notes=[*risk.silences(grouped), *grouped.notes],
        source=whole.source,
        is_combined=True,
        points=points,
    )


def _weighed(joined: Joined, kind: PointKind, grouped: Grouped, basis: Basis) -> tuple[float, Point]:
    """The point, and the weight of its backers less that of its opponents."""
    vote = grouped.on_part(as_part(joined))
    backers, *opponents = sorted(rank_clusters(vote, basis), key=lambda cluster: not cluster.shown)
    voices = backers.voices.total
    log_odds = math.fsum(weight * each for weight, each in zip(kind.odds, features_of(voices), strict=True))
    # Disputes are too rare in the data to fit, so the two sides share the confidence by their voices.
    confidence = voices / (voices + sum(each.voices.total for each in opponents)) / (1 + math.exp(-log_odds))
    if basis.is_calibrated:
        confidence = basis.confidence(vote, [backers, *opponents])
    said = [each for _, each in joined.support]
    standing: Standing = "disputed" if opponents else "agreed" if len(backers.members) > 1 else "lone"
    placed = max(said, key=lambda each: (bool(each.file), bool(each.line)))
    point = Point(
        text=said[0].text,
        standing=standing,
        voices=round(voices, 4),
        confidence=round(confidence, 4),
        support=_quotes(joined.support, grouped),
        against=_quotes(joined.against, grouped),
        file=placed.file,
        line=placed.line,
        severity=max((each.severity for each in said if each.severity), key=SEVERITY_ORDER.__getitem__, default=None),
    )
    return backers.weight - sum(each.weight for each in opponents) / 2, point


def _quotes(side: Sequence[tuple[int, Said]], grouped: Grouped) -> tuple[Quote, ...]:
    named = sorted(
        dict.fromkeys(
            (grouped.answers[seat].agent_id, quote) for seat, said in side for quote in (said.quote, *said.more_quotes)
        ),
        key=itemgetter(0),
    )
    return tuple(Quote(agent_id=agent_id, quote=quote) for agent_id, quote in named)


def _typicality(cluster: WeighedCluster, grouped: Grouped, points: Sequence[Point]) -> float:
    """The mean confidence in the points that its reply makes."""
    name = grouped.answers[cluster.representative].agent_id
    own = [point.confidence for point in points if any(each.agent_id == name for each in point.support)]
    opposing = [1 - point.confidence for point in points if any(each.agent_id == name for each in point.against)]
    return round(fmean(own + opposing), 6) if own or opposing else 0.0
