"""Two answers may say much the same of different things. The entailment model goes by what is said, and joins them."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from moot.kinds.prose.statement import Statement
from moot.reading.task import Task

_MOST_WORDS_READ, _MOST_WORDS_OF_A_THING = 40, 3
_PARALLEL = 0.5
"""The share of the shorter answer's words that the other has too, in the same order."""


def are_of_other_things(one: Statement, other: Statement) -> bool:
    """Whether each has, in the same place, a thing from the task that the other leaves out."""
    task = one.task
    first, second = (
        [token.stem for token in each.tokens[:_MOST_WORDS_READ] if token.role != "mark"] for each in (one, other)
    )
    named, other_named = _things_in(first, task), _things_in(second, task)
    own, theirs = named - other_named, other_named - named
    return bool(own and theirs) and any(
        own & _things_in(words, task) and theirs & _things_in(other_words, task)
        for words, other_words in _in_the_same_place(first, second)
    )


def _things_in(stems: Iterable[str], task: Task) -> set[str]:
    return {thing for word in stems for thing in task.things.get(word, ())}


def _in_the_same_place(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Their subjects; and where they run in parallel, the few words that one has for a few of the other's."""
    if first[0] == second[0] == "the":
        yield first[1:2], second[1:2]
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) >= _PARALLEL * min(len(first), len(second)):
        for change, start, end, other_start, other_end in matcher.get_opcodes():
            if change == "replace" and max(end - start, other_end - other_start) <= _MOST_WORDS_OF_A_THING:
                yield first[start:end], second[other_start:other_end]
