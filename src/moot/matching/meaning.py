"""Compare two readings by meaning: rules first, then whichever models the caller allows."""

import re
from dataclasses import dataclass, field

from moot.errors import ChatError
from moot.matching import by_chat, by_entailment, conflicts, worded
from moot.matching.gist import Gist, gist_of
from moot.matching.relation import Relation
from moot.matching.typed import same_value
from moot.reading.replies import WORDED, Reading
from moot.reading.statement import Statement
from moot.reading.task import Task
from moot.reading.value import Value
from moot.reading.words import ENGLISH, UNSPACED
from moot.types.protocols import Chat, Entailer, ExpressionComparer

MAX_MODEL_PAIRS = 300
_OPEN = (Relation.UNSURE, Relation.DOUBTFUL)
_MATHS = ("expression", "number")


@dataclass
class MeaningMatcher:
    """Compares the readings of one panel, and keeps count of the pairs that nothing could settle."""

    task: Task
    entailer: Entailer | None = None
    symbolic: ExpressionComparer | None = None
    chat: Chat | None = None
    chat_pairs: int = 0
    chat_error: str | None = None
    model_pairs: int = 0
    unsettled: int = 0
    _gists: dict[Statement, Gist | None] = field(default_factory=dict)
    _statements: dict[Value, Statement] = field(default_factory=dict)

    def __call__(self, one: Reading, other: Reading) -> Relation:
        assert one.value is not None
        assert other.value is not None
        if one.value.kind in WORDED or other.value.kind in WORDED:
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
        self.unsettled += relation is Relation.UNSURE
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

    def _compare_words(self, one: Reading, other: Reading) -> Relation:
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
        if self.chat is None or self.chat_error or self.chat_pairs >= by_chat.MAX_PAIRS or too_long:
            return None
        try:
            same = by_chat.are_same(one, other, self.chat)
        except ChatError as error:
            self.chat_error = str(error)
            return None
        self.chat_pairs += 1
        return Relation.SAME if same else Relation.APART

    def _statement(self, reading: Reading) -> Statement | None:
        value = reading.value
        if reading.statement or value is None or value.kind in ("structured", "yes_no", "choice"):
            return reading.statement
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
