"""Find replies that are the same text, or nearly."""

import json
import re
from collections.abc import Sequence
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
_SAMPLED_CHARS = 4_000
_SHORT_CHARS = 300
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(256))


def _words(text: str) -> list[str]:
    return text.encode().translate(_ASCII_WORDS).decode().split() if text.isascii() else _WORD.findall(text)


class Wording:
    """How a reply is worded, apart from `value`: the part that any agent with its answer would write alike."""

    __slots__ = ("_triples", "_words", "length", "model", "probes", "text")

    def __init__(self, answer: Answer, value: Any) -> None:
        output = without_envelope(answer.output)
        text = output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False)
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
        if short.probes and sum(map(long.text.__contains__, short.probes)) < 2:
            return False
        return len(short.triples & long.triples) >= NEARLY * max(len(short.triples), 1)


def copy_groups(wordings: Sequence[Wording]) -> list[list[int]]:
    """Indexes grouped by text. A copy of a copy is in the same group."""
    group_of = list(range(len(wordings)))
    worded = [index for index, wording in enumerate(wordings) if wording.length >= SENTENCE_WORDS]
    for place, index in enumerate(worded):
        copies = wordings[index].copies
        for other in worded[:place]:
            if group_of[other] != group_of[index] and copies(wordings[other]):
                old, new = group_of[index], group_of[other]
                group_of = [new if group == old else group for group in group_of]
    groups: dict[int, list[int]] = {}
    for index, group in enumerate(group_of):
        groups.setdefault(group, []).append(index)
    return list(groups.values())
