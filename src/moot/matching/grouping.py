"""Read a panel's replies and group them, under the chosen way of matching."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from moot.errors import InputError
from moot.matching import literal
from moot.matching.clusters import Compare, by_content, cluster, identity
from moot.matching.meaning import MeaningMatcher
from moot.matching.relation import Relation
from moot.reading.own_reader import apply_reader, under_key
from moot.reading.ratings import Scale, read_rating, scale_of
from moot.reading.replies import Reading, is_typed, read_panel, read_reply
from moot.reading.task import Task
from moot.types.panel import Answer, RecordedPanel
from moot.types.protocols import Chat, Entailer, ExpressionComparer, Matcher, Reader
from moot.types.vocabulary import Engine, Match


@dataclass(frozen=True, slots=True)
class Matching:
    """How replies are read and compared. Models are passed in, and called only where rules cannot tell."""

    match: Match = "meaning"
    reader: Reader | None = None
    matcher: Matcher | None = None
    entailer: Entailer | None = None
    symbolic: ExpressionComparer | None = None
    chat: Chat | None = None


@dataclass(frozen=True, slots=True)
class Grouped:
    """A panel once read: who said what, and who stands with whom."""

    answers: Sequence[Answer]
    readings: Sequence[Reading]
    clusters: Sequence[Sequence[int]]
    """Indexes into `answers`."""
    options: int
    """How many answers were possible, or 0 where they were open."""
    match: Match
    task: Task | None
    """None where replies are taken whole."""
    compare: Compare
    notes: Sequence[str] = ()
    """What kept the comparison from being complete."""
    engine: Engine = "deterministic"
    scale: Scale | None = None
    """Where the answers are ratings."""
    whole: "Grouped | None" = None
    """Where this is one field, the vote on the whole records."""

    def read(self, answer: Any) -> Reading:
        """An answer from outside the panel, read as the panel's were."""
        if self.task is None:
            return literal.read_whole(answer, self.match)
        return read_reply(answer, self.task) if self.scale is None else read_rating(answer, self.task, self.scale)

    def clusters_matching(self, answer: Any) -> list[int] | None:
        """The clusters that say the same as an answer from outside the panel; None if it is no answer itself."""
        outside = self.read(answer)
        if outside.value is None:
            return None

        def agrees(members: Sequence[int]) -> bool:
            distinct = {id(reading): reading for reading in map(self.readings.__getitem__, members)}.values()
            sample = (
                distinct
                if len(distinct) <= 3
                else sorted(distinct, key=lambda reading: by_content(identity(reading)))[:3]
            )
            return any(self.compare(reading, outside) is Relation.SAME for reading in sample)

        return [number for number, members in enumerate(self.clusters) if agrees(members)]


def group(panel: RecordedPanel, matching: Matching) -> Grouped:
    answers = panel.answers
    outputs = [None if answer.status else _vote_in(answer, panel.vote_key, matching.reader) for answer in answers]
    task: Task | None
    scale = None
    if panel.scale:
        task = Task(panel.task, panel.options)
        scale = scale_of(task)
        readings = [read_rating(output, task, scale) for output in outputs]
    elif matching.match in ("exact", "overlap"):
        readings, task = [literal.read_whole(output, matching.match) for output in outputs], None
    else:
        readings, task = read_panel(outputs, panel.task, panel.options)
    for index, answer in enumerate(answers):
        if answer.status:
            readings[index] = Reading(answer.status, reason=answer.error or f"it was {answer.status.replace('_', ' ')}")
        elif matching.reader and outputs[index] is None and answer.output not in (None, ""):
            readings[index] = Reading("unreadable", reason="the reader found no answer in it")

    compare = _comparison(matching, task, typed=is_typed(readings))
    if matching.match == "overlap" and not (matching.matcher or panel.scale):
        clusters = literal.overlap_clusters(
            {i: literal.tokens_of(outputs[i]) for i, r in enumerate(readings) if r.value}
        )
    else:
        clusters = cluster(readings, compare, plain_values_differ=not (matching.matcher or matching.symbolic))
    notes: list[str] = []
    engine: Engine = "deterministic"
    if isinstance(compare, MeaningMatcher):
        if compare.unsettled and (matching.symbolic or not is_typed(readings)):
            notes.append(
                "Some answers could not be compared by meaning and were kept apart, so agreement may be higher."
            )
        if compare.chat_error:
            notes.append(f"Hard matches were left to the offline result, because {compare.chat_error}.")
        engine = "llm" if compare.chat_pairs else engine
    kinds = Counter(reading.value.kind for reading in readings if reading.value)
    options = len(task.options if task else panel.options) or 2 * (2 * kinds["yes_no"] > kinds.total())
    return Grouped(answers, readings, clusters, options, matching.match, task, compare, notes, engine, scale)


def _vote_in(answer: Answer, vote_key: str | None, reader: Reader | None) -> Any:
    if reader:
        return apply_reader(reader, answer.output, answer.agent_id)
    return under_key(answer.output, vote_key) if vote_key else answer.output


def _comparison(matching: Matching, task: Task | None, *, typed: bool) -> Compare:
    if matching.matcher:
        return _by_own_matcher(matching.matcher)
    if task is None:
        return literal.compare_by_overlap if matching.match == "overlap" else literal.compare_exactly
    entailer, chat = (matching.entailer, matching.chat) if matching.match == "meaning" and not typed else (None, None)
    return MeaningMatcher(task, entailer, matching.symbolic, chat)


def _by_own_matcher(matcher: Matcher) -> Compare:
    def compare(one: Reading, other: Reading) -> Relation:
        first, second = (reading.value.shown if reading.value else None for reading in (one, other))
        try:
            same = matcher(first, second) and matcher(second, first)
        except Exception as error:
            raise InputError(f"the matcher failed: {type(error).__name__}: {error}") from error
        return Relation.SAME if same else Relation.APART

    return compare
