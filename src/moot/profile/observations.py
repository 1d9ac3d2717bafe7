"""A recorded panel, reduced to who stood with whom and who was right."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from moot.errors import InputError, UsageError
from moot.kinds.base import Models, Part
from moot.kinds.estimates import FigureKind
from moot.kinds.points.base import PointKind
from moot.kinds.rating import Rating, scale_of, step_of
from moot.kinds.record.parts import EXPECTED, split_records
from moot.tally.grouping import Grouped
from moot.tally.points import as_part
from moot.text.value import same_value
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.vocabulary import Unit

Identity = tuple[str, str | None]
"""An agent's id and model."""
_NO_MODELS = Models()
STRAYS = 0.02
"""The share of a history that may be ratings among other panels, or the reverse."""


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
    right_between: tuple[float, float] | None = None
    """The pooled figures that the label makes right."""
    signals: tuple[Mapping[str, float | None], ...] = ()
    """For each seat; empty where no seat has any."""

    @property
    def labelled(self) -> bool:
        return self.right is not None or self.true_rating is not None


def observe_panel(panel: RecordedPanel, grouped: Grouped, models: Models = _NO_MODELS) -> list[Observation]:
    """One observation; or for records, one a field, unless their only labels are of whole answers."""
    if isinstance(grouped.kind, Rating):
        return [_observe_ratings(grouped, panel.expected)]
    if isinstance(grouped.kind, FigureKind):
        return [_observe_figures(grouped, grouped.kind, panel.expected)]
    expected = panel.expected
    if isinstance(grouped.kind, PointKind) and not any(answer.correct is not None for answer in panel.answers):
        return _observe_points(grouped, grouped.kind, expected, models) or [_seating(grouped)._replace(unit="fields")]
    if not any(isinstance(shown, dict) for shown in grouped.shown.values()):
        return [observe(grouped, expected)]
    if isinstance(expected, str) and (written := grouped.read(expected)) is not None:
        expected = grouped.kind.show(written)
    is_labelled = expected is not None or any(answer.correct is not None for answer in panel.answers)
    if is_labelled and not isinstance(expected, dict):
        return [observe(grouped, expected)]
    fields = split_records(grouped.shown, panel.align_by or {}, expected)
    return [_observe_field(field, grouped.on_part(field)) for field in fields] or [observe(grouped, expected)]


def observe(grouped: Grouped, expected: Any = None) -> Observation:
    answers_are_lists = any(isinstance(shown, list) for shown in grouped.shown.values())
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
    # A few tasks of an ordinary history may happen to be read as estimates, or the reverse. Those are left out.
    if STRAYS < units["ratings"] / units.total() < 1 - STRAYS:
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


def is_right(result: Consensus, observed: Observation) -> bool:
    """Whether a result is right by its panel's labels; a rating, to within a step."""
    if not result.clusters:
        return False
    if observed.unit == "ratings":
        if result.estimate is None or observed.right_between is None:
            return False
        return observed.right_between[0] <= result.estimate <= observed.right_between[1]
    # An answer that was put together, and that no seat gave, has no label to show it right.
    author = next((cluster.representative_id for cluster in result.clusters if cluster.value == result.value), None)
    cluster_of = {agent_id: at for (agent_id, _), at in zip(observed.seats, observed.clusters, strict=True)}
    cluster = cluster_of.get(author or "", -1)
    return cluster >= 0 and observed.right is not None and observed.right[cluster]


def _seating(grouped: Grouped) -> Observation:
    clusters = [-1] * len(grouped.answers)
    for number, members in enumerate(grouped.clusters):
        for index in members:
            clusters[index] = number
    signals = tuple(answer.signals for answer in grouped.answers)
    return Observation(
        seats=tuple((answer.agent_id, answer.model or None) for answer in grouped.answers),
        clusters=tuple(clusters),
        right=None,
        values=tuple(min(hash(repr(grouped.shown[seat])) for seat in members) for members in grouped.clusters),
        options=grouped.options,
        costs=tuple(answer.cost for answer in grouped.answers),
        blind=not any(answer.saw for answer in grouped.answers),
        signals=signals if any(signals) else (),
    )


def _observe_ratings(grouped: Grouped, expected: Any) -> Observation:
    label = None if expected in (None, "") else grouped.read(expected)
    if expected not in (None, "") and label is None:
        raise InputError(f"{str(expected)[:60]!r} is not a rating on the scale", field="expected")
    given = [grouped.votes[members[0]].given for members in grouped.clusters]
    step = step_of(scale_of(grouped.task), given or [1.0])
    return _seating(grouped)._replace(
        unit="ratings",
        ratings=tuple(given),
        true_rating=label.given if label else None,
        step=step,
        right_between=(label.given - step, label.given + step) if label else None,
    )


def _observe_figures(grouped: Grouped, kind: FigureKind, expected: Any) -> Observation:
    scaled = kind.scaled([grouped.votes[members[0]] for members in grouped.clusters], expected, grouped.task)
    if scaled is None:
        raise InputError(f"{str(expected)[:60]!r} cannot be read as a label for the kind {kind.name}", field="expected")
    places, true_place, step, right_between = scaled
    return _seating(grouped)._replace(
        unit="ratings", ratings=places, true_rating=true_place, step=step, right_between=right_between
    )


def _observe_points(grouped: Grouped, kind: PointKind, expected: Any, models: Models) -> list[Observation]:
    """`expected` lists the true points. They are joined with the agents' as one more seat's would be."""
    joined, labels = grouped.joined, None if expected is None else grouped.read(expected)
    if labels is not None:
        joined = kind.join({**grouped.votes, EXPECTED: labels}, grouped.task, models)
    observed = []
    for point in joined:
        part = as_part(point)
        vote, is_true = grouped.on_part(part), part.values.get(EXPECTED, False)
        right = None if labels is None else tuple(vote.votes[members[0]] == is_true for members in vote.clusters)
        observed += [_seating(vote)._replace(unit="fields", right=right)] if vote.votes else []
    return observed


def _observe_field(field: Part, grouped: Grouped) -> Observation:
    right = None
    if (label := field.values.get(EXPECTED)) is not None:
        right = tuple(same_value(grouped.votes[members[0]], label) for members in grouped.clusters)
    return _seating(grouped)._replace(unit="fields", topic=field.topic, right=right)


def _by_expected(grouped: Grouped, expected: Any, marks: Sequence[bool | None]) -> tuple[bool, ...]:
    """For words, a `correct` mark knows better than matching does. For values, the two must agree."""
    found = [grouped.clusters_matching(answer) for answer in _accepted_answers(expected, grouped)]
    if all(clusters is None for clusters in found):
        raise InputError(
            f"{str(expected)[:60]!r} cannot be read as an answer, or is not among the options", field="expected"
        )
    matches = [any(at in (clusters or ()) for clusters in found) for at in range(len(marks))]
    for members, mark, match in zip(grouped.clusters, marks, matches, strict=True):
        label = grouped.kind.label(grouped.votes[members[0]])
        if mark is not None and mark != match and label in ("choice", "yes_no", "number"):
            raise InputError(
                f"is {str(mark).lower()}, but `expected` says otherwise", field=f"answers[{members[0]}].correct"
            )
    return tuple(match if mark is None else mark for mark, match in zip(marks, matches, strict=True))


def _marked_right(grouped: Grouped, members: Sequence[int]) -> bool | None:
    marks = [mark for index in members if (mark := grouped.answers[index].correct) is not None]
    return 2 * sum(marks) > len(marks) if marks else None


def _accepted_answers(expected: Any, grouped: Grouped) -> list[Any]:
    """A list is a list of accepted answers, unless the agents answer with lists and it holds none."""
    if not isinstance(expected, list):
        return [expected]
    lists = [isinstance(shown, list) for shown in grouped.shown.values()]
    if 2 * sum(lists) < len(lists):
        return [*expected, expected] if any(lists) or not expected else expected
    return [expected, *(item for item in expected if isinstance(item, list) or str(item).startswith("["))]
