"""A request for a chat completion in OpenAI's form, as far as a panel can honour it."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from moot.errors import InputError
from moot.types.base import Frozen

PASSED_ON = (
    *("tools", "tool_choice", "parallel_tool_calls", "response_format", "temperature", "top_p", "seed", "stop"),
    *("presence_penalty", "frequency_penalty", "reasoning_effort"),
)
_WITHOUT_EFFECT = ("user", "metadata", "safety_identifier", "prompt_cache_key")
"""They bear on no reply, and are no seat's to see."""
_ONLY_AS_USUAL: dict[str, tuple[object, str]] = {
    "n": (1, "a panel gives one reply"),
    "logprobs": (False, "a panel has no tokens of its own"),
    "top_logprobs": (0, "a panel has no tokens of its own"),
    "logit_bias": ({}, "each seat numbers its tokens in its own way"),
    "store": (False, "nothing is stored"),
    "modalities": (["text"], "a panel votes on text and tool calls"),
    "service_tier": ("auto", "that is the operator's to choose"),
}


class _Strict(Frozen):
    model_config = ConfigDict(extra="forbid", strict=True)


class StreamOptions(_Strict):
    include_usage: bool = False
    include_obfuscation: bool = False


class ChatRequest(_Strict):
    model: str
    messages: list[Any]
    tools: list[dict[str, Any]] | None = None
    tool_choice: Literal["none", "auto", "required"] | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, ge=0, le=1)
    presence_penalty: float | None = Field(default=None, ge=-2, le=2)
    frequency_penalty: float | None = Field(default=None, ge=-2, le=2)
    seed: int | None = None
    stop: str | list[str] | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()

    @classmethod
    def read(cls, body: object) -> Self:
        """Raises InputError, which names the parameter, for one that cannot be honoured."""
        if not isinstance(body, Mapping):
            raise InputError("the request should be a JSON object")
        given = {name: value for name, value in body.items() if value is not None and name not in _WITHOUT_EFFECT}
        for name, (usual, why) in _ONLY_AS_USUAL.items():
            if given.pop(name, usual) != usual:
                raise InputError(f"cannot be honoured: {why}", field=name)
        if unknown := sorted(given.keys() - cls.model_fields.keys()):
            raise InputError("is not a parameter that a panel can honour", field=unknown[0][:60])
        return cls.parse(given)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for at, tool in enumerate(self.tools or ()):
            if tool.get("type") != "function" or not _name_in(tool):
                raise InputError("should be a function with a name; a panel offers no other tool", field=f"tools[{at}]")
        if isinstance(self.tool_choice, dict) and self.required_tool not in self.tool_names:
            raise InputError("should name one function among `tools`", field="tool_choice")
        if self.tool_choice == "required" and not self.tools:
            raise InputError("is `required`, and there are no `tools`", field="tool_choice")
        kind = (self.response_format or {"type": "text"}).get("type")
        if kind not in ("text", "json_object", "json_schema") or (kind == "json_schema" and self.reply_schema is None):
            raise InputError("should be text, json_object, or json_schema with a `schema`", field="response_format")
        return self

    @property
    def tool_names(self) -> list[str | None]:
        return list(map(_name_in, self.tools or ()))

    @property
    def required_tool(self) -> str | None:
        return _name_in(self.tool_choice) if isinstance(self.tool_choice, dict) else None

    @property
    def reply_schema(self) -> dict[str, Any] | None:
        """What a reply in words must fit."""
        wanted = self.response_format or {}
        if wanted.get("type") == "json_object":
            return {"type": "object"}
        described = wanted.get("json_schema") if wanted.get("type") == "json_schema" else None
        schema = described.get("schema") if isinstance(described, dict) else None
        return schema if isinstance(schema, dict) else None

    @property
    def parameters(self) -> dict[str, Any]:
        """What each seat is sent besides the messages. Either name of the cap on a reply becomes `max_tokens`."""
        passed = {name: value for name in PASSED_ON if (value := getattr(self, name)) not in (None, [])}
        if not self.tools:  # Providers refuse these without tools, and they would do nothing.
            passed = {name: value for name, value in passed.items() if "tool" not in name}
        cap = min(filter(None, [self.max_tokens, self.max_completion_tokens]), default=None)
        return passed | ({"max_tokens": cap} if cap else {})


def _name_in(tool: Mapping[str, Any]) -> str | None:
    function = tool.get("function")
    return function["name"] if isinstance(function, dict) and isinstance(function.get("name"), str) else None
