"""A typed value, and when two are the same."""

import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from moot.text import units
from moot.text.words import stem
from moot.types.vocabulary import ValueType

AMOUNTS = ("number", "quantity")
MOMENTS = ("date", "time")
WORDED = ("phrase", "prose")


class Value(NamedTuple):
    kind: ValueType
    key: Hashable
    """Canonical form: an exact fraction, a tuple of date parts, normalised text."""
    shown: Any
    """What users see as `value`."""
    unit: str = ""
    """A unit's symbol, a currency or a time zone."""
    noun: str = ""
    """What is counted or named, as in "15 boxes" or "x = 15"."""
    qualifier: str = ""
    """A bound that makes it another answer, as in "at least 15"."""


def is_year(value: Value) -> bool:
    return value.kind == "number" and bool(re.fullmatch(r"1\d{3}|20\d\d", value.shown))


def same_value(one: Value, other: Value) -> bool:
    """Equal after conversion, or one only leaves out what the other adds: `5` and `5 km`, `2021` and `2021-03-14`."""
    if one.qualifier != other.qualifier:
        return False
    if one.kind in AMOUNTS and other.kind in AMOUNTS:
        return _same_amount(one, other)
    if "date" in (one.kind, other.kind):
        return _same_date(one, other)
    if one.kind != other.kind or one.key != other.key:
        return False
    return one.unit == other.unit or not (one.unit and other.unit)


def handles_among(values: Sequence[Value]) -> Callable[[Value], list[Hashable]]:
    """What to look one of these values up by: any two that are the same share a handle."""
    needs_converting = len({value.unit for value in values} - {""}) > 1

    def handles(value: Value) -> list[Hashable]:
        key = value.key
        if value.kind == "date" and isinstance(key, tuple):
            # A year by itself is a number, and equal to the plain year here.
            return [key, key[0], (key[0], key[1], None), (None, *key[1:]), (None, key[1], None)]
        if not isinstance(key, Fraction):
            return [key]
        hundredth = [key / 100] if value.unit in ("%", "¢") else []
        forms = dict.fromkeys((value.unit, units.without_basis(value.unit))) if needs_converting else ()
        return [abs(key), *hundredth, *(units.in_base_units(key, unit) for unit in forms)]

    return handles


def _same_amount(one: Value, other: Value) -> bool:
    assert isinstance(one.key, Fraction)
    assert isinstance(other.key, Fraction)
    if one.unit and other.unit:
        return units.same_amount(one.key, one.unit, other.key, other.unit)
    if one.unit or other.unit:
        measured, bare = (one, other) if one.unit else (other, one)
        if one.key != other.key:
            return measured.unit == "%" and not bare.noun and measured.key == bare.key * 100  # type: ignore[operator]
        return measured.unit != "BC" and not (bare.noun and _names_something_else(bare.noun))
    if one.key != other.key:
        return False
    if not (one.noun and other.noun) or stem(one.noun) == stem(other.noun):
        return True
    if one.noun.endswith("=") or other.noun.endswith("="):
        return one.noun[-1] != other.noun[-1]
    return not (_names_something_else(one.noun) or _names_something_else(other.noun))


def _names_something_else(noun: str) -> bool:
    """Four people are four astronauts, but four furlongs are not four fathoms, nor 4 Sv 4 Gy."""
    if noun.endswith("="):
        return False
    return (len(noun) <= 3 and not noun.islower()) or units.is_rare_unit(noun)


def _same_date(one: Value, other: Value) -> bool:
    first, second = _date_parts(one), _date_parts(other)
    if first is None or second is None:
        return False
    shared = [(a, b) for a, b in zip(first, second, strict=True) if a and b]
    nested = all(a or not b for a, b in zip(first, second, strict=True)) or all(
        b or not a for a, b in zip(first, second, strict=True)
    )
    return nested and bool(shared) and all(a == b for a, b in shared)


def _date_parts(value: Value) -> tuple[int | None, ...] | None:
    if value.kind == "date" and isinstance(value.key, tuple):
        return value.key
    return (int(value.shown), None, None) if is_year(value) else None
