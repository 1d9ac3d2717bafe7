"""`choice`: one of a task's options."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from moot.errors import InputError
from moot.kinds.base import Kind
from moot.kinds.choice.reading import CONDITIONAL, read_choice
from moot.kinds.choice.stance import polar_options
from moot.reading import no_vote
from moot.reading.final_answer import ANSWER_KEYS, Marked, unwrap
from moot.reading.literals import leaves
from moot.reading.options import Option
from moot.reading.reply import EMPTY, REFUSED, Reading, Reply, parse_reply, unreadable
from moot.reading.reservations import lists_blockers, own_words
from moot.reading.task import Task
from moot.text.words import stem


class Choice(Kind[str]):
    """The value is the option as the user gave it, or its label in the task."""

    name = "choice"

    def read(self, reply: Reply, task: Task) -> Reading[str]:
        if reply.data is None and polar_options(task.options)[0]:
            reply = parse_reply(own_words(reply.text), task)
        if reply.no_vote:
            return reply.no_vote
        return _from_text(reply.text, reply.marked, task) if reply.data is None else _from_data(reply.data, task)

    def read_all(self, replies: Sequence[Reply], task: Task) -> list[Reading[str]]:
        if not task.options:
            raise InputError("a choice needs `options`, or a task that lists them", field="kind")
        return super().read_all(replies, task)

    def infer(self, replies: Sequence[Reply], task: Task) -> list[Reading[str]] | None:
        if not task.options:
            return None
        readings = self.read_all(replies, task)
        return readings if task.options_given or _options_were_meant(readings, task) else None

    def count_options(self, values: Sequence[str], task: Task) -> int:
        return len(task.options)


def _options_were_meant(readings: Sequence[Reading[str]], task: Task) -> bool:
    """A list in the task may be steps or examples; the replies show whether it was options."""
    counts = Counter(reading.status for reading in readings)
    if task.options[0].label:
        return counts["voted"] > 0 or not counts["unreadable"] or len(task.options) > 3
    return counts["voted"] >= counts["unreadable"]


def _from_text(text: str, marked: Marked | None, task: Task) -> Reading[str]:
    choice = read_choice(text, marked, task)
    if isinstance(choice, Option):
        return Reading(choice.value)
    return REFUSED if no_vote.is_refusal(text) else unreadable(choice)


def _from_data(data: Any, task: Task) -> Reading[str]:
    answer = unwrap(data)
    if isinstance(answer, dict):
        answer = _choice_in_record(answer, task)
    if isinstance(answer, dict | list):
        return unreadable("it is not one of the options")
    written = str(answer).lower() if isinstance(answer, bool) else str(answer)
    if answer is None or not written.strip():
        return EMPTY
    # The rest of the record may attach a condition to its verdict.
    go = polar_options(task.options)[0]
    if go and isinstance(data, dict) and stem(written) == stem(go.text) and lists_blockers(data):
        return unreadable(CONDITIONAL)
    text = "\n".join([*(value for _, value in leaves(data) if isinstance(value, str) and value != answer), written])
    return _from_text(text, Marked(written, len(text)), task)


def _choice_in_record(record: dict[Any, Any], task: Task) -> Any:
    """What `{"verdict": "block", ...}` or `{"approve": false, ...}` chose."""
    go, stop = polar_options(task.options)
    for key, value in record.items():
        if str(key).lower() in ANSWER_KEYS:
            return value
        if go and stop and isinstance(value, bool) and stem(str(key)) == stem(go.text):
            return go.value if value else stop.value
    return record
