"""Values as people type them into spreadsheet cells. Each reader raises InputError with the cause."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from typing import Any

from moot.errors import InputError
from moot.types.settings import SETTINGS

_NOT_GIVEN = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none", "\\n"})
_MISSING_MARKER = re.compile(
    r"""
    # A spreadsheet's error in any language, such as #DIV/0! or #WERT!
    \#¡?[A-ZÀ-ÝА-Я][A-ZÀ-ÝА-Я0-9/_.]{1,14}[!?] | \#¿[A-Z]+\?
    | (?i:\#N/[AD]|\#div/0!|\#value!|\#ref!) | \#NV | \#NA | \#GETTING_DATA | \#{4,} | Err:5\d\d
    | NA | N/A | n/a | <NA> | -?(?:NaN|nan|NAN) | NaT | NULL | null | Null | [(<\[](?i:null)[)>\]] | \\N""",
    re.VERBOSE,
)
_TRUE = frozenset({"true", "t", "yes", "y", "1", "1.0", "1,0", "correct", "wahr", "vrai", "verdadero"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "0.0", "0,0", "incorrect", "wrong", "falsch", "faux", "falso"})
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_MAX_NUMBER_CHARACTERS = 50
_MAX_PYTHON_LIST_CHARACTERS = 1_048_576
_PYTHON_TOKEN = re.compile(
    r"""(?P<text>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(?P<no_comma>\s*(?=['"]))?|\bnan\b""", re.DOTALL
)


def is_placeholder(cell: str) -> bool:
    """Whether the cell says that there is nothing to say, as `N/A` does."""
    return cell.lower() in _NOT_GIVEN or is_missing_marker(cell)


def is_missing_marker(cell: str) -> bool:
    """Whether programs write this for a value that they lack. `None`, `Na` and `-` are left to be read as replies."""
    return bool(_MISSING_MARKER.fullmatch(cell))


def read_number(cell: str, *, decimal_mark: str = ".") -> float:
    """A number with either decimal mark. `decimal_mark` only decides whether one like 1,250 is safe to read."""
    digits = cell.removesuffix("%").strip().replace("−", "-")
    if len(digits) > _MAX_NUMBER_CHARACTERS or not _NUMBER.fullmatch(digits):
        raise InputError(f"{cell[:40]!r} should be a plain number, such as 2 or 0.5")
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal_mark:
        whole, decimal = digits.replace(grouped[1], ""), digits.replace(grouped[1], decimal_mark)
        raise InputError(f"{cell!r} is ambiguous; write {whole} or {decimal}")
    return float(digits.replace(",", ".")) / (100 if cell.endswith("%") else 1)


def read_truth(cell: str) -> bool:
    if cell.lower() not in _TRUE | _FALSE:
        raise InputError(f"{cell[:40]!r} should be true or false")
    return cell.lower() in _TRUE


def read_list(cell: str, *, separators: str = "|\n;,") -> list[Any]:
    """A JSON list, or entries parted by the first of the separators that the cell holds."""
    if (listed := list_in(cell)) is not None:
        return listed
    if cell.startswith("['"):
        raise InputError('should be a list, such as ["a", "b"] or a|b')
    separator = next((mark for mark in separators if mark in cell), separators[0])
    return [entry.strip() for entry in cell.split(separator) if entry.strip()]


def read_list_or_text(cell: str) -> list[Any] | str:
    listed = list_in(cell)
    return cell if listed is None else listed


def list_in(cell: str) -> list[Any] | None:
    """The list that the cell holds, in JSON or as pandas writes one: `['a', 'b']`. Nothing in it is run."""
    if not cell.startswith("["):
        return None
    try:
        return list(json.loads(cell))
    except (ValueError, RecursionError):
        if len(cell) > _MAX_PYTHON_LIST_CHARACTERS:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(_PYTHON_TOKEN.sub(_as_literal, cell))
        return list(json.loads(json.dumps(value))) if isinstance(value, list) else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def object_in(cell: str) -> dict[str, Any] | None:
    """The object that the cell holds, written as `list_in` takes it."""
    listed = list_in(f"[{cell}]") if cell.startswith("{") else None
    return listed[0] if listed and len(listed) == 1 and isinstance(listed[0], dict) else None


def _as_literal(token: re.Match[str]) -> str:
    """NumPy writes no commas, and Python would join `'a' 'b'` into one text."""
    if token["text"] is None:
        return "None"
    return token["text"] + ("" if token["no_comma"] is None else ",")


def read_keys(entries: Iterable[str]) -> dict[str, str]:
    """Entries such as `lines=sku`, by what stands before the sign; `*` stands for an entry with none."""
    return {path or "*": key for path, _, key in (entry.rpartition("=") for entry in entries)}


def read_setting(name: str, cell: str, *, decimal_mark: str = ".") -> object:
    """Read the cell as the panel's setting of this name."""
    match SETTINGS[name].written_as:
        case "list":
            return read_list(cell)
        case "keys":
            return read_keys(map(str, read_list(cell)))
        case "switch":
            return read_truth(cell)
        case "number":
            return read_number(cell, decimal_mark=decimal_mark)
        case "word":
            return cell.lower()
    return cell
