"""What a provider's reply says, and how it ended."""

from dataclasses import dataclass
from typing import Any, Literal

Ending = Literal["finished", "truncated", "refused", "failed"]

_FOR_A_TOOL = ("tool_calls", "tool_call", "tool_use", "function_call")
_FINISHED = ("stop", "end_turn", "stop_sequence", "completed", "complete", "eos", "eos_token", *_FOR_A_TOOL)
_TRUNCATED = (
    *("length", "max_tokens", "max_output_tokens", "max_messages", "model_length", "model_context_window_exceeded"),
    *("incomplete", "in_progress", "queued", "pause_turn", "continuation", "reasoning_deadline_exceeded"),
)
_REFUSED = (
    *("refusal", "content_filter", "content_filtered", "guardrail_intervened", "safety", "recitation", "blocklist"),
    *("prohibited_content", "spii", "model_armor", "image_safety", "image_prohibited_content", "image_recitation"),
)
_FAILED = (
    *("error", "abort", "cancelled", "failed", "insufficient_system_resource"),
    *("other", "language", "malformed_response", "malformed_function_call"),
)
ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(_FINISHED, "finished"),
    **dict.fromkeys(_TRUNCATED, "truncated"),
    **dict.fromkeys(_REFUSED, "refused"),
    **dict.fromkeys(_FAILED, "failed"),
}
"""By finish reason, in lower case."""
CAUSES: dict[Ending, str] = {
    "truncated": "the provider says that the reply is incomplete",
    "refused": "the model refused, or a safety filter blocked the reply",
    "failed": "the provider does not say that the reply finished",
}


@dataclass(frozen=True, slots=True)
class Message:
    """A reply, out of its envelope."""

    text: str = ""
    """The final answer's text, without thinking or commentary. Empty where the reply calls a tool."""
    model: str | None = None
    ending: Ending = "finished"
    tool_calls: tuple[Any, ...] = ()
    """The calls that the caller is asked to make, as the provider wrote them."""


def exact_reason(reason: object, own_reason: object) -> object:
    """A gateway gives `stop` for endings that it has no word for, so the provider's own wins where moot knows it."""
    return own_reason if reason is None or (reason == "stop" and str(own_reason).lower() in ENDINGS) else reason


def ending_of(reason: object, *, calls_a_tool: bool = False) -> Ending:
    """An absent finish reason means finished, and an unknown one does not."""
    if reason is None or reason == "":
        return "finished"
    word = reason.lower() if isinstance(reason, str) else ""
    if word in _FOR_A_TOOL and not calls_a_tool:
        return "truncated"  # It stopped for a call that is missing, so its text is only a lead-in.
    return ENDINGS.get(word, "failed")
