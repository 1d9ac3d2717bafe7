"""Check plain arithmetic by exact calculation, with a small parser of its own. Nothing is handed to `eval`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from moot.text.expressions import without_latex
from moot.text.numbers import parse_numeral, show_number
from moot.text.words import word_set, words_of

MAX_TOKENS = 200
MOST_OPERATOR_WORDS = 12
MAX_BITS = 4_000
_NUMBER = r"[$€£]?(?:\d{1,3}(?:,\d{3}){1,20}(?!\d)|\d{1,60})(?:\.\d{1,60})?%?"
_OPERAND = rf"[-(]{{0,20}}{_NUMBER}\){{0,20}}"
_EXPRESSION = rf"{_OPERAND}(?: ?[-+*/^] ?{_OPERAND}){{1,{MAX_TOKENS // 4}}}"
_SIDE = rf"(?:{_EXPRESSION}|{_OPERAND})"
# Nothing may touch either end: in "2x + 3 = 7" and "sqrt(9) + 1 = 4", the plain part is no equation.
_STARTS = r"(?<![\w.,)^*/+√!-])(?<![-+*/^] )(?<!mod )(?<!\d )"
_ENDS = r"(?![\w(!^]|[.,]\d| ?[-+*/^] ?[\w(]| \d| \(?mod| (?:thousand|million|billion|remainder|r\b))"
_EQUATION = re.compile(rf"{_STARTS}{_SIDE}(?: ?[=≈] ?{_SIDE}){{1,10}}{_ENDS}")
_ASKING = word_set(
    """what is s calculate compute evaluate work out how much please the result of value product sum answer find solve
    and show your steps working give me only number just reply with state exactly"""
)
_LAST_STEP = rf"(?:[*^+]|\d [-/] ) ?{_OPERAND}"
_EQUALS = "(?:is equal to|is|equals|makes|gives)"
_WORDS = {
    r"(?<=[\d)]) ?(?:[×·]|\*(?!\*)|(?<= )x(?= )|times|multiplied by) ?(?=[-\d($])|(?<=%) of ": " * ",
    r" ?(?:÷|divided by) ?": " / ",
    r"\*\*": "^",
    r"(?i)multiply (\S+) (?:by|and) (?=\d)": r"\1 * ",
    r"(?i)divide (\S+) by (?=\d)": r"\1 / ",
    r"(?i)add (\S+) (?:and|to) (?=\d)": r"\1 + ",
    r"(?<=\d) squared": "^2",
    r"(?<=[\d)]) plus ": " + ",
    r"(?<=[\d)]) minus ": " - ",
    r"(?i)(?:the )?sum of (\S+) and (?=\d)": r"\1 + ",
    r"(?i)(?:the )?product of (\S+) and (?=\d)": r"\1 * ",
    rf"({_LAST_STEP}) {_EQUALS} (?:about|approximately|roughly) (?=[-\d$])": r"\1 ≈ ",
    rf"({_LAST_STEP}) {_EQUALS} (?=[-\d$])": r"\1 = ",
}


class Calculation(NamedTuple):
    written: str
    holds: bool
    result: Fraction
    """The value of the left side."""
    operands: tuple[Fraction, ...]
    rest: str
    """The sentence without it."""

    @property
    def correction(self) -> str:
        return f"{re.split('[=≈]', self.written)[0].strip()} is {show_result(self.result)}"


def show_result(result: Fraction) -> str:
    exact = show_number(result)
    return f"about {float(result):.6g}" if "/" in exact and abs(result) < 10**300 else exact


def calculations_in(sentence: str) -> Iterator[Calculation]:
    text = _in_symbols(sentence)
    for equation in _EQUATION.finditer(text):
        sides = [side.strip() for side in re.split("[=≈]", equation[0])]
        values = [calculate(side) for side in sides]
        is_date_or_score = re.fullmatch(r"\d+(?:[-/]\d+){2}|\d{4}-\d+", sides[0])
        if None in values or is_date_or_score or not any(re.fullmatch(_EXPRESSION, side) for side in sides):
            continue
        results = [value for value in values if value is not None]
        roughly = "≈" in equation[0]
        holds = all(
            agrees(a, b, side, roughly=roughly) for a, b, side in zip(results, results[1:], sides[1:], strict=False)
        )
        # "80 + 10% = 88" and "1/4 * 100 = 25%" follow customs of their own.
        if not holds and "%" in equation[0] and re.search(r"[-+] ?[\d.]+%|\* ?100\b", equation[0]):
            continue
        operands = tuple(
            number for text in re.findall(_NUMBER, sides[0]) if (number := calculate(text.rstrip("%"))) is not None
        )
        yield Calculation(equation[0], holds, results[0], operands, _EQUATION.sub(" ", text))


def asked_for(task: str) -> Fraction | None:
    """The result, where the task is only a sum to work out."""
    if len(task) >= 500 or sum(word.isalpha() and word not in _ASKING for word in words_of(task)) > MOST_OPERATOR_WORDS:
        return None
    text = _in_symbols(task)
    asked = re.search(rf"{_STARTS}{_EXPRESSION}{_ENDS}", text)
    if asked is None or re.search(r"[-+] ?[\d.]+%", asked[0]):
        return None
    return calculate(asked[0]) if set(words_of(text.replace(asked[0], " ", 1))) <= _ASKING else None


def agrees(exact: Fraction, stated: Fraction, written: str, *, roughly: bool = False) -> bool:
    """Equal, or rounded correctly to the decimals that are written."""
    decimals = re.fullmatch(r"[-$€£\d,]+\.(\d+)(%?)", written)
    if decimals is None:
        return exact == stated or (roughly and abs(exact - stated) <= max(abs(exact) / 20, Fraction(1, 2)))
    places = len(decimals[1]) + 2 * len(decimals[2])
    return abs(exact - stated) <= Fraction(1, 2 * 10**places)


def _in_symbols(text: str) -> str:
    text = without_latex(text) if "\\" in text else text
    for pattern, symbol in _WORDS.items():
        text = re.sub(pattern, symbol, text)
    return text


def calculate(expression: str) -> Fraction | None:
    """The exact value, or None where it is malformed, undefined or too large."""
    tokens = re.findall(rf"{_NUMBER}|\S", expression)[::-1]
    try:
        value = _sum(tokens) if len(tokens) <= MAX_TOKENS else None
    except (ArithmeticError, IndexError, ValueError):
        return None
    return None if tokens else value


def _sum(tokens: list[str]) -> Fraction:
    value = _product(tokens)
    while tokens and tokens[-1] in "+-":
        value += _product(tokens) if tokens.pop() == "+" else -_product(tokens)
    return value


def _product(tokens: list[str]) -> Fraction:
    value = _power(tokens)
    while tokens and tokens[-1] in "*/":
        value = _bounded(value * _power(tokens) if tokens.pop() == "*" else value / _power(tokens))
    return value


def _power(tokens: list[str]) -> Fraction:
    if tokens[-1] == "-":
        tokens.pop()
        return -_power(tokens)
    base = _operand(tokens)
    if not tokens or tokens[-1] != "^":
        return base
    tokens.pop()
    exponent = _power(tokens)
    if exponent.denominator != 1 or abs(exponent) * _bits(base) > MAX_BITS:
        raise OverflowError
    return Fraction(base ** int(exponent))


def _operand(tokens: list[str]) -> Fraction:
    token = tokens.pop()
    if token == "(":
        value = _sum(tokens)
        if tokens.pop() != ")":
            raise ValueError(token)
        return value
    number = parse_numeral(token.strip("$€£%")) if re.fullmatch(_NUMBER, token) else None
    if number is None:
        raise ValueError(token)
    return number / 100 if token.endswith("%") else number


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Fraction) -> Fraction:
    if _bits(value) > MAX_BITS:
        raise OverflowError
    return value


def state_result(result: Fraction) -> str:
    return f"By calculation, the answer is {show_result(result)}."
