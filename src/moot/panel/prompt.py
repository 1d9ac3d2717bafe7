"""What one seat is asked."""

from typing import Any, Self

from moot.types.conversation import Conversation


class Prompt(str):
    """The whole text that a seat is asked, as a string. A function seat may use its parts instead.

    Args:
        text: The whole text.
        **parts: Any of the attributes.

    Attributes:
        task: The task alone. Of a conversation, the text of its last user message.
        messages: What a chat seat is sent, but for the charter, as dicts in the form of OpenAI's Chat Completions.
        tools: The tools on offer, in that form too.
        parameters: Behind the proxy, the rest of the app's request, such as `tool_choice`. Otherwise None.
        context: What every seat is shown.
        own_context: What this seat alone is shown.
        options: The allowed answers, if any.
        charter: The seat's system prompt.
        frame: In a deliberation, the round, from 1. A blind vote is frame 0.

    >>> panel = moot.Panel({"ann": lambda prompt: "hold" if prompt.context["failing"] else "ship"})
    >>> panel.vote_sync("Ship the release?", options=["ship", "hold"], context={"failing": 2}).value
    'hold'
    """

    task: str
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]
    parameters: dict[str, Any] | None
    context: Any
    own_context: Any
    options: tuple[str, ...]
    charter: str
    frame: int
    phase: str
    """In a deliberation: blind, diverge, synthesise, draft, signal or challenge. A plain vote is blind."""

    def __new__(cls, text: str, **parts: Any) -> Self:
        prompt = super().__new__(cls, text)
        vars(prompt).update({"task": text, "context": None, "own_context": None, "options": (), "charter": ""})
        vars(prompt).update({"messages": Conversation.of_text(text).messages, "tools": [], "parameters": None})
        vars(prompt).update({"frame": 0, "phase": "blind"} | parts)
        return prompt
