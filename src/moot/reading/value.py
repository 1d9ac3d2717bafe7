"""A typed final answer."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from moot.types.vocabulary import Kind


class Value(NamedTuple):
    kind: Kind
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
