"""Evidence as searchable passages."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from moot.judging.field_names import spoken_path
from moot.reading.literals import leaves
from moot.text.figures import Figure, find_figures
from moot.text.numbers import parse_number_words
from moot.text.words import ENGLISH, UNSPACED, expand_negations, normalise, sentences_of, stem, word_set, words_of

PASSAGE_WORDS = 70
CANDIDATES = 30
_TERM = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+")
_PIECE = re.compile(rf"(?:\S{{1,200}}\s*){{1,{PASSAGE_WORDS}}}")
_COUNTING_WORDS = word_set(
    "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty"
)
_LEANS_ON_PREVIOUS = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these|that|there)\b", re.IGNORECASE)


def terms_of(text: str) -> list[str]:
    """The words that carry meaning, in one spelling."""
    terms = []
    for word in _TERM.findall(expand_negations(normalise(text)).casefold()):
        if word in _COUNTING_WORDS:
            terms.append(str(parse_number_words(word)))
        elif word not in ENGLISH.function_words:
            terms.append(word.replace(",", "") if word[0].isdigit() else stem(word))
    return terms


@dataclass(frozen=True)
class Passage:
    """A sentence of the evidence, or a field of it where it is JSON."""

    position: int
    """The passage's index among all passages."""
    text: str
    source: int
    start: int | None
    quote: str

    @cached_property
    def terms(self) -> list[str]:
        terms = terms_of(self.text)
        # A field's name is cut into words, though prose may write two of them as one: "WiFi", "takeout".
        name = words_of(self.text.rpartition(" is ")[0])[1:] if self.quote != self.text else []
        return terms + [stem(first + second) for first, second in pairwise(name)]

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(normalise(self.text))

    @property
    def size(self) -> int:
        return max(self.text.count(" ") + 1, len(self.text) // 8)


class Evidence:
    """All of the evidence, indexed by word."""

    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = sources
        self.passages: list[Passage] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for index, source in enumerate(sources):
            for text, quote, start in _pieces(source):
                passage = Passage(len(self.passages), text, index, start, quote)
                self.passages.append(passage)
                for term in set(passage.terms):
                    self._holding[term].append(passage.position)

    def __contains__(self, term: str) -> bool:
        return term in self._holding

    def rarity(self, term: str) -> float:
        return math.log(1 + (len(self.passages) + 1) / (len(self._holding.get(term, ())) + 1))

    def search(self, terms: Sequence[str]) -> list[Passage]:
        """The passages that share most with the terms, best first."""
        scores: Counter[int] = Counter()
        for term in sorted(set(terms)):
            rarity = round(1000 * self.rarity(term))
            scores.update(dict.fromkeys(self._holding.get(term, ()), rarity))
        best = sorted(scores, key=lambda at: (-scores[at] / (1 + self.passages[at].size / 200), at))[:CANDIDATES]
        return [self.passages[at] for at in best] or self.passages[:3]

    def naming(self, name: str) -> Passage | None:
        """The first passage that holds the name word for word."""
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
        return next((passage for passage in self.search(terms_of(name)) if whole.search(passage.text)), None)

    def with_antecedent(self, passage: Passage) -> list[Passage]:
        """The passage, after the one before it where it opens with "he", "it" or the like."""
        previous = self.passages[max(passage.position - 1, 0)]
        leans = previous is not passage and previous.source == passage.source and _LEANS_ON_PREVIOUS.match(passage.text)
        return [previous, passage] if leans else [passage]

    def gather(self, terms: Sequence[str], found: Sequence[Passage], words: int) -> list[Passage]:
        """Passages that together cover the most terms in about so many words, in the evidence's own order."""
        if len(self.passages) <= words and sum(passage.size for passage in self.passages) <= words:
            return self.passages
        worth = {term: self.rarity(term) for term in terms}
        chosen: dict[int, Passage] = {}
        rest = list(found)
        while rest and words > 0:
            best = max(rest, key=lambda p: math.fsum(worth.get(t, 0) for t in set(p.terms)) / (1 + p.size / 200))
            rest.remove(best)
            for passage in reversed(self.with_antecedent(best)):
                if passage.position not in chosen and (passage.size <= words + 10 or not chosen):
                    chosen[passage.position] = passage
                    words -= passage.size
                    worth |= {term: worth[term] / 4 for term in set(passage.terms) if term in worth}
            if len(chosen) >= 8:
                break
        return [chosen[position] for position in sorted(chosen)]


def _pieces(source: str) -> Iterator[tuple[str, str, int | None]]:
    """What the model reads, what is quoted, and where the quote starts."""
    if (record := _as_json(source)) is not None:
        for path, value in leaves(record):
            written = value if isinstance(value, str) else json.dumps(value)
            plainly = {"true": "yes", "false": "no", "null": "unknown"}.get(written) or _padded_times(written)
            is_text = written.count(" ") > 12
            for sentence, _ in _sentences(written) if is_text else [(plainly, 0)]:
                start = source.find(sentence) if is_text and len(source) < 100_000 else -1
                quote = sentence if is_text else f"{path}: {written}"
                yield (
                    sentence if is_text else f"The {spoken_path(path, record)} is {sentence}.",
                    quote,
                    start if start >= 0 else None,
                )
    else:
        for sentence, start in _sentences(source):
            yield sentence, sentence, start


def _sentences(text: str) -> Iterator[tuple[str, int]]:
    start = 0
    for sentence in sentences_of(text):
        start = max(text.find(sentence, start), start)
        for piece in _PIECE.finditer(sentence):
            if re.search(r"\w", piece[0]):
                yield piece[0].strip(), start + piece.start()
        start += len(sentence)


def _as_json(source: str) -> object:
    if not source.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None


def _padded_times(value: str) -> str:
    """A span of clock times, such as "9:0-17:30", as prose would give it."""
    span = re.fullmatch(r"([012]?\d):([0-5]?\d) ?- ?([012]?\d):([0-5]?\d)", value)
    return "from {}:{:0>2} to {}:{:0>2}".format(*span.groups()) if span else value
