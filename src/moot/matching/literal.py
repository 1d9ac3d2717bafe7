"""Two plain ways to match, which take each reply whole: exact equality, and overlap of words."""

import json
import re
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from moot.matching.relation import Relation
from moot.reading.literals import literal_value
from moot.reading.no_vote import is_refusal
from moot.reading.replies import EMPTY, REFUSED, Reading
from moot.reading.words import word_set
from moot.types.vocabulary import Match, Risk

JOIN_AT = 0.55
_STOP_WORDS = word_set("a an and are as at be by for from in is it of on or that the this to was were with")


def read_whole(output: Any, match: Match) -> Reading:
    """The reply as one JSON value: key order and 1.0 against 1 aside, any difference counts."""
    if output is None or (isinstance(output, str) and not output.strip()):
        return EMPTY
    if match == "exact" and isinstance(output, str) and is_refusal(output):
        return REFUSED
    value = literal_value(output)
    return Reading("voted", value._replace(shown=output) if value.kind == "number" else value)


def compare_exactly(one: Reading, other: Reading) -> Relation:
    same = one.value and other.value and one.value[:2] == other.value[:2]
    return Relation.SAME if same else Relation.CONFLICT


def compare_by_overlap(one: Reading, other: Reading) -> Relation:
    first, second = (tokens_of(reading.value and reading.value.shown) for reading in (one, other))
    return Relation.SAME if jaccard(first, second) >= JOIN_AT else Relation.APART


def tokens_of(output: Any) -> frozenset[str]:
    text = output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False)
    words = re.findall(r"[^\W_]+", text.lower())
    return frozenset(word for word in words if word not in _STOP_WORDS and (len(word) > 1 or word.isdigit()))


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0


def overlap_clusters(tokens: dict[int, frozenset[str]]) -> list[list[int]]:
    """Screwtape's rule: in order, a reply joins the first cluster whose first member it overlaps enough."""
    clusters: list[list[int]] = []
    for index, own in tokens.items():
        if home := next((members for members in clusters if jaccard(own, tokens[members[0]]) >= JOIN_AT), None):
            home.append(index)
        else:
            clusters.append([index])
    return clusters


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
