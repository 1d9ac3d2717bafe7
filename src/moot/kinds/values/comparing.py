"""Compare two stated values by meaning: rules first, then whichever models the caller allows."""

import re
from collections.abc import Sequence

from moot.errors import ChatError
from moot.kinds.base import Comparer, Models, Relation
from moot.kinds.prose import by_chat, by_entailment, conflicts, worded
from moot.kinds.prose.gist import Gist, gist_of
from moot.kinds.prose.statement import Statement
from moot.kinds.values.reading import Stated
from moot.reading.task import Task
from moot.text.value import Value, same_value
from moot.text.words import ENGLISH, UNSPACED
from moot.types.reasons import Reason

MAX_MODEL_PAIRS = 300
_OPEN = (Relation.UNSURE, Relation.DOUBTFUL)
_MATHS = ("expression", "number")


_BARE_TYPES = ("yes_no", "number", "structured", "identifier", "expression", "version")
_UNSETTLED = Reason(
    "unsettled_matches",
    "Some answers could not be compared by meaning and were kept apart, so agreement may be higher.",
)


def is_typed(values: Sequence[Stated]) -> bool:
    """Whether most votes are values rather than words."""
    return 2 * sum(stated.is_words for stated in values) < len(values)


def _is_bare(stated: Stated) -> bool:
    return stated.value.kind in _BARE_TYPES and not (stated.statement or stated.value.unit or stated.value.noun)


class MeaningComparer(Comparer[Stated]):
    """Compares the values of one panel, and notes what nothing could settle. A typed panel asks no language model."""

    def __init__(self, values: Sequence[Stated], task: Task, models: Models) -> None:
        super().__init__(self._compare, keys_decide=not models.symbolic and all(map(_is_bare, values)))
        typed = is_typed(values)
        self.task, self.symbolic = task, models.symbolic
        self.entailer, self.chat = (None, None) if typed else (models.entailer, models.chat)
        self._notes_unsettled = bool(models.symbolic) or not typed
        self.chat_pairs = self.model_pairs = 0
        self._gists: dict[Statement, Gist | None] = {}
        self._statements: dict[Value, Statement] = {}

    def _compare(self, one: Stated, other: Stated) -> Relation:
        if one.is_words or other.is_words:
            relation = self._compare_words(one, other)
        elif same_value(one.value, other.value):
            first, second = one.statement, other.statement
            opposed = (
                first
                and second
                and (conflicts.points_the_other_way(first, second) or worded.measure_different_things(first, second))
            )
            relation = Relation.CONFLICT if opposed else Relation.SAME
        else:
            relation = self._compare_symbolically(one.value, other.value)
        if relation is Relation.UNSURE and self._notes_unsettled and _UNSETTLED not in self.notes:
            self.notes.insert(0, _UNSETTLED)
        return Relation.APART if relation in _OPEN else relation

    def _may_ask_model(self) -> bool:
        self.model_pairs += 1
        return self.model_pairs <= MAX_MODEL_PAIRS

    def _compare_symbolically(self, one: Value, other: Value) -> Relation:
        kinds = (one.kind, other.kind)
        plain = not (one.qualifier or other.qualifier or one.unit or other.unit)
        if not (self.symbolic and plain and "expression" in kinds and set(kinds) <= set(_MATHS)):
            return Relation.CONFLICT
        equal = self.symbolic(one.shown, other.shown) if self._may_ask_model() else None
        return {True: Relation.SAME, False: Relation.CONFLICT, None: Relation.UNSURE}[equal]

    def _compare_words(self, one: Stated, other: Stated) -> Relation:
        first, second = self._statement(one), self._statement(other)
        if first is None or second is None:
            return Relation.APART
        if _is_string_literal(first) and _is_string_literal(second) and first.text[1:-1] != second.text[1:-1]:
            return Relation.CONFLICT
        whole = self.task.is_open and not (self._is_bare_name(first) or self._is_bare_name(second))
        gists = (None, None) if whole else (self._gist(first), self._gist(second))
        relation = worded.compare_whole(first, second) if whole else worded.compare_facts(first, second, *gists)
        if relation is Relation.UNSURE and self.entailer and _in_english(first, second) and self._may_ask_model():
            relation = by_entailment.compare_facts(first, second, *gists, self.entailer)
        return self._ask_chat(first, second) or relation if relation in _OPEN else relation

    def _ask_chat(self, one: Statement, other: Statement) -> Relation | None:
        too_long = max(len(one.text), len(other.text)) > by_chat.MAX_CHARS
        if self.chat is None or self.chat_pairs >= by_chat.MAX_PAIRS or too_long:
            return None
        try:
            same = by_chat.are_same(one, other, self.chat)
        except ChatError as error:
            self.notes.append(Reason("chat_failed", f"Hard matches were left to the offline result, because {error}."))
            self.chat = None
            return None
        self.chat_pairs += 1
        self.used_chat = True
        return Relation.SAME if same else Relation.APART

    def _statement(self, stated: Stated) -> Statement | None:
        value = stated.value
        if stated.statement or value.kind in ("structured", "yes_no"):
            return stated.statement
        return self._statements.setdefault(value, Statement(value.shown, self.task))

    def _gist(self, statement: Statement) -> Gist | None:
        if statement not in self._gists:
            self._gists[statement] = gist_of(statement)
        return self._gists[statement]

    def _is_bare_name(self, statement: Statement) -> bool:
        """With no task to go by, a lone name shows that the question was one of fact."""
        return not self.task.text and len(statement.phrases) == 1 and statement.phrases[0].is_name


def _is_string_literal(statement: Statement) -> bool:
    return bool(re.fullmatch(r"""(['"])\S+\1""", statement.text))


def _in_english(*statements: Statement) -> bool:
    """The entailment model knows only English, and guesses wildly elsewhere."""
    foreign = re.compile(rf"[{UNSPACED}\u0370-\u0dff\uac00-\ud7af]{{2}}")
    return statements[0].task.language is ENGLISH and not any(foreign.search(s.text[:200]) for s in statements)
