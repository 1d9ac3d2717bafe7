"""The plain kinds: figures, yes or no, literals and text.

They share one reader and one comparison, since one panel may mix them: "4", "4 boxes" and "It is four."
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from moot.kinds.base import Comparer, Kind, Models, Part, Relation
from moot.kinds.prose.gist import is_a_name
from moot.kinds.prose.unseconded import remark_on_data, unseconded_claim, unseconded_detail
from moot.kinds.record.parts import split_records
from moot.kinds.values.comparing import MeaningComparer, is_typed
from moot.kinds.values.figure_choice import gives_an_amount, share_a_numbered_term
from moot.kinds.values.polarity import said_outright
from moot.kinds.values.qualifiers import qualifier_in_doubt
from moot.kinds.values.reading import read_value, read_words, voted
from moot.kinds.values.stated import Stated
from moot.kinds.values.working import with_doubts_of_results
from moot.kinds.values.yes_no import placed_by_model
from moot.reading.reply import Reading, Reply, part_of, unreadable
from moot.reading.task import Task, Wanted
from moot.text.value import AMOUNTS, Value, is_year

_WANTED_BY_TYPE = {"number": "amount", "quantity": "amount"} | {
    name: name for name in ("date", "time", "version", "identifier", "yes_no")
}


class PlainKind(Kind[Stated]):
    """What the plain kinds share: all but how to read."""

    def key(self, stated: Stated) -> Hashable:
        value, words = stated.value, stated.statement.reply if stated.statement else ""
        key = value.key.as_integer_ratio() if type(value.key) is Fraction else value.key  # Fractions hash slowly.
        return value.kind, words if stated.is_words else key, value.unit, value.noun, value.qualifier, words

    def show(self, stated: Stated) -> Any:
        return stated.value.shown

    def compare(self, one: Stated, other: Stated) -> Relation:
        return MeaningComparer([one, other], Task(), Models()).compare(one, other)

    def comparer(self, values: Sequence[Stated], task: Task, models: Models) -> Comparer[Stated]:
        return MeaningComparer(values, task, models)

    def label(self, stated: Stated) -> str:
        return stated.value.kind

    def count_options(self, values: Sequence[Stated], task: Task) -> int:
        mostly_yes_or_no = 2 * sum(stated.value.kind == "yes_no" for stated in values) > len(values)
        return 2 if mostly_yes_or_no else 0

    def own_words(self, stated: Stated) -> frozenset[str] | None:
        return stated.statement.affirmed if stated.statement and stated.is_words else None

    def vagueness(self, stated: Stated) -> int:
        return {"prose": 3, "phrase": 2}.get(stated.value.kind, 0 if stated.value.unit else 1)

    def unseconded(
        self, winners: Sequence[tuple[Stated, Reply]], quotes: Sequence[str | None], shown: int
    ) -> str | None:
        """A figure or a name is the whole answer, whatever explains it. Advice or a diagnosis is not."""
        stated = winners[shown][0]
        if stated.value.kind == "structured":
            remarks = (remark_on_data(reply) for _, reply in winners if reply.data is not None)
            return next(filter(None, remarks), None)
        if not stated.is_words:
            return None if stated.value.kind == "yes_no" else qualifier_in_doubt(winners, quotes)
        replies = [part_of(reply, reply.answer if reply.data else reply.text) for _, reply in winners]
        names = [each.statement for each, _ in winners if each.statement and is_a_name(each.statement)]
        if any(not name.text.islower() for name in names):
            return None
        answers = [str(each.value.shown) for each, _ in winners]
        return unseconded_detail(replies, answers) or (None if names else unseconded_claim(replies, answers, shown))

    def split(self, values: Mapping[int, Stated], align_by: Mapping[str, str]) -> list[Part]:
        return split_records({seat: stated.value.shown for seat, stated in values.items()}, align_by)


class AnyValue(PlainKind):
    """What `auto` comes to when no other kind fits: each reply is read as the value or the words that it holds."""

    name = "auto"

    def read(self, reply: Reply, task: Task) -> Reading[Stated] | None:
        return read_value(reply, task)

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Stated]]:
        """The replies inform each other: beside "408", "The product is 408." is a number too."""
        readings = super().read_all(replies, task, models)
        if like := _type_of_the_rest(_values_of(readings), task):
            readings = [
                read_value(reply, task, like) if reading.value and _may_change(reading.value, like) else reading
                for reply, reading in zip(replies, readings, strict=True)
            ]
        if models.entailer and "yes_no" in (task.wants, like):
            readings = placed_by_model(readings, replies, task, models.entailer)
        if is_typed(_values_of(readings)) and like != "identifier":
            stray = unreadable("no single answer of the panel's type can be read from it")
            readings = [stray if each.value and each.value.value.kind == "prose" else each for each in readings]
        return with_doubts_of_results(readings)

    def name_for(self, values: Sequence[Stated]) -> str:
        counts = Counter("text" if stated.is_words else stated.value.kind for stated in values)
        return max(sorted(counts), key=counts.__getitem__, default="text")


@dataclass(frozen=True)
class TypedValue(PlainKind):
    """One type of value, named by the user. A reply that holds none is no vote."""

    name: str
    types: tuple[str, ...]
    wanted: Wanted | None = None

    def read(self, reply: Reply, task: Task) -> Reading[Stated]:
        return self.read_all([reply], task, Models())[0]

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Stated]]:
        task = task.asking_for(self.wanted) if self.wanted else task
        readings = [read_value(reply, task) for reply in replies]
        if models.entailer and self.name == "yes_no":
            readings = placed_by_model(readings, replies, task, models.entailer)
        return with_doubts_of_results(list(map(self._of_this_type, readings)))

    def _of_this_type(self, reading: Reading[Stated]) -> Reading[Stated]:
        if reading.value is None:
            return reading
        value = reading.value.value
        if value.kind in self.types or (self.name == "date" and is_year(value)):
            return reading
        if self.name == "identifier" and isinstance(value.shown, str) and " " not in value.shown:
            return voted(Value("identifier", value.shown.casefold(), value.shown))
        return unreadable(f"no {self.name} can be read from it")


class Text(PlainKind):
    """Words, compared by meaning. Nothing in them is taken for a typed value."""

    name = "text"

    def read(self, reply: Reply, task: Task) -> Reading[Stated] | None:
        return read_words(part_of(reply, reply.answer), task, None, reply)


PLAIN_KINDS = (
    TypedValue("yes_no", ("yes_no",), "yes_no"),
    TypedValue("number", AMOUNTS, "amount"),
    TypedValue("quantity", AMOUNTS, "amount"),
    TypedValue("date", ("date",), "date"),
    TypedValue("time", ("time",), "time"),
    TypedValue("version", ("version",), "version"),
    TypedValue("identifier", ("identifier",), "identifier"),
    TypedValue("expression", ("expression", "number")),
    TypedValue("structured", ("structured", "number", "yes_no")),
    Text(),
)


def _values_of(readings: Sequence[Reading[Stated]]) -> list[Stated]:
    return [reading.value for reading in readings if reading.value]


def _type_of_the_rest(values: Sequence[Stated], task: Task) -> str | None:
    """The type to look for in replies that were read as words, going by the others."""
    types = Counter(stated.value.kind for stated in values)
    if types["version"]:
        return "version"
    if not (types["phrase"] or types["prose"]):
        return None
    if wanted := Counter(_WANTED_BY_TYPE[name] for name in types.elements() if name in _WANTED_BY_TYPE):
        return max(sorted(wanted), key=wanted.__getitem__)
    statements = [stated.statement for stated in values if stated.statement]
    if task.is_closed and any(said_outright(each.reply[:200]) is not None for each in statements):
        return "yes_no"
    if task.is_open or task.wants_a_name:
        return None
    if share_a_numbered_term(statements):
        return None
    return "amount" if 3 * sum(map(gives_an_amount, statements)) > 2 * len(statements) else None


def _may_change(stated: Stated, like: str) -> bool:
    return stated.is_words or (like == "version" and stated.value.kind == "number")
