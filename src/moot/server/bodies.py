"""JSON bodies, to and from bytes."""

import json
import math
from typing import Any

from moot.files.json_items import without_repeats
from moot.server.refusals import RefusedError

MAX_BRACKETS = 500_000
MAX_INLINE_BYTES = 65_536
"""The largest body that the event loop may parse, which takes a few milliseconds at worst."""


def decode(body: bytes, *, if_empty: object = None) -> Any:
    if body.count(b"[") + body.count(b"{") > MAX_BRACKETS:
        raise RefusedError(413, f"the body opens more than the limit of {MAX_BRACKETS:,} lists and objects")
    if not body:
        return if_empty
    try:
        return json.loads(body, parse_constant=_finite, parse_float=_finite, object_pairs_hook=without_repeats)
    except RecursionError:
        raise RefusedError(400, "the body is nested too deeply") from None
    except ValueError as error:
        raise RefusedError(400, f"the body is not valid JSON: {error}") from None


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number
