"""Find replies that are the same text, or nearly."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_
from typing import Any

from stringzilla import Str

from moot.tally.model_names import model_names
from moot.text.words import UNSPACED, ends_of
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
_PROBES, _CHARS_OF_A_PROBE, _SAMPLED_TRIPLES = 6, 22, 24
_UNSPACED_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}")
_OTHER_GAP = re.compile(rf"[^\0-\x7f{UNSPACED}](?<=\W)")
_ASCII_GAPS = bytes(code for code in range(128) if not (chr(code).isalnum() or chr(code) == "_"))
_GAPS_AS_SPACES = bytes.maketrans(_ASCII_GAPS, b" " * len(_ASCII_GAPS))


def _spaced(text: str) -> bytes:
    """The text's words, with only spaces between them. In a script with no spaces, two characters make a word."""
    if not text.isascii():
        text = _UNSPACED_WORD.sub(r" \g<0> ", _OTHER_GAP.sub(" ", text))
    return text.encode().translate(_GAPS_AS_SPACES)


class Wording:
    """How a reply is worded, apart from `value`: the part that any agent with its answer would write alike.

    A near copy has most of another reply's triples of words. Those are slow to make, so two quick tests come first.
    Both look for stretches of one reply in the letters of the other, with all that stands between words taken out.
    """

    __slots__ = ("_letters_hold", "_probes", "_sample", "_spaced", "_triples", "_words", "length", "model", "text")

    def __init__(self, answer: Answer, value: Any, *, without: str = "") -> None:
        output = without_envelope(answer.output)
        text = output if isinstance(output, str) else json.dumps(output, sort_keys=True, ensure_ascii=False)
        if without:
            lines = set(map(str.strip, without.split("\n")))
            text = "\n".join(line for line in text.split("\n") if line.strip() not in lines).replace(without, "")
        self.text = text = ends_of(text, _SAMPLED_CHARS).lower()
        self.model = answer.model
        self._spaced = _spaced(text)
        self._words: list[bytes] | None = None
        self._triples: frozenset[tuple[bytes, ...]] | None = None
        self._sample: list[bytes] | None = None
        own = "" if value is None else str(value)[: 2 * _SAMPLED_CHARS]
        if len(text) > 400 + 3 * len(own):
            self.length = LONG_WORDS
        else:
            self.length = len(self.words) - len(_spaced(own).split()) + bool(own)
        letters = self._spaced.translate(None, b" ")
        self._letters_hold = Str(letters).__contains__
        step = len(letters) // _PROBES
        has_probes = len(text) >= _SHORT_CHARS and step > _CHARS_OF_A_PROBE
        starts = range(step // 2, len(letters) - _CHARS_OF_A_PROBE, step) if has_probes else ()
        self._probes = [letters[at : at + _CHARS_OF_A_PROBE] for at in starts]

    @property
    def words(self) -> list[bytes]:
        if self._words is None:
            self._words = self._spaced.split()
        return self._words

    @property
    def triples(self) -> frozenset[tuple[bytes, ...]]:
        if self._triples is None:
            words = self.words
            self._triples = frozenset(zip(words, words[1:], words[2:], strict=False))
        return self._triples

    def is_copied_in(self, longer: "Wording") -> bool:
        """Whether the two are one text. A copy may add to its original, so the shorter is looked for in the longer."""
        if self.length < LONG_WORDS or longer.length < LONG_WORDS:
            return self.words == longer.words and not self._is_of_another_model(longer)
        if self._probes and sum(map(longer._letters_hold, self._probes)) < 2:
            return False
        if 2 * sum(map(longer._letters_hold, sample := self._sampled_triples())) < len(sample):
            return False
        return self.text == longer.text or len(self.triples & longer.triples) >= NEARLY * max(len(self.triples), 1)

    def _is_of_another_model(self, other: "Wording") -> bool:
        return bool(self.model and other.model and model_names(self.model).name != model_names(other.model).name)

    def _sampled_triples(self) -> list[bytes]:
        if self._sample is None:
            words = self.words
            step = len(words) // _SAMPLED_TRIPLES + 1
            self._sample = list(map(b"".join, zip(words[::step], words[1::step], words[2::step], strict=False)))
        return self._sample


def copy_groups(wordings: Sequence[Wording]) -> list[list[int]]:
    """Indexes grouped by text. A copy of a copy is in the same group."""
    bare: list[list[int]] = []
    repeats: dict[tuple[int, str, str, int], list[int]] = defaultdict(list)
    for index, wording in enumerate(wordings):
        if wording.length < SENTENCE_WORDS:
            bare.append([index])
        else:
            repeats[len(wording.text), wording.text, wording.model or "", wording.length].append(index)
    seats_of = [repeats[key] for key in sorted(repeats)]
    shortest_first = [wordings[seats[0]] for seats in seats_of]
    group_of = list(range(len(seats_of)))
    for short, long in _suspects(shortest_first):
        if group_of[short] != group_of[long] and shortest_first[short].is_copied_in(shortest_first[long]):
            kept, merged = group_of[short], group_of[long]
            group_of = [kept if group == merged else group for group in group_of]
    members: dict[int, list[int]] = defaultdict(list)
    for group, seats in zip(group_of, seats_of, strict=True):
        members[group] += seats
    return [*bare, *members.values()]


def _suspects(wordings: Sequence[Wording]) -> Iterator[tuple[int, int]]:
    """The pairs in which the later may hold a copy of the earlier."""
    if len(wordings) <= _MOST_COMPARED_IN_PAIRS:
        return combinations(range(len(wordings)), 2)
    return _sharing_rare_triples(wordings)


def _sharing_rare_triples(wordings: Sequence[Wording]) -> Iterator[tuple[int, int]]:
    holders: dict[Hashable, int] = defaultdict(int)
    for at, wording in enumerate(wordings):
        for triple in wording.triples or [wording.text]:
            holders[triple] |= 1 << at
    for at, wording in enumerate(wordings):
        # A copy lacks at most a quarter of the triples, so it has one of any more than that. The rarest name fewest.
        rarest = sorted((holders[triple] for triple in wording.triples or [wording.text]), key=int.bit_count)
        suspects = reduce(or_, rarest[: int((1 - NEARLY) * len(rarest)) + 1])
        while suspects:
            other = first_in(suspects)
            suspects ^= 1 << other
            if other != at:
                yield min(at, other), max(at, other)


def first_in(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1
