"""Checks on a JSON output."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from moot.types.base import Frozen
from moot.types.fields import Json, Name, Names, as_list

MAX_CHECKS = 100


class _Check(Frozen):
    model_config = ConfigDict(extra="forbid", populate_by_name=True, serialize_by_alias=True)


class RequiredFieldsCheck(_Check):
    """A check that fields of a JSON output are not missing, null or blank.

    >>> check = moot.RequiredFieldsCheck(paths=["total"])
    >>> moot.judge("Extract the bill.", {"vendor": "Acme"}, checks=[check]).checks[0].detail
    'Missing, null or blank: total.'
    """

    type: Literal["required_fields"] = "required_fields"
    """The name of the check in JSON."""
    paths: Names = Field(min_length=1)
    """Dotted paths, such as `lines.0.price`. `*` stands for every item of a list."""


class SumCheck(_Check):
    """A check that amounts in a JSON output add up, in exact decimals.

    >>> check = moot.SumCheck(parts=["net", "tax"], total="total")
    >>> moot.judge("Extract the bill.", {"net": 10, "tax": 2, "total": 13}, checks=[check]).checks[0].detail
    'The parts add up to 12, but total is 13.'
    """

    type: Literal["sum"] = "sum"
    """The name of the check in JSON."""
    parts: Names = Field(min_length=1)
    """The dotted paths of the amounts to add. `*` stands for every item of a list."""
    total: Name
    """The dotted path of the stated total."""
    tolerance: Decimal = Field(default=Decimal(0), ge=0, max_digits=40)
    """How far the sum may be from the total."""


class JsonSchemaCheck(_Check):
    """A check that a JSON output fits a JSON schema.

    >>> check = moot.JsonSchemaCheck(schema={"properties": {"total": {"type": "number"}}})
    >>> moot.judge("Extract the bill.", {"total": "ten"}, checks=[check]).checks[0].error_type
    'schema_violation'
    """

    type: Literal["json_schema"] = "json_schema"
    """The name of the check in JSON."""
    json_schema: Json = Field(alias="schema")
    """The schema, which is given as `schema`. Only local references (`#...`) are allowed."""


def _known_types(checks: object) -> object:
    checks = as_list(checks)
    for check in checks if isinstance(checks, list | tuple) else ():
        if isinstance(check, Mapping) and check.get("type") not in ("required_fields", "sum", "json_schema"):
            name = repr(check.get("type"))[:60]
            raise ValueError(f"the check type {name} is not supported; use required_fields, sum or json_schema")
    return checks


Check = Annotated[RequiredFieldsCheck | SumCheck | JsonSchemaCheck, Field(discriminator="type")]
Checks = Annotated[tuple[Check, ...], Field(max_length=MAX_CHECKS), BeforeValidator(_known_types)]
