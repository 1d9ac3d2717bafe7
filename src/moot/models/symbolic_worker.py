"""The process behind `SymbolicComparer`: a JSON line of two expressions in, a line of true, false or null out."""

# mypy: disable-error-code="import-untyped"

import faulthandler
import json
import re
import sys
from contextlib import redirect_stdout
from fractions import Fraction
from typing import Any
from unittest.mock import patch

from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from latex2sympy2_extended.math_normalization import NormalizationConfig
from math_verify import verify
from math_verify.grader import should_treat_as_complex
from sympy import Eq, I, Rational, Symbol

_DIGITS = 300  # At math-verify's default of 15, any two tiny numbers are equal.
_SIGNS = {"**": "^", "−": "-", "×": r"\times ", "·": r"\cdot ", "π": r"\pi ", "√": r"\sqrt ", "∞": r"\infty "}
_NUMBER = r"\d+(?:\.\d+)?"
_REWRITES = [
    (r"(?<![\\A-Za-z{])(sqrt|pi|exp|ln|log|(?:arc)?(?:sin|cos|tan)h?|sec|csc|cot)(?![A-Za-z])", r"\\\1"),
    (r"\{(sqrt|pi)(?![A-Za-z])", r"{\\\1"),
    (rf"(\^|\\sqrt)\s*(-?{_NUMBER})", r"\1{\2}"),
    (r"(?<![\w.])(\d+) +(\d+)/(\d+)", r"(\1+\2/\3)"),
    (rf"({_NUMBER})[eE]([-+]?\d+)", r"(\1\\cdot 10^{\2})"),
    (rf"({_NUMBER})\s*\\?%", r"(\1/100)"),  # Or 9% would equal 9.
    (rf"((?<![\w.]){_NUMBER}|\))\s*(?=\(|\\left\()", r"\1\\cdot "),  # Or 2(3) would be the mixed number 2 + 3.
]
_BRACKETED_OPERAND = re.compile(r"(?:\^|\\sqrt)\s*\(")
# Read as products of letters, "listen" and "silent" would be equal.
_WORDS = re.compile(r"^[A-Za-z ]{2,}$|(?<![\\{A-Za-z])[A-Za-z]{4}")
_PLAIN_NAME = re.compile(r"[\w\\{} ]+")


def compare(first: str, second: str) -> bool | None:
    """math-verify treats one side as the reference and is lenient with the other, so it must agree both ways."""
    try:
        is_real = not should_treat_as_complex(f"{first} {second}")
        a, b = _parse(first, is_real), _parse(second, is_real)
        return all(_matches(reference, other) for reference, other in ((a, b), (b, a)))
    except Exception:  # The parser raises plain Exception.
        return None


def _matches(reference: Any, other: Any) -> bool:
    if isinstance(reference, Eq) and not isinstance(other, Eq) and not reference.lhs.is_Symbol:
        return False  # "x = 2" may stand for 2; "x + y = 2" may not.
    return bool(verify(reference, other, numeric_precision=_DIGITS, timeout_seconds=None, raise_on_error=True))


def _parse(text: str, is_real: bool) -> Any:
    """The whole text as LaTeX. `math_verify.parse` would settle for a part, drop units, and try it as Python."""
    latex = _as_latex(text)
    if _WORDS.search(latex):
        raise ValueError("words are not an expression")
    # SymPy evaluates as Python any string that reaches it. Here it may read numerals only, and reads them exactly.
    with patch("sympy.parsing.sympy_parser.parse_expr", lambda numeral, **_: Rational(Fraction(numeral))):
        expression = latex2sympy(
            latex,
            is_real=is_real,
            normalization_config=NormalizationConfig(malformed_operators=True, nits=True),
            conversion_config=ConversionConfig(lowercase_symbols=False),
        )
    if not all(_PLAIN_NAME.fullmatch(symbol.name) for symbol in expression.atoms(Symbol)):
        raise ValueError("free text is not an expression")
    return expression.xreplace({symbol: I for symbol in expression.free_symbols if str(symbol) == "i"})


def _as_latex(text: str) -> str:
    r"""Plain notation in LaTeX's terms: `2**(n+1)/sqrt(2)` becomes `2^{n+1}/\sqrt{2}`."""
    text = text.strip().strip("$")
    for sign, latex in _SIGNS.items():
        text = text.replace(sign, latex)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    while opening := _BRACKETED_OPERAND.search(text):
        start = opening.end() - 1
        end = _closing_bracket(text, start)
        text = f"{text[:start]}{{{text[start + 1 : end]}}}{text[end + 1 :]}"
    return text


def _closing_bracket(text: str, start: int) -> int:
    depth = 0
    for index in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[index], 0)
        if depth == 0:
            return index
    raise ValueError("a bracket is never closed")


def main() -> None:
    for line in sys.stdin:
        first, second, timeout = json.loads(line)
        # The parent enforces the time-out; this ends a stuck worker whose parent has been killed.
        faulthandler.dump_traceback_later(2 * timeout, exit=True)
        with redirect_stdout(sys.stderr):
            verdict = compare(first, second)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(verdict), flush=True)


if __name__ == "__main__":
    main()
