"""Read a conversation as OpenAI, Anthropic or LangChain writes it, into OpenAI's form. No SDK is imported."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from moot.errors import InputError
from moot.kinds.work.calls.written import BrokenCallError, from_provider
from moot.types.base import clean_json
from moot.types.conversation import ChatMessage, assistant_message, text_part
from moot.types.envelope.content import get, read_content

MAX_MESSAGES = 10_000
MAX_CONVERSATION_BYTES = 32 * 1_048_576
_ROLES = {"system": "system", "developer": "developer", "user": "user", "assistant": "assistant", "tool": "tool"}
_ROLES |= {"human": "user", "ai": "assistant"}


def read_messages(given: object, field: str = "messages") -> list[ChatMessage]:
    """Raises InputError, which names the message, for what no provider would take."""
    if not isinstance(given, list | tuple):
        raise InputError("should be a list of messages", field=field)
    if len(given) > MAX_MESSAGES:
        raise InputError(f"has {len(given):,} messages; the limit is {MAX_MESSAGES:,}", field=field)
    messages: list[Any] = []
    unanswered: list[str] = []
    for at, each in enumerate(given):
        try:
            for message in _read(_fields_of(each)):
                unanswered = _unanswered_after(message, unanswered)
                messages.append(message)
        except (ValueError, RecursionError) as error:
            raise InputError(str(error), field=f"{field}[{at}]") from None
    if unanswered:
        raise InputError(f"ends before the result of the tool call {unanswered[0][:60]!r}", field=field)
    if not any(message["role"] == "user" for message in messages):
        raise InputError("has no user message", field=field)
    try:
        cleaned: Any = clean_json(messages, MAX_CONVERSATION_BYTES)
    except ValueError as error:
        raise InputError(str(error), field=field) from None
    return list(cleaned)


def written_call(name: str, arguments: Any, id: str) -> dict[str, Any]:
    """A call as OpenAI writes it. A free-form tool takes text."""
    if isinstance(arguments, str):
        return {"id": id, "type": "custom", "custom": {"name": name, "input": arguments}}
    text = json.dumps(clean_json(arguments), ensure_ascii=False, separators=(",", ":"))
    return {"id": id, "type": "function", "function": {"name": name, "arguments": text}}


def id_of(call: object) -> str | None:
    """A call's id, in any provider's form. In a Responses item, `id` names the item and not the call."""
    found = get(call, "call_id") or get(call, "id") or get(call, "toolUseId") or get(get(call, "function_call"), "id")
    return found if isinstance(found, str) else None


def _fields_of(message: object) -> Mapping[str, Any]:
    if isinstance(message, BaseModel):
        return message.model_dump(warnings=False)
    if isinstance(message, list | tuple) and len(message) == 2:
        return {"role": message[0], "content": message[1]}
    if not isinstance(message, Mapping):
        raise ValueError(f"should be a message with a `role` and `content`, not {type(message).__name__}")
    stored = message.get("kwargs") if "lc" in message else message.get("data")  # LangChain's two ways to store one.
    return stored if isinstance(stored, Mapping) and "role" not in message else message


def _read(fields: Mapping[str, Any]) -> Iterator[ChatMessage]:
    written = str(fields.get("role") or fields.get("type"))
    if (role := _ROLES.get(written.removesuffix("MessageChunk").lower())) is None:
        raise ValueError(f"its role should be system, developer, user, assistant or tool, not {written[:40]!r}")
    content = fields.get("content")
    if isinstance(content, list | tuple):
        content = [part.model_dump(warnings=False) if isinstance(part, BaseModel) else part for part in content]
    named = {"name": fields["name"]} if fields.get("name") and role != "tool" else {}
    if role == "assistant":
        yield _assistant(content, fields) | named
        return
    if role == "tool":
        yield _tool_result(fields.get("tool_call_id"), content)
        return
    if isinstance(content, list):  # Anthropic puts the results of tools in a user message.
        results = [part for part in content if get(part, "type") == "tool_result"]
        yield from (_tool_result(part.get("tool_use_id"), part.get("content")) for part in results)
        content = [part for part in content if get(part, "type") != "tool_result"]
        if results and not content:
            return
    if role == "user" and not (content.strip() if isinstance(content, str) else content):
        raise ValueError("is empty")
    yield {"role": role, "content": _content(content, takes_images=role == "user"), **named}


def _assistant(content: object, fields: Mapping[str, Any]) -> ChatMessage:
    """An assistant's message. Its thinking is left out, since only the provider that wrote it can read it."""
    if not isinstance(content, str | list | None):
        raise ValueError("its content should be text or a list of parts")
    found = read_content(content)
    beside = [fields.get(name) or [] for name in ("tool_calls", "invalid_tool_calls")]
    if not all(isinstance(each, list | tuple) for each in beside):
        raise ValueError("its tool calls should be a list")
    calls = [call for each in beside for call in each] or found.tool_calls
    return assistant_message(found.text or fields.get("refusal") or "", list(map(_earlier_call, calls)))


def _earlier_call(call: Any) -> dict[str, Any]:
    if not (id := id_of(call)):
        raise ValueError("a tool call has no `id`")
    # Arguments stay as they were written, even broken ones: the tool's result may be about that.
    function = get(call, "function") or call
    name, written = get(function, "name"), get(function, "arguments") or get(function, "args")
    if isinstance(name, str) and isinstance(written, str):
        return {"id": id, "type": "function", "function": {"name": name, "arguments": written}}
    try:
        [read] = from_provider([call])
    except BrokenCallError:
        raise ValueError(f"the tool call {id[:60]!r} needs a name, and an object of arguments") from None
    return written_call(read.name, read.arguments, id)


def _tool_result(id: object, content: object) -> ChatMessage:
    if not (isinstance(id, str) and id):
        raise ValueError("a tool's result has no `tool_call_id`")
    return {"role": "tool", "tool_call_id": id, "content": _content(content or "", takes_images=True)}


def _content(content: object, *, takes_images: bool) -> str | list[dict[str, Any]]:
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple):
        raise ValueError("its content should be text or a list of parts")
    parts = list(map(_part, content))
    if not takes_images and any(part["type"] != "text" for part in parts):
        raise ValueError("only a user's message or a tool's result can hold an image")
    return parts


def _part(part: object) -> dict[str, Any]:
    kind = get(part, "type")
    if isinstance(part, str):
        return text_part(part)
    if kind in ("text", "input_text") and isinstance(get(part, "text"), str):
        return text_part(get(part, "text"))
    if kind in ("image_url", "input_image", "image"):
        return {"type": "image_url", "image_url": _image(part)}
    raise ValueError(f"a part should be text or an image, not {str(kind or type(part).__name__)[:40]!r}")


def _image(part: object) -> dict[str, Any]:
    source = get(part, "image_url") or get(part, "source") or part
    url = source if isinstance(source, str) else get(source, "url")
    if data := get(source, "base64") or get(source, "data"):
        url = f"data:{get(source, 'mime_type') or get(source, 'media_type')};base64,{data}"
    if not isinstance(url, str) or not (url.startswith(("https://", "http://")) or _is_image_data(url)):
        raise ValueError("an image should be an http or https URL, or base64 data with its media type")
    detail = get(source, "detail") or get(part, "detail")
    return {"url": url, "detail": detail} if detail else {"url": url}


def _is_image_data(url: str) -> bool:
    head, _, data = url.partition(";base64,")
    try:
        return head.startswith("data:image/") and bool(base64.b64decode(data))
    except ValueError:
        return False


def _unanswered_after(message: ChatMessage, unanswered: Sequence[str]) -> list[str]:
    """The ids of the calls that still wait for their results."""
    if message["role"] == "tool":
        if message["tool_call_id"] not in unanswered:
            raise ValueError(f"answers the tool call {message['tool_call_id'][:60]!r}, which is not waiting for one")
        rest = list(unanswered)
        rest.remove(message["tool_call_id"])
        return rest
    if unanswered:
        raise ValueError(f"comes before the result of the tool call {unanswered[0][:60]!r}")
    return [call["id"] for call in message.get("tool_calls", ())]
