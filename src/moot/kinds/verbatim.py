"""Two plain ways to match, which take each reply whole: exact equality, and overlap of words."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import Any

from moot.kinds.base import Comparer, Models, Relation
from moot.kinds.values import AnyValue
from moot.kinds.values.reading import voted
from moot.kinds.values.stated import Stated
from moot.reading.literals import literal_value
from moot.reading.no_vote import is_refusal
from moot.reading.reply import EMPTY, REFUSED, Reading, Reply
from moot.reading.task import Task
from moot.text.words import word_set
from moot.types.vocabulary import Risk

JOIN_AT = 0.55
_STOP_WORDS = word_set("a an and are as at be by for from in is it of on or that the this to was were with")


class Exact(AnyValue):
    """The reply as one JSON value: key order and 1.0 against 1 aside, any difference counts."""

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Stated]]:
        return [self.read(reply, task) for reply in replies]

    def read(self, reply: Reply, task: Task) -> Reading[Stated]:
        return REFUSED if isinstance(reply.output, str) and is_refusal(reply.output) else _whole(reply.output)

    def comparer(self, values: Sequence[Stated], task: Task, models: Models) -> Comparer[Stated]:
        return Comparer(lambda one, other: Relation.CONFLICT, keys_decide=True)

    def count_options(self, values: Sequence[Stated], task: Task) -> int:
        return len(task.options) if task.options_given else super().count_options(values, task)

    def own_words(self, stated: Stated) -> frozenset[str] | None:
        return frozenset() if isinstance(stated.value.shown, str) else None


class Overlap(Exact):
    """Screwtape's published rule, for comparison only. Its clusters depend on the order of the replies."""

    def read(self, reply: Reply, task: Task) -> Reading[Stated]:
        return _whole(reply.output)

    def comparer(self, values: Sequence[Stated], task: Task, models: Models) -> Comparer[Stated]:
        return Comparer(_compare_by_overlap, first_member_decides=True)


def _whole(output: Any) -> Reading[Stated]:
    if output is None or (isinstance(output, str) and not output.strip()):
        return EMPTY
    value = literal_value(output)
    return voted(value._replace(shown=output) if value.kind == "number" else value)


def _compare_by_overlap(one: Stated, other: Stated) -> Relation:
    overlap = jaccard(tokens_of(one.value.shown), tokens_of(other.value.shown))
    return Relation.SAME if overlap >= JOIN_AT else Relation.APART


def tokens_of(output: Any) -> frozenset[str]:
    return _tokens(output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False))


@lru_cache(maxsize=1024)
def _tokens(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return frozenset(word for word in words if word not in _STOP_WORDS and (len(word) > 1 or word.isdigit()))


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0


def overlap_risk(
    winners: Sequence[frozenset[str]], others: Sequence[frozenset[str]], agreement: float
) -> tuple[Risk, str]:
    """Screwtape's risk rule, and its reason."""
    alike = fmean(jaccard(one, other) for one, other in combinations(winners, 2)) if len(winners) > 1 else 1.0
    if agreement >= 0.8 and (alike >= 0.9 or len(winners[0]) < 4):
        return "high", "Most agents agree in nearly the same words, or in very few."
    if agreement >= 0.6 and any(jaccard(other, winners[0]) < 0.35 for other in others):
        return "medium", "Most agents agree, but one answer shares few words with theirs."
    return "low", "The overlap rule finds no sign of copied wording."
