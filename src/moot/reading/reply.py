"""A reply taken apart, once, for any kind of answer to read."""

import json
import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from moot.reading import no_vote
from moot.reading.final_answer import Marked, find_marked, unwrap
from moot.reading.literals import NotALiteralError, fenced_blocks, parse_literal
from moot.reading.task import Task
from moot.types.envelope import CAUSES, open_envelope
from moot.types.vocabulary import BallotStatus

T = TypeVar("T")
_REASONING_FIELD = re.compile('"(?:[rR]eason|[eE]xpl|[tT]hought)')
_AROUND_A_BARE_OPTION = 8


@dataclass(frozen=True, slots=True)
class Reading(Generic[T]):
    """What one reply came to: a kind's value, or the reason that it is no vote."""

    value: T | None = None
    status: BallotStatus = "voted"
    reason: str | None = None


def unreadable(reason: str) -> Reading[Any]:
    return Reading(status="unreadable", reason=reason)


EMPTY: Reading[Any] = Reading(status="empty", reason="the reply is empty")
REFUSED: Reading[Any] = Reading(status="refused", reason="it declines, or says that it does not know")
ERROR_MESSAGE: Reading[Any] = Reading(status="refused", reason="it is an error message")
CUT_OFF: Reading[Any] = Reading(status="truncated", reason="it stops before its answer is complete")


@dataclass(frozen=True, slots=True, eq=False)
class Reply:
    """One agent's reply, as a kind is given it."""

    output: Any
    """As it came."""
    text: str = ""
    """Without hidden reasoning. Empty where the reply came as a JSON value."""
    data: Any = None
    """The JSON value that the reply is or presents, if any."""
    marked: Marked | None = None
    """The part of the text that its author marked as the final answer, if any."""
    no_vote: Reading[Any] | None = None
    """Why it is no vote for any kind. A kind's `read` is never given such a reply."""

    @property
    def answer(self) -> str:
        """The marked answer, or else all of the reply, as text."""
        if self.data is not None:
            answer = unwrap(self.data)
            return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        return self.marked.answer if self.marked else self.text


def parse_reply(output: Any, task: Task) -> Reply:
    """`output` is text, a JSON value, or an SDK's envelope around text."""
    if message := open_envelope(output):
        if message.ending != "finished":
            return Reply(None, no_vote=Reading(status=message.ending, reason=CAUSES[message.ending]))
        if message.tool_calls:
            return Reply(None, no_vote=unreadable("it calls a tool, and gives no final answer"))
        output = message.text
    if not isinstance(output, str):
        return Reply(output, data=output, no_vote=_fault_in_data(output, task))
    text = no_vote.without_thinking(output)
    if text is None:
        return Reply(output, no_vote=CUT_OFF)
    if not (text := text.strip()):
        return Reply(output, no_vote=EMPTY)
    if text.isdigit():
        return Reply(output, text)
    if len(text) < 300 and no_vote.is_provider_error(text, task):
        return Reply(output, text, no_vote=ERROR_MESSAGE)
    marked = find_marked(text)
    # Beside a field of reasoning, the answer field is the answer; beside other data, the record is.
    may_be_record = marked is None or (marked.delimited and not _REASONING_FIELD.search(text, 0, 2000))
    if may_be_record and (record := _embedded_json(text, task)) is not None:
        return Reply(output, text, data=record, no_vote=_fault_in_data(record, task))
    if marked:
        return Reply(output, text, marked=marked, no_vote=EMPTY if marked.answer is None else None)
    return Reply(output, text, no_vote=_fault_in_text(text, task))


def _fault_in_data(data: Any, task: Task) -> Reading[Any] | None:
    if no_vote.is_error_object(data, task):
        return ERROR_MESSAGE
    return EMPTY if unwrap(data) is None else None


def _fault_in_text(text: str, task: Task) -> Reading[Any] | None:
    if no_vote.is_refusal(text) and not _is_an_option(text, task):
        return REFUSED
    return CUT_OFF if no_vote.is_cut_off(text) else None


def _is_an_option(text: str, task: Task) -> bool:
    """ "Unknown" is an answer where the task offers it."""
    names = (option.text.casefold().rstrip(".") for option in task.options if option.text)
    return any(len(text) <= len(name) + _AROUND_A_BARE_OPTION and name in text.casefold() for name in names)


def _embedded_json(text: str, task: Task) -> dict[str, Any] | None:
    """The JSON object that a reply consists of, or presents in a fence or after a lead-in."""
    if "}" not in text or (task.wants_literal and '"' not in text):
        return None
    candidates = [block.strip() for block in reversed(fenced_blocks(text))][:3]
    start, end = text.find("{"), text.rfind("}") + 1
    if start == 0 or (0 < start <= 200 and re.search(r"[:\n]\s*$", text[:start])):
        candidates.append(text[start:end])
    for candidate in candidates:
        try:
            if candidate.startswith("{") and isinstance(record := parse_literal(candidate), dict):
                return record
        except NotALiteralError:
            continue
    return None
