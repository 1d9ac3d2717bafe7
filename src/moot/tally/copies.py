"""Find replies that are the same text, or nearly."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from moot.tally.model_names import model_names
from moot.text.words import UNSPACED
from moot.types.envelope import without_envelope
from moot.types.panel import Answer

SENTENCE_WORDS = 4
"""Below this a reply is a bare value, which independent agents also write alike."""
LONG_WORDS = 20
"""From here on, not even two different models write the same text by chance."""
NEARLY = 0.75
_MOST_COMPARED_IN_PAIRS = 40
_SAMPLED_CHARS = 4_000
_SHORT_CHARS = 300
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(256))


def _words(text: str) -> list[str]:
    return text.encode().translate(_ASCII_WORDS).decode().split() if text.isascii() else _WORD.findall(text)


class Wording:
    """How a reply is worded, apart from `value`: the part that any agent with its answer would write alike."""

    __slots__ = ("_triples", "_words", "length", "model", "probes", "text")

    def __init__(self, answer: Answer, value: Any, *, without: str = "") -> None:
        output = without_envelope(answer.output)
        text = output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False)
        if without:
            lines = set(map(str.strip, without.split("\n")))
            text = "\n".join(line for line in text.split("\n") if line.strip() not in lines).replace(without, "")
        self.text = text = (text[:_SAMPLED_CHARS] + text[_SAMPLED_CHARS:][-_SAMPLED_CHARS:]).lower()
        self.model = model_names(answer.model).name if answer.model else None
        self._words: list[str] | None = None
        self._triples: frozenset[tuple[str, str, str]] | None = None
        own = "" if value is None else str(value)[: 2 * _SAMPLED_CHARS]
        if len(text) > 400 + 3 * len(own):
            self.length = LONG_WORDS
        else:
            self.length = len(self.words) - len(_words(own)) + bool(own)
        # A near copy holds some of these few stretches, and looking for them is cheap.
        step = len(text) // 6
        self.probes = (
            [text[at : at + 28] for at in range(step // 2, len(text) - 28, step)] if len(text) >= _SHORT_CHARS else []
        )

    @property
    def words(self) -> list[str]:
        if self._words is None:
            self._words = _words(self.text)
        return self._words

    @property
    def triples(self) -> frozenset[tuple[str, str, str]]:
        if self._triples is None:
            words = self.words
            self._triples = frozenset(zip(words, words[1:], words[2:], strict=False))
        return self._triples

    def copies(self, other: "Wording") -> bool:
        shortest = min(self.length, other.length)
        if shortest < SENTENCE_WORDS:
            return False
        if shortest < LONG_WORDS:
            different_models = self.model and other.model and self.model != other.model
            return not different_models and self.words == other.words
        if self.text == other.text:
            return True
        # A copy may add to its original, so the shorter is looked for in the longer.
        short, long = (self, other) if (len(self.text), self.text) < (len(other.text), other.text) else (other, self)
        if short.probes and not (short._has_two_probes_in(long) and short._is_half_in(long)):
            return False
        return len(short.triples & long.triples) >= NEARLY * max(len(short.triples), 1)

    def _has_two_probes_in(self, other: "Wording") -> bool:
        found = sum(map(other.text.__contains__, self.probes[1:]))
        return found > 1 or (found == 1 and self.probes[0] in other.text)

    def _is_half_in(self, other: "Wording") -> bool:
        """By a sample of its triples, which is far cheaper than all of them."""
        words, theirs = self.words, " ".join(other.words)
        sample = [" ".join(words[at : at + 3]) for at in range(0, len(words), len(words) // 24 + 1)]
        return 2 * sum(map(theirs.__contains__, sample)) >= len(sample)


def copy_groups(wordings: Sequence[Wording]) -> list[list[int]]:
    """Indexes grouped by text. A copy of a copy is in the same group."""
    worded = [index for index, wording in enumerate(wordings) if wording.length >= SENTENCE_WORDS]
    groups = [[index] for index, wording in enumerate(wordings) if wording.length < SENTENCE_WORDS]
    repeats: dict[Hashable, list[int]] = defaultdict(list)
    for index in worded:
        repeats[wordings[index].text, wordings[index].model, wordings[index].length].append(index)
    seats_of = list(repeats.values())
    distinct = [wordings[seats[0]] for seats in seats_of]
    group_of = [1 << at for at in range(len(distinct))]
    for at, suspects in enumerate(_suspects(distinct)):
        while suspects := suspects & ~group_of[at]:
            other = first_in(suspects)
            suspects ^= 1 << other
            if distinct[at].copies(distinct[other]):
                joined = group_of[at] | group_of[other]
                group_of = [joined if group & joined else group for group in group_of]
    members: dict[int, list[int]] = defaultdict(list)
    for group, seats in zip(group_of, seats_of, strict=True):
        members[group] += seats
    return [*groups, *members.values()]


def _suspects(wordings: Sequence[Wording]) -> list[int]:
    """For each, the others that may hold a copy of it, as a set with a bit for each."""
    if len(wordings) <= _MOST_COMPARED_IN_PAIRS:
        return [(1 << at) - 1 for at in range(len(wordings))]
    holders: dict[Hashable, int] = defaultdict(int)
    for at, wording in enumerate(wordings):
        for triple in wording.triples or [wording.text]:
            holders[triple] |= 1 << at
    suspects = []
    for wording in wordings:
        # A copy lacks at most a quarter of the triples, so it has one of any more than that. The rarest name fewest.
        rarest = sorted((holders[triple] for triple in wording.triples or [wording.text]), key=int.bit_count)
        suspects.append(reduce(or_, rarest[: int((1 - NEARLY) * len(rarest)) + 1]))
    return suspects


def first_in(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1
