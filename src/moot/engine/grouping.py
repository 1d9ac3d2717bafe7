"""Read a panel's replies as one kind of answer, and cluster them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moot.engine.chat_reading import read_by_chat
from moot.engine.reviews import heard_by_chat, heard_out, verdicts_of
from moot.errors import ChatError, InputError
from moot.kinds.base import Comparer, Kind, Models, Relation
from moot.kinds.points.base import PointKind
from moot.kinds.registry import Registry, inferable
from moot.reading.own_reader import apply_reader, under_key
from moot.reading.reply import Reading, Reply, parse_reply, unreadable
from moot.reading.task import Task
from moot.tally.clustering import cluster_values
from moot.tally.gates import gate_options
from moot.tally.grouping import Grouped
from moot.types.panel import Answer, RecordedPanel
from moot.types.protocols import Matcher, Reader
from moot.types.reasons import Reason
from moot.types.vocabulary import VERBATIM_MATCHES, Match


@dataclass(frozen=True)
class Matching:
    """How replies are read and compared. Models are called only where rules cannot tell."""

    match: Match = "meaning"
    reader: Reader | None = None
    matcher: Matcher | None = None
    models: Models = field(default_factory=Models)
    kinds: Registry = field(default_factory=Registry)

    @property
    def allowed_models(self) -> Models:
        return self.models if self.match == "meaning" else Models(symbolic=self.models.symbolic)

    def candidates(self, panel: RecordedPanel) -> Sequence[Kind[Any]]:
        """The kind that the panel names, or else those that it may turn out to be."""
        if (name := panel.named_kind) is None:
            return inferable(self.match)
        kind = self.kinds.find(name)
        for setting, implied in (("scale", "rating"), ("by_field", "record")):
            if getattr(panel, setting) and kind.name != implied:
                raise InputError(f"goes with the kind {implied}, not with {kind.name}", field=setting)
        return [kind]


def group(panel: RecordedPanel, matching: Matching) -> Grouped:
    """The seats that were asked, read and clustered."""
    answers = [answer for answer in panel.answers if answer.was_asked]
    if not answers:
        raise InputError("no seat was asked", field="answers")
    task = Task(
        panel.task, gate_options(panel), tools=panel.tools, sql_schema=panel.sql_schema, entry_point=panel.entry_point
    )
    outputs = [None if answer.status else _vote_in(answer, panel.vote_key, matching.reader) for answer in answers]
    replies = _parse_each(outputs, task)
    kind, readings = _read(replies, task, matching.candidates(panel), matching.allowed_models)
    by_chat, notes = None, []
    try:
        if chat := matching.allowed_models.chat:
            by_chat = read_by_chat(kind, replies, readings, task, chat)
    except ChatError as error:
        notes.append(Reason("chat_failed", f"Doubtful replies were left to the offline reading, because {error}."))
    readings = by_chat or readings
    if (
        panel.judges_verdicts
        and matching.match not in VERBATIM_MATCHES
        and (verdicts := verdicts_of(panel, kind, task))
    ):
        readings = heard_out(replies, readings, verdicts, kind, matching.allowed_models)
        try:
            heard = heard_by_chat(replies, readings, verdicts, kind, chat) if chat else None
            by_chat, readings = heard or by_chat, heard or readings
        except ChatError as error:
            notes.append(Reason("chat_failed", f"Approvals were heard only offline, because {error}."))
    if panel.options and panel.named_kind not in (None, "choice") and not kind.needs_every_seat:
        readings = _among_the_options(readings, panel.options, kind, task)
    for seat, answer in enumerate(answers):
        if answer.status:
            reason = answer.error or f"it was {answer.status.replace('_', ' ')}"
            readings[seat] = Reading(status=answer.status, reason=reason)
        elif matching.reader and outputs[seat] is None and answer.output not in (None, ""):
            readings[seat] = unreadable("the reader found no answer in it")

    votes = {seat: reading.value for seat, reading in enumerate(readings) if reading.value is not None}
    values = list(votes.values())
    comparer = _comparer(kind, values, task, matching)
    clusters = cluster_values(votes, kind, comparer)
    used_chat = by_chat is not None or comparer.used_chat
    options = kind.count_options(values, task)
    return Grouped(
        answers,
        replies,
        readings,
        clusters,
        kind,
        task,
        comparer,
        options,
        matching.match,
        notes + comparer.notes,
        used_chat,
        joined=kind.join(votes, task, matching.allowed_models) if isinstance(kind, PointKind) else (),
    )


def _vote_in(answer: Answer, vote_key: str | None, reader: Reader | None) -> Any:
    if reader:
        return apply_reader(reader, answer.output, answer.agent_id)
    return under_key(answer.output, vote_key) if vote_key else answer.output


def _parse_each(outputs: Sequence[Any], task: Task) -> list[Reply]:
    """Equal texts share one `Reply`, and so are read once."""
    texts = {text: parse_reply(text, task) for text in {output for output in outputs if isinstance(output, str)}}
    return [texts[output] if isinstance(output, str) else parse_reply(output, task) for output in outputs]


def _read(
    replies: Sequence[Reply], task: Task, kinds: Sequence[Kind[Any]], models: Models
) -> tuple[Kind[Any], list[Reading[Any]]]:
    """By the first kind that the panel fits. The last is taken whether it fits or not."""
    *tried, last = kinds
    for kind in tried:
        if (readings := kind.infer(replies, task, models)) is not None:
            return kind, readings
    return last, last.read_all(replies, task, models)


def _among_the_options(
    readings: Sequence[Reading[Any]], options: Sequence[str], kind: Kind[Any], task: Task
) -> list[Reading[Any]]:
    """Under any kind, an answer that is not among the options is no vote."""
    offered = [kind.read_all([parse_reply(option, task)], task, Models())[0].value for option in options]
    if None in offered:
        raise InputError(f"{options[offered.index(None)][:60]!r} is no {kind.name}", field="options")

    def is_offered(value: Any) -> bool:
        return any(kind.key(value) == kind.key(each) or kind.compare(value, each) is Relation.SAME for each in offered)

    stray = unreadable("it is not one of the options")
    return [each if each.value is None or is_offered(each.value) else stray for each in readings]


def _comparer(kind: Kind[Any], values: Sequence[Any], task: Task, matching: Matching) -> Comparer[Any]:
    if (matcher := matching.matcher) is None:
        return kind.comparer(values, task, matching.allowed_models)

    def compare(one: Any, other: Any) -> Relation:
        first, second = kind.show(one), kind.show(other)
        try:
            same = matcher(first, second) and matcher(second, first)
        except Exception as error:
            raise InputError(f"the matcher failed: {type(error).__name__}: {error}") from error
        return Relation.SAME if same else Relation.APART

    return Comparer(compare)
