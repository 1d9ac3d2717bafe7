"""Tool calls as providers and models write them: in an envelope, as JSON, in tags, or as Python."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from moot.kinds.work.code import python
from moot.kinds.work.snippets import is_warned_against
from moot.reading.literals import NotALiteralError, parse_literal
from moot.text.markdown import fences_in
from moot.types.tools import Tool

_WRAPPERS = ("function", "function_call", "functionCall", "toolUse", "tool_use", "tool_call", "custom")
_NAME_KEYS = ("name", "tool_name", "tool", "function", "function_name", "action", "recipient_name")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "params", "tool_input", "action_input")
_BESIDE_A_CALL = frozenset({"id", "call_id", "type", "index", "status", "thought", "reasoning"})
_TAGGED = re.compile(r"(?s)<(tool_calls?|function_calls?|tool_use|TOOLCALL)>(.*?)</\1>")
_NAMED_TAG = re.compile(r"""(?s)<(function|invoke)(?:=| name=)["']?([\w.-]+)["']?>(.*?)</\1>""")
_PARAMETER = re.compile(r"""(?s)<parameter(?:=| name=)["']?([\w.-]+)["']?>\n?(.*?)\n?</parameter>""")
_PREFIX = re.compile(r"\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call\|>")
_ACTION = re.compile(r"(?sm)^Action: *([\w.-]+)\s*\nAction Input: *(.*?)\s*(?:^Observation:.*)?\Z")
OPENS_A_CALL = re.compile(
    r"<tool_call|<function[=_ ]|<invoke |<TOOLCALL>|\[TOOL_CALLS\]|<\|python_tag\|>|\nAction Input:"
)
LISTED_AS_PYTHON = re.compile(r"\[\s*[\w.]+\(\w+=")
_CONSTANTS = {"true": True, "false": False, "null": None}
Tools = Mapping[str, Tool]


class BrokenCallError(ValueError):
    """The reply makes a call that cannot be read."""


class Call(NamedTuple):
    name: str
    arguments: Any
    """An object, or the text that a free-form tool takes."""


def from_provider(calls: Sequence[Any]) -> list[Call]:
    found = [_from_object(call, is_surely_a_call=True) for call in calls]
    if None in found:
        raise BrokenCallError
    return [call for call in found if call]


def from_data(data: Any, tools: Tools) -> list[Call] | None:
    """None where the JSON value is something other than calls."""
    if isinstance(data, dict) and isinstance(data.get("message"), dict):
        data = data["message"]
    if isinstance(data, dict) and isinstance(data.get("tool_calls"), list):
        data = data["tool_calls"]
    items = data if isinstance(data, list) else [data]
    calls = [
        _from_object(item, is_surely_a_call=_name_in(item) in tools) or _keyed_by_name(item, tools) for item in items
    ]
    return None if None in calls else [call for call in calls if call]


def _name_in(item: Any) -> str | None:
    names = (item.get(key) for key in _NAME_KEYS) if isinstance(item, Mapping) else ()
    return next((name for name in names if isinstance(name, str) and name), None)


def _from_object(item: Any, *, is_surely_a_call: bool) -> Call | None:
    if not isinstance(item, Mapping):
        return None
    if inner := next((item[key] for key in _WRAPPERS if isinstance(item.get(key), Mapping)), None):
        return _from_object(inner, is_surely_a_call=is_surely_a_call or _name_in(inner) is not None)
    key = next((key for key in _ARGUMENT_KEYS if item.get(key) is not None), None)
    if (name := _name_in(item)) is None:
        # A provider's built-in tool, such as its shell, is named by the call's type.
        action = item.get("action") or item.get("operation")
        return Call(str(item["type"]), action) if is_surely_a_call and action and "type" in item else None
    others = {each for each, value in item.items() if value is not None} - {key, *_NAME_KEYS} - _BESIDE_A_CALL
    if not is_surely_a_call and (key is None or others):
        return None
    arguments = item[key] if key else {}
    is_free_form = key == "input" and isinstance(arguments, str)
    if isinstance(arguments, str) and not is_free_form:
        try:
            arguments = parse_literal(arguments) if arguments.strip() else {}
        except NotALiteralError:
            arguments = None
    if not (is_free_form or isinstance(arguments, Mapping)):
        if is_surely_a_call:
            raise BrokenCallError
        return None
    return Call(name, arguments)


def _keyed_by_name(item: Any, tools: Tools) -> Call | None:
    """As in {"get_weather": {"city": "Oslo"}}."""
    if isinstance(item, dict) and len(item) == 1 and (name := next(iter(item))) in tools:
        return _from_object({"name": name, "arguments": item[name]}, is_surely_a_call=True)
    return None


def from_text(text: str, tools: Tools) -> list[Call] | None:
    """None where the text makes no call. Raises BrokenCallError."""
    if named := _NAMED_TAG.findall(text):
        if len(named) < len(re.findall(r"<(?:function=|invoke )", text)):
            raise BrokenCallError
        return [_from_tags(name, body, tools) for _, name, body in named]
    if action := _ACTION.search(text):
        return from_provider([{"name": action[1], "arguments": action[2]}])
    if OPENS_A_CALL.search(text):
        bodies = [body for _, body in _TAGGED.findall(text)] or _PREFIX.split(text)[1:]
        found = [_from_piece(re.sub(r"<\|\w+\|>$", "", body.strip()), tools) for body in bodies]
        if not found or None in found or len(bodies) < text.count("<tool_call>"):
            raise BrokenCallError
        return [call for calls in found for call in calls or ()]
    if (whole := _from_piece(text.strip("`\n "), tools)) is not None:
        return whole
    found = [_from_piece(piece, tools) for piece in _pieces(text, tools)]
    if None in found:
        raise BrokenCallError
    return [call for calls in found for call in calls or ()] or None


def _pieces(text: str, tools: Tools) -> Iterator[str]:
    """The blocks or paragraphs of a longer reply that set out to call an offered tool."""
    names = "|".join(map(re.escape, tools))
    as_python = rf"\[?\s*(?:functions\.)?(?:{names})\((?:\s*\w+\s*=|\s*\)\s*\]|\s*[\"'{{\d])"
    as_json = rf"""[\[{{][^\n]{{0,40}}?\s*["'](?:{"|".join(_NAME_KEYS)})["']:\s*["'](?:{names})["']"""
    opens = re.compile(f"{as_python}|{as_json}") if tools else LISTED_AS_PYTHON
    fences = fences_in(text)
    pieces = [fence.text for fence in fences] or re.split(r"\n\s*\n|(?<=:)\s+(?=[\[{]\s*[\w{\"]+[(\"])", text)
    lead_ins = [fence.lead_in for fence in fences] or ["", *pieces]
    meant = (piece for piece, lead_in in zip(pieces, lead_ins, strict=False) if not is_warned_against(lead_in))
    for piece in map(str.strip, meant):
        sets_out = opens.match(re.sub(r"(?m)^\s*#.*\n", "", piece).replace("\n", " "))
        if sets_out or (not tools and piece.startswith(("{", "[")) and _from_piece(piece, tools)):
            yield piece


def _from_piece(text: str, tools: Tools) -> list[Call] | None:
    """Text that is calls and nothing else."""
    if named := re.fullmatch(r"(?s)([\w.-]+)\s*(?:\[ARGS\])?\s*(\{.*\})", text):
        return from_provider([{"name": named[1], "arguments": named[2]}]) if named[1] in tools else None
    if text.startswith(("{", "[")):
        for source in (text, "[" + re.sub(r"(?<=\})[ \t]*\n(?=\{)", ",", text) + "]"):
            try:
                return from_data(parse_literal(source), tools)
            except NotALiteralError:
                continue
    module = python.parse(text) if "(" in text else None
    if not (module and module.body and all(isinstance(each, ast.Expr) for each in module.body)):
        return None
    values = [each.value for each in module.body if isinstance(each, ast.Expr)]
    nodes = [node for value in values for node in (value.elts if isinstance(value, ast.List | ast.Tuple) else [value])]
    calls = [node for node in nodes if isinstance(node, ast.Call) and re.fullmatch(r"[\w.]+", ast.unparse(node.func))]
    return [_from_python(call, tools) for call in calls] if len(calls) == len(nodes) else None


def _from_python(call: ast.Call, tools: Tools) -> Call:
    name = ast.unparse(call.func)
    name = name if name in tools else name.removeprefix("functions.")
    positional = list(map(_value_of, call.args))
    order = list(tools[name].parameters.get("properties", ())) if name in tools else []
    if len(positional) == 1 and isinstance(positional[0], dict) and positional[0].keys() <= set(order):
        arguments = positional[0]
    else:
        arguments = {order[at] if at < len(order) else str(at): value for at, value in enumerate(positional)}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in arguments:
            raise BrokenCallError
        arguments[keyword.arg] = _value_of(keyword.value)
    return Call(name, arguments)


def _value_of(node: ast.expr | None) -> Any:
    """A literal as JSON. Nothing is worked out."""
    if isinstance(node, ast.List | ast.Tuple):
        return list(map(_value_of, node.elts))
    if isinstance(node, ast.Dict):
        return {str(_value_of(key)): _value_of(value) for key, value in zip(node.keys, node.values, strict=True)}
    if isinstance(node, ast.Name) and node.id in _CONSTANTS:
        return _CONSTANTS[node.id]
    try:
        value = ast.literal_eval(node) if node else b""
    except (ValueError, TypeError):
        raise BrokenCallError from None
    if not isinstance(value, str | int | float | None):
        raise BrokenCallError
    return value


def _from_tags(name: str, body: str, tools: Tools) -> Call:
    parameters = _PARAMETER.findall(body)
    if not parameters:
        return from_provider([{"name": name, "arguments": body}])[0]
    declared = tools[name].parameters.get("properties", {}) if name in tools else {}

    def typed(key: str, text: str) -> Any:
        if isinstance(schema := declared.get(key), dict) and schema.get("type") == "string":
            return text
        try:
            return parse_literal(text)
        except NotALiteralError:
            return text

    return Call(name, {key: typed(key, text) for key, text in parameters})
