"""What all data types share: immutability, limits, and errors that name the field."""

import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from moot.errors import InputError

MAX_ANSWERS = 1_000
MAX_TEXT_BYTES = 1_048_576
MAX_NESTING = 100


def _drop_example(schema: dict[str, JsonValue]) -> None:
    """Cut the Python example from a class's docstring, where that becomes the description in a JSON schema."""
    if isinstance(description := schema.get("description"), str):
        schema["description"] = description.partition(">>>")[0].rstrip()


class Frozen(BaseModel):
    """The base of moot's immutable models. In a subclass's docstring, the example comes last."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, allow_inf_nan=False, hide_input_in_errors=True, json_schema_extra=_drop_example
    )

    @classmethod
    def parse(cls, data: object) -> Self:
        """Make an instance from raw data.

        Args:
            data: A mapping of the fields, or an instance.

        Returns:
            The validated instance.

        Raises:
            InputError: The data is not valid. The error names the field and the cause.
        """
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise as_input_error(error) from None


class ChatForm(BaseModel):
    """The base of the replies that moot asks a chat model for. Each is built on first use, which is seldom."""

    model_config = ConfigDict(defer_build=True)


def respell_keys(data: Mapping[Any, Any], fields: tuple[str, ...], synonyms: Mapping[str, str]) -> dict[Any, Any]:
    """The data with its keys as moot spells them. Unknown keys stay, to be ignored, but a likely typo is refused."""
    respelt = dict(data)
    for key in data:
        if key in fields or not isinstance(key, str):
            continue
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key.strip()).lower()
        name = synonyms.get(name, name)
        if name in fields:
            respelt.setdefault(name, data[key])
        elif (meant := _near_miss(name, fields)) and meant not in data:
            raise ValueError(f"has an unknown field {key!r}; did you mean {meant!r}?")
    return respelt


@lru_cache(maxsize=1024)
def _near_miss(name: str, fields: tuple[str, ...]) -> str | None:
    return next(iter(get_close_matches(name[:40], fields, n=1, cutoff=0.8)), None)


def as_input_error(error: ValidationError) -> InputError:
    """The first problem, with up to two `others`."""
    first, *others = map(_from_problem, error.errors()[:3])
    first.others = tuple(others)
    return first


def describe(error: ValidationError) -> str:
    return str(as_input_error(error))


def _from_problem(problem: Mapping[str, Any]) -> InputError:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    if isinstance(own := problem.get("ctx", {}).get("error"), InputError):
        return InputError(own.cause, field=f"{path}.{own.place.field or ''}".strip(".") or None)
    cause = {
        "missing": "is required",
        "tuple_type": "should be a list",
        "model_type": "should be an object",
        "extra_forbidden": "is not a known field",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, ").replace("Input should", "should"))
    return InputError(cause, field=path.lstrip(".") or None)


def clean_text(text: str, limit: int = MAX_TEXT_BYTES) -> str:
    """The text, within its size limit. Half a surrogate pair, as a cut-off stream leaves, becomes `?`."""
    if len(text) <= limit and text.isascii():
        return text
    encoded = text.encode(errors="replace")
    if len(encoded) > limit:
        raise ValueError(f"is {len(encoded):,} bytes; the limit is {limit:,}")
    return encoded.decode()


def clean_json(value: object, limit: int = MAX_TEXT_BYTES) -> object:
    """A copy of a JSON value, within the limits of size and nesting. NaN and infinities become null."""
    if isinstance(value, str):
        return clean_text(value, limit)
    room = limit

    def copy(item: object, depth: int) -> object:
        nonlocal room
        room -= len(item.encode(errors="replace")) + 1 if isinstance(item, str) else 1
        if room < 0:
            raise ValueError(f"is larger than the limit of {limit:,} bytes")
        if isinstance(item, str):
            return clean_text(item, limit)
        if isinstance(item, BaseModel):
            item = item.model_dump(mode="json")
        if isinstance(item, Mapping | list | tuple):
            if depth >= MAX_NESTING:
                raise ValueError(f"is nested deeper than the limit of {MAX_NESTING}")
            if isinstance(item, Mapping):
                return {copy(str(key), depth): copy(inner, depth + 1) for key, inner in item.items()}
            return [copy(inner, depth + 1) for inner in item]
        if isinstance(item, float):
            return float(item) if math.isfinite(item) else None
        if isinstance(item, int) and item.bit_length() > 10_000:
            raise ValueError("holds a number of more than 3,000 digits")
        if item is None or isinstance(item, int):
            return item
        raise ValueError(f"should be text or a JSON value, not {type(item).__name__}")

    return copy(value, 0)
