"""Take a reply out of the object that an SDK returned, or out of its dump. No SDK is imported."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from moot.types.envelope.content import are_parts
from moot.types.envelope.message import CAUSES, Ending, Message
from moot.types.envelope.providers import OPENERS, message_of

__all__ = ["CAUSES", "Ending", "Message", "as_json_dump", "open_envelope", "prompt_cut", "without_envelope"]

# Text is opened only where it is a whole response. A bare message in it may be what a model was asked to write.
_MARKS_OF_A_RESPONSE = ('_reason"', 'Reason"', '"object"', '"done"', '"response_metadata"')
_SHORTEST_PROMPT_TO_CUT = 1_000


def open_envelope(output: object) -> Message | None:
    """The message in an SDK's reply or its dump. None for anything else, such as ordinary text or a record."""
    if isinstance(output, str):
        return _open_json(output) if output.startswith("{") else None
    output = _dumped(output)
    if isinstance(output, list | tuple):
        if not output or not isinstance(output[0], Mapping | BaseModel):
            return None
        parts = [_dumped(part) for part in output]
        return message_of(parts) if are_parts(parts) else None
    if not isinstance(output, Mapping) or OPENERS.keys().isdisjoint(output):
        return None
    for key, opener in OPENERS.items():
        if key in output and (message := opener(output)):
            return message
    return None


def without_envelope(output: Any) -> Any:
    """An envelope's text. Any other output comes back as it is."""
    message = open_envelope(output)
    return output if message is None else message.text


def prompt_cut(prompt: str, output: object) -> str | None:
    """Why a reply is no answer to this prompt, if its envelope shows that the server read only part of it."""
    if len(prompt) < _SHORTEST_PROMPT_TO_CUT or open_envelope(output) is None:
        return None
    from moot.types.envelope.usage import cut_in_dump

    return cut_in_dump(prompt, json.loads(output) if isinstance(output, str) else _dumped(output))


def as_json_dump(output: Any) -> Any:
    """An envelope as JSON, though it holds bytes, times or enums. Any other output comes back as it is."""
    if isinstance(output, str) or open_envelope(output) is None:
        return output
    return to_jsonable_python(_dumped(output), by_alias=False, bytes_mode="base64", serialize_unknown=True)


def _dumped(value: object) -> Any:
    # SDKs build their objects without validation, so pydantic would warn of every oddity that a server sent.
    return value.model_dump(warnings=False) if isinstance(value, BaseModel) else value


def _open_json(text: str) -> Message | None:
    if not any(mark in text for mark in _MARKS_OF_A_RESPONSE):
        return None
    try:
        return open_envelope(json.loads(text))
    except (ValueError, RecursionError):
        return None
