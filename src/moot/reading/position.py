"""Which sentence of a reply states its answer, if any does.

A conditional logit scores each sentence by its place in the Markdown, its bearing on the task and its everyday words,
and scores "none of them" by how the reply opens and ends. `scripts/fit_position.py` fits the weights.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from moot.reading import no_vote
from moot.reading.final_answer import is_correction
from moot.reading.logit import WORD, bucket, scores_of
from moot.reading.sentences import Sentence
from moot.reading.task import Task
from moot.text import english
from moot.text.numbers import parse_number_words
from moot.text.words import expand_negations, stem, words_of

_OPENING, _CLOSING, _LONG = 4, 5, 15
"""In sentences. Plain ones in the middle of a long reply are working, and are not looked at closely."""
_SURELY_NONE = 0.8
_MOST_WORDS_OF_A_FIGURE = 3
_ADVISES = re.compile(
    r"(?i)\b(?=[irgym])(?:i(?:'d| would)|recommend\w*|go with|you should|my (?:pick|choice|advice|vote))\b"
)


class Candidate(NamedTuple):
    sentence: Sentence
    at: int
    """Its index among the reply's sentences."""
    chance: float
    """That it states the answer, if any sentence does."""


class Positions(NamedTuple):
    ranked: list[Candidate]
    """The likeliest first."""
    none: float
    """The chance that the reply states no answer."""

    @property
    def has_no_answer(self) -> bool:
        """Whether that chance is enough on its own, with no refusal or cut to show for it."""
        return self.none > _SURELY_NONE


def rank_sentences(sentences: Sequence[Sentence], task: Task, *, is_cut_off: bool = False) -> Positions:
    if not sentences:
        return Positions([], 1.0)
    *scores, none = scores_of(features_of(sentences, task, is_cut_off), "moot.reading", "position.json")
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total, against = sum(odds), math.exp(min(none - best, 50))
    ranked = [Candidate(sentence, at, odds[at] / total) for at, sentence in enumerate(sentences)]
    return Positions(sorted(ranked, key=lambda candidate: -candidate.chance), against / (total + against))


def features_of(sentences: Sequence[Sentence], task: Task, is_cut_off: bool) -> list[set[str]]:
    """The features of each sentence, and last those of there being no answer."""
    content = [{stem(word) for word in each.words if word not in task.language.function_words} for each in sentences]
    mentions = Counter(word for stems in content for word in stems)
    corrected_at = max((at for at, each in enumerate(sentences) if at and is_correction(each.text)), default=0)
    first_bold = next((at for at, each in enumerate(sentences) if _stressed(each) and each.place != "item"), None)
    first_new = next((at for at, stems in enumerate(content) if stems & task.stems), None)
    figures = [_figures_in(each) - task.stems for each in sentences]
    with_figures = [at for at, new in enumerate(figures) if new]
    advising = {at for at, each in enumerate(sentences) if _ADVISES.search(each.text)}
    is_a_sum = task.wants == "amount" and task.sets_a_sum
    rows = []
    for at, sentence in enumerate(sentences):
        if _OPENING <= at < len(sentences) - _CLOSING and len(sentences) > _LONG and not _stands_out(sentence):
            rows.append({"buried"})
            continue
        row = {*_of_place(sentences, at), *_of_form(sentence, task), *_of_content(content[at], mentions, task)}
        row.update(_of_words(sentence, sentences[at - 1] if at else None))
        flags = {
            "first bold": at == first_bold,
            "bold elsewhere": first_bold is not None and not sentence.bold,
            "first on the task": at == first_new,
            "before a correction": at < corrected_at,
            "at a correction": 0 < corrected_at <= at <= corrected_at + 2,
            "cut off": is_cut_off and at == len(sentences) - 1,
            "declines": at < _OPENING and no_vote.is_refusal(sentence.text),
            f"new figure for {task.wants}": bool(figures[at]),
            f"first figure, {is_a_sum}": with_figures[:1] == [at] and task.wants == "amount",
            f"last figure, {is_a_sum}": with_figures[-1:] == [at] and task.wants == "amount",
            "before a turn": any(english.TURNS.intersection(each.words[:6]) for each in sentences[at + 1 : at + 3]),
            "another advises": bool(advising - {at}),
            "advises": at in advising,
            f"only a figure, at {min(at, 1)}": bool(figures[at]) and len(sentence.words) <= _MOST_WORDS_OF_A_FIGURE,
            "figure recurs": any(mentions[word] > 1 for word in figures[at]),
        }
        rows.append(row | {name for name, holds in flags.items() if holds})
    none = {"none", f"none of {bucket(len(sentences), 1, 2, 4, 8)}"}
    none.update(f"{WORD}none {word}" for sentence in sentences[:2] for word in sentence.words)
    flags = {
        "none, cut off": is_cut_off,
        "none, declines": any("declines" in row for row in rows[:2]),
        "none, bold": first_bold is not None,
    }
    return [*rows, none | {name for name, holds in flags.items() if holds}]


def _figures_in(sentence: Sentence) -> set[str]:
    """A number in words counts only where it is the whole sentence, as "one" is so often no figure."""
    words = sentence.words
    if len(words) <= _MOST_WORDS_OF_A_FIGURE and (number := parse_number_words(" ".join(words))) is not None:
        return {str(number)}
    return {word for word in words if word[0].isdigit()}


def _stands_out(sentence: Sentence) -> bool:
    return bool(sentence.bold or sentence.opens_section or _ADVISES.search(sentence.text))


def _stressed(sentence: Sentence) -> list[str]:
    """Its bold words, apart from a label."""
    return [span for span in sentence.bold if span.rstrip(":") != sentence.label]


def _of_place(sentences: Sequence[Sentence], at: int) -> Iterator[str]:
    sentence = sentences[at]
    size = "short" if len(sentences) <= 4 else "long"
    yield sentence.place
    yield f"{size}, from the start {bucket(at, 0, 1, 2, 4)}"
    yield f"{size}, from the end {bucket(len(sentences) - 1 - at, 0, 1, 3)}"
    opens = at == 0 or sentences[at - 1].block != sentence.block
    closes = at == len(sentences) - 1 or sentences[at + 1].block != sentence.block
    yield f"{sentence.place}, opens {opens}, closes {closes}"
    if at and opens:
        yield f"after {sentences[at - 1].place}, skipping {sentence.block - sentences[at - 1].block > 1}"
    if at and sentences[at - 1].text.endswith((":", "?")):
        yield f"{sentence.place} after {sentences[at - 1].text[-1]}"


def _of_form(sentence: Sentence, task: Task) -> Iterator[str]:
    yield f"length {bucket(len(sentence.words), 2, 5, 10, 20, 35)}"
    yield f"ends {sentence.text[-1] if sentence.text[-1] in '.:?!' else 'bare'}"
    if stressed := _stressed(sentence):
        yield f"{sentence.place}, {'all' if sentence.is_all_bold else 'some'} bold"
        yield f"bold, novel {any(stem(word) not in task.stems for span in stressed for word in words_of(span))}"
    for name, text in (("label", sentence.label), ("heading", sentence.heading if sentence.opens_section else "")):
        if stems := set(map(stem, words_of(text))):
            sort = "answer" if stems & english.ANSWER_LABELS else "task" if stems & task.asked else "other"
            yield f"{name} {sort}, {sentence.place}"
            yield from (f"{WORD}{name} {word}" for word in stems)
    yield from (f"{WORD}under {word}" for word in words_of(sentence.heading))
    own = set(map(stem, sentence.words))
    if named := sum(bool(stems) and stems <= own for stems in task.rivals):
        yield f"names options {bucket(named, 1)}"
    if any(word.istitle() and stem(word) not in task.stems for word in sentence.text.split()[1:] if len(word) > 2):
        yield f"new name, open {task.is_open}"
    if len(content := task.content_of(sentence.text)) >= 0.7 * len(sentence.words) and not content & task.asked:
        yield f"fragment, open {task.is_open}"
    if any(word[0].isdigit() for span in stressed for word in words_of(span)):
        yield f"bold figure for {task.wants}"
    if task.wants_many:
        yield f"{sentence.place} with commas {bucket(sentence.text.count(',') + sentence.words.count('and'), 0, 1, 2)}"
    verb = next((at for at, word in enumerate(sentence.words) if word in ("is", "was", "are", "were")), 0)
    if subject := task.content_of(" ".join(sentence.words[:verb])):
        yield f"subject from the question {bucket(len(subject & task.asked) / len(subject), 0, 0.5, 0.99)}"
    if task.language.negations.intersection(words_of(expand_negations(sentence.text))):
        yield f"denies, for {task.wants or bool(task.rivals)}"
    if sentence.place == "heading":
        new = task.content_of(sentence.text) - task.stems
        has_figure = any(map(str.isdigit, sentence.text))
        yield f"title, new words {bucket(len(new), 0, 1)}, options {named}, figure {has_figure}"
    if "=" in sentence.text:
        yield "equation"


def _of_content(stems: set[str], mentions: Counter[str], task: Task) -> Iterator[str]:
    asked, given, new = stems & task.asked, stems & task.stems, stems - task.stems
    yield f"asked words {bucket(len(asked), 0, 1, 2)}"
    yield f"share of the question {bucket(len(asked) / max(len(task.asked), 1), 0, 0.3, 0.6)}"
    yield f"task words {bucket(len(given - asked), 0, 1, 3)}"
    yield f"new words {bucket(len(new), 0, 2, 5, 10)}"
    yield f"recurring {bucket(sum(mentions[word] > 1 for word in new), 0, 1, 2)}"


def _of_words(sentence: Sentence, before: Sentence | None) -> Iterator[str]:
    words = sentence.words
    yield from (f"{WORD}{word}" for word in words[:40])
    yield from (f"{WORD}{one} {other}" for one, other in pairwise(words[:12]))
    yield f"{WORD}opens {' '.join(words[:1])}"
    if before:
        yield f"{WORD}follows {' '.join(before.words[:1])}"
