"""Run checks on a JSON output."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from moot.errors import InputError
from moot.reading.literals import leaves, value_at
from moot.reading.numbers import show_number
from moot.reading.task import Task
from moot.reading.values import typed_value
from moot.types.checks import Check, JsonSchema, RequiredFields, Sum
from moot.types.verdict import CheckResult, ErrorType

PATTERN_SECONDS = 1.0


def run_check(check: Check, record: Any) -> CheckResult:
    """`record` is None where the output is not JSON."""
    problem: tuple[ErrorType, str] | None
    if isinstance(check, JsonSchema):
        problem = _schema_problem(check.json_schema, record)
    elif isinstance(check, RequiredFields):
        problem = _missing(check.paths, record)
    else:
        problem = _missing((*check.parts, check.total), record) or _sum_problem(check, record)
    if record is None:
        problem = "invalid_json", "The output is not a complete JSON object or list."
    if problem:
        return CheckResult(type=check.type, passed=False, error_type=problem[0], detail=problem[1])
    return CheckResult(type=check.type, passed=True, detail="It holds.")


def paths_matching(path: str, record: Any) -> list[str]:
    """The path in dotted form, with each `*` replaced by every index of the list that stands there."""
    path = ".".join(re.findall(r"[^.\[\]]+", path.removeprefix("$")))
    head, star, tail = path.partition("*")
    items = _at(record, head)
    if not star or not isinstance(items, list) or not items:
        return [path]
    return [found for index in range(len(items)) for found in paths_matching(f"{head}{index}{tail}", record)]


def _at(record: Any, path: str) -> Any:
    try:
        return value_at(record, path)
    except LookupError:
        return None


def _missing(paths: tuple[str, ...], record: Any) -> tuple[ErrorType, str] | None:
    values = {found: _at(record, found) for path in paths for found in paths_matching(path, record)}
    absent = [path for path, value in values.items() if value is None or (isinstance(value, str) and not value.strip())]
    return ("missing_field", f"Missing, null or blank: {', '.join(absent[:20])}.") if absent else None


def _sum_problem(check: Sum, record: Any) -> tuple[ErrorType, str] | None:
    sizes, units = [], set()
    for path in [found for part in check.parts for found in paths_matching(part, record)] + [check.total]:
        written = _at(record, path)
        amount = typed_value(str(written), Task()) if isinstance(written, str | int | float) else None
        if amount is None or not isinstance(amount.key, Fraction) or amount.qualifier:
            return "sum_mismatch", f"{path} is not a number."
        sizes.append(amount.key)
        units.add(amount.unit)
    if len(units - {""}) > 1:
        return "sum_mismatch", f"The amounts mix units: {', '.join(sorted(units - {''}))}."
    total = sizes.pop()
    if abs(sum(sizes) - total) <= Fraction(check.tolerance):
        return None
    added = show_number(sum(sizes, Fraction(0)))
    return "sum_mismatch", f"The parts add up to {added}, but {check.total} is {show_number(total)}."


def _schema_problem(schema: Any, record: Any) -> tuple[ErrorType, str] | None:
    import jsonschema
    import regex
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    def pattern(validator: Any, wanted: str, instance: Any, schema: Any) -> Iterator[Exception]:
        if isinstance(instance, str) and not regex.search(wanted, instance, timeout=PATTERN_SECONDS):
            yield jsonschema.ValidationError(f"does not match {wanted!r}")

    for path, target in leaves(schema):
        if path.rpartition(".")[2] in ("$ref", "$dynamicRef") and not str(target).startswith("#"):
            raise InputError(
                f"checks: the schema refers to {str(target)[:80]!r}; only local references (#...) are allowed"
            )
    try:
        dialect = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        dialect.check_schema(schema)
        # An empty registry fetches nothing.
        validator = jsonschema.validators.extend(dialect, {"pattern": pattern})(  # type: ignore[no-untyped-call]
            _exact(schema), registry=Registry(), format_checker=dialect.FORMAT_CHECKER
        )
        error = jsonschema.exceptions.best_match(validator.iter_errors(_exact(record)))
    except jsonschema.SchemaError as fault:
        raise InputError(f"checks: the schema is not valid: {fault.message[:200]}") from None
    except (Unresolvable, RecursionError, TypeError, AttributeError, regex.error) as fault:
        raise InputError(f"checks: the schema cannot be applied: {str(fault)[:200]}") from None
    except TimeoutError:
        return "schema_violation", "A pattern of the schema took too long on this output."
    if error is None:
        return None
    place = ".".join(map(str, error.absolute_path)) or "The output"
    return "schema_violation", f"{place}: {error.message[:200]}"


class _Decimal(float):
    """A float that divides as it is written, so that 0.07 is a multiple of 0.01."""

    def __truediv__(self, other: float) -> float:
        return float(Fraction(repr(float(self))) / Fraction(repr(float(other))))

    def __rtruediv__(self, other: float) -> float:
        return _Decimal(other) / self


def _exact(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return _Decimal(value) if isinstance(value, float) else value
