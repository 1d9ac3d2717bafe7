"""Which figure of a worked calculation is its result, and which are only steps or remarks.

A conditional logit scores each figure by its place, the words around it, its fit to the question, and how it follows
from the other figures. `scripts/fit_working.py` fits the weights.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from moot.kinds.prose.statement import Statement
from moot.kinds.values import afterthoughts
from moot.kinds.values.figure_choice import as_asked, clause_around, is_one_of_two
from moot.kinds.values.stated import Stated
from moot.kinds.values.working.derivation import Derived, derive
from moot.kinds.values.working.features import features_of
from moot.kinds.values.working.mentions import Mention, mentions_in, with_its_rows
from moot.reading.logit import chances_of
from moot.reading.reply import Reading, Reply
from moot.reading.task import Task
from moot.text.value import Value, same_value

_MOST_DOUBT = 0.2
"""The chance that the result is another figure, past which it is unclear."""


class _Result(NamedTuple):
    mention: Mention
    """The likeliest of those of its size."""
    chance: float


def read_result(mentions: Sequence[Mention], reply: Reply, task: Task) -> Reading[Stated] | None:
    """None where it ends in a range, or in two guesses."""
    derived = derived_in(mentions, task)
    best, *others = _ranked(mentions, chances_of(features_of(mentions, derived, reply, task), __name__, "weights.json"))
    mention, sentence = best.mention, reply.sentences[best.mention.at]
    if any(_are_two_guesses(mention, other) for other in mentions):
        return None
    rivals = [each for each in others if not same_value(each.mention.figure.value, mention.figure.value)]
    if sum(each.chance for each in rivals) > _MOST_DOUBT:
        rival: Mention | None = rivals[0].mention
    else:
        rival = None if sentence.bold else _worked_on_from(mention, mentions, derived)
    stated = Stated(
        as_asked(mention.figure.value, task),
        Statement(clause_around(mention.figure, mention.text), task),
        rival=rival and clause_around(rival.figure, rival.text),
    )
    reading = Reading(stated, quote=sentence.quote, read_by="inference", is_unsure=rival is not None)
    rest = mention.text[mention.figure.end :]
    return afterthoughts.heeded(reading, [replace(sentence, text=rest), *reply.sentences[mention.at + 1 :]], task)


def derived_in(mentions: Sequence[Mention], task: Task) -> dict[float, Derived]:
    return derive((each.size for each in mentions if each.is_new), task.figures)


def is_worked_out(reply: Reply, task: Task) -> bool:
    """Whether it works out one figure from another, on the way from the task's."""
    derived = derived_in(mentions_in(with_its_rows(reply), task), task) if task.sets_a_sum else {}
    return any(size in derived for each in derived.values() for size in each.operands)


def with_doubts_of_results(readings: list[Reading[Stated]]) -> list[Reading[Stated]]:
    """Replies that work alike are misread alike, so a result that most of its voters leave unclear is in doubt."""
    votes = [each.value for each in readings if each.value]
    if not any(vote.rival for vote in votes):
        return readings

    @cache
    def is_in_doubt(value: Value) -> bool:
        voters = [vote for vote in votes if same_value(vote.value, value)]
        return 2 * sum(vote.rival is not None for vote in voters) > len(voters)

    return [
        replace(each, reservation=each.reservation or each.value.rival)
        if each.value and each.value.rival and is_in_doubt(each.value.value)
        else each
        for each in readings
    ]


def _ranked(mentions: Sequence[Mention], chances: Sequence[float]) -> list[_Result]:
    """Each size that the reply mentions, the likeliest to be its result first."""
    by_size = defaultdict(list)
    for mention, chance in zip(mentions, chances, strict=True):
        by_size[mention.size].append(_Result(mention, chance))
    results = [
        _Result(max(same, key=lambda each: each.chance).mention, sum(each.chance for each in same))
        for same in by_size.values()
    ]
    return sorted(results, key=lambda result: -result.chance)


def _are_two_guesses(one: Mention, other: Mention) -> bool:
    """As "10 or 12" are. "22 yards or 66 feet" and "2/15 or 0.133" are one figure in two forms."""
    first, second = one.figure.value, other.figure.value
    if one.at != other.at or not all(is_one_of_two(each.figure, each.text) for each in (one, other)):
        return False
    is_converted = bool(first.unit and second.unit and first.unit != second.unit)
    return not (is_converted or same_value(first, second) or math.isclose(one.size, other.size, rel_tol=0.005))


def _worked_on_from(result: Mention, mentions: Sequence[Mention], derived: dict[float, Derived]) -> Mention | None:
    """A later figure that takes the result as a step, and brings in more of the task. No wording outweighs that."""
    if (own := derived.get(result.size)) is None:
        return None
    later = (each for each in mentions[mentions.index(result) + 1 :] if each.is_new and each.size in derived)
    built_on_it = (each for each in later if result.size in derived[each.size].operands)
    return next((each for each in built_on_it if derived[each.size].basis > own.basis), None)
