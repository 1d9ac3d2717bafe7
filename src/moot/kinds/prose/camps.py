"""Short answers that were joined by meaning may still fall into two camps, each with a term of its own."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product

from moot.kinds.prose.statement import FILLER
from moot.reading.task import Task
from moot.text.words import stem, words_of

_MOST_NEW_WORDS = 6
"""Longer answers part on some word by chance."""
_SAME_ROOT = 5
"""Letters by which "aligned" is taken for "alignment"."""
_SMALLEST_CAMP = 0.4


def parting_terms(
    answers: Sequence[frozenset[str]], replies: Sequence[str], shown: int, task: Task
) -> tuple[str, str] | None:
    """Two words that no reply has both of: each used by about half, or one by the `shown` answer and one by the rest.

    `answers` holds the stems that each reply was counted on.
    """
    new = [{word[:_SAME_ROOT] for word in own - task.stems - FILLER} for own in answers]
    if any(len(own) > _MOST_NEW_WORDS for own in new):
        return None
    counts = Counter(root for own in new for root in own)
    common = sorted(root for root, count in counts.items() if count >= max(2, _SMALLEST_CAMP * len(new)))
    lone = sorted(root for root in new[shown] if counts[root] == 1)
    of_the_rest = [root for root in common if counts[root] == len(new) - 1]
    pairs = [*combinations(common, 2), *product(lone, of_the_rest)]
    spellings = [{stem(word)[:_SAME_ROOT]: word for word in words_of(reply)} for reply in replies if pairs]
    for pair in pairs:
        first, second = (sorted(own[root] for own in spellings if root in own) for root in pair)
        if first and second and not any(own.keys() >= set(pair) for own in spellings):
            return first[0], second[0]
    return None
