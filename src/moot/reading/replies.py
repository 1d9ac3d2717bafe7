"""Read every reply of a panel."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from moot.reading import no_vote, prose
from moot.reading.choice import CONDITIONAL, read_choice
from moot.reading.final_answer import ANSWER_KEYS, Marked, after_correction, find_marked, unwrap
from moot.reading.literals import NotALiteralError, fenced_blocks, leaves, literal_value, parse_literal
from moot.reading.options import Option
from moot.reading.reservations import is_conditional, lists_blockers, own_words
from moot.reading.stance import polar_options
from moot.reading.statement import Statement
from moot.reading.task import Task
from moot.reading.value import Value
from moot.reading.values import program_result, typed_value
from moot.reading.words import plain, sentences_of, stem
from moot.types.vocabulary import BallotStatus

MAX_PHRASE_WORDS = 6
WORDED = ("phrase", "prose")
_FIGURES_WANTED: dict[str | None, tuple[str, ...]] = {
    "amount": prose.AMOUNTS,
    "year": ("date",),
    "date": ("date",),
    "moment": prose.MOMENTS,
    "time": ("time",),
    "version": ("version",),
    "identifier": ("identifier",),
}
_QUOTED_RESULT = re.compile(r"(?:\b(?:returns?|prints?|outputs?) `|`(?=[^`\n]+`\W*$))([^`\n]+)`")
_REASONING_FIELD = re.compile('"(?:[rR]eason|[eE]xpl|[tT]hought)')
_WANTED_BY_KIND = {"number": "amount", "quantity": "amount"} | {k: k for k in ("date", "time", "version", "yes_no")}


@dataclass(frozen=True, slots=True)
class Reading:
    """What one reply says."""

    status: BallotStatus
    value: Value | None = None
    statement: Statement | None = None
    """The words that the value is, or that it was taken from."""
    reason: str | None = None


EMPTY = Reading("empty", reason="the reply is empty")
REFUSED = Reading("refused", reason="it declines, or says that it does not know")
CUT_OFF = Reading("truncated", reason="it stops before its answer is complete")


def read_panel(outputs: Sequence[Any], text: str, options: Sequence[str] = ()) -> tuple[list[Reading], Task]:
    """One reading a reply. The replies inform each other: beside "408", "The product is 408." is a number too."""
    task = Task(text, options)
    readings = _read_each(outputs, task)
    if task.options and not task.options_given and not _options_were_meant(readings, task):
        task = Task(text, infer_options=False)
        readings = _read_each(outputs, task)
    if like := _type_of_the_rest(readings, task):
        readings = [
            read_reply(output, task, like) if reading.value and _may_change(reading.value, like) else reading
            for output, reading in zip(outputs, readings, strict=True)
        ]
    if is_typed(readings):
        unreadable = Reading("unreadable", reason="no single answer of the panel's type can be read from it")
        readings = [unreadable if r.value and r.value.kind == "prose" else r for r in readings]
    return readings, task


def _read_each(outputs: Sequence[Any], task: Task) -> list[Reading]:
    texts = {output: read_reply(output, task) for output in {output for output in outputs if isinstance(output, str)}}
    return [texts[output] if isinstance(output, str) else read_reply(output, task) for output in outputs]


def is_typed(readings: Sequence[Reading]) -> bool:
    """Whether most votes are values rather than words."""
    kinds = [reading.value.kind for reading in readings if reading.value]
    return 2 * sum(kind in WORDED for kind in kinds) < len(kinds)


def _type_of_the_rest(readings: Sequence[Reading], task: Task) -> str | None:
    """The type to look for in replies that were read as words, going by the others."""
    kinds = Counter(reading.value.kind for reading in readings if reading.value)
    if kinds["version"]:
        return "version"
    if not (kinds["phrase"] or kinds["prose"]):
        return None
    if wanted := Counter(_WANTED_BY_KIND[kind] for kind in kinds.elements() if kind in _WANTED_BY_KIND):
        return max(sorted(wanted), key=wanted.__getitem__)
    statements = [reading.statement for reading in readings if reading.statement]
    return "amount" if not task.is_open and all(map(prose.gives_only_an_amount, statements)) else None


def _may_change(value: Value, like: str) -> bool:
    return value.kind in WORDED or (like == "version" and value.kind == "number")


def _options_were_meant(readings: list[Reading], task: Task) -> bool:
    """A list in the task may be steps or examples; the replies show whether it was options."""
    counts = Counter(reading.status for reading in readings)
    if task.options[0].label:
        return counts["voted"] > 0 or not counts["unreadable"] or len(task.options) > 3
    return counts["voted"] >= counts["unreadable"]


def read_reply(output: Any, task: Task, wanted: str | None = None) -> Reading:
    """Read one reply. `wanted` is the type that the rest of the panel gave."""
    if not isinstance(output, str):
        return _read_json(output, task, wanted)
    text = no_vote.without_thinking(output)
    if text is None:
        return CUT_OFF
    if not (text := text.strip()):
        return EMPTY
    if text.isdigit() and not task.options:
        return _read_answer(text, task, wanted, marked=True)
    if len(text) < 300 and no_vote.is_provider_error(text, task):
        return Reading("refused", reason="it is an error message")
    if task.options and polar_options(task.options)[0] and _embedded_json(text, task) is None:
        text = own_words(text).strip()
    marked = find_marked(text)
    # Beside a field of reasoning, the answer field is the answer; beside other data, the record is.
    may_be_record = marked is None or (marked.delimited and not _REASONING_FIELD.search(text, 0, 2000))
    if may_be_record and (record := _embedded_json(text, task)) is not None:
        return _read_json(record, task, wanted)
    if marked and marked.answer is None:
        return EMPTY
    if task.options:
        return _read_choice(text, marked, task)
    if marked is None:
        if no_vote.is_refusal(text):
            return REFUSED
        return CUT_OFF if no_vote.is_cut_off(text) else _read_answer(text, task, wanted, marked=False)
    return _read_marked(text, marked, task, wanted)


def _read_json(output: Any, task: Task, wanted: str | None) -> Reading:
    if no_vote.is_error_object(output, task):
        return Reading("refused", reason="it is an error message")
    answer = unwrap(output)
    if task.options and isinstance(answer, dict):
        answer = _choice_in_record(answer, task)
    if answer is None:
        return EMPTY
    if task.options:
        written = str(answer).lower() if isinstance(answer, bool) else str(answer)
        if isinstance(answer, dict | list):
            return Reading("unreadable", reason="it is not one of the options")
        # The rest of the record may attach a condition to its verdict.
        go = polar_options(task.options)[0]
        if go and isinstance(output, dict) and stem(written) == stem(go.text) and lists_blockers(output):
            return Reading("unreadable", reason=CONDITIONAL)
        text = "\n".join(
            [*(value for _, value in leaves(output) if isinstance(value, str) and value != answer), written]
        )
        return _read_choice(text, Marked(written, len(text)), task) if written.strip() else EMPTY
    if isinstance(answer, str):
        return _read_marked(answer, Marked(answer, len(answer)), task, wanted)
    return Reading("voted", literal_value(answer))


def _choice_in_record(record: dict[Any, Any], task: Task) -> Any:
    """What `{"verdict": "block", ...}` or `{"approve": false, ...}` chose."""
    go, stop = polar_options(task.options)
    for key, value in record.items():
        if str(key).lower() in ANSWER_KEYS:
            return value
        if go and stop and isinstance(value, bool) and stem(str(key)) == stem(go.text):
            return go.value if value else stop.value
    return record


def _embedded_json(text: str, task: Task) -> dict[str, Any] | None:
    """The JSON object that a reply consists of, or presents in a fence or after a lead-in."""
    if "}" not in text or (task.wants_literal and '"' not in text):
        return None
    candidates = [block.strip() for block in reversed(fenced_blocks(text))][:3]
    start, end = text.find("{"), text.rfind("}") + 1
    if start == 0 or (0 < start <= 200 and re.search(r"[:\n]\s*$", text[:start])):
        candidates.append(text[start:end])
    for candidate in candidates:
        try:
            if candidate.startswith("{") and isinstance(record := parse_literal(candidate), dict):
                return record
        except NotALiteralError:
            continue
    return None


def _read_choice(text: str, marked: Marked | None, task: Task) -> Reading:
    choice = read_choice(text, marked, task)
    cut_off = marked is None and no_vote.is_cut_off(text)
    if isinstance(choice, Option) and not cut_off:
        is_bare = marked is not None or len(text) <= len(choice.text) + 8
        if is_bare or not no_vote.is_refusal(text):
            return Reading("voted", Value("choice", choice.value, choice.value))
    if no_vote.is_refusal(text):
        return REFUSED
    return CUT_OFF if cut_off else Reading("unreadable", reason=str(choice))


def _read_marked(text: str, marked: Marked, task: Task, wanted: str | None) -> Reading:
    answer: str = marked.answer
    rest = text[marked.end :] if marked.delimited else answer + text[marked.end :]
    if len(rest) > 12 and (correction := after_correction(rest[:5000])):
        corrected = _read_answer(correction, task, wanted, marked=False)
        first = _read_answer(sentences_of(answer)[0], task, wanted, marked=True) if answer.strip() else EMPTY
        if corrected.value and first.value and (corrected.value.kind in WORDED) == (first.value.kind in WORDED):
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
        return Reading("voted", program_result(answer))
    if not answer.strip():
        return EMPTY
    if len(answer) > 2 and not answer.isdigit() and no_vote.is_refusal(answer):
        return REFUSED
    return _read_answer(answer.strip(), task, wanted, marked=True)


def _read_answer(answer: str, task: Task, wanted: str | None, *, marked: bool) -> Reading:
    if task.wants_literal and not marked:
        return _read_program_result(answer)
    if wanted == "version" and re.fullmatch(r"\d+(?:\.\d+)?\.?", answer):
        answer = "v" + answer
    if value := typed_value(answer, task):
        return Reading("voted", _as_asked(value, task))
    if not re.search(r"\w", answer):
        return Reading("unreadable", reason="it holds no words or figures")
    if (blocks := fenced_blocks(answer)) and (code := blocks[-1].strip()):
        return Reading("voted", typed_value(code, task) or Value("structured", repr(code), code))
    text = plain(answer)
    if (correction := after_correction(text)) and re.search(r"\w", correction) and not task.is_open:
        return _read_answer(correction, task, wanted, marked=marked)
    wanted = task.wants or wanted
    if wanted == "yes_no" and (value := prose.yes_or_no(text, task)):
        return Reading("voted", value)
    if wanted == "yes_no" and re.match(r"(?i)yes\b", text):
        cause = "conditional" if is_conditional(text[:300]) else "taken back"
        return Reading("unreadable", reason=f"its yes is {cause}")
    if (kinds := _FIGURES_WANTED.get(wanted)) and (figure := prose.figure_answer(text, task, kinds)):
        return Reading("voted", _as_asked(figure[0], task), figure[1])
    return _read_words(text, task, wanted)


def _read_words(text: str, task: Task, wanted: str | None) -> Reading:
    sentence = text if task.is_open else prose.answer_sentence(text, task)
    shown = " ".join(sentence.split()).rstrip(".。")
    is_phrase = shown.count(" ") < MAX_PHRASE_WORDS and wanted != "yes_no"
    value = Value("phrase" if is_phrase else "prose", shown.casefold(), shown)
    return Reading("voted", value, Statement(sentence, task, text))


def _read_program_result(text: str) -> Reading:
    blocks = fenced_blocks(text) or list(filter(None, _QUOTED_RESULT.findall(text[-2000:])))
    stated = re.search(
        r"\b(?:returns?|prints?|outputs?|is|==) (['\"\[({].*['\"\])}]|-?[\d.]*\d|True|False|None)\W?$", text[-2000:]
    )
    if blocks or stated:
        return Reading("voted", program_result(blocks[-1] if blocks else stated[1] if stated else ""))
    if len(text) > 80 and text[0] not in "'\"[({":
        return Reading("unreadable", reason="it gives no literal")
    return Reading("voted", program_result(text))


def _as_asked(value: Value, task: Task) -> Value:
    """A full date, where only the year was asked for, answers with its year."""
    if value.kind == "date" and task.wants == "year" and isinstance(value.key, tuple) and value.key[0]:
        return value._replace(kind="number", key=Fraction(value.key[0]), shown=str(value.key[0]))
    return value
