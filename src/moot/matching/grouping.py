"""Read a panel's replies and group them, under the chosen way of matching."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from moot.errors import InputError
from moot.matching import literal
from moot.matching.clusters import Compare, cluster
from moot.matching.meaning import MeaningMatcher
from moot.matching.relation import Relation
from moot.reading.own_reader import apply_reader
from moot.reading.replies import Reading, is_typed, read_panel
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
    notes: Sequence[str] = ()
    """What kept the comparison from being complete."""
    engine: Engine = "deterministic"


def group(panel: RecordedPanel, matching: Matching) -> Grouped:
    answers = panel.answers
    outputs = [answer.output for answer in answers]
    if matching.reader:
        outputs = [apply_reader(matching.reader, answer.output, answer.agent_id) for answer in answers]
    whole = matching.match in ("exact", "overlap")
    if whole:
        readings, task = [literal.read_whole(output, matching.match) for output in outputs], None
    else:
        readings, task = read_panel(outputs, panel.task, panel.options)
    if matching.reader:
        not_found = Reading("unreadable", reason="the reader found no answer in it")
        readings = [
            not_found if output is None and answer.output not in (None, "") else reading
            for answer, output, reading in zip(answers, outputs, readings, strict=True)
        ]

    notes: list[str] = []
    engine: Engine = "deterministic"
    if matching.matcher:
        clusters = cluster(readings, _by_own_matcher(matching.matcher))
    elif matching.match == "overlap":
        clusters = literal.overlap_clusters(
            {i: literal.tokens_of(outputs[i]) for i, r in enumerate(readings) if r.value}
        )
    elif task is None:
        clusters = cluster(readings, lambda one, other: Relation.CONFLICT)
    else:
        use_model = matching.match == "meaning" and not is_typed(readings)
        entailer, chat = (matching.entailer, matching.chat) if use_model else (None, None)
        compare = MeaningMatcher(task, entailer, matching.symbolic, chat)
        clusters = cluster(readings, compare)
        if compare.unsettled and (matching.symbolic or not is_typed(readings)):
            notes.append(
                "Some answers could not be compared by meaning and were kept apart, so agreement may be higher."
            )
        if compare.chat_error:
            notes.append(f"Hard matches were left to the offline result, because {compare.chat_error}.")
        engine = "llm" if compare.chat_pairs else engine
    kinds = Counter(reading.value.kind for reading in readings if reading.value)
    options = len(task.options if task else panel.options) or 2 * (2 * kinds["yes_no"] > kinds.total())
    return Grouped(answers, readings, clusters, options, matching.match, notes, engine)


def _by_own_matcher(matcher: Matcher) -> Compare:
    def compare(one: Reading, other: Reading) -> Relation:
        first, second = (reading.value.shown if reading.value else None for reading in (one, other))
        try:
            same = matcher(first, second) and matcher(second, first)
        except Exception as error:
            raise InputError(f"the matcher failed: {type(error).__name__}: {error}") from error
        return Relation.SAME if same else Relation.APART

    return compare
