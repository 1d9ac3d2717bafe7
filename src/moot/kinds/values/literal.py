"""Give a type to an answer that is a value and nothing else."""

import re
from fractions import Fraction
from functools import lru_cache

from moot.reading.literals import NotALiteralError, fenced_blocks, literal_value, parse_literal
from moot.reading.sentences import without_symbols
from moot.reading.task import Task
from moot.text.expressions import expression_key, without_latex
from moot.text.figures import find_figures
from moot.text.numbers import parse_number_words
from moot.text.value import Value
from moot.text.words import ENGLISH, plain

YES_NO = {
    **dict.fromkeys(("yes", "yeah", "yep", "true", "ja", "oui", "sí", "sim", "да", "はい", "是", "是的"), True),
    **dict.fromkeys(("no", "nope", "false", "nein", "non", "não", "nee", "нет", "いいえ", "不是", "否"), False),
}
_INTEGER = re.compile(r"-?[1-9][0-9]{0,30}|0")
_ROUGHLY = re.compile(
    r"(?i)^(?:about|approx(?:imately|\.)?|around|roughly|exactly|circa|ca\.|at|on|in|~|≈|=) ?(?=[-\d$€£])"
)
_ASSIGNED = re.compile(r"([A-Za-z](?:_?\w|\([\w, ]{1,9}\))?) ?= ?([^=]+)")
_EQUATION = re.compile(r"[-+*/×÷^x\d\s().,=$€£%]+[-+*/×÷^x][-+*/×÷^x\d\s().,=$€£%]+ ?=[^=]+")
_IDENTIFIER = re.compile(
    r"[a-z]+://\S+|[\w.+-]+@[\w.-]+|(?:\.\.?|~)?/[\w./-]+|[\w-]+(?:[_/.:][\w-]{2,})+|--?[A-Za-z][\w-]*|[A-Za-z]{1,2}(?:\+{1,2}|#|-)"
    r"|\+?\(?\d{2,4}\)?(?:[ -]\d{2,4}){2,4}"
)
_COUNTER = re.compile("[人個个名本枚回件台匹次]?(?:です)?!?")
_COMMAND = re.compile(r"[a-z][\w.-]+(?: \S+){0,3} (?:--?[A-Za-z]|\.{0,2}/\w)\S*(?: \S+){0,6}")
_QUOTED = re.compile(r"""(['"]).*\1""", re.DOTALL)


@lru_cache(maxsize=32)  # Most of a panel's replies end on the same few answers.
def typed_value(answer: str, task: Task) -> Value | None:
    """The value that the whole answer is, or None if it is words."""
    if _INTEGER.fullmatch(answer) and task.wants != "version":
        return Value("number", Fraction(int(answer)), answer)
    if task.wants_literal:
        return program_result(answer)
    answer = _unfenced(answer)
    if answer[:1] in ("[", "{", "(") and answer[-1] in ")]}" and (literal := _literal(answer)):
        return literal
    if len(answer) > 500:
        return None
    answer = without_latex(without_symbols(plain(answer)).rstrip(".。")).strip().rstrip(".。")
    if _COMMAND.fullmatch(answer):
        return Value("identifier", answer, answer)
    if (polarity := YES_NO.get(answer.lower().rstrip("!"))) is not None:
        return yes_no_value(polarity, answer)
    if in_the_red := re.fullmatch(r"\(([$€£][\d.,]+)\)", answer):
        answer = "-" + in_the_red[1]
    if (assigned := _ASSIGNED.fullmatch(answer)) and (value := _figure(assigned[2], task)):
        return value._replace(noun=assigned[1] + "=")
    if _is_arithmetic(answer, task):
        return _figure(answer.rpartition("=")[2], task) or _notation(answer)
    return _figure(answer.strip("\"'"), task) or _notation(answer)


def yes_no_value(polarity: bool, written: str = "") -> Value:
    if written.lower() in ("true", "false"):
        return Value("yes_no", polarity, polarity)
    return Value("yes_no", polarity, "yes" if polarity else "no")


def program_result(answer: str) -> Value:
    """A literal, taken exactly. Text that is no literal is the string itself, written without its quotes."""
    source = _unfenced(answer)
    source = source.rpartition(" == ")[2] if source.startswith("assert ") else source
    try:
        parsed = parse_literal(source)
        if isinstance(parsed, float):
            return Value("structured", repr(parsed), repr(parsed))
        if not isinstance(parsed, tuple) or source.startswith("("):
            return literal_value(parsed)
    except NotALiteralError:
        pass
    string = source[1:-1] if _QUOTED.fullmatch(source) else answer if "`" not in answer else source
    return literal_value(string.replace("\\n", "\n").replace("\\t", "\t"))


def _is_arithmetic(answer: str, task: Task) -> bool:
    """Whether it is a sum and its result. Where an amount is asked for, "162 L" is litres and no term in L."""
    if "=" not in answer:
        return False
    if task.wants == "amount":
        for figure in reversed(find_figures(answer, task.language)):
            if figure.value.unit:
                answer = f"{answer[: figure.start]}1{answer[figure.end :]}"
    return bool(_EQUATION.fullmatch(answer)) and "x" not in answer.replace(" x ", "")


def _unfenced(answer: str) -> str:
    answer = answer.strip()
    if answer.startswith("```") and answer.endswith("```") and len(blocks := fenced_blocks(answer)) == 1:
        return blocks[0].strip()
    return answer[1:-1] if re.fullmatch(r"`[^`]+`", answer) else answer


def _literal(answer: str) -> Value | None:
    try:
        return literal_value(parse_literal(answer))
    except NotALiteralError:
        return None


def _figure(answer: str, task: Task) -> Value | None:
    answer = _ROUGHLY.sub("", answer.strip())
    if len(answer) > 450:
        return None
    figures = find_figures(answer, task.language, versions=task.wants == "version", day_first=task.day_first)
    if len(figures) == 1 and figures[0].start == 0 and _COUNTER.fullmatch(answer, figures[0].end):
        return figures[0].value
    if task.language is not ENGLISH and (number := parse_number_words(answer, task.language.code)) is not None:
        return Value("number", number, str(number))
    return None


def _notation(answer: str) -> Value | None:
    if _IDENTIFIER.fullmatch(answer) and not re.fullmatch(r"[A-Za-z-]+/[A-Za-z-]+|[\w-]+\.[A-Z]\w+", answer):
        return Value(
            "identifier", re.sub(r"[ ()-]", "", answer) if answer[-2:].isdigit() and " " in answer else answer, answer
        )
    if key := expression_key(answer):
        return Value("expression", key, answer)
    if re.fullmatch(r"[\d\s,;:.()\[\]_-]+", answer) and re.search(r"\d", answer):
        return Value("expression", re.sub(r"(?<!\d) | (?!\d)", "", answer), answer)
    return None
