"""Read a reply as whatever it holds: a figure, a yes or no, a literal, or words."""

import re
from fractions import Fraction
from typing import NamedTuple

from moot.kinds.prose.statement import Statement
from moot.kinds.values import in_prose
from moot.kinds.values.literal import program_result, typed_value
from moot.reading import no_vote
from moot.reading.final_answer import Marked, after_correction, unwrap
from moot.reading.literals import fenced_blocks, literal_value
from moot.reading.reply import CUT_OFF, EMPTY, REFUSED, Reading, Reply, unreadable
from moot.reading.reservations import is_conditional
from moot.reading.task import Task
from moot.text.value import AMOUNTS, MOMENTS, WORDED, Value
from moot.text.words import plain, sentences_of

MAX_PHRASE_WORDS = 6
_FIGURES_WANTED: dict[str | None, tuple[str, ...]] = {
    "amount": AMOUNTS,
    "year": ("date",),
    "date": ("date",),
    "moment": MOMENTS,
    "time": ("time",),
    "version": ("version",),
    "identifier": ("identifier",),
}
_QUOTED_RESULT = re.compile(r"(?:\b(?:returns?|prints?|outputs?) `|`(?=[^`\n]+`\W*$))([^`\n]+)`")


class Stated(NamedTuple):
    """A value, as a reply stated it."""

    value: Value
    statement: Statement | None = None
    """The words that the value is, or that it was taken from."""

    @property
    def is_words(self) -> bool:
        return self.value.kind in WORDED


def voted(value: Value, statement: Statement | None = None) -> Reading[Stated]:
    return Reading(Stated(value, statement))


def read_value(reply: Reply, task: Task, wanted: str | None = None) -> Reading[Stated]:
    """`wanted` is the type that the rest of the panel gave."""
    if reply.no_vote:
        return reply.no_vote
    if reply.data is not None:
        answer = unwrap(reply.data)
        if isinstance(answer, str):
            return _read_marked(answer, Marked(answer, len(answer)), task, wanted)
        return voted(literal_value(answer))
    if reply.marked:
        return _read_marked(reply.text, reply.marked, task, wanted)
    return _read_answer(reply.text, task, wanted, marked=reply.text.isdigit())


def _read_marked(text: str, marked: Marked, task: Task, wanted: str | None) -> Reading[Stated]:
    answer: str = marked.answer
    rest = text[marked.end :] if marked.delimited else answer + text[marked.end :]
    if len(rest) > 12 and (correction := after_correction(rest[:5000])):
        corrected = _read_answer(correction, task, wanted, marked=False)
        first = _read_answer(sentences_of(answer)[0], task, wanted, marked=True) if answer.strip() else EMPTY
        if corrected.value and first.value and corrected.value.is_words == first.value.is_words:
            return corrected
    if not marked.delimited:
        if marked.end == len(text) and no_vote.is_cut_off(answer):
            return CUT_OFF
        if not task.is_open and answer[0] not in "`[{\\$" and "\n" not in answer:
            answer = sentences_of(answer)[0]
        answer = answer.removesuffix("**") if answer.count("**") == 1 else answer
        if task.wants_literal:
            answer = answer.removesuffix(".")
    elif task.wants_literal:
        return voted(program_result(answer))
    if not answer.strip():
        return EMPTY
    if len(answer) > 2 and not answer.isdigit() and no_vote.is_refusal(answer):
        return REFUSED
    return _read_answer(answer.strip(), task, wanted, marked=True)


def _read_answer(answer: str, task: Task, wanted: str | None, *, marked: bool) -> Reading[Stated]:
    if task.wants_literal and not marked:
        return _read_program_result(answer)
    if wanted == "version" and re.fullmatch(r"\d+(?:\.\d+)?\.?", answer):
        answer = "v" + answer
    if value := typed_value(answer, task):
        return voted(_as_asked(value, task))
    if not re.search(r"\w", answer):
        return unreadable("it holds no words or figures")
    if (blocks := fenced_blocks(answer)) and (code := blocks[-1].strip()):
        return voted(typed_value(code, task) or Value("structured", repr(code), code))
    text = plain(answer)
    if (correction := after_correction(text)) and re.search(r"\w", correction) and not task.is_open:
        return _read_answer(correction, task, wanted, marked=marked)
    wanted = task.wants or wanted
    if wanted == "yes_no" and (value := in_prose.yes_or_no(text, task)):
        return voted(value)
    if wanted == "yes_no" and re.match(r"(?i)yes\b", text):
        cause = "conditional" if is_conditional(text[:300]) else "taken back"
        return unreadable(f"its yes is {cause}")
    if (kinds := _FIGURES_WANTED.get(wanted)) and (figure := in_prose.figure_answer(text, task, kinds)):
        return voted(_as_asked(figure[0], task), figure[1])
    return read_words(text, task, wanted)


def read_words(text: str, task: Task, wanted: str | None) -> Reading[Stated]:
    sentence = text if task.is_open else in_prose.answer_sentence(text, task)
    shown = " ".join(sentence.split()).rstrip(".。")
    is_phrase = shown.count(" ") < MAX_PHRASE_WORDS and wanted != "yes_no"
    value = Value("phrase" if is_phrase else "prose", shown.casefold(), shown)
    return voted(value, Statement(sentence, task, text))


def _read_program_result(text: str) -> Reading[Stated]:
    blocks = fenced_blocks(text) or list(filter(None, _QUOTED_RESULT.findall(text[-2000:])))
    stated = re.search(
        r"\b(?:returns?|prints?|outputs?|is|==) (['\"\[({].*['\"\])}]|-?[\d.]*\d|True|False|None)\W?$", text[-2000:]
    )
    if blocks or stated:
        return voted(program_result(blocks[-1] if blocks else stated[1] if stated else ""))
    if len(text) > 80 and text[0] not in "'\"[({":
        return unreadable("it gives no literal")
    return voted(program_result(text))


def _as_asked(value: Value, task: Task) -> Value:
    """A full date, where only the year was asked for, answers with its year."""
    if value.kind == "date" and task.wants == "year" and isinstance(value.key, tuple) and value.key[0]:
        return value._replace(kind="number", key=Fraction(value.key[0]), shown=str(value.key[0]))
    return value
