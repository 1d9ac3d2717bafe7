"""Weigh each cluster under a strategy, and rank them."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from moot.matching.grouping import Grouped
from moot.reading.replies import WORDED
from moot.reading.value import Value
from moot.tally.copies import Wording
from moot.tally.voices import Voices, count_voices, lineages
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


def rank_camps(grouped: Grouped, strategy: Strategy) -> list[Camp]:
    """Heaviest first; equal weights are ordered by content."""
    lineage = lineages(grouped.answers)
    camps = []
    for members in grouped.clusters:
        seats = [grouped.answers[index] for index in members]
        values = [value for index in members if (value := grouped.readings[index].value)]
        wordings = [Wording(seat, _bare_value(value, grouped)) for seat, value in zip(seats, values, strict=True)]
        voices = count_voices(seats, wordings, lineage, heed_weights=strategy != "majority_vote")
        chosen = 0 if grouped.match == "overlap" else _most_typical(seats, values)
        camps.append(Camp(tuple(members), voices, _weight(seats, voices, strategy), members[chosen], values[chosen]))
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


def _bare_value(value: Value, grouped: Grouped) -> Any:
    """The part of a reply that any agent with this answer would write alike."""
    is_whole_text = grouped.match in ("exact", "overlap") and isinstance(value.shown, str)
    return None if value.kind in WORDED or is_whole_text else value.shown


def _weight(seats: Sequence[Answer], voices: Voices, strategy: Strategy) -> float:
    if strategy == "majority_vote":
        return len(seats)
    if strategy == "weighted_vote":
        return float(sum(Fraction(repr(seat.weight)) for seat in seats))  # Exact, so that 0.1 + 0.2 ties with 0.3.
    return float(f"{math.fsum(seat.weight * worth for seat, worth in zip(seats, voices.worth, strict=True)):.10g}")


def _most_typical(seats: Sequence[Answer], values: Sequence[Value]) -> int:
    """The member whose spelling of the answer is commonest; among those, the most concise."""
    spellings = [_written(value.shown) for value in values]
    counts = Counter(spellings)

    def rank(index: int) -> tuple[object, ...]:
        value, output = values[index], _written(seats[index].output)
        return (
            value.kind in WORDED,
            not value.unit,
            -counts[spellings[index]],
            len(spellings[index]),
            len(output),
            output,
            seats[index].agent_id,
        )

    return min(range(len(seats)), key=rank)


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)
