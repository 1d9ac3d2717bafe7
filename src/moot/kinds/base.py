"""What a kind of answer is. moot's own kinds and its users' are all made from these classes.

A kind reads a reply into a value of its own choosing, and says which values are the same. The three classes are the
three ways to combine votes: the heaviest cluster wins (`Kind`), each part is voted on (`SplitKind`), or all votes are
pooled (`PooledKind`).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeVar

from moot.reading.reply import Reading, Reply, unreadable
from moot.reading.task import Task
from moot.types.protocols import Chat, Embedder, Entailer, ExpressionComparer
from moot.types.reasons import Reason

T = TypeVar("T")
Path = tuple[str | int, ...]


def dotted(path: Path) -> str:
    """A path as results name it, such as `lines.0.price`. A dot in a key is escaped."""
    return ".".join(str(step).replace("\\", "\\\\").replace(".", "\\.") for step in path)


class Relation(Enum):
    """How two answers stand to each other. A kind's `compare` gives one.

    >>> moot.Relation.SAME.value
    'same'
    """

    SAME = "same"
    CONFLICT = "conflict"
    """They cannot both be the answer, so whatever matches both of them belongs with neither."""
    APART = "apart"
    """Not shown to be the same."""
    UNSURE = "unsure"
    """Rules cannot tell; a model may."""


class Models(NamedTuple):
    """The models that a kind may use. Each loads only when it is first called."""

    entailer: Entailer | None = None
    symbolic: ExpressionComparer | None = None
    chat: Chat | None = None
    embedder: Embedder | None = None


@dataclass
class Comparer(Generic[T]):
    """Compares the values of one panel."""

    compare: Callable[[T, T], Relation]
    keys_decide: bool = False
    """Whether values with different keys are known to differ, so that none need comparing."""
    first_member_decides: bool = False
    """Whether a value joins the first cluster whose first member it matches. The result then depends on order."""
    handles: Callable[[T], Iterable[Hashable]] | None = None
    """What a value can be looked up by, such as its words. In a large panel, those that share one are compared."""
    notes: list[Reason] = field(default_factory=list)
    """What kept the comparison from being complete."""
    used_chat: bool = False


class Part(NamedTuple):
    """One part of the answers, such as a field of a record, to be voted on alone. See `SplitKind`.

    Attributes:
        path: Its keys and indexes within the whole answer.
        kind: What compares and shows its values.
        values: By seat, the part as a value of `kind`. A seat that is not here casts no vote on it.
        left_out: The seats that did not give the part. Those that are in `values` too count as voting against it.
        options: How many values were possible, or 0 where they were open.

    >>> class Word(moot.Kind):
    ...     name = "word"
    ...     def read(self, reply, task):
    ...         return reply.answer
    >>> moot.Part(("city",), Word(), {0: "Oslo", 1: "Bergen"}).path
    ('city',)
    """

    path: Path
    kind: "Kind[Any]"
    values: Mapping[int, Any]
    left_out: frozenset[int] = frozenset()
    options: int = 0

    @property
    def topic(self) -> str:
        """Its path for any item of its lists, such as `lines.*.price`. A profile weighs agents by topic."""
        return dotted(tuple("*" if str(step).isdecimal() else step for step in self.path))


class Kind(ABC, Generic[T]):
    """A kind of answer whose heaviest cluster wins. Give it a `name` and a `read`; the rest is optional.

    Args:
        reply: One agent's reply. It is never empty, refused or cut off.
        task: What the agents were asked.
        value: What `read` gave for some reply.
        one: Such a value.
        other: Another.

    >>> class Hashtag(moot.Kind):
    ...     name = "hashtag"
    ...     def read(self, reply, task):
    ...         tags = [word.lower() for word in reply.answer.split() if word.startswith("#")]
    ...         return tags[0] if len(tags) == 1 else None
    >>> moot.score("Tag this post.", ["#Python", "I'd use #python here", "#rust"], kind=Hashtag()).value
    '#python'
    """

    name: str
    """What `kind` calls it, in settings and results."""
    version: int = 1
    """Raise it whenever the kind reads or compares differently. A certificate holds for one version only."""
    needs_every_seat = False
    """Whether any seat may swing the result, so that a vote never stops early."""
    has_many_right_answers = False
    """Whether different answers may all be right, as programs may. If so, near answers can decide a vote."""
    part_name = "field"
    """What reasons call a part of an answer."""
    reports_any_dispute = False
    """Whether a part is disputed as soon as one agent differs on it."""
    file_suffix = ".txt"
    """Of the file in which a command is given a candidate."""

    @abstractmethod
    def read(self, reply: Reply, task: Task) -> T | Reading[T] | None:
        """The reply's answer as a value, or None if it has none. Return a `Reading` to say why."""

    def key(self, value: T) -> Hashable:
        """The value's canonical form. Values with equal keys are the same answer."""
        return value

    def show(self, value: T) -> Any:
        """The value as JSON, for a result's `value`."""
        return value

    def compare(self, one: T, other: T) -> Relation:
        """How two values with different keys stand to each other. It must not depend on their order."""
        return Relation.CONFLICT

    def similarity(self, one: T, other: T) -> float:
        """How near two different values are, from 0 to 1. Clusters that tie are ordered by how central they are."""
        return 0.0

    @property
    def has_similarity(self) -> bool:
        """Whether `similarity` is overridden."""
        return type(self).similarity is not Kind.similarity

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[T]]:
        """One reading a reply. Override it where the replies of a panel inform each other."""
        readings = {reply: self._reading(reply, task) for reply in dict.fromkeys(replies)}
        return [readings[reply] for reply in replies]

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[T]] | None:
        """For the kinds that `auto` tries: the readings, if the panel is of this kind."""
        return None

    def comparer(self, values: Sequence[T], task: Task, models: Models) -> Comparer[T]:
        """What compares one panel's values. Override it where comparing takes the task or a model."""

        def compare(one: T, other: T) -> Relation:
            if not isinstance(relation := self.compare(one, other), Relation):
                raise TypeError(f"compare should give a moot.Relation, not {type(relation).__name__}")
            return relation

        return Comparer(compare, keys_decide=type(self).compare is Kind.compare)

    def name_for(self, values: Sequence[T]) -> str:
        """The `kind` of a result with these votes."""
        return self.name

    def label(self, value: T) -> str:
        """The `kind` of a ballot."""
        return self.name

    def count_options(self, values: Sequence[T], task: Task) -> int:
        """How many answers were possible, or 0 where they were open. Agreement among few options says less."""
        return 0

    def own_words(self, value: T) -> frozenset[str] | None:
        """The words of a value that its author phrased freely. None for one that any agent would write alike."""
        return None

    def common_text(self, value: T, task: Task) -> str:
        """A stretch of the reply that any agent with this value would write alike, and so is no sign of copying."""
        return ""

    def suffix(self, value: T) -> str:
        """`file_suffix`, where that depends on the value."""
        return self.file_suffix

    def vagueness(self, value: T) -> int:
        """Of the values in a cluster, the least vague is shown."""
        return 0

    def unseconded(self, winners: Sequence[tuple[T, Reply]], quotes: Sequence[str | None], shown: int) -> str | None:
        """A claim beyond the value that only one of the winners makes, if that should hold back an `accept`.

        `quotes` holds the words that each vote rests on. The reply of `winners[shown]` is the one that is handed over.
        """
        return None

    def split(self, values: Mapping[int, T], align_by: Mapping[str, str]) -> list[Part]:
        """The parts of the seats' values. The vote on each is reported, and for a `SplitKind` decides."""
        return []

    def _reading(self, reply: Reply, task: Task) -> Reading[T]:
        try:
            found = reply.no_vote or self.read(reply, task)
        except Exception as error:
            if is_built_in(self):
                raise
            return unreadable(f"{self.name} failed to read it: {type(error).__name__}: {error}"[:300])
        if found is None:
            return unreadable(f"no {self.name} can be read from it")
        return found if isinstance(found, Reading) else Reading(found)


def is_built_in(kind: Kind[Any]) -> bool:
    return type(kind).__module__.startswith("moot.")


class SplitKind(Kind[T]):
    """A kind whose answers are split into parts. Each part is voted on, and the winners are put together.

    Args:
        values: By seat, what `read` gave.
        align_by: The panel's setting of that name.
        winners: By path, each part's winner.

    >>> class Word(moot.Kind):
    ...     name = "word"
    ...     def read(self, reply, task):
    ...         return reply.answer
    >>> class FullName(moot.SplitKind):
    ...     name = "full_name"
    ...     def read(self, reply, task):
    ...         return tuple(reply.answer.partition(" ")[::2])
    ...     def split(self, values, align_by):
    ...         columns = ({seat: name[at] for seat, name in values.items()} for at in (0, 1))
    ...         return [moot.Part((at,), Word(), column) for at, column in enumerate(columns)]
    ...     def assemble(self, winners):
    ...         return " ".join(winners[path] for path in sorted(winners))
    >>> moot.score("Who signed?", ["Ann Lee", "Ann Li", "Anne Lee"], kind=FullName()).value
    'Ann Lee'
    """

    needs_every_seat = True
    part_name = "part"

    @abstractmethod
    def split(self, values: Mapping[int, T], align_by: Mapping[str, str]) -> list[Part]:
        """The parts of the seats' values. `align_by` is the panel's setting of that name."""

    @abstractmethod
    def assemble(self, winners: Mapping[Path, Any]) -> Any:
        """The whole answer as JSON, from each part's winner as it is shown. Parts that lost are not among them."""


class Pool(NamedTuple, Generic[T]):
    """The votes of a panel, pooled. See `PooledKind`.

    Attributes:
        value: The pooled answer, as a value of the kind.
        step: The distance, above 0, at which a vote half agrees with `value`. At twice that, it does not agree at all.
        reach: The distance up to which a vote supports `value`; by default, one step.
        options: How many steps the scale has, or 0 where it is open.
        estimate: `value` as a number, before any rounding.
        is_tie: Whether another value would do just as well.
        is_a_mean: Whether `value` holds even where as many votes lie far from it as near.

    >>> moot.Pool(20, step=5).step
    5
    """

    value: T
    step: float = 1.0
    reach: float | None = None
    options: int = 0
    estimate: float | None = None
    is_tie: bool = False
    is_a_mean: bool = False


class PooledKind(Kind[T]):
    """A kind whose votes are pooled into one answer, which those near it support.

    Args:
        values: What `read` gave, one a vote.
        weights: What each of those votes weighs.
        pooled: The `value` of the pool.

    >>> class Minutes(moot.PooledKind):
    ...     name = "minutes"
    ...     def read(self, reply, task):
    ...         return int(reply.answer) if reply.answer.isdecimal() else None
    ...     def pool(self, values, weights, task):
    ...         return moot.Pool(max(values), step=5)
    ...     def distance(self, value, pooled):
    ...         return value - pooled
    >>> moot.score("How long should we allow?", ["18", "20", "19"], kind=Minutes()).value
    20
    """

    needs_every_seat = True
    pool_name = "pooled answer"
    """What reasons call the result."""

    @property
    def plural(self) -> str:
        """What reasons call several votes."""
        return f"{self.name}s"

    @abstractmethod
    def pool(self, values: Sequence[T], weights: Sequence[float], task: Task) -> Pool[T]:
        """The pool of the values. It must not depend on their order."""

    @abstractmethod
    def distance(self, value: T, pooled: T) -> float:
        """How far a vote lies from the pool; negative if below it, where that has a meaning."""

    def corrected(self, value: T, correction: Callable[[float], float]) -> T:
        """The value once a profile has corrected its author's harshness."""
        return value
