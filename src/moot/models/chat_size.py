"""Bounds on the tokens of a request: from above for a budget, and from below to tell when a server cut it."""

import json
from collections.abc import Iterator
from typing import Any

from moot.reading.no_vote import without_thinking
from moot.types.conversation import Conversation, text_in

_TOKENS_AROUND_A_MESSAGE = 50
_TOKENS_TO_EXPLAIN_TOOLS = 1_000
"""Providers add a system prompt of their own."""
MOST_TOKENS_AN_IMAGE = 50_000
"""gpt-4o-mini counts up to about 48,000. Most models count under 5,000."""


def most_tokens(charter: str, conversation: Conversation, schema: dict[str, Any] | None) -> int:
    """A token is never less than a byte, though mostly far more. Providers charge for a schema too."""
    messages = conversation.messages
    wanted = schema or (conversation.parameters or {}).get("response_format")
    structures = [wanted, conversation.tools, *(message.get("tool_calls") for message in messages)]
    texts = [charter, *map(text_in, messages), *map(json.dumps, filter(None, structures))]
    return (
        sum(len(text.encode(errors="replace")) for text in texts)
        + _TOKENS_AROUND_A_MESSAGE * len(messages)
        + (_TOKENS_TO_EXPLAIN_TOOLS if conversation.tools else 0)
        + MOST_TOKENS_AN_IMAGE * conversation.image_count
    )


def text_surely_read(charter: str, conversation: Conversation) -> str:
    """The words that reach the model however a server lays out messages and tools."""
    return "\n".join(filter(None, [charter, *_message_texts(conversation), *_tool_texts(conversation)]))


def _message_texts(conversation: Conversation) -> Iterator[str | None]:
    for message in conversation.messages:
        # Chat templates drop the thinking of earlier turns.
        yield without_thinking(text_in(message)) if message["role"] == "assistant" else text_in(message)
        for call in message.get("tool_calls", ()):
            yield call[call["type"]]["name"]
            yield from _texts_in_arguments(call[call["type"]].get("arguments", ""))


def _texts_in_arguments(written: str) -> list[str]:
    try:
        arguments = json.loads(written)
    except (ValueError, RecursionError):
        return []
    return [value for value in arguments.values() if isinstance(value, str)] if isinstance(arguments, dict) else []


def _tool_texts(conversation: Conversation) -> Iterator[str | None]:
    for function in (tool["function"] for tool in conversation.tools):
        yield from (function["name"], function.get("description"))
        for name, declared in function["parameters"]["properties"].items():
            yield from (name, declared.get("description") if isinstance(declared, dict) else None)
