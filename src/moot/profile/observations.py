"""A recorded panel, reduced to who stood with whom and who was right."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from moot.errors import InputError, UsageError
from moot.matching.grouping import Grouped, Matching, group
from moot.matching.records import Field, records_of, split_fields
from moot.matching.typed import same_value
from moot.reading.ratings import Scale
from moot.tally.ratings import ratings_of, step_of
from moot.types.consensus import Consensus
from moot.types.panel import Answer, RecordedPanel
from moot.types.vocabulary import Unit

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
    values: tuple[int, ...] = ()
    """A hash of each cluster's answer."""
    options: int = 0
    partial: bool = False
    """Whether `correct` is given for some of its clusters, and nothing tells of the others."""
    unit: Unit = "answers"
    topic: str = ""
    """For a field of a record, its path."""
    ratings: tuple[float, ...] = ()
    """For ratings, each cluster's."""
    true_rating: float | None = None
    step: float = 1.0

    @property
    def labelled(self) -> bool:
        return self.right is not None or self.true_rating is not None


def observe_panel(panel: RecordedPanel, grouped: Grouped) -> list[Observation]:
    """One observation; or for records, one a field, unless their only labels are of whole answers."""
    if grouped.scale is not None:
        return [_observe_ratings(grouped, grouped.scale, panel.expected)]
    expected = panel.expected
    if not records_of(grouped):
        return [observe(grouped, expected)]
    if isinstance(expected, str) and (written := grouped.read(expected).value):
        expected = written.shown
    if not isinstance(expected, dict) and (expected is not None or any(a.correct is not None for a in panel.answers)):
        return [observe(grouped, expected)]
    return [
        _seating(field.votes)._replace(unit="fields", topic=field.topic, right=_right_values(field))
        for field in split_fields(grouped, panel.align_by or {}, expected)
    ]


def observe(grouped: Grouped, expected: Any = None) -> Observation:
    answers_are_lists = any(reading.value and isinstance(reading.value.shown, list) for reading in grouped.readings)
    marks = [_marked_right(grouped, members) for members in grouped.clusters]
    if expected not in (None, "") and (expected != [] or answers_are_lists):
        return _seating(grouped)._replace(right=_by_expected(grouped, expected, marks))
    if all(answer.correct is None for answer in grouped.answers):
        return _seating(grouped)
    # One right cluster settles the rest. Without one, an unmarked cluster may be the right one.
    right = None if None in marks and True not in marks else tuple(map(bool, marks))
    return _seating(grouped)._replace(right=right, partial=None in marks)


def usable_observations(observed: Sequence[Sequence[Observation]]) -> list[Observation]:
    """The observations of the commonest unit, from a list for each panel. A misleading history is refused."""
    rows = [row for panel in observed for row in panel]
    units = Counter(panel[0].unit for panel in observed if max(panel[0].clusters) >= 0)
    if not units:
        raise UsageError("the history holds no vote that can be read")
    if "ratings" in units and len(units) > 1:
        raise UsageError("the history mixes ratings with other panels; keep them in separate files")
    # Marks that depend on the outcome, as when only right answers are ticked, would teach that the panel never errs.
    partial = [row for row in rows if row.partial]
    records_failures = any(row.right is not None and not any(row.right) for row in rows)
    if partial and not (records_failures and all(row.labelled for row in partial)):
        raise UsageError(
            f"{len(partial):,} panels have `correct` on some answers only, so their failures cannot be counted; "
            "mark every answer of a labelled panel true or false, or give it `expected`"
        )
    [(unit, _)] = units.most_common(1)
    return [row for row in rows if row.unit == unit]


def is_right(result: Consensus, panel: RecordedPanel, observed: Sequence[Observation], matching: Matching) -> bool:
    """Whether a result is right by the labels: for a record, in every field; for a rating, to within a step."""
    first = observed[0]
    if not result.clusters:
        return False
    if first.unit == "ratings":
        if result.estimate is None or first.true_rating is None:
            return False
        return abs(result.estimate - first.true_rating) <= first.step
    if first.unit == "fields":
        alone = panel.model_copy(update={"answers": (Answer(agent_id="result", output=result.value),)})
        return all(
            row.right is None or row.right[0] for row in observe_panel(alone, group(alone, Matching(matching.match)))
        )
    cluster = first.clusters[[agent_id for agent_id, _ in first.seats].index(result.clusters[0].representative_id)]
    return cluster >= 0 and first.right is not None and first.right[cluster]


def _seating(grouped: Grouped) -> Observation:
    clusters = [-1] * len(grouped.answers)
    for number, members in enumerate(grouped.clusters):
        for index in members:
            clusters[index] = number
    return Observation(
        seats=tuple((answer.agent_id, answer.model or None) for answer in grouped.answers),
        clusters=tuple(clusters),
        right=None,
        values=tuple(
            min(
                hash(value.shown if isinstance(value.shown, str) else value.key)
                for index in members
                if (value := grouped.readings[index].value)
            )
            for members in grouped.clusters
        ),
        options=grouped.options,
        costs=tuple(answer.cost for answer in grouped.answers),
        blind=not any(answer.saw for answer in grouped.answers),
    )


def _observe_ratings(grouped: Grouped, scale: Scale, expected: Any) -> Observation:
    given = ratings_of(grouped)
    label = None if expected in (None, "") else grouped.read(expected).value
    if expected not in (None, "") and label is None:
        raise InputError(f"expected: {str(expected)[:60]!r} is not a rating on the scale")
    return _seating(grouped)._replace(
        unit="ratings",
        ratings=tuple(given[members[0]] for members in grouped.clusters),
        true_rating=float(label.key) if label and isinstance(label.key, Fraction) else None,
        step=step_of(scale, list(given.values()) or [1.0]),
    )


def _right_values(field: Field) -> tuple[bool, ...] | None:
    if field.expected is None:
        return None
    values = (field.votes.readings[members[0]].value for members in field.votes.clusters)
    return tuple(value is not None and same_value(value, field.expected) for value in values)


def _by_expected(grouped: Grouped, expected: Any, marks: Sequence[bool | None]) -> tuple[bool, ...]:
    """For words, a `correct` mark knows better than matching does. For values, the two must agree."""
    found = [grouped.clusters_matching(answer) for answer in _accepted_answers(expected, grouped)]
    if all(clusters is None for clusters in found):
        raise InputError(f"expected: {str(expected)[:60]!r} cannot be read as an answer, or is not among the options")
    matches = [any(at in (clusters or ()) for clusters in found) for at in range(len(marks))]
    for members, mark, match in zip(grouped.clusters, marks, matches, strict=True):
        value = grouped.readings[members[0]].value
        if mark is not None and mark != match and value and value.kind in ("choice", "yes_no", "number"):
            raise InputError(f"answers[{members[0]}].correct: is {str(mark).lower()}, but `expected` says otherwise")
    return tuple(match if mark is None else mark for mark, match in zip(marks, matches, strict=True))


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
