"""What a reply says after its answer may replace that answer, or hold back from it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from moot.kinds.prose.statement import Statement
from moot.kinds.values.figure_choice import PREFERS, figure_in
from moot.kinds.values.literal import yes_no_value
from moot.kinds.values.polarity import restated, said_outright
from moot.kinds.values.stated import Stated
from moot.reading.final_answer import after_correction, is_correction
from moot.reading.reply import Reading, unreadable
from moot.reading.sentences import Sentence
from moot.reading.task import Task
from moot.text import english
from moot.text.value import AMOUNTS, same_value
from moot.text.words import expand_negations, stem, words_of

_SENTENCES_OF_A_CORRECTION = 3
_FORBIDS = re.compile(
    r"(?i)(?:^|\b(?:so|but|please|i|you|we|and) |[,;:] )(?:do|should|must|would|can) not (\w+) (?:it|th\w+)\b"
)


def heeded(reading: Reading[Stated], later: Sequence[Sentence], task: Task) -> Reading[Stated]:
    """The reading once the `later` sentences of its reply are heard."""
    corrected_at = -_SENTENCES_OF_A_CORRECTION
    for at, sentence in enumerate(later):
        if reading.value is None:
            break
        corrected_at = at if is_correction(sentence.text) else corrected_at
        corrects = at - corrected_at < _SENTENCES_OF_A_CORRECTION
        if reading.value.value.kind == "yes_no":
            changed = _on_yes_or_no(reading, sentence, task, corrects)
        elif reading.value.is_words:
            changed = replace(reading, reservation=sentence.quote, is_unsure=True) if corrects else reading
        else:
            changed = _on_figure(reading, sentence, task, corrects)
        if changed.value != reading.value:
            corrected_at = -_SENTENCES_OF_A_CORRECTION
        reading = changed
    return reading


def _on_figure(reading: Reading[Stated], sentence: Sentence, task: Task, corrects: bool) -> Reading[Stated]:
    assert reading.value is not None
    first, turn = reading.value.value, PREFERS.search(sentence.text)
    if not (corrects or turn):
        return reading
    types = AMOUNTS if first.kind in AMOUNTS else (first.kind,)
    _, stated = figure_in(sentence.text, sentence.bold, task, types)
    if (
        stated is None
        or same_value(stated.value, first)
        or (stated.value.unit not in ("", first.unit) and not corrects)
    ):
        return reading
    # "But I'd order 12" answers "How many should we order?". To another question it is only advice.
    if corrects or "should" in words_of(task.question) or task.asked & task.content_of(sentence.text):
        return Reading(stated, quote=sentence.quote, read_by="inference")
    return replace(reading, reservation=sentence.quote, is_unsure=True)


def _on_yes_or_no(reading: Reading[Stated], sentence: Sentence, task: Task, corrects: bool) -> Reading[Stated]:
    assert reading.value is not None
    first, text = reading.value.value.key, after_correction(f". {sentence.text}") or sentence.text
    turns = bool(english.TURNS.intersection(sentence.words))
    forbidding = _FORBIDS.search(expand_negations(text))
    forbids = forbidding is not None and stem(forbidding[1]) in task.asked
    said = False if forbids or ((turns or corrects) and denies_the_question(text, task)) else None
    if said is None and corrects:
        said = said_outright(text) if said_outright(text) is not None else restated(text, task)
    if said is not None and said != first:
        return Reading(Stated(yes_no_value(said)), quote=sentence.quote, read_by="inference")
    if first and sentence.place == "paragraph" and restated(text, task) is False:
        return unreadable("its yes is taken back")
    if corrects or (first and english.TURNS.intersection(sentence.words[:1])):
        return replace(reading, reservation=sentence.quote, is_unsure=True)
    return reading


def denies_the_question(text: str, task: Task) -> bool:
    """Whether its last clause denies nothing but what the question asks, as "so it is not vegan" does."""
    denied = Statement(re.split(r"[,;:] ", text)[-1], task).denied
    return (
        bool(denied & task.asked)
        and denied <= task.stems
        and not task.language.negations.intersection(words_of(task.question))
    )
