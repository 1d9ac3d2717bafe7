"""Numerals and number words as exact fractions."""

import re
from decimal import Context, Decimal
from fractions import Fraction

from text_to_num import text2num

MAX_DIGITS = 400
SCALES = {
    word: scale
    for scale, words in {
        12: "dozen",
        10**2: "hundred",
        10**3: "thousand 千",
        10**4: "万",
        10**5: "lakh",
        10**6: "million millionen millones mio mn",
        10**7: "crore",
        10**8: "億 亿",
        10**9: "billion milliard milliarden bn",
        10**12: "trillion",
    }.items()
    for word in words.split()
}
NUMERAL = r"""(?:
    (?:\d{1,3}(?:,\d{2,3}(?!\d)){0,40},\d{3}(?!\d)(?:\.\d+)?    # 1,234.5 and 1,00,000
      |\d{1,3}(?:\.\d{3}(?!\d))+,\d+ | \d{1,3}(?:\.\d{3}(?!\d)){2,}   # 1.234,5
      |\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)?                 # 1 234,5
      |(?<!\d,)\d+,\d+(?![,.]?\d) | \d+(?:\.\d+)? | \.\d+)
    (?:[eE][-+]?\d+ | \s?(?:[x×*·]|\\times|\\cdot)\s?10\s?\^\s?[({]?[-+]?\d+[)}]?)?
)"""
_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|"
    "eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_LARGE = "hundred|thousand|million|billion"
NUMBER_WORDS = (
    rf"(?:{_SMALL}|a(?=\ (?:{_LARGE})))\b(?:[\ -](?:{_SMALL}|{_LARGE})\b|(?<=[dn])\ and\ (?:{_SMALL})\b){{0,20}}"
)
_NTH = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
ORDINALS = {word: position for position, word in enumerate(_NTH.split(), 1)}
_EXPONENT = re.compile(r"(?:[eE]|\s?(?:[x×*·]|\\times|\\cdot)\s?10\s?\^\s?[({]?)([-+]?\d+)[)}]?$")
_EXACT = Context(prec=4 * MAX_DIGITS)


def parse_numeral(numeral: str, *, decimal_comma: bool = False) -> Fraction | None:
    """The value of a match of `NUMERAL`, or None past the limit of size.

    Only `1,234` and `1.234` can be read both ways; `decimal_comma` settles those.
    """
    if len(numeral) > MAX_DIGITS:
        return None
    if numeral.isdecimal():
        return Fraction(int(numeral))
    exponent = 0
    if power := _EXPONENT.search(numeral):
        numeral, exponent = numeral[: power.start()], int(power[1])
    if abs(exponent) > MAX_DIGITS:
        return None
    digits = numeral.replace(" ", "").replace("'", "")
    marks = [char for char in digits if char in ".,"]
    point = marks[-1] if marks and marks.count(marks[-1]) == 1 else ""
    if len(marks) == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", numeral) and (point == ",") != decimal_comma:
        point = ""
    cleaned = "".join("." if char == point else char for char in digits if char == point or char not in ".,")
    return Fraction(cleaned) * Fraction(10) ** exponent


def parse_number_words(words: str, language: str = "en") -> Fraction | None:
    try:
        return Fraction(text2num(re.sub(r"^a ", "one ", words.lower()), language))
    except ValueError:
        return None


def show_number(number: Fraction, *, as_fraction: bool = False) -> str:
    """`4`, `0.25`, or `1/3` where no decimal is exact."""
    if number.denominator == 1 or as_fraction:
        return str(number)
    decimal = _EXACT.divide(Decimal(number.numerator), Decimal(number.denominator))
    return format(decimal, "f") if Fraction(decimal) == number else str(number)
