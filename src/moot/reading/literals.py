"""Structured answers: JSON values and Python literals, parsed and never run."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from moot.text.numbers import show_number
from moot.text.value import Value
from moot.types.base import clean_json

MAX_LITERAL_CHARS = 100_000
_FENCE = re.compile(r"```[\w+-]*[ \t]*\n?(.*?)\n?[ \t]*```", re.DOTALL)
_NUMBERS_IN_A_RUN = 30
_PLAIN_NUMBER = re.compile(r"\s*-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,15})?\s*")


class NotALiteralError(ValueError):
    """The text is neither JSON nor a Python literal."""


def fenced_blocks(text: str) -> list[str]:
    return _FENCE.findall(text) if text.count("```") >= 2 else []


def parse_literal(text: str) -> Any:
    try:
        return clean_json(_DECODER.decode(text))
    except NotALiteralError:
        raise
    except (ValueError, RecursionError):
        pass
    if len(text) > MAX_LITERAL_CHARS:
        raise NotALiteralError
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            value = ast.literal_eval(text)
        canonical(value).encode()
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        raise NotALiteralError from None
    return value


def _one_value_a_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs) and any(record[key] != value for key, value in pairs):
        raise NotALiteralError
    return record


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _float_or_text(written: str) -> float | str:
    """A number that a float cannot hold stays text, or it would equal its neighbours."""
    number = float(written)
    return number if len(written) < 60 and Decimal(repr(number)) == _EXACT.create_decimal(written) else written


_EXACT = Context(prec=60, traps=[])
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=_refuse, parse_float=_float_or_text, object_pairs_hook=_one_value_a_key
)


def canonical(value: Any) -> str:
    """One spelling for equal values: keys are sorted and 2.0 is 2, while list order, case and type all matter."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{canonical(key)}:{canonical(item)}" for key, item in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ",".join(map(canonical, value)) + ")"
    if isinstance(value, set):
        return "<" + ",".join(sorted(map(canonical, value))) + ">"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def run_of_numbers(text: str) -> list[Any] | None:
    """A long row or column of plain numbers, which is a JSON array but for its brackets."""
    separator = next((mark for mark in (", ", "; ", "\n", " ", ",") if text.count(mark) >= _NUMBERS_IN_A_RUN), None)
    if separator is None:
        return None
    parts = text.split(separator)
    return json.loads(f"[{','.join(parts)}]") if all(map(_PLAIN_NUMBER.fullmatch, parts)) else None


def literal_value(value: Any) -> Value:
    """The typed value of a parsed literal."""
    if isinstance(value, bool):
        return Value("yes_no", value, value)
    if isinstance(value, int) or (isinstance(value, float) and value - value == 0):
        number = Fraction(value if isinstance(value, int) else repr(value))
        return Value("number", number, show_number(number))
    return Value("structured", canonical(value), _as_json(value) if _is_json(value) else _as_python(value))


def _is_json(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(item) for key, item in value.items())
    if isinstance(value, list):
        return all(map(_is_json, value))
    return value is None or isinstance(value, str | int) or (isinstance(value, float) and value - value == 0)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_as_json, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _as_python(value: Any) -> str:
    return "{" + ", ".join(sorted(map(repr, value))) + "}" if isinstance(value, set) and value else repr(value)


def value_at(value: Any, path: str) -> Any:
    """What stands at a dotted path such as `lines.0.price` or `$.lines[0].price`; else a LookupError."""
    for step in re.findall(r"[^.\[\]]+", path.removeprefix("$")):
        if isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", step):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value[step]
        else:
            raise LookupError(step)
    return value


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value inside a JSON value, with its dotted path. An empty list or object is a plain value."""
    pending = [(path, value)]
    while pending:
        path, value = pending.pop()
        if value and isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([(f"{path}.{key}" if path else str(key), item) for key, item in inner])
        else:
            yield path, value
