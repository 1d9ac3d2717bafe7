"""What the conditional logits share. Each picks one of several rows, by the weights of the features in each."""

import json
import math
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import repeat

WORD = "w:"
"""Marks the features that are single words, of which only common ones have a weight."""


def scores_of(rows: Iterable[set[str]], package: str, name: str) -> list[float]:
    """By the weights in the package's file of that name."""
    weights = _weights(package, name)
    return [math.fsum(map(weights.get, row, repeat(0.0))) for row in rows]


def chances_of(rows: Iterable[set[str]], package: str, name: str) -> list[float]:
    scores = scores_of(rows, package, name)
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


@cache
def _weights(package: str, name: str) -> dict[str, float]:
    weights: dict[str, float] = json.loads((files(package) / name).read_bytes())
    return weights


@lru_cache(maxsize=1024)
def bucket(number: float, *limits: float) -> str:
    """The name of the range that a number falls in."""
    return next((f"up to {limit:g}" for limit in limits if number <= limit), "more")
