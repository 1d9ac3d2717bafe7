"""Mathematical notation, in LaTeX or plain text, brought to one spelling. Nothing is calculated."""

import re

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_ARGUMENT = rf"\s*(?:{_GROUP}|(\w))"
_FRACTION = re.compile(rf"(?:(\d) ?)?\\[dtc]?frac{_ARGUMENT}{_ARGUMENT}")
_TEXT = re.compile(r"\\(?:text|textbf|textit|mathrm|mathbf|mbox|operatorname|boxed|fbox)\s*\{([^{}]*)\}")
_DELIMITED = re.compile(r"\$\$?([^$]+)\$\$?|\\\((.+)\\\)|\\\[(.+)\\\]", re.DOTALL)
_SYMBOLS = {
    r"\^\{?\\circ\}?|\\degree": "°",
    r"\\left|\\right|\\displaystyle|\\!": "",
    r"\\[,;: ]|\\q?quad|~": " ",
    r"\\([%$&{}])": r"\1",
    r"\{,\}": ",",
    r"\\cdot|\\times": "*",
    r"\\div": "/",
    r"\\pi\b": "pi",
    r"\\pm": "±",
    r"\\infty": "∞",
    r"\\leq?\b": "<=",
    r"\\geq?\b": ">=",
    r"\\neq?\b": "!=",
    r"\\approx": "≈",
}
_FUNCTIONS = r"sqrt|sin|cos|tan|cot|sec|csc|log|ln|exp|abs|pi|mod|inf"
_OPERATOR = re.compile(r"[-+*/^=<>√π∞±×·!|\\]|sqrt|\d ?(?:[a-z]|pi)\b|\w\(|^pi$")
_SPELLINGS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "π": "pi", "√": "sqrt", "≤": "<=", "≥": ">=", "{": "(", "}": ")"}
)


def without_latex(text: str) -> str:
    """The text with LaTeX's delimiters, fractions and decoration written plainly."""
    if whole := _DELIMITED.fullmatch(text):
        text = whole[whole.lastindex or 0].strip()
    if "\\" not in text and "{,}" not in text:
        return text
    text = re.sub(r"\\\\(?=[a-z(\[)\]])", r"\\", text)
    text = re.sub(r"\\[()\[\]]|(?<!\\)\$", "", text)
    for _ in range(4):
        text = _FRACTION.sub(_plain_fraction, _TEXT.sub(r"\1", text))
    for pattern, replacement in _SYMBOLS.items():
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def _plain_fraction(match: re.Match[str]) -> str:
    above, below = match[2] or match[3] or "", match[4] or match[5] or ""
    whole = f"{match[1]} " if match[1] else ""
    followed = re.match(r"\s*[\w\\(^]", match.string[match.end() :][:9]) and not match.string[match.end() :].startswith(
        " "
    )
    above = above if re.fullmatch(r"-?[\w.\\{} ]+", above) else f"({above})"
    below = below if re.fullmatch(r"[\d.]+|\w|\\sqrt\{\w+\}", below) else f"({below})"
    if whole and not (above + below).isdigit():
        whole = f"{match[1]}*"
    return f"{whole}({above}/{below})" if followed else f"{whole}{above}/{below}"


def expression_key(text: str) -> str | None:
    """A spelling-independent form of an expression, or None if the text is words."""
    lettered = re.sub(rf"\\[a-zA-Z]+|{_FUNCTIONS}", " ", text)
    if not _OPERATOR.search(text) or re.search(r"[^\W\d_]{3}", lettered) or not re.search(r"[\w∞]", text):
        return None
    if re.fullmatch(r"[A-Za-z]{1,2}[-/][A-Za-z]{1,2}|\w+!", text) and not text[0].isdigit():
        return None
    key = re.sub(r"(?<=\d) +(?=\d)", "_", text).replace(" ", "").replace("**", "^").replace("\\", "")
    key = re.sub(r"sqrt(\d+|[a-z])", r"sqrt(\1)", key.translate(_SPELLINGS))
    key = re.sub(r"\^\((\d+|[a-z])\)(?![\d.])", r"^\1", key)
    key = re.sub(r"(?<=[\w)])\*(?=[a-zA-Z(])", "", key)
    return _sorted_sum(key)


def _sorted_sum(key: str) -> str:
    """The terms of a plain sum in a fixed order, so that `1+x` is `x+1`."""
    if re.search(r"[=<>,|\[±:]|[*/^][-+]|\d[eE][-+]", key) or re.fullmatch(r"[\d.+-]+", key):
        return key
    terms, depth = [""], 0
    for char in key if key[0] in "+-" else "+" + key:
        depth += (char == "(") - (char == ")")
        if char in "+-" and depth == 0:
            terms.append("")
        terms[-1] += char
    return "".join(sorted(terms))
