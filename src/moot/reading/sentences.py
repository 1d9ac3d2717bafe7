"""A reply's own sentences, each with the place that its Markdown gives it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from moot.text import english
from moot.text.markdown import Block, Line
from moot.text.words import ENGLISH, normalise, sentences_of, stem, without_citations, words_of

MAX_SENTENCES = 120
"""Of a longer reply, the first and the last half of this many are read."""
_LABEL = re.compile(r"([^\W\d_][^:.!?\n]{0,45}?) ?(?::(?: |$)|：| = )")
_MOST_LABEL_WORDS = 6
Place = Literal["paragraph", "item", "heading"]


@dataclass(frozen=True)
class Sentence:
    text: str
    """Plain and normalised."""
    quote: str
    """As the reply has it."""
    bold: tuple[str, ...] = ()
    place: Place = "paragraph"
    block: int = 0
    heading: str = ""
    """Of its section."""
    opens_section: bool = False

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.text)

    @cached_property
    def label(self) -> str:
        """The "Root cause" of "Root cause: a full disk"."""
        found = _LABEL.match(self.text)
        return found[1] if found and len(found[1].split()) <= _MOST_LABEL_WORDS else ""

    @property
    def after_label(self) -> str:
        return self.text[len(self.label) :].lstrip(":：= ") if self.label else self.text

    @property
    def is_a_claim(self) -> bool:
        """Whether it does more than lead in, ask, offer or exclaim."""
        is_courtesy = " ".join(self.words[:4]).startswith(english.COURTESIES) or len(self.words) < 3
        return not (is_courtesy or self.text.endswith((":", "?", "!")))

    @property
    def is_all_bold(self) -> bool:
        return sum(map(len, self.bold)) >= len(self.text.rstrip(".!:"))


def sentences_in(blocks: Sequence[Block]) -> list[Sentence]:
    """Those of its paragraphs and lists. A heading is one only as the title, or with an answer: "Verdict: buy"."""
    own = [(at, block) for at, block in enumerate(blocks) if _is_prose(block)]
    own = [(at, block) for at, block in own if not block.is_quoted] or own
    lines = [(at, block, line) for at, block in own for line in block.lines if line.text.strip()]
    if len(lines) > MAX_SENTENCES:
        lines = lines[: MAX_SENTENCES // 2] + lines[-MAX_SENTENCES // 2 :]
    found: list[Sentence] = []
    heading, opens = "", False
    for number, (at, block, line) in enumerate(lines):
        place: Place = "item" if block.depth else "heading" if block.type == "heading" else "paragraph"
        pieces = list(_split(line, place, at))
        is_last = number == len(lines) - 1 and at == len(blocks) - 1
        if pieces and not (is_last and (place != "heading" or not found)) and _is_heading(pieces, place):
            if number == 0 and place == "heading" and not is_label(pieces[0].text):
                found.append(pieces[0])  # A title may be the answer itself.
            heading, opens = pieces[0].text, True
            continue
        for sentence in pieces:
            found.append(replace(sentence, heading=heading, opens_section=opens))
            opens = False
    return found if len(found) <= MAX_SENTENCES else found[: MAX_SENTENCES // 2] + found[-MAX_SENTENCES // 2 :]


def rows_as_sentences(blocks: Sequence[Block]) -> Iterator[Sentence]:
    """Each row of a table as the item of a list would put it: "Total: $410"."""
    for at, block in enumerate(blocks):
        cells = [cell for cell in block.lines if cell.text.strip()] if block.type == "row" else []
        if len(cells) > 1:
            label, *others = (_tidy(cell.text) for cell in cells)
            bold = tuple(_tidy(cell.text[start:end]) for cell in cells for start, end in cell.bold)
            yield Sentence(f"{label}: {'; '.join(others)}", cells[0].source_up_to(cells[-1]), bold, "item", at)


def is_label(text: str) -> bool:
    """Whether it only names a part of a reply, as "Root cause analysis" does."""
    stems = [stem(word) for word in words_of(text) if word not in ENGLISH.function_words]
    return 0 < len(stems) <= _MOST_LABEL_WORDS and 2 * len(english.LABEL_WORDS.intersection(stems)) > len(stems)


def without_symbols(text: str) -> str:
    """The text without emoji and other ornaments."""
    if text.isascii():
        return text
    kept = (
        char for char in text if char == "°" or (unicodedata.category(char) not in ("So", "Cf") and char != "\ufe0f")
    )
    return " ".join("".join(kept).split())


def _is_prose(block: Block) -> bool:
    return block.type in ("paragraph", "item", "heading") or (block.type == "code" and not block.is_fenced)


def _is_heading(line: Sequence[Sentence], place: Place) -> bool:
    first = line[0]
    if first.label and first.after_label and not is_label(first.after_label):
        return place == "heading" and not english.ANSWER_LABELS.intersection(map(stem, words_of(first.label)))
    if place != "paragraph" or len(line) > 1:
        return place == "heading"
    is_title = first.is_all_bold and first.text[-1] in ":?"
    return is_title or (first.text[-1] not in ".!" and is_label(first.text))


def _split(line: Line, place: Place, block: int) -> Iterator[Sentence]:
    end = 0
    for written in sentences_of(line.text):
        start = max(line.text.find(written, end), end)
        end = start + len(written)
        if any(map(str.isalnum, text := _tidy(written))):
            spans = (
                line.text[max(low, start) : min(high, end)] for low, high in line.bold if low < end and high > start
            )
            bold = tuple(filter(None, map(_tidy, spans)))
            yield Sentence(text, line.source_of(start, end), bold, place, block)


def _tidy(text: str) -> str:
    return without_symbols(without_citations(normalise(text))).strip()
