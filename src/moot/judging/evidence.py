"""Evidence as searchable passages."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from moot.errors import ModelUnavailableError
from moot.judging.passages import pieces_of
from moot.text.figures import Figure, find_figures
from moot.text.numbers import parse_number_words
from moot.text.units import CURRENCY_CODES, CURRENCY_SIGNS
from moot.text.words import ENGLISH, UNSPACED, expand_negations, normalise, stem, word_set, words_of
from moot.types.protocols import Embedder

CANDIDATES = 30
MOST_EMBEDDED = 400
"""Among more passages than this, meaning only ranks those that words have found."""
MEANING, CONTEXT = 0.7, 0.5
"""What nearness in meaning and the context's words are worth, where all of a claim's own words are worth 1."""
FEWEST_GATHERED, MOST_GATHERED, LEAST_GAIN = 2, 12, 0.15
LIKE = 0.6
"""The nearness from which two words mean much the same, as "cost" and "price" do."""
SHOWN_WHOLE, SMALL_TABLE_WORDS = 0.6, 70
_TERM = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+")
_CURRENCY = re.compile(rf'(?:{"|".join(map(re.escape, CURRENCY_SIGNS))})(?![A-Za-z])|\b[A-Z]{{3}}\b|"[a-z]{{3}}"')
_COUNTING_WORDS = word_set(
    "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty"
)
_LEANS_ON_PREVIOUS = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these|that|there)\b", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"(?i)\W*(?:however|but|except|unless|only|otherwise|provided|note|if|to qualify|this|these|that)\b"
)


def terms_of(text: str) -> list[str]:
    """The words that carry meaning, in one spelling."""
    terms = []
    for word in _TERM.findall(expand_negations(normalise(text)).casefold()):
        if word in _COUNTING_WORDS:
            terms.append(str(parse_number_words(word)))
        elif word not in ENGLISH.function_words:
            terms.append(word.replace(",", "") if word[0].isdigit() else stem(word))
    return terms


def _currencies_in(source: str) -> frozenset[str]:
    named = {CURRENCY_SIGNS.get(word, word.strip('"').upper()) for word in _CURRENCY.findall(source)}
    return CURRENCY_CODES & named


class Query(NamedTuple):
    """What to look for."""

    text: str
    terms: Sequence[str]
    context: Sequence[str] = ()
    """The terms of what it leans on: the question, or the sentence before."""


@dataclass(frozen=True)
class Passage:
    """A `Piece` of the evidence, with its place among all of them."""

    position: int
    source: int
    text: str
    quote: str
    start: int | None
    heading: str
    row: str
    table: str
    is_step: bool
    currencies: frozenset[str]
    """The currencies that its source names. A record often gives its prices as bare numbers."""

    @property
    def in_full(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @cached_property
    def terms(self) -> list[str]:
        # A field's name is cut into words, though prose may write two of them as one: "WiFi", "takeout".
        name = words_of(self.text.rpartition(" is ")[0])[1:] if self.start is None else []
        return terms_of(self.in_full) + [stem(first + second) for first, second in pairwise(name)]

    @cached_property
    def figures(self) -> list[Figure]:
        """With their places in `in_full`, once that is normalised."""
        return find_figures(normalise(self.in_full))

    @property
    def size(self) -> int:
        return max(self.text.count(" ") + 1, len(self.text) // 6)

    def is_beside(self, other: "Passage") -> bool:
        """Whether it is another row of the same table, or stands under another heading of the same source."""
        is_another_row = bool(self.table) and self.table == other.table and self.row != other.row
        is_another_section = bool(self.heading and other.heading) and self.heading != other.heading
        return (self.source == other.source and is_another_row) or is_another_section


class Evidence:
    """All of the evidence, indexed by word. With an `embedder`, passages are found by their meaning too."""

    def __init__(self, sources: Sequence[str], embedder: Embedder | None = None) -> None:
        self.sources = sources
        self.passages: list[Passage] = []
        self.notes: list[str] = []
        self._embedder = embedder
        self._vectors: dict[str, Any] = {}
        self._searches: dict[Hashable, Mapping[Passage, float]] = {}
        self._holding: dict[str, list[int]] = defaultdict(list)
        for index, source in enumerate(sources):
            currencies = _currencies_in(source)
            for piece in pieces_of(source):
                passage = Passage(len(self.passages), index, *piece, currencies)
                self.passages.append(passage)
                for term in set(passage.terms):
                    self._holding[term].append(passage.position)
        self._size = sum(passage.size for passage in self.passages)

    def __contains__(self, term: str) -> bool:
        return term in self._holding

    def rarity(self, term: str) -> float:
        return math.log(1 + (len(self.passages) + 1) / (len(self._holding.get(term, ())) + 1))

    def search(self, query: Query) -> Mapping[Passage, float]:
        """The passages that bear most on the query, best first, each with its nearness in meaning."""
        # A claim in doubt is looked up again, for a wider premise and for a chat model.
        key = query.text, tuple(query.terms), tuple(query.context)
        if key not in self._searches:
            self._searches[key] = self._search(query)
        return self._searches[key]

    def _search(self, query: Query) -> dict[Passage, float]:
        worth = self._worth_of(query)
        shares: dict[int, float] = defaultdict(float)
        for term in sorted(worth):
            for at in self._holding.get(term, ()):
                shares[at] += worth[term]
        by_words = heapq.nlargest(CANDIDATES, shares, key=lambda at: (shares[at] / self._bulk(at), -at))
        considered = range(len(self.passages)) if len(self.passages) <= MOST_EMBEDDED else by_words
        nearness = dict(
            zip(considered, self._nearness(query.text, [self.passages[at].in_full for at in considered]), strict=True)
        )
        scores = {at: shares[at] / self._bulk(at) + MEANING * nearness[at] for at in considered}
        best = sorted(scores, key=lambda at: (-round(scores[at], 4), at))[:CANDIDATES]
        return {self.passages[at]: nearness[at] for at in best or range(min(3, len(self.passages)))}

    def naming(self, name: str) -> Passage | None:
        """The first passage that holds the name word for word."""
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
        rarest = min((self._holding.get(term, []) for term in terms_of(name)), key=len, default=[])
        return next((self.passages[at] for at in rarest if whole.search(self.passages[at].text)), None)

    def has_a_word_like(self, word: str, passage: Passage) -> bool:
        if set(terms_of(word)) <= set(passage.terms):
            return True
        words = [each for each in words_of(passage.in_full) if each.isalpha()]
        return max(self._nearness(word, words), default=0) >= LIKE

    def with_context(self, passage: Passage) -> list[Passage]:
        """With the one before, where it opens with "it" or the like; and the one after, where that qualifies it."""
        at, kept = passage.position, [passage]
        if at and self.passages[at - 1].source == passage.source and _LEANS_ON_PREVIOUS.match(passage.text):
            kept.insert(0, self.passages[at - 1])
        following = self.passages[at + 1 : at + 2]
        return kept + [each for each in following if each.source == passage.source and _QUALIFIES.match(each.text)]

    def gather(self, query: Query, found: Mapping[Passage, float], words: int) -> list[Passage]:
        """The passages that together cover most of the query in about so many words, in the evidence's own order."""
        if self._size <= words * SHOWN_WHOLE:
            return self.passages
        worth = self._worth_of(query)

        def gain(passage: Passage) -> float:
            covered = math.fsum(worth.get(term, 0) for term in set(passage.terms))
            return covered / self._bulk(passage.position) + MEANING * found.get(passage, 0) ** 2

        chosen: dict[int, Passage] = {}
        rest, least = list(found), LEAST_GAIN * max(map(gain, found), default=0)
        while rest and words > 0 and len(chosen) < MOST_GATHERED:
            best = max(rest, key=gain)
            if gain(best) < least and len(chosen) >= FEWEST_GATHERED:
                break
            rest.remove(best)
            fits = best.size <= words + 10 or not chosen
            for passage in [*self.with_context(best), *self._small_table_of(best)] if fits else ():
                if passage.position not in chosen:
                    chosen[passage.position] = passage
                    words -= passage.size
                    worth |= {term: worth[term] / 4 for term in set(passage.terms) if term in worth}
        return [chosen[position] for position in sorted(chosen)]

    def _small_table_of(self, row: Passage) -> list[Passage]:
        """A claim such as "the cheapest" rests on every row."""
        around = self.passages[max(row.position - 8, 0) : row.position + 9] if row.table else []
        rows = [each for each in around if (each.source, each.table) == (row.source, row.table)]
        return rows if sum(each.size for each in rows) <= SMALL_TABLE_WORDS else []

    def _worth_of(self, query: Query) -> dict[str, float]:
        """Each term's share of the whole query, by its rarity."""
        own = {term: self.rarity(term) for term in query.terms}
        context = {term: self.rarity(term) for term in query.context if term not in own}
        whole, rest = math.fsum(own.values()), math.fsum(context.values())
        scale = CONTEXT / max(whole, rest, 1)
        return {term: own[term] / whole for term in own} | {term: context[term] * scale for term in context}

    def _bulk(self, position: int) -> float:
        return 1 + self.passages[position].size / 200

    def _nearness(self, text: str, texts: Sequence[str]) -> list[float]:
        if self._embedder and len(texts) > 1:
            try:
                if new := [each for each in dict.fromkeys([text, *texts]) if each not in self._vectors]:
                    self._vectors.update(zip(new, self._embedder(new), strict=True))
                return [max(float(self._vectors[text] @ self._vectors[each]), 0) for each in texts]
            except ModelUnavailableError:
                self._embedder = None
                self.notes.append("Passages were found by their words alone: the embedding model cannot be loaded.")
        return [0.0] * len(texts)


def as_premise(passages: Sequence[Passage]) -> str:
    """A heading is given once, before the first passage under it."""
    parts, heading = [], ""
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        if following and following.heading.endswith(passage.text):
            continue
        text = passage.text if passage.text[-1] in '.!?":' else f"{passage.text}."
        parts.append(f"[{passage.heading or 'Elsewhere'}] {text}" if passage.heading != heading else text)
        heading = passage.heading
    return " ".join(parts)
