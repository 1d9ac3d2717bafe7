"""Compare two stated values by meaning: rules first, then whichever models the caller allows."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations

from moot.errors import ChatError
from moot.kinds.base import Comparer, Models, Relation
from moot.kinds.prose import agreement, by_chat, conflicts, worded
from moot.kinds.prose.statement import FILLER, Statement
from moot.kinds.values import frames
from moot.kinds.values.stated import Stated
from moot.reading.task import Task
from moot.text import english
from moot.text.value import Value, handles_among, same_value
from moot.text.words import ENGLISH, UNSPACED, stem
from moot.types.reasons import Reason

MAX_MODEL_PAIRS = 300
MOST_VALUES_BATCHED = 25
"""Up to this many distinct values, every pair that needs the model is sent to it at once."""
_RIVAL_CHANCE = 0.2
"""From here on, a reply's second likeliest sentence may be its real answer."""
_MOST_OTHER_SENTENCES = 3
_BARE_TYPES = ("yes_no", "number", "structured", "identifier", "expression", "version")
_MATHS = {"expression", "number"}
_FOREIGN = re.compile(rf"[{UNSPACED}\u0370-\u0dff\uac00-\ud7af]{{2}}")
_UNSETTLED = Reason(
    "unsettled_matches",
    "Some answers could not be compared by meaning and were kept apart, so agreement may be higher.",
)
Pair = tuple[Statement, Statement]


def is_typed(values: Sequence[Stated]) -> bool:
    """Whether most votes are values rather than words."""
    return 2 * sum(stated.is_words for stated in values) < len(values)


def in_english(*statements: Statement) -> bool:
    """The entailment model knows only English, and guesses wildly elsewhere."""
    return statements[0].task.language is ENGLISH and not any(_FOREIGN.search(each.text[:200]) for each in statements)


class MeaningComparer(Comparer[Stated]):
    """Compares the values of one panel, and notes what nothing could settle."""

    def __init__(self, values: Sequence[Stated], task: Task, models: Models) -> None:
        keys_decide = not models.symbolic and all(map(_is_bare, values))
        super().__init__(self._compare, keys_decide, handles=self._handles)
        self._values, self._task, self._models = values, task, models
        self._is_typed = is_typed(values)
        self._chances: dict[frozenset[str], float] | None = None
        self._batched: dict[frozenset[str], float] = {}
        """Those of `_chances` that are known whatever the order of the comparisons."""
        self._chat_pairs = self._symbolic_pairs = 0
        self._statement_of = cache(lambda shown: Statement(shown, task))

    def _handles(self, stated: Stated) -> Iterable[Hashable]:
        statement = stated.statement
        if statement is None or not stated.is_words:
            return self._handles_of_value(stated.value)
        of_figures = (handle for value in statement.new_figures for handle in self._handles_of_value(value))
        return [stated.value.key, *(statement.affirmed - self._task.stems), *of_figures]

    @cached_property
    def _handles_of_value(self) -> Callable[[Value], list[Hashable]]:
        return handles_among([stated.value for stated in self._values])

    def _compare(self, one: Stated, other: Stated) -> Relation:
        found = self._by_rules(one, other)
        relation = found if isinstance(found, Relation) else self._by_models(*found)
        if relation is Relation.SAME and one.is_words and other.is_words:
            relation = self._on_the_rest(one, other)
        if relation is Relation.UNSURE and _UNSETTLED not in self.notes:
            self.notes.insert(0, _UNSETTLED)
        return Relation.APART if relation is Relation.UNSURE else relation

    def _by_rules(self, one: Stated, other: Stated) -> Relation | Pair:
        """The relation; or where rules cannot tell, the two statements that a model is to compare."""
        if one.is_words or other.is_words:
            return self._words_by_rules(one, other)
        if same_value(one.value, other.value):
            return self._other_things_counted(one, other) or _same_figure_by_rules(one.statement, other.statement)
        if pair := self._sign_against_words(one, other) or self._sign_against_words(other, one):
            return pair
        return self._symbolically(one, other)

    def _words_by_rules(self, one: Stated, other: Stated) -> Relation | Pair:
        first, second = self._statement(one), self._statement(other)
        if first is None or second is None:
            return Relation.APART
        if _is_string_literal(first) and _is_string_literal(second) and first.text[1:-1] != second.text[1:-1]:
            return Relation.CONFLICT
        first, second = map(self._statement_of, own) if (own := frames.own_clauses(first, second)) else (first, second)
        relation = worded.compare_by_rules(first, second)
        if relation is not Relation.UNSURE:
            return relation
        # A few stray words among values are not worth loading a model for. An identifier may have a name, as CO2 has.
        is_stray = self._is_typed and "identifier" not in (one.value.kind, other.value.kind)
        return Relation.APART if is_stray else (first, second)

    def _other_things_counted(self, one: Stated, other: Stated) -> Pair | None:
        """60 calls may not be 60 tokens, where the question does not say what to count."""
        first, second = one.value, other.value
        nouns = {stem(value.noun) for value in (first, second) if value.noun.isalpha()}
        if len(nouns) < 2 or self._task.wants or nouns & self._task.stems:
            return None
        return self._statement_of(f"{first.shown} {first.noun}"), self._statement_of(f"{second.shown} {second.noun}")

    def _sign_against_words(self, signed: Stated, said: Stated) -> Pair | None:
        """ "-12%" may be what "It fell 12%" says."""
        value = signed.value
        if not (isinstance(value.key, Fraction) and value.key < 0 and said.statement and _own_words(said.statement)):
            return None
        if not same_value(value._replace(key=-value.key), said.value):
            return None
        return self._statement_of(f"It is down by {value.shown.lstrip('-')}"), said.statement

    def _symbolically(self, one: Stated, other: Stated) -> Relation:
        first, second, symbolic = one.value, other.value, self._models.symbolic
        types = {first.kind, second.kind}
        is_plain = not (first.qualifier or second.qualifier or first.unit or second.unit)
        if not (symbolic and is_plain and "expression" in types and types <= _MATHS):
            return Relation.CONFLICT
        self._symbolic_pairs += 1
        equal = symbolic(first.shown, second.shown) if self._symbolic_pairs <= MAX_MODEL_PAIRS else None
        return {True: Relation.SAME, False: Relation.CONFLICT, None: Relation.UNSURE}[equal]

    def _by_models(self, one: Statement, other: Statement) -> Relation:
        chance = self._chance(one, other)
        if chance is None:
            return self._by_chat(one, other) or Relation.UNSURE
        if chance >= agreement.SAME or (chance >= agreement.NEARLY_SAME and self._have_a_witness(one, other)):
            return Relation.SAME
        if chance <= agreement.CONFLICTING:
            return Relation.CONFLICT
        return self._by_chat(one, other) or Relation.APART

    def _have_a_witness(self, one: Statement, other: Statement) -> bool:
        """Whether a third answer plainly agrees with both. That settles only a pair that nearly agrees by itself."""
        sure = [texts for texts, chance in self._batched.items() if chance >= agreement.PLAINLY_SAME]
        first, second = ({text for texts in sure if each.text in texts for text in texts} for each in (one, other))
        return bool(first & second)

    def _on_the_rest(self, one: Stated, other: Stated) -> Relation:
        """Two replies may share a lead-in or a closing line, and differ in the sentence that matters."""
        first, second = frames.other_sentences(one, other), frames.other_sentences(other, one)
        if not (first and second):
            return Relation.SAME
        if one.value.key == other.value.key and max(len(first), len(second)) <= _MOST_OTHER_SENTENCES:
            pairs = [(self._statement_of(a), self._statement_of(b)) for _, a in first for _, b in second]
            if any(worded.differ_in_a_detail(*pair) for pair in pairs):
                return Relation.CONFLICT
        (chance, rival), (other_chance, other_rival) = first[0], second[0]
        may_be_frame = frames.may_be_a_frame(one, other)
        were_read = any(
            each.statement and text in each.statement.text for each, text in ((one, rival), (other, other_rival))
        )
        if (were_read or min(chance, other_chance) < _RIVAL_CHANCE) and not may_be_frame:
            return Relation.SAME
        agreeing = self._chance(self._statement_of(rival), self._statement_of(other_rival))
        if agreeing is None:
            return Relation.UNSURE
        enough = agreement.SAME if may_be_frame else agreement.CONFLICTING
        return Relation.SAME if agreeing > enough else Relation.APART

    def _chance(self, one: Statement, other: Statement) -> float | None:
        """None where the model may not be asked."""
        if self._chances is None:
            self._chances = {}
            distinct = list(
                {(each.value, each.statement and each.statement.text): each for each in self._hashable()}.values()
            )
            found = (
                (self._by_rules(*pair) for pair in combinations(distinct, 2))
                if len(distinct) <= MOST_VALUES_BATCHED
                else ()
            )
            self._ask(pair for pair in found if not isinstance(pair, Relation))
            self._batched = dict(self._chances)
        self._ask([(one, other)])
        return self._chances.get(frozenset((one.text, other.text)))

    def _hashable(self) -> Iterable[Stated]:
        return (stated for stated in self._values if isinstance(stated.value.shown, str))

    def _ask(self, pairs: Iterable[Pair]) -> None:
        assert self._chances is not None
        if self._models.entailer is None or len(self._chances) >= MAX_MODEL_PAIRS:
            return
        by_texts = {frozenset((one.text, other.text)): (one, other) for one, other in pairs}
        new = {texts: pair for texts, pair in by_texts.items() if texts not in self._chances and _fits_the_model(*pair)}
        self._chances.update(
            zip(new, agreement.chances_of_agreeing(list(new.values()), self._models.entailer), strict=True)
        )

    def _by_chat(self, one: Statement, other: Statement) -> Relation | None:
        chat, too_long = self._models.chat, max(len(one.text), len(other.text)) > by_chat.MAX_CHARS
        if chat is None or self._chat_pairs >= by_chat.MAX_PAIRS or too_long:
            return None
        try:
            same = by_chat.are_same(one, other, chat)
        except ChatError as error:
            self.notes.append(Reason("chat_failed", f"Hard matches were left to the offline result, because {error}."))
            self._models = self._models._replace(chat=None)
            return None
        self._chat_pairs += 1
        self.used_chat = True
        return Relation.SAME if same else Relation.APART

    def _statement(self, stated: Stated) -> Statement | None:
        if stated.statement or stated.value.kind in ("structured", "yes_no"):
            return stated.statement
        return self._statement_of(stated.value.shown)


def _same_figure_by_rules(one: Statement | None, other: Statement | None) -> Relation | Pair:
    """A figure with words of its own, such as a direction or a payer, is the same only if those words are."""
    if one is None or other is None:
        return Relation.SAME
    if conflicts.points_the_other_way(one, other):
        return Relation.CONFLICT
    first, second = _own_words(one), _own_words(other)
    return (one, other) if first and second and first != second else Relation.SAME


def _own_words(statement: Statement) -> list[str]:
    """Those around a figure that the question does not hold. A calculation has none."""
    if "=" in statement.text:
        return []
    if basis := conflicts.tax_basis(statement.text):
        return [basis]
    words = [token.stem for token in statement.tokens if token.role == "word"]
    # In "Is it over or under?", the question's own words are the answers.
    given = statement.task.asked.difference(*map(statement.task.content_of, statement.task.alternatives))
    own = [word for word in words if word not in given and word not in FILLER]
    parties = [token.stem for token in statement.tokens if token.stem in english.PARTIES]
    return [*own, *parties] if own or len(set(parties)) > 1 else []


def _fits_the_model(one: Statement, other: Statement) -> bool:
    """Past the model's window, a difference between two texts that open alike would go unseen."""
    limit = agreement.MAX_ANSWER_CHARS
    return in_english(one, other) and (one.text[:limit] != other.text[:limit] or one.text == other.text)


def _is_bare(stated: Stated) -> bool:
    return stated.value.kind in _BARE_TYPES and not (stated.statement or stated.value.unit or stated.value.noun)


def _is_string_literal(statement: Statement) -> bool:
    return bool(re.fullmatch(r"""(['"])\S+\1""", statement.text))
