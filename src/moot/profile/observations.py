"""A recorded panel, reduced to who stood with whom and who was right."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.matching.grouping import Grouped

Identity = tuple[str, str | None]
"""An agent's id and model."""


class Observation(NamedTuple):
    seats: tuple[Identity, ...]
    clusters: tuple[int, ...]
    """For each seat, its cluster, or -1 for no vote."""
    right: tuple[bool, ...] | None
    """For each cluster; None where the panel has no label."""
    costs: tuple[float | None, ...] = ()
    blind: bool = True


def observe(grouped: Grouped, expected: Any = None) -> Observation:
    clusters = [-1] * len(grouped.answers)
    for number, members in enumerate(grouped.clusters):
        for index in members:
            clusters[index] = number
    return Observation(
        seats=tuple((answer.agent_id, answer.model or None) for answer in grouped.answers),
        clusters=tuple(clusters),
        right=_right_clusters(grouped, expected),
        costs=tuple(answer.cost for answer in grouped.answers),
        blind=not any(answer.saw for answer in grouped.answers),
    )


def _right_clusters(grouped: Grouped, expected: Any) -> tuple[bool, ...] | None:
    marks = [_marked_right(grouped, members) for members in grouped.clusters]
    if expected not in (None, "") and None in marks:
        accepted = _accepted_answers(expected, grouped)
        found = [grouped.clusters_matching(answer) for answer in accepted]
        if all(clusters is None for clusters in found):
            raise InputError(
                f"expected: {str(expected)[:60]!r} cannot be read as an answer, or is not among the options"
            )
        marks = [
            any(at in (clusters or ()) for clusters in found) if mark is None else mark for at, mark in enumerate(marks)
        ]
    # One right cluster settles the rest. Without one, an unmarked cluster may be the right one.
    unlabelled = expected in (None, "") and all(answer.correct is None for answer in grouped.answers)
    return None if unlabelled or (None in marks and True not in marks) else tuple(map(bool, marks))


def _marked_right(grouped: Grouped, members: Sequence[int]) -> bool | None:
    marks = [mark for index in members if (mark := grouped.answers[index].correct) is not None]
    return 2 * sum(marks) > len(marks) if marks else None


def _accepted_answers(expected: Any, grouped: Grouped) -> list[Any]:
    """A list is a list of accepted answers, unless the agents answer with lists and it holds none."""
    if not isinstance(expected, list):
        return [expected]
    lists = [isinstance(reading.value.shown, list) for reading in grouped.readings if reading.value]
    if 2 * sum(lists) < len(lists):
        return [*expected, expected] if any(lists) or not expected else expected
    return [expected, *(item for item in expected if isinstance(item, list) or str(item).startswith("["))]
