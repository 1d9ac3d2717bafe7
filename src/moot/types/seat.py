"""A live panel's seats and limits."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from moot.errors import UsageError
from moot.types.base import Frozen, describe
from moot.types.fields import Json, Name, Names, Text


class _Setting(Frozen):
    model_config = ConfigDict(extra="forbid")

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            name = f"{type(self).__name__.lower()} {fields.get('id', '')}".strip()
            raise UsageError(describe(error), field=name) from None


class Price(_Setting):
    """For a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Seat(_Setting):
    """A chat model, or a function of the prompt. For a function, `model` only says what stands behind it."""

    id: Name = Field(min_length=1)
    model: Name | None = None
    function: Callable[..., Any] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    charter: Text = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    weight: float = Field(default=1.0, ge=0, le=1e12)
    samples: int = Field(default=1, ge=1, le=1_000)
    context: Json = None
    """What this seat alone is shown."""
    sources: Names = ()
    timeout: float | None = Field(default=None, gt=0)
    price: Price | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if not (self.model or self.function):
            raise ValueError("needs a `model` or a `function`")
        if self.function and (self.base_url or self.api_key_env or self.settings):
            raise ValueError("has a `function`, so `base_url`, `api_key_env` and `settings` would do nothing")
        return self


class Budget(_Setting):
    """No call starts that could pass one of these."""

    calls: int | None = Field(default=None, ge=1)
    tokens: int | None = Field(default=None, ge=1)
    cost: float | None = Field(default=None, gt=0)
