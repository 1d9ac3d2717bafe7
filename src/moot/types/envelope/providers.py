"""Each provider's envelope. An opener returns None for anything that is not its own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from moot.types.envelope.content import get, has_only, read_content
from moot.types.envelope.message import Message, ending_of, exact_reason

Dump = Mapping[Any, Any]

_MESSAGE_KEYS = frozenset(
    {"role", "content", "name", "id", "model", "refusal", "annotations", "audio", "images", "phase", "status"}
    | {"tool_calls", "function_call", "tool_name", "finish_reason", "stop_reason", "stop_sequence", "usage"}
    | {"thinking", "thinking_blocks", "reasoning", "reasoning_content", "reasoning_details", "provider_specific_fields"}
    | {"parsed", "prefix"}
)
_LANGCHAIN_TYPES = ("ai", "AIMessageChunk")
_LANGCHAIN_KEYS = frozenset({"type", "content", "id", "name", "tool_calls", "invalid_tool_calls", "usage_metadata"})
_REASON_NAMES = ("finish_reason", "stop_reason", "done_reason")


def message_of(content: object, *, reason: object = None, model: object = None, calls: object = None) -> Message:
    """`calls` are the tool calls that stand beside the content."""
    found = read_content(content)
    # LangChain lists a call both beside the content and in it.
    tool_calls = tuple(calls if isinstance(calls, list | tuple) and calls else found.tool_calls)
    ending = ending_of(reason, calls_a_tool=bool(tool_calls))
    if found.is_refusal:
        ending = "refused"
    elif ending == "finished":
        ending = ending_of(found.status)
    return Message("" if tool_calls else found.text, _name(model), ending, tool_calls)


def _name(model: object) -> str | None:
    return model if isinstance(model, str) and model.strip() else None


def _first(items: object) -> Any:
    return items[0] if isinstance(items, list | tuple) and items else None


def _reason_in(data: object) -> Any:
    return next(filter(None, (get(data, name) for name in _REASON_NAMES)), None)


def _calls_in(data: object) -> Any:
    older_form = get(data, "function_call")
    return get(data, "tool_calls") or ([older_form] if older_form else None)


def _chat_message(message: object, reason: object, model: object) -> Message:
    reason = "refusal" if get(message, "refusal") else reason
    return message_of(get(message, "content"), reason=reason, model=model, calls=_calls_in(message))


def _assistant_message(dump: Dump) -> Message | None:
    """A plain message, OpenAI's, Ollama's, Anthropic's whole reply, or one message of a Responses reply."""
    if dump["role"] != "assistant" or dump.keys().isdisjoint(("content", "tool_calls", "function_call", "refusal")):
        return None
    if not isinstance(dump.get("content"), str | list | tuple | None):
        return None
    if dump.get("type") != "message" and not has_only(dump, _MESSAGE_KEYS):
        return None
    message = _chat_message(dump, _reason_in(dump) or dump.get("status"), dump.get("model"))
    return replace(message, text="") if dump.get("phase") == "commentary" else message


def _chat_completion(dump: Dump) -> Message | None:
    choice, model = _first(dump["choices"]), dump.get("model")
    if dump.get("object") == "chat.completion.chunk":
        return Message(model=_name(model), ending="truncated")
    # OpenAI's SDK makes a completion with null fields out of a gateway's error.
    is_only_an_error = not dump["choices"] and get(dump.get("error"), "message")
    if dump.get("object") != "chat.completion" and not _is_choice(choice) and not is_only_an_error:
        return None
    has_failed = choice is None or dump.get("error") or get(choice, "error")
    return _chat_message(get(choice, "message"), "error" if has_failed else _reason_of(choice), model)


def _reason_of(choice: object) -> object:
    return exact_reason(get(choice, "finish_reason"), get(choice, "native_finish_reason"))


def _gateway_error(dump: Dump) -> Message | None:
    """OpenRouter's. A bare `error` may be the answer to a task about errors, so the reader decides on that."""
    is_marked = "user_id" in dump or get(dump["error"], "metadata")
    is_error = isinstance(get(dump["error"], "code"), int) and has_only(dump, frozenset({"error", "user_id", "id"}))
    return Message(ending="failed") if is_marked and is_error else None


def _is_choice(choice: object) -> bool:
    message = get(choice, "message")
    if not isinstance(message, Mapping):
        return False
    return message.get("role") == "assistant" or (message.get("role") is None and "content" in message)


def _choice_or_ollama_chat(dump: Dump) -> Message | None:
    if not _is_choice(dump):
        return None
    if "done" in dump and "model" in dump:
        return _chat_message(dump["message"], _ollama_reason(dump), dump["model"])
    if "finish_reason" in dump or (has_only(dump, frozenset({"index", "message", "logprobs"})) and "index" in dump):
        return _chat_message(dump["message"], "error" if dump.get("error") else _reason_of(dump), None)
    return None


def _ollama_generate(dump: Dump) -> Message | None:
    if not (isinstance(dump["response"], str) and isinstance(dump.get("done"), bool) and "model" in dump):
        return None
    return message_of(dump["response"], reason=_ollama_reason(dump), model=dump["model"])


def _ollama_reason(dump: Dump) -> Any:
    return "incomplete" if dump["done"] is False else dump.get("done_reason")


def _bedrock(dump: Dump) -> Message | None:
    """The Converse API's."""
    message = get(dump.get("output"), "message")
    if not isinstance(message, Mapping) or not isinstance(parts := message.get("content"), list):
        return None
    calls = [part["toolUse"] for part in parts if isinstance(part, Mapping) and "toolUse" in part]
    text = "".join(text for part in parts if isinstance(text := get(part, "text"), str))
    return message_of(text, reason=dump["stopReason"], calls=calls)


def _responses(dump: Dump) -> Message | None:
    is_marked = dump.get("object") == "response" or str(dump.get("id")).startswith("resp_")
    if not (is_marked or "incomplete_details" in dump) or not isinstance(dump["output"], list | tuple):
        return None
    message = message_of(dump["output"], reason=dump.get("status"), model=dump.get("model"))
    if dump.get("error"):
        return replace(message, ending="failed")
    if cause := get(dump.get("incomplete_details"), "reason"):
        return replace(message, ending="refused" if cause == "content_filter" else "truncated")
    return message


def _gemini(dump: Dump) -> Message | None:
    model = _name(get(dump, "model_version"))
    if get(get(dump, "prompt_feedback"), "block_reason"):
        return Message(model=model, ending="refused")
    candidate = _first(dump.get("candidates"))
    if isinstance(candidate, Mapping) and (message := _gemini_candidate(candidate, is_enclosed=True)):
        return replace(message, model=model)
    if not candidate and get(dump, "usage_metadata"):
        return Message(model=model, ending="failed")
    return None


def _gemini_candidate(dump: Dump, *, is_enclosed: bool = False) -> Message | None:
    content, reason = dump.get("content"), get(dump, "finish_reason")
    parts = get(content, "parts")
    has_parts = isinstance(parts, list | tuple) and all(isinstance(part, Mapping) for part in parts)
    if has_parts and (is_enclosed or reason or get(content, "role") == "model"):
        return message_of(parts, reason=reason)
    # A candidate that was blocked, or spent its tokens on thinking, has no parts.
    if parts is None and isinstance(content, Mapping | None) and isinstance(reason, str) and reason.isupper():
        return message_of(None, reason=reason)
    return None


def _gemini_content(dump: Dump) -> Message | None:
    is_content = dump.get("role") == "model" and has_only(dump, frozenset({"role", "parts"}))
    return _gemini_candidate({"content": dump}) if is_content else None


def _langchain(dump: Dump) -> Message | None:
    """An AIMessage as `model_dump`, `message_to_dict` or `dumpd` leaves it."""
    if dump["type"] == "constructor" and "lc" in dump:
        fields = dump.get("kwargs")
        is_ai = isinstance(path := dump.get("id"), list) and path[-1:] in (["AIMessage"], ["AIMessageChunk"])
    else:
        fields = dump["data"] if dump.keys() == {"type", "data"} else dump
        is_ai = dump["type"] in _LANGCHAIN_TYPES
    if not (is_ai and isinstance(fields, Mapping) and "content" in fields):
        return None
    if fields.keys().isdisjoint(("response_metadata", "additional_kwargs")) and not has_only(fields, _LANGCHAIN_KEYS):
        return None
    about, extra = fields.get("response_metadata"), fields.get("additional_kwargs")
    reason = _reason_in(about) or get(get(about, "incomplete_details"), "reason") or get(about, "status")
    if get(extra, "refusal") or get(get(about, "prompt_feedback"), "block_reason"):
        reason = "refusal"
    elif get(about, "done") is False:
        reason = "incomplete"
    return message_of(
        fields["content"],
        reason=reason,
        model=get(about, "model_name") or get(about, "model") or get(about, "model_id"),
        calls=[*(fields.get("tool_calls") or ()), *(fields.get("invalid_tool_calls") or ())] or _calls_in(extra),
    )


OPENERS: dict[str, Callable[[Dump], Message | None]] = {
    "choices": _chat_completion,
    "stopReason": _bedrock,
    "output": _responses,
    "message": _choice_or_ollama_chat,
    "response": _ollama_generate,
    "role": _assistant_message,
    "type": _langchain,
    "candidates": _gemini,
    "prompt_feedback": _gemini,
    "promptFeedback": _gemini,
    "content": _gemini_candidate,
    "parts": _gemini_content,
    "error": _gateway_error,
}
"""By a key that the envelope must have, so that most records are turned away at a glance."""
