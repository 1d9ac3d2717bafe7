"""Small fitted models that judge a unit of a reply by its words and its place. They need nothing loaded.

Each is a logistic model on words and pairs of words. `scripts/fit_words.py` fits them on invented, model-labelled
replies.
"""

import json
import math
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

from moot.reading.units import Unit
from moot.text.words import expand_negations, stem, words_of

Question = Literal["holds_back", "is_a_finding", "opens_a_finding", "is_small", "is_a_claim"]
WEIGHTS = "word_models.json"
_MOST_WORDS = 60


def chance_that(question: Question, unit: Unit, before: Unit | None) -> float:
    weights = _weights()[question]
    features = features_of(unit, before)
    logit = weights[""] + math.fsum(weights.get(name, 0) * size for name, size in features.items())
    return 1 / (1 + math.exp(-logit))


def features_of(unit: Unit, before: Unit | None) -> dict[str, float]:
    words = ["0" if word.isdigit() else stem(word) for word in words_of(expand_negations(unit.text))[:_MOST_WORDS]]
    terms = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    goes_on = before is not None and before.passage == unit.passage
    flags = {
        "@first": before is None,
        "@label": ": " in unit.text[:40],
        "@figure": "0" in words,
        "@code": "`" in unit.quote,
    }
    shape = [
        f"@{unit.place}",
        f"@{unit.place} {'goes on' if goes_on else 'opens'}",
        f"@ends {unit.text[-1] if unit.text[-1] in '.:?!' else ''}",
        f"@words {min(len(words) // 3, 6)}",
        f"@opens with {words[0] if words else ''}",
        *(name for name, holds in flags.items() if holds),
        *{f"@under {stem(word)}" for word in words_of(unit.heading)[:4]},
    ]
    return dict.fromkeys(terms, 2 / math.sqrt(len(terms))) | dict.fromkeys(shape, 0.5)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(files("moot.reading").joinpath(WEIGHTS).read_bytes())
    return weights
