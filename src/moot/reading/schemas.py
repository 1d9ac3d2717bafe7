"""Hold a JSON output to a JSON schema, fetching nothing and with a time limit on patterns."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import jsonschema
import regex
from referencing import Registry
from referencing.exceptions import Unresolvable

from moot.errors import InputError
from moot.reading.literals import leaves
from moot.types.verdict import ErrorType

PATTERN_SECONDS = 1.0
MAX_PATTERN_KEYS = 5_000


def schema_problem(schema: Any, record: Any) -> tuple[ErrorType, str] | None:

    def pattern(validator: object, wanted: str, instance: object, schema: object) -> Iterator[Exception]:
        if isinstance(instance, str) and not regex.search(wanted, instance, timeout=PATTERN_SECONDS):
            yield jsonschema.ValidationError(f"does not match {wanted!r}")

    for path, target in leaves(schema):
        if path.rpartition(".")[2] in ("$ref", "$dynamicRef") and not str(target).startswith("#"):
            raise InputError(
                f"the schema refers to {str(target)[:80]!r}; only local references (#...) are allowed", field="checks"
            )
    try:
        dialect = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        dialect.check_schema(schema)
        listings: dict[str, str] = {}
        schema = _with_keys_listed(schema, set(_keys_in(record)), listings)
        # An empty registry fetches nothing.
        validator = jsonschema.validators.extend(dialect, {"pattern": pattern})(  # type: ignore[no-untyped-call]
            _exact(schema), registry=Registry(), format_checker=dialect.FORMAT_CHECKER
        )
        error = jsonschema.exceptions.best_match(validator.iter_errors(_exact(record)))
    except jsonschema.SchemaError as fault:
        raise InputError(f"the schema is not valid: {fault.message[:200]}", field="checks") from None
    except (Unresolvable, RecursionError, TypeError, AttributeError, regex.error) as fault:
        raise InputError(f"the schema cannot be applied: {str(fault)[:200]}", field="checks") from None
    except TimeoutError:
        return "schema_violation", "A pattern of the schema took too long on this output."
    if error is None:
        return None
    place = ".".join(map(str, error.absolute_path)) or "The output"
    message = error.message
    for listing, original in listings.items():
        message = message.replace(repr(listing), repr(original))
    return "schema_violation", f"{place}: {message[:200]}"


def _keys_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        yield from value if isinstance(value, dict) else ()
        for item in value.values() if isinstance(value, dict) else value:
            yield from _keys_in(item)


def _with_keys_listed(schema: object, keys: set[str], listings: dict[str, str], under: str = "") -> object:
    """Each of `patternProperties` becomes a list of the keys that it matches, as jsonschema runs them with no limit."""

    if isinstance(schema, list):
        return [_with_keys_listed(item, keys, listings) for item in schema]
    if not isinstance(schema, dict):
        return schema
    listed = {}
    for name, inner in schema.items():
        is_keyword = under not in ("properties", "patternProperties")
        if under == "patternProperties":
            matched = sorted(key for key in keys if regex.search(name, key, timeout=PATTERN_SECONDS))
            if len(matched) > MAX_PATTERN_KEYS:
                raise InputError(f"a pattern matches more than the limit of {MAX_PATTERN_KEYS:,} keys", field="checks")
            listing = rf"(?#{len(listings)})\A(?:{'|'.join(map(re.escape, matched)) if matched else '(?!)'})\Z"
            listings[listing], name = name, listing
        is_data = is_keyword and name in ("const", "enum")
        listed[name] = inner if is_data else _with_keys_listed(inner, keys, listings, name if is_keyword else "")
    return listed


class _Decimal(float):
    """A float that divides as it is written, so that 0.07 is a multiple of 0.01."""

    def __truediv__(self, other: float) -> float:
        return float(Fraction(repr(float(self))) / Fraction(repr(float(other))))

    def __rtruediv__(self, other: float) -> float:
        return _Decimal(other) / self


def _exact(value: object) -> object:
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return _Decimal(value) if isinstance(value, float) else value
