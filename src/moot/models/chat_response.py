"""What pydantic-ai's response says: its final text, how it ended, and its tokens."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from moot.types.envelope import open_envelope
from moot.types.envelope.message import Message, exact_reason
from moot.types.envelope.providers import message_of

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse


class Token(NamedTuple):
    spelling: bytes
    """Bytes, as a token may hold half a character."""
    logprob: float
    """NaN where the server left it out."""


def final_message(response: "ModelResponse", body: object) -> Message:
    """`body` is the response as it came, if it was JSON. It has signs of a missing answer that pydantic-ai drops."""
    as_sent = open_envelope(body)
    if as_sent and (as_sent.ending != "finished" or as_sent.tool_calls):
        return as_sent
    parts: list[dict[str, Any]] = []
    for part in response.parts:
        if part.part_kind == "text":
            phase = (part.provider_details or {}).get("phase")
            parts.append({"type": "text", "text": part.content, "id": part.id, "phase": phase})
        elif part.part_kind == "tool-call":
            parts.append({"type": "tool_call", "id": part.tool_call_id, "name": part.tool_name, "args": part.args})
        else:
            parts.append({"type": "server_tool_use" if part.part_kind == "builtin-tool-call" else "other"})
    reason = exact_reason(response.finish_reason, (response.provider_details or {}).get("finish_reason"))
    message = message_of(parts, reason=reason, model=response.model_name)
    is_blocked = (response.provider_details or {}).get("block_reason")
    return replace(message, ending="refused") if is_blocked else message


def tokens_in(response: "ModelResponse") -> tuple[Token, ...]:
    """Empty where the server gave no log-probabilities, or none that can be read."""
    details = [response.provider_details]
    details += [part.provider_details for part in response.parts if part.part_kind == "text"]
    tokens: list[Token] = []
    try:
        for each in filter(None, details):
            listed = each.get("logprobs") or ()
            tokens += map(_token, listed["chosen_candidates"] if isinstance(listed, Mapping) else listed)
    except (KeyError, TypeError, ValueError, AttributeError):
        return ()
    return tuple(tokens)


def _token(entry: Mapping[str, Any]) -> Token:
    spelling = bytes(entry["bytes"]) if entry.get("bytes") else entry["token"].encode()
    logprob = entry.get("logprob", entry.get("log_probability"))
    return Token(spelling, math.nan if logprob is None else float(logprob))
