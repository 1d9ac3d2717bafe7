"""What the kinds of work share: how a panel is read, and how near two pieces of work are."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from moot.kinds.base import Kind, Models
from moot.kinds.work.snippets import left_out_of, prose_around, text_of
from moot.reading.reply import CUT_OFF, ERROR_MESSAGE, Reading, Reply, unreadable
from moot.reading.task import Task

MAX_WORK_CHARS = 300_000
TOO_LONG = unreadable(f"it is longer than the limit of {MAX_WORK_CHARS:,} characters", is_unsure=False)
_SHARE_OF_A_BARE_REPLY = 0.8
_ASKS_FOR_WORDS = re.compile(
    r"(?i)\b(?:why|should (?:we|i|they)|explain|describe|summari[sz]e|review|compare|what does|what caused)\b"
)
_ASKS_FOR_NEW_WORK = re.compile(
    r"(?im)(?:^|[.:,?!] |\b(?:please|you|and) )\W*(?:write|implement|fix|refactor|rewrite|complete)\b"
    r"(?! (?:a|an|the|your) (?:\w+ )?(?:assert|output|answer|review|summary|explanation))"
    r"|\b(?:send|give|need|reply with|make) (?:\w+ ){0,3}(?:patch|diff|query|command|script)\b"
)
_ASKS_FOR_A_RESULT = re.compile(
    r"(?i)\b(?:what\b.*\b(?:print|output|return|evaluat|result|value)|assert|literal|predict)"
)
_IS_A_REQUEST = re.compile(r"(?i)^(?:can|could|would|will) you\b")
_NAMES_WORK = re.compile(r"(?i)\b(?:query|sql|command|patch|diff|script|one-liner)\b")


@dataclass(frozen=True, slots=True)
class Work:
    """One reply's work."""

    text: str
    """As it was written, without what was around it."""
    key: Any
    """Its canonical form."""
    features: frozenset[Hashable]
    """The more of these two pieces share, the nearer they are."""
    fault: str | None = None
    """Why it cannot be right, such as a syntax error."""
    other_way: str | None = None
    """Work that the reply offers besides."""
    is_closed: bool = True
    """False where its fence is never closed."""
    detail: Any = None
    """What else its kind needs to compare it."""


def with_pairs(tokens: Iterable[Hashable]) -> frozenset[Hashable]:
    """Tokens and neighbouring pairs of them, as features."""
    listed = list(tokens)
    return frozenset([*listed, *pairwise(listed)])


def overlap(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


class WorkKind(Kind[Work]):
    """Work is the same only where its canonical form is, but near work lends support."""

    has_many_right_answers = True
    harmless_tags: Collection[str] = ()
    """The tags of blocks that the kind weighs itself, or that only show its work in use. Others stop an `accept`."""
    has_steps = False
    """Whether code within a sentence may be a step of the work."""
    noun: str
    """What a reason calls a piece of it."""

    @abstractmethod
    def find(self, reply: Reply, task: Task) -> Work | None:
        """The reply's work of this kind, if it has any."""

    @abstractmethod
    def is_plain_in(self, reply: Reply, task: Task) -> bool:
        """For `auto`, whether the reply plainly holds work of this kind. It must be quick."""

    def read(self, reply: Reply, task: Task) -> Reading[Work]:
        return self.read_all([reply], task, Models())[0]

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Work]]:
        found = {reply: self._read(reply, task) for reply in dict.fromkeys(replies)}
        return self.settled([found[reply] for reply in replies], task)

    def settled(self, readings: Sequence[Reading[Work]], task: Task) -> list[Reading[Work]]:
        """The readings, once they have been seen side by side."""
        return without_the_faulty(readings)

    def _read(self, reply: Reply, task: Task) -> Reading[Work]:
        # What looks like a refusal or a cut-off sentence in prose may be ordinary code.
        if reply.no_vote and (not reply.text or reply.no_vote is ERROR_MESSAGE):
            return reply.no_vote
        if len(text_of(reply)) > MAX_WORK_CHARS:
            return TOO_LONG
        try:
            work = self.find(reply, task)
        except RecursionError:
            return unreadable(f"its {self.noun} is nested too deeply", is_unsure=False)
        if work is None or (work.fault and reply.no_vote):
            return reply.no_vote or unreadable(f"it holds no {self.noun}", is_unsure=False)
        left_out = left_out_of(reply, work.text, self.harmless_tags, with_steps=self.has_steps)
        return Reading(work, quote=work.text, read_by="structure", reservation=left_out) if work.is_closed else CUT_OFF

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Work]] | None:
        # Work must be plain in at least half of the replies that may be votes.
        holding = [reply for reply in replies if reply.may_hold_work]
        if task.options_given or not holding or _are_outnumbered(holding, replies):
            return None
        holding = [reply for reply in holding if self.is_plain_in(reply, task)]
        if not holding or _are_outnumbered(holding, replies):
            return None
        found = {reply: self._read(reply, task) for reply in dict.fromkeys(replies)}
        works = [(work, reply) for reply in holding if (work := found[reply].value)]
        if not works or 2 * sum(_only_illustrates(work, reply, task) for work, reply in works) > len(works):
            return None
        return self.settled([found[reply] for reply in replies], task)

    def key(self, work: Work) -> Any:
        return work.key

    def show(self, work: Work) -> Any:
        return work.text

    def similarity(self, one: Work, other: Work) -> float:
        return overlap(one.features, other.features)

    def common_text(self, work: Work, task: Task) -> str:
        return work.text

    def unseconded(self, winners: Sequence[tuple[Work, Reply]], quotes: Sequence[str | None], shown: int) -> str | None:
        """Other work in the reply that is handed over, or in two of the others."""
        offered = [work.other_way for work, _ in winners]
        counts = Counter(" ".join(each.split()) for each in offered if each)
        lone = [each for each in offered if each and counts[" ".join(each.split())] == 1]
        if offered[shown] in lone:
            return offered[shown]
        return lone[0] if len(lone) > 1 else None


def without_the_faulty(readings: Sequence[Reading[Work]]) -> list[Reading[Work]]:
    """Work with a fault is no vote beside work with none. Where all of it has one, moot may be what is wrong."""
    any_is_sound = any(each.value and not each.value.fault for each in readings)

    def judged(reading: Reading[Work]) -> Reading[Work]:
        if reading.value is None or reading.value.fault is None:
            return reading
        fault = reading.value.fault
        return unreadable(fault, is_unsure=False) if any_is_sound else replace(reading, fault=fault)

    return list(map(judged, readings))


def _only_illustrates(work: Work, reply: Reply, task: Task) -> bool:
    """Whether the reply's answer lies in its prose, and the work only shows it or works it out."""
    is_nearly_all = len(work.text) + len("```language\n\n```") >= _SHARE_OF_A_BARE_REPLY * len(text_of(reply))
    request = f"{prose_around(task.text, None)[:500]}\n{task.question}"
    if task.entry_point or task.sql_schema or _ASKS_FOR_NEW_WORK.search(request):
        return False
    if task.wants_literal and (reply.marked or _ASKS_FOR_A_RESULT.search(request)):
        return not _NAMES_WORK.search(task.question)
    is_closed = task.is_closed and not _IS_A_REQUEST.search(task.question)
    if task.options or is_closed or task.alternatives or _ASKS_FOR_WORDS.search(task.question):
        return not is_nearly_all
    prose = re.sub(r"`[^`]*`|(?m:^\W*\d+\.)", "", prose_around(text_of(reply), work.text))
    return bool(task.wants and not _NAMES_WORK.search(task.question) and re.search(r"\d", prose))


def _are_outnumbered(some: Sequence[Reply], replies: Sequence[Reply]) -> bool:
    among = set(some)
    return len(some) < len([reply for reply in replies if not reply.no_vote and reply not in among])
