"""A live panel's seats and limits."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from moot.errors import UsageError
from moot.types.base import Frozen, describe
from moot.types.fields import Json, Name, Names, Text


class _Setting(Frozen):
    model_config = ConfigDict(extra="forbid")

    def __init__(self, **fields: object) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            name = f"{type(self).__name__.lower()} {fields.get('id', '')}".strip()
            raise UsageError(describe(error), field=name) from None


class Price(_Setting):
    """What a chat model charges for a million tokens, in any one currency.

    >>> moot.Seat(id="ann", model="alder-1", price=moot.Price(input=0.5, output=2)).price.output
    2.0
    """

    input: float = Field(ge=0)
    """The price of a million tokens sent."""
    output: float = Field(ge=0)
    """The price of a million tokens received."""

    def of(self, sent: int, received: int) -> float:
        """What a call costs.

        Args:
            sent: The tokens sent.
            received: The tokens received.
        """
        return (sent * self.input + received * self.output) / 1e6


class Seat(_Setting):
    """One member of a live panel: a chat model, or a function of the prompt.

    >>> seat = moot.Seat(id="ann", function=lambda prompt: "42", samples=2)
    >>> moot.Panel([seat]).vote_sync("What is 6 * 7?").clusters[0].agent_ids
    ('ann#1', 'ann#2')
    """

    id: Name = Field(min_length=1)
    """The seat's name on the ballot."""
    model: Name | None = None
    """The chat model to ask. With a `function`, it only names the model behind that function."""
    function: Callable[..., Any] | None = None
    """A function, sync or async, from a `Prompt` to a reply."""
    base_url: str | None = None
    """The address of the chat model's server."""
    api_key_env: str | None = None
    """The environment variable that holds the key. With a `base_url`, no other key is sent."""
    charter: Text = ""
    """The system prompt."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """What else goes into each request, such as `temperature` or `max_tokens`."""
    weight: float = Field(default=1.0, ge=0, le=1e12)
    """What the seat's vote is multiplied by."""
    samples: int = Field(default=1, ge=1, le=1_000)
    """How many times the seat is asked. Its samples are discounted as one model's."""
    context: Json = None
    """What this seat alone is shown."""
    sources: Names = ()
    """What the seat draws on. Seats that share sources are discounted."""
    timeout: float | None = Field(default=None, gt=0)
    """The seat's own deadline in seconds, in place of the panel's."""
    price: Price | None = None
    """What the model charges, for `Usage.cost` and a budget. By default, its maker's list price in US dollars."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if not (self.model or self.function):
            raise ValueError("needs a `model` or a `function`")
        if self.function and (self.base_url or self.api_key_env or self.settings):
            raise ValueError("has a `function`, so `base_url`, `api_key_env` and `settings` would do nothing")
        return self


class Budget(_Setting):
    """Limits on one vote or deliberation. No call starts that could pass one of them.

    >>> seats = {"ann": lambda prompt: "4", "bo": lambda prompt: "4"}
    >>> moot.Panel(seats, budget=moot.Budget(calls=2)).vote_sync("What is 2 + 2?").usage.calls
    2
    """

    calls: int | None = Field(default=None, ge=1)
    """The most calls. None is no limit."""
    tokens: int | None = Field(default=None, ge=1)
    """The most tokens, sent and received. None is no limit."""
    cost: float | None = Field(default=None, gt=0)
    """The highest cost, in the currency of the seats' prices. None is no limit."""
