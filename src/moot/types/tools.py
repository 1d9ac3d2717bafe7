"""A tool that agents were offered."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, model_validator

from moot.errors import InputError
from moot.types.base import Frozen, clean_json

MAX_TOOLS = 1_000
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")
_TYPES = {
    "dict": "object",
    "float": "number",
    "int": "integer",
    "str": "string",
    "bool": "boolean",
    "tuple": "array",
    "list": "array",
}
"""Python's names, which many lists of tools use in place of JSON Schema's."""


class Tool(Frozen):
    """A tool that agents may call. It is also read from the forms of OpenAI, Anthropic, Gemini, Bedrock and MCP.

    >>> moot.Tool.parse({"type": "function", "function": {"name": "ping"}}).name
    'ping'
    """

    name: str
    """What a call names it by."""
    description: str = ""
    """What it does, for the model."""
    parameters: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    """The JSON Schema of its arguments."""

    @model_validator(mode="before")
    @classmethod
    def _from_any_provider(cls, data: object) -> object:
        if not isinstance(data, Mapping):
            return {"name": data} if isinstance(data, str) else data
        tool = next(
            (data[key] for key in ("function", "toolSpec", "custom") if isinstance(data.get(key), Mapping)), data
        )
        schema: Any = next((tool[key] for key in _SCHEMA_KEYS if tool.get(key) is not None), {})
        schema = schema["json"] if isinstance(schema, Mapping) and schema.keys() == {"json"} else schema
        named = {"name": name} if (name := tool.get("name") or tool.get("type")) not in (None, "function") else {}
        return {
            **named,
            "description": tool.get("description") or "",
            "parameters": _in_json_schema(clean_json(schema)),
        }


def listed_tools(given: object) -> tuple[Tool, ...]:
    """The tools in a list, where Gemini's groups of declarations are opened."""
    if given is None:
        return ()
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"should be a list of tools, as JSON: {error}") from None
    given = given.get("tools", [given]) if isinstance(given, Mapping) else given
    if not isinstance(given, list | tuple):
        raise ValueError("should be a list of tools")
    tools: list[Any] = []
    for each in given:
        tool = _as_data(each)
        group = (
            tool.get("function_declarations") or tool.get("functionDeclarations") if isinstance(tool, Mapping) else None
        )
        tools += group or [tool]
    if len(tools) > MAX_TOOLS:
        raise ValueError(f"lists {len(tools):,} tools; the limit is {MAX_TOOLS:,}")
    return tuple(_as_tool(tool, at) for at, tool in enumerate(tools))


def _as_data(tool: Any) -> Any:
    if (schema := getattr(tool, "tool_call_schema", None)) is not None:  # LangChain's, without injected arguments.
        parameters = schema if isinstance(schema, Mapping) else schema.model_json_schema()
        own = {key: value for key, value in parameters.items() if key not in ("title", "description")}
        return {"name": tool.name, "description": tool.description, "parameters": own}
    return tool.model_dump(mode="json", exclude_none=True) if isinstance(tool, BaseModel) else tool


def _as_tool(given: object, at: int) -> Tool:
    try:
        return Tool.parse(given)
    except InputError as error:
        raise InputError(error.cause, field=f"tools[{at}].{error.place.field}".removesuffix(".None")) from None


def _in_json_schema(schema: Any) -> Any:
    """Gemini writes types in capitals, and says `nullable`."""
    if not isinstance(schema, dict):
        return schema
    plain = dict(schema)
    if isinstance(named := plain.pop("type", None), str) and named != "any":
        name = _TYPES.get(named, named.lower())
        plain["type"] = [name, "null"] if plain.get("nullable") is True else name
    elif isinstance(named, list):
        plain["type"] = named
    if isinstance(plain.get("properties"), dict):
        plain["properties"] = {name: _in_json_schema(inner) for name, inner in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = _in_json_schema(plain["items"])
    return plain
