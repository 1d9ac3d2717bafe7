"""Run checks on a JSON output."""

import re
from fractions import Fraction

from moot.kinds.values.literal import typed_value
from moot.reading.literals import value_at
from moot.reading.task import Task
from moot.text.numbers import show_number
from moot.types.checks import Check, JsonSchemaCheck, RequiredFieldsCheck, SumCheck
from moot.types.verdict import CheckResult, ErrorType


def run_check(check: Check, record: object) -> CheckResult:
    """`record` is None where the output is not JSON."""
    problem: tuple[ErrorType, str] | None
    if isinstance(check, JsonSchemaCheck):
        from moot.reading.schemas import schema_problem

        problem = schema_problem(check.json_schema, record)
    elif isinstance(check, RequiredFieldsCheck):
        problem = _missing(check.paths, record)
    else:
        problem = _missing((*check.parts, check.total), record) or _sum_problem(check, record)
    if record is None:
        problem = "invalid_json", "The output is not a complete JSON object or list."
    if problem:
        return CheckResult(type=check.type, passed=False, error_type=problem[0], detail=problem[1])
    return CheckResult(type=check.type, passed=True, detail="It holds.")


def paths_matching(path: str, record: object) -> list[str]:
    """The path in dotted form, with each `*` replaced by every index of the list that stands there."""
    path = ".".join(re.findall(r"[^.\[\]]+", path.removeprefix("$")))
    head, star, tail = path.partition("*")
    items = _at(record, head)
    if not star or not isinstance(items, list) or not items:
        return [path]
    return [found for index in range(len(items)) for found in paths_matching(f"{head}{index}{tail}", record)]


def _at(record: object, path: str) -> object:
    try:
        return value_at(record, path)
    except LookupError:
        return None


def _missing(paths: tuple[str, ...], record: object) -> tuple[ErrorType, str] | None:
    values = {found: _at(record, found) for path in paths for found in paths_matching(path, record)}
    absent = [path for path, value in values.items() if value is None or (isinstance(value, str) and not value.strip())]
    return ("missing_field", f"Missing, null or blank: {', '.join(absent[:20])}.") if absent else None


def _sum_problem(check: SumCheck, record: object) -> tuple[ErrorType, str] | None:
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
