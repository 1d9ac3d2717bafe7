"""`choice`: one of a task's options."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from moot.errors import InputError
from moot.kinds.base import Kind, Models
from moot.kinds.choice.reading import CONDITIONAL, read_choice
from moot.kinds.choice.stance import polar_options
from moot.reading import no_vote
from moot.reading.final_answer import ANSWER_KEYS, Marked, is_commentary, unwrap
from moot.reading.literals import leaves
from moot.reading.options import Option
from moot.reading.reply import EMPTY, REFUSED, Reading, Reply, parse_reply, unreadable
from moot.reading.reservations import lists_blockers, own_words
from moot.reading.review_fields import open_in
from moot.reading.task import Task
from moot.text import english
from moot.text.words import stem, words_of

_LETTER = re.compile(r"[*(]{0,3}(?:[A-J]|[a-j](?=\)))[)*.]{0,4}")
_LEFT_OPEN = "it approves beside a grave finding, or a part that it did not check"
_LETTERED = Task("", tuple("ABCDEFGHIJ"))


class Choice(Kind[str]):
    """The value is the option as the user gave it, or its label in the task."""

    name = "choice"

    def read(self, reply: Reply, task: Task) -> Reading[str]:
        go = polar_options(task.options)[0]
        if go and reply.data is None:
            reply = parse_reply(own_words(reply.text), task)
        if reply.no_vote:
            return reply.no_vote
        reading = _from_text(reply, task) if reply.data is None else _from_data(reply, task)
        if go and reading.value == go.value and (objection := open_in(reply)):
            return replace(unreadable(_LEFT_OPEN, is_unsure=False), objection=objection)
        return reading

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[str]]:
        if not task.options:
            raise InputError("a choice needs `options`, or a task that lists them", field="kind")
        return super().read_all(replies, task, models)

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[str]] | None:
        if not task.options:
            return None
        readings = self.read_all(replies, task, models)
        return readings if task.options_given or _options_were_meant(readings, task, models) else None

    def count_options(self, values: Sequence[str], task: Task) -> int:
        """Those really in play. One is taken to be seldom chosen, as a tie is, even where its name does not say so."""
        names = [option.text or option.value for option in task.options]
        catch_alls = sum(
            "=" in name or not english.CATCH_ALLS.isdisjoint(words_of(name)[:1]) for name in names if len(name) < 20
        )
        return max(len(names) - max(catch_alls, 1), 2)


class Letter(Choice):
    """A panel that answers in letters, to a task that does not list its options."""

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[str]]:
        return super().read_all(replies, _LETTERED, models)

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[str]] | None:
        answers = [reply.answer for reply in replies if not reply.no_vote]
        if 2 * sum(bool(_LETTER.fullmatch(answer)) for answer in answers) <= len(answers) or task.wants_literal:
            return None
        readings = self.read_all(replies, task, models)
        return None if any(reading.status == "unreadable" for reading in readings) else readings

    def count_options(self, values: Sequence[str], task: Task) -> int:
        return max(ord(letter) for letter in (*values, "C")) - ord("A")


def _options_were_meant(readings: Sequence[Reading[str]], task: Task, models: Models) -> bool:
    """A list in the task may be steps or examples; the replies show whether it was options."""
    counts = Counter(reading.status for reading in readings)
    if task.options[0].label.isalpha() or (task.options[0].label and len(task.options) > 2):
        return counts["voted"] > 0 or not counts["unreadable"] or len(task.options) > 3
    # To "Ship or delay?", "Postpone it" is an answer, which only a model can place.
    is_either_or = len(task.alternatives) == len(task.options) == 2 and not all(polar_options(task.options))
    needs_a_model = is_either_or and models.entailer and any(reading.is_unsure for reading in readings)
    return counts["voted"] >= counts["unreadable"] and not needs_a_model


def _from_text(reply: Reply, task: Task) -> Reading[str]:
    choice, quote, is_only_named = read_choice(reply, task)
    if isinstance(choice, Option):
        return _vote(choice.value, quote, is_only_named)
    return REFUSED if no_vote.is_refusal(reply.text) else unreadable(choice, is_unsure=choice != CONDITIONAL)


@lru_cache(maxsize=64)  # Most replies give the same.
def _vote(value: str, quote: str | None, is_unsure: bool) -> Reading[str]:
    return Reading(value, quote=quote, read_by="inference" if quote else None, is_unsure=is_unsure)


def _from_data(reply: Reply, task: Task) -> Reading[str]:
    data = reply.data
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
        return unreadable(CONDITIONAL, is_unsure=False)
    text = "\n".join([*(value for _, value in leaves(data) if isinstance(value, str) and value != answer), written])
    reading = _from_text(Reply(reply.output, task, text, marked=Marked(written, len(text))), task)
    return replace(reading, quote=written) if reading.value else reading


def _choice_in_record(record: dict[Any, Any], task: Task) -> Any:
    """What `{"verdict": "block", ...}` or `{"approve": false, ...}` chose."""
    go, stop = polar_options(task.options)
    for key, value in record.items():
        if str(key).lower() in ANSWER_KEYS:
            return value
        said = {"true": True, "false": False, "yes": True, "no": False}.get(str(value).lower())
        if go and stop and said is not None and stem(str(key)) == stem(go.text):
            return go.value if said else stop.value
    names = {name.casefold() for option in task.options for name in (option.value, option.text)}
    data = [value for key, value in record.items() if isinstance(value, str) and not is_commentary(str(key))]
    named = [value for value in data if value.strip().casefold() in names]
    if len(named) > 1:  # The task may say which field it means.
        named = [value for key, value in record.items() if value in named and task.content_of(str(key)) <= task.stems]
    return named[0] if len(named) == 1 else record
