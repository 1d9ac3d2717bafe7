"""`tool_call`: the calls that a reply makes, apart from their envelope, ids and order. Making none is an answer."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.kinds.base import Kind, Models, Part
from moot.kinds.work.base import MAX_WORK_CHARS, TOO_LONG, overlap
from moot.kinds.work.calls.written import (
    LISTED_AS_PYTHON,
    OPENS_A_CALL,
    BrokenCallError,
    Call,
    Tools,
    from_data,
    from_provider,
    from_text,
)
from moot.reading.literals import canonical
from moot.reading.reply import CUT_OFF, ERROR_MESSAGE, Reading, Reply, unreadable
from moot.reading.task import Task
from moot.types.base import clean_json

MAX_CALLS = 200
Calls = tuple["Made", ...]
_BROKEN = unreadable("its call cannot be read", is_unsure=False)
_ABOUT_THE_TOOLS = re.compile(r"(?i)\b(?:tools?|functions?)\b")
_MOST_CHARS_OF_AN_EXCUSE = 600


class Made(NamedTuple):
    """A call that was made."""

    name: str
    arguments: Any
    key: str
    """Its name, and the arguments that differ from their defaults."""
    facts: dict[str, Any]
    """Those arguments, by their paths."""


class Argument(Kind[str]):
    """One argument of a call, as canonical JSON. Strings are exact."""

    name = "argument"

    def read(self, reply: Reply, task: Task) -> None:
        """Only `ToolCall.split` makes its values."""

    def show(self, written: str) -> Any:
        return json.loads(written)


class ToolCall(Kind[Calls]):
    """A call that breaks its tool's schema is no vote."""

    name = "tool_call"
    part_name = "argument"
    reports_any_dispute = True

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Calls]]:
        problems: dict[str, str | None] = {}
        readings = {
            reply: _checked(_calls_in(reply, task.tools), task.tools, problems) for reply in dict.fromkeys(replies)
        }
        return [readings[reply] for reply in replies]

    def read(self, reply: Reply, task: Task) -> Reading[Calls]:
        return self.read_all([reply], task, Models())[0]

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Calls]] | None:
        if task.options_given:
            return None
        if task.tools:
            readings = self.read_all(replies, task, models)
            votes = [
                (each.value, reply) for each, reply in zip(readings, replies, strict=True) if each.value is not None
            ]
            # Where most answer in words, it is those that have to agree.
            return None if 2 * sum(not (calls or _declines(reply)) for calls, reply in votes) > len(votes) else readings
        if not (likely := sum(_may_be_a_call(reply) for reply in replies if reply.may_hold_work)):
            return None
        answering = sum(bool(reply.tool_calls or reply.text or not reply.no_vote) for reply in replies)
        if 2 * likely < answering:
            return None
        readings = self.read_all(replies, task, models)
        calling = sum(bool(each.value or reply.tool_calls) for each, reply in zip(readings, replies, strict=True))
        is_a_result = not any(reply.tool_calls for reply in replies) and task.wants_literal
        return readings if 2 * calling >= answering and not is_a_result else None

    def key(self, calls: Calls) -> Hashable:
        return tuple(sorted(call.key for call in calls))

    def show(self, calls: Calls) -> list[dict[str, Any]]:
        return [{"name": call.name, "arguments": call.arguments} for call in calls]

    def similarity(self, one: Calls, other: Calls) -> float:
        return overlap(_features(one), _features(other))

    def split(self, values: Mapping[int, Calls], align_by: Mapping[str, str]) -> list[Part]:
        """Each argument, among the seats that call its tool."""
        rows: dict[tuple[str, int], dict[int, Made]] = defaultdict(dict)
        for seat in sorted(values, key=lambda seat: (-len(values[seat]), self.key(values[seat]))):
            _place(seat, values[seat], rows)
        repeated = {name for name, number in rows if number}
        parts = []
        for (name, number), row in rows.items():
            for path in sorted({path for call in row.values() for path in call.facts}):
                given = {seat: json.dumps(call.facts.get(path), sort_keys=True) for seat, call in row.items()}
                left_out = frozenset(seat for seat, call in row.items() if path not in call.facts)
                steps = (name, *[str(number)] * (name in repeated), *path.split("."))
                parts.append(Part(steps, Argument(), given, left_out))
        return parts

    def unseconded(
        self, winners: Sequence[tuple[Calls, Reply]], quotes: Sequence[str | None], shown: int
    ) -> str | None:
        """Agents that agree to make no call need not agree on what they say in its place."""
        calls, reply = winners[shown]
        if calls or _declines(reply) or all(other.answer == reply.answer for _, other in winners):
            return None
        return reply.answer


def _declines(reply: Reply) -> bool:
    """Whether a reply with no call only says so, or asks for more, and gives no answer of its own."""
    is_an_excuse = len(reply.text) < _MOST_CHARS_OF_AN_EXCUSE and _ABOUT_THE_TOOLS.search(reply.text)
    return bool(reply.no_vote or is_an_excuse or reply.text.endswith("?") or reply.answer == "[]")


def _may_be_a_call(reply: Reply) -> bool:
    if reply.tool_calls:
        return True
    if isinstance(first := reply.data[0] if isinstance(reply.data, list) and reply.data else reply.data, dict):
        return not first.keys().isdisjoint(
            ("arguments", "args", "input", "parameters", "function", "tool_calls", "done")
        )
    text = reply.text
    if "[" in text[:12] and (LISTED_AS_PYTHON.search(text, 0, 100) or '"arguments"' in text or "[TOOL" in text):
        return True
    return ("<" in text or "Action Input:" in text) and bool(OPENS_A_CALL.search(text))


def _calls_in(reply: Reply, tools: Tools) -> list[Call] | Reading[Any]:
    try:
        if reply.tool_calls:
            return from_provider(reply.tool_calls)
        if reply.no_vote and (reply.no_vote is ERROR_MESSAGE or not reply.text):
            return reply.no_vote
        if len(reply.text) > MAX_WORK_CHARS:
            return TOO_LONG
        calls = from_text(reply.text, tools) if reply.text else None
        calls = from_data(reply.data, tools) if calls is None and reply.data is not None else calls
    except (BrokenCallError, RecursionError):
        return CUT_OFF if reply.no_vote is CUT_OFF else _BROKEN
    if calls is None and _may_hide_a_call(reply, tools):
        return _BROKEN
    # To decline is to make no call. To break off, or only to announce a call, is not.
    if calls is None and reply.no_vote and reply.no_vote.status != "refused":
        return reply.no_vote
    return calls or []


def _may_hide_a_call(reply: Reply, tools: Tools) -> bool:
    """JSON in a form that moot does not know is not taken for making no call, if it speaks of one."""
    if reply.data is None and not reply.text.startswith(("{", "[")):
        return False
    written = reply.text or json.dumps(reply.data)
    return bool(re.search(r"(?i)tool_?(?:call|use)|function_?call", written)) or any(name in written for name in tools)


def _checked(calls: list[Call] | Reading[Any], tools: Tools, problems: dict[str, str | None]) -> Reading[Calls]:
    """`problems` remembers the calls that were held to their schemas."""
    if isinstance(calls, Reading):
        return calls
    if len(calls) > MAX_CALLS:
        return unreadable(f"it makes more than the limit of {MAX_CALLS} calls", is_unsure=False)
    made = []
    for name, given in calls:
        try:
            arguments = clean_json(given)
        except ValueError:
            return _BROKEN
        if tools and (written := canonical([name, arguments])) not in problems:
            problems[written] = _problem(name, arguments, tools)
        if tools and problems[written]:
            return unreadable(str(problems[written]), is_unsure=False)
        own = _without_defaults(arguments, tools[name].parameters) if tools else arguments
        made.append(Made(name, arguments, canonical([name, own]), _facts(own)))
    return Reading(
        tuple(made),
        read_by="structure",
        quote=json.dumps(ToolCall().show(tuple(made)), ensure_ascii=False) if made else None,
    )


def _problem(name: str, arguments: Any, tools: Tools) -> str | None:
    from moot.reading.schemas import schema_problem

    if name not in tools:
        return f"it calls {name[:60]!r}, which is not among the tools"
    try:
        problem = schema_problem(tools[name].parameters, arguments) if tools[name].parameters else None
    except InputError as error:
        raise InputError(f"{name}: {error.cause}", field="tools") from None
    return f"its call to {name} breaks the schema. {problem[1]}" if problem else None


def _without_defaults(value: Any, schema: Any) -> Any:
    if isinstance(value, list) and isinstance(schema, dict):
        return [_without_defaults(item, schema.get("items")) for item in value]
    if not (isinstance(value, dict) and isinstance(schema, dict)):
        return value
    kept = {}
    for name, inner in value.items():
        declared = schema.get("properties", {}).get(name)
        has_a_default = isinstance(declared, dict) and "default" in declared
        if not has_a_default or canonical(declared["default"]) != canonical(inner):
            kept[name] = _without_defaults(inner, declared)
    return kept


def _facts(arguments: Any, path: str = "") -> dict[str, Any]:
    """Objects are opened, and a list is one value."""
    if isinstance(arguments, float) and arguments.is_integer():
        arguments = int(arguments)
    if not isinstance(arguments, dict) or (path and not arguments):
        return {path or "input": arguments}
    return {
        inner: value
        for key, each in arguments.items()
        for inner, value in _facts(each, f"{path}.{key}" if path else key).items()
    }


def _features(calls: Calls) -> frozenset[Hashable]:
    facts = ((call.name, path, canonical(value)) for call in calls for path, value in call.facts.items())
    return frozenset([*(call.name for call in calls), *facts])


def _place(seat: int, calls: Calls, rows: dict[tuple[str, int], dict[int, Made]]) -> None:
    """Each call goes into the row of the most alike call to that tool, or into a new one."""
    calls = tuple(sorted(calls, key=lambda call: call.key))
    own = [_features((call,)) for call in calls]
    of_first_call = {place: _features(tuple(row.values())[:1]) for place, row in rows.items()}
    pairs = [
        (-overlap(own[at], of_first_call[place]), at, place)
        for at, call in enumerate(calls)
        for place in rows
        if place[0] == call.name
    ]
    placed = set()
    for _, at, place in sorted(pairs):
        if at not in placed and seat not in rows[place]:
            rows[place][seat] = calls[at]
            placed.add(at)
    for call in (call for at, call in enumerate(calls) if at not in placed):
        rows[call.name, sum(name == call.name for name, _ in rows)][seat] = call
