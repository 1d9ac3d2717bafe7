"""Find replies that are the same text, or nearly."""

import json
import re
from collections.abc import Sequence
from functools import cached_property

from moot.reading.words import UNSPACED
from moot.types.panel import Answer

SENTENCE_WORDS = 4
"""Below this a reply is a bare value, which independent agents also write alike."""
LONG_WORDS = 20
"""From here on, not even two different models write the same text by chance."""
NEARLY = 0.75
_SAMPLED_CHARS = 4_000
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+")


class Wording:
    """How a reply is worded, apart from the answer that it gives."""

    def __init__(self, answer: Answer, value: object) -> None:
        output = answer.output
        text = output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False)
        self.text = (text[:_SAMPLED_CHARS] + text[_SAMPLED_CHARS:][-_SAMPLED_CHARS:]).lower()
        self.model = answer.model.casefold() if answer.model else None
        self._value = value

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    @cached_property
    def length(self) -> int:
        """Words beyond the value itself: a long record or list is still a bare value."""
        if len(self.text) > 400 and self._value is None:
            return LONG_WORDS
        if self._value is None:
            return len(self.words)
        own = _WORD.findall(json.dumps(self._value, ensure_ascii=False).lower()[: 2 * _SAMPLED_CHARS])
        beyond = len(self.words) - len(own) if len(self.text) < 400 + 12 * len(own) else LONG_WORDS
        return beyond + 1

    @cached_property
    def triples(self) -> frozenset[int]:
        return frozenset(map(hash, zip(self.words, self.words[1:], self.words[2:], strict=False)))

    @cached_property
    def probes(self) -> list[str]:
        """A few short stretches; a near copy holds some of them, and looking for them is cheap."""
        step = max(len(self.text) // 6, 1)
        return [self.text[at : at + 28] for at in range(step // 2, len(self.text) - 20, step)]

    def copies(self, other: "Wording") -> bool:
        shortest = min(self.length, other.length)
        if shortest < SENTENCE_WORDS:
            return False
        if shortest < LONG_WORDS:
            different_models = self.model and other.model and self.model != other.model
            return not different_models and self.words == other.words
        if self.text == other.text:
            return True
        if not (self._resembles(other) or other._resembles(self)):
            return False
        return len(self.triples & other.triples) >= NEARLY * max(min(len(self.triples), len(other.triples)), 1)

    def _resembles(self, other: "Wording") -> bool:
        return len(self.text) < 300 or sum(map(other.text.__contains__, self.probes)) >= 2

    def is_independent_of(self, other: "Wording") -> bool:
        """Whether the words alone show two authors. Bare values show nothing either way."""
        return max(self.length, other.length) >= SENTENCE_WORDS and self.words != other.words and not self.copies(other)


def copy_groups(wordings: Sequence[Wording]) -> list[list[int]]:
    """Indexes grouped by text. A copy of a copy is in the same group."""
    groups: list[list[int]] = []
    for index, wording in enumerate(wordings):
        joined = [index]
        for group in [group for group in groups if any(wording.copies(wordings[other]) for other in group)]:
            groups.remove(group)
            joined += group
        groups.append(sorted(joined))
    return sorted(groups)
