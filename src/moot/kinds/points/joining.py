"""Join the agents' words into points by average linkage, and set opposed ones against each other."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from scipy.special import expit

from moot.errors import InputError
from moot.kinds.base import Models
from moot.kinds.points.base import Joined, Points, Said
from moot.kinds.points.likeness import BY_MEANING, BY_WORDS, Matrix, are_elsewhere, as_asked, log_odds_of, signals_of
from moot.kinds.prose import conflicts
from moot.kinds.prose.statement import Statement
from moot.reading.task import Task

MAX_IN_A_PANEL = 2_000
JOINED = 0.35
"""The mean chance from which two groups are one point."""
WORTH_ASKING, OPPOSED = 0.04, 0.6
SHARE_OF_THE_MODEL = 0.6


def join_points(values: Mapping[int, Points], task: Task, models: Models, most_pairs: int) -> list[Joined]:
    """The result depends on what was said, and not on the order of the seats."""
    spoken = sorted(
        ((seat, said) for seat, own in values.items() for said in own),
        key=lambda each: (each[1].text, [said.text for said in values[each[0]]]),
    )
    if len(spoken) > MAX_IN_A_PANEL:
        raise InputError(f"make {len(spoken):,} points; the limit is {MAX_IN_A_PANEL:,}", field="answers")
    if not any(said.is_a_point for _, said in spoken):
        return []
    seats, points = [seat for seat, _ in spoken], [said for _, said in spoken]
    same, opposed = _relations(points, seats, task, models if len(values) > 1 else Models(), most_pairs)
    groups = _linked(same, opposed, seats, [each.is_a_point for each in points])
    return [
        Joined(*([spoken[at] for at in _most_typical_first(side, same, points)] for side in sides))
        for sides in _with_opponents(groups, opposed, seats, points)
    ]


def _relations(
    points: Sequence[Said], seats: Sequence[int], task: Task, models: Models, most_pairs: int
) -> tuple[Matrix, Matrix]:
    """For each pair, the chance that they are the same point, and that they are opposed."""
    same = expit(
        log_odds_of(signals_of(points, seats, task, models.embedder), BY_MEANING if models.embedder else BY_WORDS)
    )
    is_elsewhere, opposed = are_elsewhere(points), np.zeros_like(same)
    same[is_elsewhere] = 0
    texts, authors = np.array([each.text for each in points], dtype=object), np.array(seats)
    are_equal = (texts[:, None] == texts[None, :]) & ~is_elsewhere
    is_a_point = np.array([each.is_a_point for each in points])
    is_open = (authors[:, None] != authors[None, :]) & ~are_equal & (is_a_point[:, None] | is_a_point[None, :])
    pairs = list(zip(*np.nonzero(np.triu(is_open & (same >= WORTH_ASKING))), strict=True))
    statements = [Statement(each.gist, task) for each in points]
    may_differ = {
        pair for pair in pairs if same[pair] >= JOINED / 2 and _may_differ(statements[pair[0]], statements[pair[1]])
    }
    # A remark on the subject of a point is as likely to deny it as to repeat it.
    with_a_remark = {pair for pair in pairs if not is_a_point[list(pair)].all()}
    in_doubt = {pair for pair in may_differ | with_a_remark if same[pair] >= JOINED}
    # The model is spent on pairs that would be joined though they may be opposed, and then on the least certain.
    pairs.sort(key=lambda pair: (pair not in in_doubt, abs(same[pair] - 0.5)))
    asked, found = [], []
    if models.entailer and pairs[:most_pairs] and models.entailer.takes_adapter:
        asked = pairs[:most_pairs]
        found = models.entailer.entail([as_asked(points[a], points[b]) for a, b in asked], adapter="points")
    for (one, other), verdict in zip(asked, found, strict=True):
        by_model = SHARE_OF_THE_MODEL * verdict.entailed + (1 - SHARE_OF_THE_MODEL) * same[one, other]
        same[one, other] = same[other, one] = by_model * (1 - verdict.contradicted)
        opposed[one, other] = opposed[other, one] = verdict.contradicted
    for one, other in may_differ.difference(asked):
        if _are_short_enough_for_rules(statements[one], statements[other]) and same[one, other] >= JOINED:
            opposed[one, other] = opposed[other, one] = same[one, other]
            same[one, other] = same[other, one] = 0
    for one, other in with_a_remark.difference(asked):
        same[one, other] = same[other, one] = 0
    return np.where(are_equal, 1, same), opposed


def _may_differ(one: Statement, other: Statement) -> bool:
    return conflicts.polarity_differs(one, other) or conflicts.differ_in_substance(one, other)


def _are_short_enough_for_rules(one: Statement, other: Statement) -> bool:
    """Rules can tell only in short statements, where one word cannot be about something else."""
    return max(len(one.tokens), len(other.tokens)) <= 20


def _linked(same: Matrix, opposed: Matrix, seats: Sequence[int], is_a_point: Sequence[bool]) -> list[list[int]]:
    """The two nearest groups are joined, again and again. An agent's own points are different ones."""
    groups = {at: [at] for at in range(len(seats))}
    authors = np.array(seats)
    links = np.where((opposed >= OPPOSED) | ((authors[:, None] == authors[None, :]) & (same < 0.95)), -np.inf, same)
    # A remark joins a point only if it plainly repeats it.
    links = np.where(np.outer(is_a_point, is_a_point) | (links >= 0.6), links, np.minimum(links, 0))
    np.fill_diagonal(links, -np.inf)
    nearest = links.max(axis=1)
    while nearest.max() >= JOINED:
        kept = int(nearest.argmax())
        joined = int(links[kept].argmax())
        sizes = len(groups[kept]), len(groups[joined])
        stale = np.flatnonzero((links[kept] == nearest) | (links[joined] == nearest))
        links[kept] = links[:, kept] = (sizes[0] * links[kept] + sizes[1] * links[joined]) / sum(sizes)
        links[joined] = links[:, joined] = -np.inf
        groups[kept] += groups.pop(joined)
        for at in (kept, joined, *stale[nearest[stale] >= JOINED]):
            nearest[at] = links[at].max()
    return list(groups.values())


def _with_opponents(
    groups: Sequence[list[int]], opposed: Matrix, seats: Sequence[int], points: Sequence[Said]
) -> list[tuple[list[int], list[int]]]:
    """A group that is opposed to a larger one becomes its other side. A group of mere remarks is no point."""
    sides: list[tuple[list[int], list[int]]] = []
    for group in sorted(
        groups, key=lambda group: (not any(points[at].is_a_point for at in group), -len(group), min(group))
    ):
        own = {seats[at] for at in group}
        rivals = [
            (max(opposed[pair] for pair in product(support, group)), -number)
            for number, (support, _) in enumerate(sides)
            if opposed[group].max() >= OPPOSED and own.isdisjoint(seats[at] for at in support)
        ]
        if rivals and max(rivals)[0] >= OPPOSED:
            sides[-max(rivals)[1]][1].extend(group)
        elif any(points[at].is_a_point for at in group):
            sides.append((list(group), []))
    return sides


def _most_typical_first(side: Sequence[int], same: Matrix, points: Sequence[Said]) -> list[int]:
    return sorted(
        side, key=lambda at: (not points[at].is_a_point, -round(float(same[at, side].sum() - same[at, at]), 4), at)
    )
