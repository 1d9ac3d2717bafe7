"""What a panel hands back, in the shapes of OpenAI's Chat Completions: whole, as a stream's events, or as an error."""

import json
import time
from collections.abc import Iterator
from typing import Any

from moot.api.relaying import NO_CONSENSUS, Relayed
from moot.types.chat_request import ChatRequest

KEEP_ALIVE = b": the panel is voting\n\n"
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def error_body(status: int, message: str, code: str, param: str | None = None) -> dict[str, Any]:
    kind = _ERROR_TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def response_to(request: ChatRequest, relayed: Relayed, request_id: str, **marks: object) -> tuple[int, dict[str, Any]]:
    """The status, and a completion or an error. Either has `moot`, which also takes the `marks`."""
    answer = relayed.answer
    about = {"request_id": request_id, "answered_by": answer and answer.agent_id, "by_fallback": relayed.by_fallback}
    moot = relayed.consensus.model_dump(mode="json") | about | marks
    if relayed.refusal:
        code, message = relayed.refusal
        status = 422 if code == NO_CONSENSUS else 502
        # OpenAI's clients keep only `error`, so the vote goes there too.
        return status, {"error": error_body(status, message, code)["error"] | {"moot": moot}, "moot": moot}
    assert answer
    ending = {"truncated": "length", "refused": "content_filter"}.get(answer.status or "", "stop")
    choice = {
        "index": 0,
        "message": relayed.message,
        "logprobs": None,
        "finish_reason": "tool_calls" if "tool_calls" in relayed.message else ending,
    }
    sent = sum(call.input_tokens or 0 for call in relayed.spent)
    received = sum(call.output_tokens or 0 for call in relayed.spent)
    return 200, {
        "id": f"chatcmpl-{request_id}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request.model,
        "choices": [choice],
        "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
        "moot": moot,
    }


def events_of(body: dict[str, Any], request: ChatRequest) -> Iterator[bytes]:
    """A completion or an error as server-sent events. `moot` comes in the last chunk."""
    if "error" in body:
        yield _event({"error": body["error"]})
        return
    [choice], head = body["choices"], {name: body[name] for name in ("id", "created", "model")}
    delta = dict(choice["message"])
    if calls := delta.get("tool_calls"):
        delta["tool_calls"] = [{"index": at, **call} for at, call in enumerate(calls)]
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
    ]
    if request.stream_options.include_usage:
        chunks.append({"choices": [], "usage": body["usage"]})
    chunks[-1]["moot"] = body["moot"]
    yield from (_event(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks)
    yield b"data: [DONE]\n\n"


def _event(data: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n".encode()
