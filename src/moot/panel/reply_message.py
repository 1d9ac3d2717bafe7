"""A seat's reply as an ordinary assistant message, which can be appended to its conversation."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from moot.files.messages import id_of, written_call
from moot.kinds.work.calls import ToolCall
from moot.kinds.work.calls.written import from_provider
from moot.reading.reply import parse_reply
from moot.reading.task import Task
from moot.types.conversation import ChatMessage, assistant_message
from moot.types.envelope import open_envelope


def calls_message(output: Any, task: Task | None) -> ChatMessage | None:
    """None where the reply makes no call that can be read. With a `task`, calls in text or JSON count too.

    The words before a call are left out, since no one votes on them.
    """
    envelope = open_envelope(output)
    if envelope and envelope.tool_calls:
        try:
            return _with_ids(from_provider(envelope.tool_calls), list(map(id_of, envelope.tool_calls)))
        except (ValueError, RecursionError):
            return None
    made = ToolCall().read(parse_reply(output, task), task).value if task else None
    if not made:
        return None
    listed = output if isinstance(output, list) else [output]
    return _with_ids(made, list(map(id_of, listed)) if len(listed) == len(made) else [None] * len(made))


def text_message(output: Any) -> Any:
    """No reply at all, or one whose calls cannot be read, stays as it is."""
    if envelope := open_envelope(output):
        return output if envelope.tool_calls else assistant_message(envelope.text)
    return None if output is None else assistant_message(as_text(output))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _with_ids(calls: Sequence[Any], ids: Sequence[str | None]) -> ChatMessage:
    """Some servers give no ids, or one id to every call. A result must name its call."""
    written: dict[str, dict[str, Any]] = {}
    for call, given in zip(calls, ids, strict=True):
        id = given if given and given not in written else f"call_{uuid4().hex[:24]}"
        written[id] = written_call(call.name, call.arguments, id)
    return assistant_message("", list(written.values()))
