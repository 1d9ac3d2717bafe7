"""How likely two agents' words are to make the same point, or opposed ones.

Words and embeddings judge every pair, by a logistic model that `scripts/fit_joining.py` fits. The entailment model,
through an adapter that `scripts/fit_points.py` fits, then judges the pairs that matter most.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moot.kinds.points.base import Said
from moot.reading.task import Task
from moot.text.words import stem, unhumped
from moot.types.protocols import Embedder

Matrix = NDArray[np.float64]
_MOST_CHARS_ASKED = 200


class Signals(NamedTuple):
    intercept: float
    words: float
    """The cosine of their words, of which those count more that few of the panel's points have."""
    meaning: float
    """The cosine of their embeddings."""
    rivalled: float
    """How much nearer one of them is to another point of the other's author."""
    place: float
    """1 in the same place, and -1 in different files."""


BY_MEANING = Signals(-2.55, 0.29, 4.84, -9.09, 1.12)
BY_WORDS = Signals(-2.33, 9.82, 0.0, -7.55, 0.88)
"""With no embeddings."""


def signals_of(points: Sequence[Said], seats: Sequence[int], task: Task, embedder: Embedder | None) -> list[Matrix]:
    """A matrix over the pairs for each of `Signals`."""
    words = _shared_words(points, task)
    vectors = np.asarray(embedder([each.gist for each in points])) if embedder else None
    meaning = np.zeros_like(words) if vectors is None else vectors @ vectors.T
    nearness, authors = words + meaning, np.array(seats)
    best = np.zeros_like(words)
    for seat in set(seats):
        best[:, authors == seat] = nearness[:, authors == seat].max(axis=1, keepdims=True)
    return [np.ones_like(words), words, meaning, np.maximum(best, best.T) - nearness, _places(points)]


def log_odds_of(signals: Sequence[Matrix], weights: Signals) -> Matrix:
    return np.round(sum(weight * signal for weight, signal in zip(weights, signals, strict=True)), 5)


def as_asked(one: Said, other: Said) -> tuple[str, str]:
    """The longer is the premise."""
    short, long = sorted((one.gist, other.gist), key=lambda text: (len(text), text))
    return long[:_MOST_CHARS_ASKED], short[:_MOST_CHARS_ASKED]


def _shared_words(points: Sequence[Said], task: Task) -> Matrix:
    terms = [_terms(each.gist, task) for each in points]
    users = Counter(term for own in terms for term in own)
    column = {term: at for at, term in enumerate(sorted(users))}
    cells = [
        (math.log(1 + len(points) / users[term]), at, column[term])
        for at, own in enumerate(terms)
        for term in sorted(own)
    ]
    if not cells:
        return np.zeros((len(points), len(points)))
    sizes, *places = zip(*cells, strict=True)
    table = csr_array((sizes, places), shape=(len(points), len(column)))
    products = (table @ table.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    return np.asarray(products / np.outer(lengths, lengths))


def _terms(text: str, task: Task) -> frozenset[str]:
    """A name in code counts whole and by its parts."""
    parts = unhumped(text).replace("_", " ")
    return (
        task.content_of(text) | task.content_of(parts) | {stem(figure) for figure in re.findall(r"\d+(?:\.\d+)?", text)}
    )


def are_elsewhere(points: Sequence[Said]) -> NDArray[np.bool_]:
    """Whether each of a pair names a line, and in different files. The same fault there is two things to mend."""
    has_line = np.array([bool(each.line) for each in points])
    return np.asarray((_places(points) < 0) & np.outer(has_line, has_line))


def _places(points: Sequence[Said]) -> Matrix:
    files = np.array([(each.file or "").rpartition("/")[2] for each in points])
    lines = np.array([each.line or np.nan for each in points])
    are_named = np.outer(files != "", files != "")
    in_one_file = files[:, None] == files[None, :]
    return np.asarray(
        1.0 * (are_named & in_one_file & (np.abs(lines[:, None] - lines[None, :]) <= 3)) - (are_named & ~in_one_file)
    )
