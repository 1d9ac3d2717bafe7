"""Checks on a JSON output."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from moot.types.base import Frozen
from moot.types.fields import Json, Name, Names, as_list

MAX_CHECKS = 100


class _Check(Frozen):
    model_config = ConfigDict(extra="forbid", populate_by_name=True, serialize_by_alias=True)


class RequiredFields(_Check):
    type: Literal["required_fields"] = "required_fields"
    paths: Names = Field(min_length=1)


class Sum(_Check):
    type: Literal["sum"] = "sum"
    parts: Names = Field(min_length=1)
    total: Name
    tolerance: Decimal = Field(default=Decimal(0), ge=0, max_digits=40)


class JsonSchema(_Check):
    type: Literal["json_schema"] = "json_schema"
    json_schema: Json = Field(alias="schema")


def _known_types(checks: Any) -> Any:
    checks = as_list(checks)
    for check in checks if isinstance(checks, list | tuple) else ():
        if isinstance(check, Mapping) and check.get("type") not in ("required_fields", "sum", "json_schema"):
            name = repr(check.get("type"))[:60]
            raise ValueError(f"the check type {name} is not supported; use required_fields, sum or json_schema")
    return checks


Check = Annotated[RequiredFields | Sum | JsonSchema, Field(discriminator="type")]
Checks = Annotated[tuple[Check, ...], Field(max_length=MAX_CHECKS), BeforeValidator(_known_types)]
