"""Group concerns by meaning. Within a task they are joined as findings are.

Across tasks, every two in a group must be alike, so that a chain of near misses never joins its ends.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import combinations, product, takewhile

import numpy as np
from numpy.typing import NDArray

from moot.errors import UsageError
from moot.kinds.base import Models
from moot.kinds.points.base import Said
from moot.kinds.points.joining import join_points
from moot.kinds.prose.conflicts import differ_in_substance, polarity_differs
from moot.kinds.prose.statement import Statement
from moot.reading.task import Task
from moot.text.words import ENGLISH, stem, words_of
from moot.types.protocols import Embedder

Vectors = NDArray[np.float32]

MIN_SIMILARITY = 0.5
_MAX_FRAME_WORDS, _MOST_PAIRED = 2, 50
_NO_TASK = Task("")
MAX_DISTINCT = 20_000
MAX_DISTINCT_A_TASK = 2_000

# A concern is often "too much of something", and embeddings put that right beside "too little".
_EXTREMES = [
    tuple(frozenset(map(stem, side.split())) for side in pair.split("/"))
    for pair in (
        "high/low",
        "expensive pricey costly/cheap",
        "fast quick quickly/slow slowly",
        "many much/few little",
        "big large/small",
        "long/short",
        "strong strict/weak lax loose",
        "broad wide/narrow",
        "hard complex/easy simple",
        "hot/cold",
        "heavy/light",
        "old/new young",
    )
]


def group_by_meaning(by_task: Sequence[Collection[str]], embedder: Embedder) -> list[list[str]]:
    """Each group, its most typical member first. The closest concerns of a task are joined first."""
    texts = sorted({text for task in by_task for text in task})
    if len(texts) > MAX_DISTINCT or any(len(task) > MAX_DISTINCT_A_TASK for task in by_task):
        raise UsageError(
            f"{len(texts):,} distinct concerns are too many to group by meaning (the limits are {MAX_DISTINCT:,}, and "
            f"{MAX_DISTINCT_A_TASK:,} a task); give a map with --concepts, or use --match rules"
        )
    if all(len(task) < 2 for task in by_task):
        return [[text] for text in texts]
    vectors = np.asarray(embedder(texts))
    embed = lru_cache(maxsize=MAX_DISTINCT)(lambda text: embedder([text])[0])
    statements = [Statement(text, _NO_TASK) for text in texts]
    groups = {at: [at] for at in range(len(texts))}
    home = list(groups)
    apart: set[tuple[int, int]] = set()
    for first, second in _close_pairs(by_task, texts, vectors):
        kept, joined = sorted((home[first], home[second]))
        if kept == joined or (kept, joined) in apart:
            continue
        ours, theirs = groups[kept], groups[joined]
        if (vectors[ours] @ vectors[theirs].T).min() < MIN_SIMILARITY or any(
            _conflict(statements[one], statements[other]) or _only_framed_alike(texts[one], texts[other], embed)
            for one, other in product(ours, theirs)
        ):
            apart.add((kept, joined))
            continue
        for at in theirs:
            home[at] = kept
        ours += groups.pop(joined)
    return [[texts[at] for at in _by_typicality(group, vectors)] for group in groups.values()]


def _close_pairs(by_task: Sequence[Collection[str]], texts: list[str], vectors: Vectors) -> list[tuple[int, int]]:
    """The pairs that are one point in some task. Closest first, and ties by text, so that order changes nothing."""
    index = {text: at for at, text in enumerate(texts)}
    models = Models(embedder=lambda asked: vectors[[index[text] for text in asked]])
    pairs: set[tuple[int, int]] = set()
    for task in {frozenset(task) for task in by_task if len(task) > 1}:
        concerns = {index[text]: (Said(text, text),) for text in task}
        for point in join_points(concerns, _NO_TASK, models, most_pairs=0):
            typical, *others = (at for at, _ in point.support)
            pairs.update(combinations(sorted([typical, *others[:_MOST_PAIRED]]), 2))
            pairs.update((typical, other) for other in others[_MOST_PAIRED:])
    return sorted(pairs, key=lambda pair: (-round(float(vectors[pair[0]] @ vectors[pair[1]]), 5), pair))


def _by_typicality(group: list[int], vectors: Vectors) -> list[int]:
    centre = vectors[group].mean(axis=0)
    return sorted(group, key=lambda at: (-round(float(vectors[at] @ centre), 4), at))


def _only_framed_alike(one: str, other: str, embed: Callable[[str], Vectors]) -> bool:
    """Whether they share just a short opening or ending, as "Security risk" and "Legal risk" do."""
    first, second, frame = words_of(one), words_of(other), []
    for _ in ("opening", "ending"):
        shared = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]
        first, second = first[len(shared) :][::-1], second[len(shared) :][::-1]
        frame += [word for word in shared if word not in ENGLISH.function_words]
    if not (first and second and 0 < len(frame) <= _MAX_FRAME_WORDS):
        return False
    if (set(map(stem, set(first) - ENGLISH.function_words))) & set(map(stem, second)):
        return False
    return bool(embed(" ".join(first)) @ embed(" ".join(second)) < MIN_SIMILARITY)


def _conflict(one: Statement, other: Statement) -> bool:
    first, second = one.affirmed - other.affirmed, other.affirmed - one.affirmed
    return (
        any((first & this and second & that) or (first & that and second & this) for this, that in _EXTREMES)
        or any(
            word.startswith("over") and f"under{word[4:]}" in rest
            for words, rest in ((first, second), (second, first))
            for word in words
        )
        or polarity_differs(one, other)
        or differ_in_substance(one, other)
    )
