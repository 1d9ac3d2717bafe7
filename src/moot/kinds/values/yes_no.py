"""Read a reply as a yes or a no: by its words where they show it, and else by entailment."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from moot.kinds.prose.agreement import chances_of_agreeing
from moot.kinds.prose.statement import Statement
from moot.kinds.values import afterthoughts
from moot.kinds.values.comparing import MAX_MODEL_PAIRS, in_english
from moot.kinds.values.literal import yes_no_value
from moot.kinds.values.polarity import restated, said_outright
from moot.kinds.values.stated import Stated
from moot.reading.final_answer import is_correction
from moot.reading.reply import Reading, Reply, unreadable
from moot.reading.reservations import is_conditional
from moot.reading.sentences import Sentence, is_label
from moot.reading.task import Task
from moot.text import english
from moot.types.protocols import Entailer

_CLEAR_LEAN = 0.5
"""By how much the chance of agreeing with one must pass that of agreeing with the other."""
_MOST_LIKELY = 0.5
_WORTH_HEARING = 0.03
"""The least chance of being the answer at which a later sentence is set against a yes."""


def read_yes_or_no(reply: Reply, task: Task) -> Reading[Stated] | None:
    """None where the words alone do not show which it is. "Yes, if..." is neither."""
    sentences = reply.sentences
    if not sentences:
        return None
    sentence, best, chance = reply.positions.ranked[0]
    if best and chance > _MOST_LIKELY and restated(text := _without_label(sentence), task) is False:
        return _heard_out(False, text, sentences[best:], task)
    for say, places in ((said_outright, (0, best, len(sentences) - 1)), (partial(restated, task=task), (best, 0))):
        for at in places:
            text = _without_label(sentences[at])
            if (polarity := say(text)) is not None:
                return _heard_out(polarity, text, sentences[at:], task)
    return None


def _without_label(sentence: Sentence) -> str:
    return sentence.after_label if is_label(sentence.label) else sentence.text


def _heard_out(polarity: bool, text: str, sentences: Sequence[Sentence], task: Task) -> Reading[Stated]:
    if re.match(r"(?i)yes (?:and|or) no", text):
        return unreadable("it says both yes and no")
    if polarity and is_conditional(text):
        return unreadable("its yes is conditional", is_unsure=False)
    first = sentences[0]
    reading = Reading(Stated(yes_no_value(polarity, text.strip(".!"))), quote=first.quote, read_by="inference")
    # The rest of its own sentence may turn already: "Yes, but do not run it."
    turn = next(
        (found for found in re.finditer(r"\w+", text) if found.start() and found[0].lower() in english.TURNS), None
    )
    rest = [replace(first, text=text[turn.start() :])] if turn else [first] if is_correction(text) else []
    return afterthoughts.heeded(reading, [*rest, *sentences[1:]], task)


def placed_by_model(
    readings: Sequence[Reading[Stated]], replies: Sequence[Reply], task: Task, entailer: Entailer
) -> list[Reading[Stated]]:
    """The readings, with words turned into the yes or the no that they agree with, and each yes heard to its end."""
    worded = [each.value.statement if each.value and each.value.is_words else None for each in readings]
    doubts = [_later_denial(reading, reply) for reading, reply in zip(readings, replies, strict=True)]
    texts = {each.text for each in (*worded, *doubts) if each and not is_conditional(each.text)}
    leans = _leans(sorted(texts)[: MAX_MODEL_PAIRS // 2], task, entailer)

    def placed(
        reading: Reading[Stated], reply: Reply, words: Statement | None, doubt: Sentence | None
    ) -> Reading[Stated]:
        if doubt and leans.get(doubt.text, 0) <= -_CLEAR_LEAN:
            if doubt is not reply.positions.ranked[0].sentence or not _stands_out(doubt, reply):
                return replace(reading, reservation=doubt.quote, is_unsure=True)
            return Reading(Stated(yes_no_value(False)), quote=doubt.quote, read_by="inference", is_unsure=True)
        if words is None or abs(lean := leans.get(words.text, 0)) < _CLEAR_LEAN:
            return reading
        is_whole = reply.sentences and not reply.marked
        later = reply.sentences[reply.positions.ranked[0].at + 1 :] if is_whole else ()
        said = replace(reading, value=Stated(yes_no_value(lean > 0)), read_by="inference")
        return afterthoughts.heeded(said, later, task)

    return list(map(placed, readings, replies, worded, doubts))


def _stands_out(sentence: Sentence, reply: Reply) -> bool:
    """Whether it is bold, or the reply turns on the way to it."""
    so_far = reply.sentences[: reply.sentences.index(sentence) + 1]
    return bool(sentence.bold) or any(english.TURNS.intersection(each.words) for each in so_far)


def _later_denial(reading: Reading[Stated], reply: Reply) -> Sentence | None:
    """Of a reply read as a yes, the likeliest later sentence that denies or forbids something."""
    is_yes = reading.value is not None and reading.value.value.kind == "yes_no" and reading.value.value.key
    if not is_yes or reply.marked or reply.data is not None or len(reply.sentences) < 2:
        return None
    read_at = next((at for at, each in enumerate(reply.sentences) if each.quote == reading.quote), len(reply.sentences))
    later = (each for each in reply.positions.ranked if each.at > read_at and each.chance >= _WORTH_HEARING)
    return next((each.sentence for each in later if Statement(each.sentence.text, reply.task).denied), None)


def _leans(texts: Sequence[str], task: Task, entailer: Entailer) -> dict[str, float]:
    """For each text, the chance that it agrees with a yes, less the chance that it agrees with a no."""
    asked = [statement for text in texts if in_english(statement := Statement(text, task))]
    answers = (Statement("Yes.", task), Statement("No.", task))
    chances = chances_of_agreeing([(statement, answer) for statement in asked for answer in answers], entailer)
    return {each.text: yes - no for each, yes, no in zip(asked, chances[::2], chances[1::2], strict=True)}
