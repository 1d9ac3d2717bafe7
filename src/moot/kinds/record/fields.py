"""Give a type to one field of a record."""

import re
from functools import lru_cache
from typing import Any

from moot.kinds.values.literal import typed_value
from moot.reading.literals import literal_value
from moot.reading.task import Task
from moot.text.value import Value
from moot.text.words import normalise, unhumped

_NAMES_AN_IDENTIFIER = re.compile(
    r"(?:^|_)(?:id|no|nr|num|number|code|sku|iban|bic|swift|zip|postcode|phone|fax|ref|reference|account|serial|version|"
    r"ean|upc|isbn|key|hash|url|po)$"
)
_NAMES_CODE = re.compile(
    r"(?:^|_)(?:path|file|dir|directory|folder|command|cmd|script|sql|regex|pattern|function|variable|symbol|module|"
    r"identifier|branch|env|uri|endpoint|token|password)(?:_?name|s)?$"
)
_LOOKS_LIKE_CODE = re.compile(
    r"""(?x)(?:^|\s)(?:[.~]*/|[A-Za-z]:\\)[A-Za-z.]  # A path from its root.
    | \s--?[A-Za-z]  # A command's flag.
    | ^[\w./\\-]*(?:[A-Za-z]_[A-Za-z] | [/\\][\w-]+[/.][A-Za-z])[\w./\\-]*$  # A name with underscores, or a path.
    | ^[a-z]+[A-Z]\w\w+$ | ^[\w.]+\(.*\)$  # camelCase, or a call.
    | ^[\w-]{2,}\.(?!(?i:com|org|net|io)$)[A-Za-z]{1,4}$  # A file's name.
    """
)
_BY_VALUE = ("number", "quantity", "date", "time")
_NO_TASK = Task()


def is_identifier(key: str) -> bool:
    return bool(_NAMES_AN_IDENTIFIER.search(_in_snake_case(key)))


def _is_for_a_machine(key: str, text: str) -> bool:
    """A path, a name in code or a command, in which letter case counts."""
    return bool(_NAMES_CODE.search(_in_snake_case(key)) or (len(text) < 2_000 and _LOOKS_LIKE_CODE.search(text)))


@lru_cache(maxsize=4096)
def _in_snake_case(key: str) -> str:
    return re.sub(r"\W", "_", unhumped(key)).lower()


def field_value(key: str, value: Any) -> Value:
    """Amounts and dates by value, identifiers and code to the letter, and other text apart from case and spacing."""
    if isinstance(value, dict | list | bool):
        return literal_value(value)._replace(shown=value)
    if is_identifier(key) or (isinstance(value, str) and _is_for_a_machine(key, value.strip())):
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        return Value("identifier", str(whole).strip(), value)
    if not isinstance(value, str):
        return literal_value(value)._replace(shown=value)
    text = " ".join(normalise(value).split())
    text = re.sub(r"^\(([$€£]?[\d.,]+)\)$", r"-\1", text)
    if len(text) < 60 and re.search(r"\d", text) and not re.fullmatch(r"\d+[eE]\d+", text):
        typed = typed_value(text, _NO_TASK)
        if typed and typed.kind in _BY_VALUE:
            return typed._replace(shown=value, noun="")
        if " " not in text:
            return Value("identifier", text, value)
    return Value("identifier", text.casefold().rstrip("."), value)
