"""Weigh each cluster under a strategy, and rank them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from moot.matching.grouping import Grouped
from moot.reading.replies import WORDED, Reading
from moot.reading.value import Value
from moot.tally.copies import Wording
from moot.tally.voices import ALONE, Voices, count_voices, lineages
from moot.types.panel import Answer
from moot.types.vocabulary import Strategy


@dataclass(frozen=True, slots=True)
class Camp:
    """A cluster, weighed."""

    members: tuple[int, ...]
    """Indexes into the panel's answers."""
    voices: Voices
    weight: float
    representative: int
    value: Value


class Scales(Protocol):
    @property
    def strategy(self) -> Strategy: ...

    def weigh(self, seats: Sequence[Answer], voices: Voices) -> float:
        """The weight of one cluster."""


def rank_camps(grouped: Grouped, scales: Scales) -> list[Camp]:
    """Heaviest first; equal weights are ordered by content."""
    lineage = lineages(grouped.answers)
    camps = []
    for members in grouped.clusters:
        seats = [grouped.answers[index] for index in members]
        values = [value for index in members if (value := grouped.readings[index].value)]
        if len(members) == 1:
            camps.append(Camp(tuple(members), ALONE, scales.weigh(seats, ALONE), members[0], values[0]))
            continue
        wordings = [Wording(grouped.answers[index], _bare_value(index, grouped)) for index in members]
        voices = count_voices(seats, wordings, lineage, heed_weights=scales.strategy != "majority_vote")
        if grouped.match == "overlap":
            value, chosen = values[0], 0
        else:
            value = _clearest(values)
            chosen = _most_typical(seats, [grouped.readings[index] for index in members], value)
        camps.append(Camp(tuple(members), voices, scales.weigh(seats, voices), members[chosen], value))
    if grouped.match == "overlap":
        return sorted(camps, key=lambda camp: -camp.weight)
    return sorted(
        camps,
        key=lambda camp: (
            -camp.weight,
            -camp.voices.total,
            _written(camp.value.shown),
            _written(grouped.answers[camp.representative].output),
        ),
    )


def _bare_value(index: int, grouped: Grouped) -> Any:
    """The part of a reply that any agent with its answer would write alike."""
    value = (grouped.whole or grouped).readings[index].value
    assert value is not None
    is_whole_text = grouped.match in ("exact", "overlap") and isinstance(value.shown, str)
    return None if value.kind in WORDED or is_whole_text else value.shown


def _clearest(values: Sequence[Value]) -> Value:
    """The cluster's answer as most members spell it; a value before words, a few words before many."""
    counts = Counter(_written(value.shown) for value in values)

    def rank(value: Value) -> tuple[object, ...]:
        spelling = _written(value.shown)
        return value.kind == "prose", value.kind == "phrase", not value.unit, -counts[spelling], len(spelling), spelling

    return min(values, key=rank)


def _most_typical(seats: Sequence[Answer], readings: Sequence[Reading], answer: Value) -> int:
    """The member that says what most others say, and of those the most concise."""
    words = [frozenset(reading.statement.affirmed if reading.statement else ()) for reading in readings]
    counts = Counter(word for own in words for word in own)

    def rank(index: int) -> tuple[object, ...]:
        value, output = readings[index].value, _written(seats[index].output)
        if answer.kind in WORDED:
            # A word counts in favour where most members use it, and against where few do.
            typicality = sum(2 * counts[word] - len(seats) for word in words[index])
        else:
            typicality = value is not None and _written(value.shown) == _written(answer.shown)
        return -typicality, len(output), output, seats[index].agent_id

    return min(range(len(seats)), key=rank)


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)
