"""Reading by the user's own rule, in place of moot's search for the final answer."""

from typing import Any

from moot.errors import InputError
from moot.reading.literals import NotALiteralError, fenced_blocks, parse_literal, value_at
from moot.reading.no_vote import without_thinking
from moot.types.base import clean_json
from moot.types.envelope import open_envelope, without_envelope
from moot.types.protocols import Reader

_CONTENT_KEYS = ("content", "response", "message", "output", "parsed", "tool_calls")


def path_reader(path: str) -> Reader:
    """A reader that takes the answer from a dotted path in a JSON reply, fenced or not."""

    def read(output: Any) -> Any:
        try:
            return value_at(json_in(without_envelope(output)), path)
        except (NotALiteralError, LookupError):
            return _in_raw_dump(output, path)

    return read


def under_key(output: Any, key: str, *, or_whole_record: bool = False) -> Any:
    """What a JSON object holds under the key, or None. Any other reply is taken whole."""
    try:
        record = json_in(without_envelope(output))
    except NotALiteralError:
        record = None
    if isinstance(record, dict) and key in record:
        return record[key]
    if key in _CONTENT_KEYS and (found := _in_raw_dump(output, key)) is not None:
        return found
    return None if isinstance(record, dict) and not or_whole_record else output


def _in_raw_dump(output: Any, path: str) -> Any:
    """What stands at a path into an envelope itself, or None."""
    name = path.removeprefix("$").strip(".")
    # Replies that lack the `status` or `type` that was asked for would otherwise all agree on their envelopes'.
    is_bookkeeping = name.isidentifier() and name not in _CONTENT_KEYS
    if is_bookkeeping or open_envelope(output) is None:
        return None
    try:
        return value_at(parse_literal(output) if isinstance(output, str) else output, path)
    except (NotALiteralError, LookupError):
        return None


def json_in(output: Any) -> Any:
    """The JSON value in a reply. Raises NotALiteralError if there is none."""
    if not isinstance(output, str):
        return output
    text = (without_thinking(output) or "").strip()
    text = next(iter(reversed(fenced_blocks(text))), text).strip()
    return parse_literal(text if text.startswith(("{", "[")) else text[text.find("{") : text.rfind("}") + 1])


def apply_reader(reader: Reader, output: Any, agent_id: str) -> Any:
    try:
        return clean_json(reader(output))
    except Exception as error:
        raise InputError(f"the reader failed on the output of {agent_id!r}: {type(error).__name__}: {error}") from error
