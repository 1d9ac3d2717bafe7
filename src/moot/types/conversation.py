"""What a chat model is sent, as plain JSON in the form of OpenAI's Chat Completions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from moot.types.tools import Tool

ChatMessage = dict[str, Any]
"""`role` and `content`, with an assistant's `tool_calls` or a tool's `tool_call_id`. Parts are text and images."""


@dataclass(frozen=True)
class Conversation:
    """Checked messages, of which at least one is the user's, and the tools on offer."""

    messages: Sequence[ChatMessage]
    tools: Sequence[dict[str, Any]] = ()
    parameters: Mapping[str, Any] | None = None
    """Where an app's own request is passed on: the rest of it, such as `tool_choice`, in the same form."""

    @classmethod
    def of_text(cls, text: str) -> Self:
        return cls([{"role": "user", "content": str(text)}])

    @property
    def task(self) -> str:
        """The text of the last user message."""
        return text_in(self.messages[self._last_user])

    @property
    def image_count(self) -> int:
        return sum(part["type"] == "image_url" for message in self.messages for part in parts_of(message))

    def offering(self, tools: Sequence[Tool]) -> Self:
        return replace(self, tools=list(map(_as_function, tools)))

    def around_the_task(self, before: Sequence[str], after: Sequence[str]) -> Self:
        """With paragraphs added to the last user message."""
        messages = list(self.messages)
        message = messages[self._last_user]
        if isinstance(message["content"], str):
            content: Any = "\n\n".join([*before, message["content"], *after])
        else:
            content = [*map(text_part, before), *message["content"], *map(text_part, after)]
        messages[self._last_user] = message | {"content": content}
        return replace(self, messages=messages)

    def without_images(self) -> list[ChatMessage]:
        """The messages, each with its content as one text, in which an image is `[image]`."""
        return [
            message | {"content": "\n".join(part.get("text", "[image]") for part in parts_of(message))}
            for message in self.messages
        ]

    @property
    def _last_user(self) -> int:
        return max(at for at, message in enumerate(self.messages) if message["role"] == "user")


def text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def parts_of(message: ChatMessage) -> Iterator[dict[str, Any]]:
    content = message["content"]
    return iter([text_part(content)] if isinstance(content, str) else content or ())


def text_in(message: ChatMessage) -> str:
    return "\n".join(part["text"] for part in parts_of(message) if part["type"] == "text")


def assistant_message(text: str, calls: Sequence[Any] = ()) -> ChatMessage:
    if not calls:
        return {"role": "assistant", "content": text}
    return {"role": "assistant", "content": text or None, "tool_calls": list(calls)}


def _as_function(tool: Tool) -> dict[str, Any]:
    # Providers refuse a schema that does not say that it is an object's.
    parameters = {"type": "object", "properties": {}} | tool.parameters
    described = {"description": tool.description} if tool.description else {}
    return {"type": "function", "function": {"name": tool.name, **described, "parameters": parameters}}
