"""Find the final answer among a message's content parts, in any provider's spelling."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic.alias_generators import to_camel

_TEXT_TYPES = ("text", "output_text")
_THINKING_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")
_CALL_TYPES = (
    *("tool_use", "tool_call", "invalid_tool_call", "function_call", "custom_tool_call", "computer_call"),
    *("local_shell_call", "shell_call", "apply_patch_call", "mcp_approval_request"),
)
_TOOL_STEP_ENDS = ("_call", "_call_output", "_tool_use", "_tool_result", "_list_tools")
_GEMINI_TOOL_STEPS = ("executable_code", "code_execution_result", "tool_call", "tool_response")
_TEXT_KEYS = frozenset(
    {"type", "text", "annotations", "citations", "logprobs", "cache_control", "id", "index", "phase", "extras"}
    | {"parsed", "parsed_output"}
)


@dataclass
class Content:
    text: str = ""
    tool_calls: list[Any] = field(default_factory=list)
    is_refusal: bool = False
    status: Any = None
    """That of the last Responses message."""


def get(data: object, name: str) -> Any:
    """A field under its snake_case or camelCase name; None if it is absent, or `data` has no fields."""
    if not isinstance(data, Mapping):
        return None
    value = data.get(name)
    return data.get(to_camel(name)) if value is None and "_" in name else value


def has_only(data: Mapping[Any, Any], known: frozenset[str]) -> bool:
    """Null fields do not count, as SDKs add new ones all the time."""
    return all(key in known or value is None for key, value in data.items())


def are_parts(items: Sequence[Any]) -> bool:
    """Whether a list with nothing around it is a reply's content, and not a list of records."""
    has_reply = False
    for item in items:
        if not isinstance(kind := get(item, "type"), str):
            return False
        if _is_reply_part(item, kind):
            has_reply = True
        elif kind not in _THINKING_TYPES and not kind.endswith(_TOOL_STEP_ENDS):
            return False
    return has_reply


def _is_reply_part(part: Mapping[Any, Any], kind: str) -> bool:
    if kind in _TEXT_TYPES:
        return isinstance(part.get("text"), str) and has_only(part, _TEXT_KEYS)
    if kind in _CALL_TYPES:
        return "call_id" in part or ("id" in part and ("input" in part or "args" in part))
    if kind == "message":
        return part.get("role") == "assistant" and "content" in part
    if kind == "reasoning":
        return "reasoning" in part or isinstance(part.get("summary"), list)
    return kind in ("refusal", "thinking") and kind in part


def read_content(content: object) -> Content:
    """`content` is text, a list of parts, or the output items of a Responses reply."""
    if not isinstance(content, list | tuple):
        return Content(content if isinstance(content, str) else "")
    found = Content()
    pieces: list[str] = []
    last_source = None
    is_interrupted = False
    for part, message, source in _flattened(content):
        kind = str(get(part, "type"))
        if kind in _CALL_TYPES or get(part, "function_call"):
            found.tool_calls.append(part)
        elif kind == "refusal":
            found.is_refusal = True
        elif kind.endswith(_TOOL_STEP_ENDS) or any(get(part, name) for name in _GEMINI_TOOL_STEPS):
            pieces = []  # The provider ran a tool itself, and what came before only led up to that.
        elif (text := _text_in(part)) is None or _is_commentary(part) or _is_commentary(message):
            is_interrupted = True
        elif text:
            if source != last_source:
                pieces = []  # Of several messages, the last is the final answer.
            # Neighbouring parts are one text, which citations may split in mid-sentence.
            pieces += ["\n\n", text] if pieces and is_interrupted else [text]
            last_source, is_interrupted = source, False
        if message is not None:
            found.status = message.get("status")
    found.text = "".join(pieces)
    return found


def _flattened(items: Sequence[Any]) -> Iterator[tuple[Any, Mapping[Any, Any] | None, object]]:
    """Each part, the Responses message that holds it, if any, and a mark that the parts of one message share."""
    for place, item in enumerate(items):
        if get(item, "type") != "message":
            yield item, None, get(item, "id")  # LangChain gives a part the id of its message.
            continue
        parts = item.get("content")
        for part in parts if isinstance(parts, list | tuple) and parts else [parts]:
            yield part, item, place


def _text_in(part: object) -> str | None:
    if isinstance(part, str):
        return part
    text = get(part, "text")
    is_text = get(part, "type") in (None, *_TEXT_TYPES) and not get(part, "thought")
    return text if is_text and isinstance(text, str) else None


def _is_commentary(part: object) -> bool:
    return "commentary" in (get(part, "phase"), get(get(part, "extras"), "phase"))
