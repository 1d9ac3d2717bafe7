"""What the seats of a cluster are worth once echoes are discounted.

Copies of one text are first merged into one opinion. An opinion is then worth 1 / sqrt(k), where k sums its kinship
with every opinion in the cluster, itself included. So n samples of one model are worth sqrt(n) together, and n
unrelated seats are worth n. An opinion formed after reading an agreeing one is halved again.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from moot.tally.copies import first_in
from moot.tally.model_names import model_names
from moot.types.panel import Answer

SAME_VENDOR = 0.5
FOLLOWER = 0.5
_MOST_SEATS_REMEMBERED = 20
_PLACEHOLDERS = frozenset({"unknown", "default", "auto", "n/a", "none", "null", "-", "?"})


class EchoCause(Enum):
    """Why two seats count as less than two, in the words of a ballot and of a reason."""

    TEXT = "same text as", "copied text"
    MODEL = "same model as", "a shared model"
    UNNAMED = "may be the same model as", "models that are not named"
    VENDOR = "same vendor as", "a shared vendor"
    SOURCES = "shares sources with", "shared sources"
    SAW = "not blind to", "seeing each other's answers"

    __hash__ = object.__hash__  # Enum's own is slow, and these are keys.

    def __init__(self, relation: str, noun: str) -> None:
        self.relation, self.noun = relation, noun


_CLOSEST_FIRST = (EchoCause.SAW, EchoCause.UNNAMED, EchoCause.MODEL, EchoCause.VENDOR, EchoCause.SOURCES)


class Echo(NamedTuple):
    cause: EchoCause
    agent_id: str
    """The seat that it is closest to."""

    def __str__(self) -> str:
        return f"{self.cause.relation} {self.agent_id}"


@dataclass(frozen=True, slots=True)
class Voices:
    worth: tuple[float, ...]
    """For each seat, in the order given."""
    echoes: tuple[Echo | None, ...]
    """Why a seat is worth less than one."""
    opinions: int
    """Distinct texts."""
    independent: bool
    """Whether there is evidence that two of the seats reached the answer apart."""

    @property
    def total(self) -> float:
        return math.fsum(self.worth)


ALONE = Voices((1.0,), (None,), 1, False)


@lru_cache(maxsize=4096)
def _documents(sources: tuple[str, ...]) -> frozenset[str]:
    """Sources with one spelling for each page: no scheme, fragment or tracking parameters."""
    bare = (re.sub(r"^https?://(?:www\.)?|#.*|[?&]utm_\w+=[^&#]*", "", source.casefold()) for source in sources)
    return frozenset(name.rstrip("/") or source for name, source in zip(bare, sources, strict=True))


def lineages(answers: Sequence[Answer]) -> dict[str, frozenset[str]]:
    """For each seat, itself and every seat whose answer reached it, directly or not. Empty if all were blind."""
    if not any(answer.saw for answer in answers):
        return {}
    saw = {answer.agent_id: frozenset(answer.saw) for answer in answers}
    found: dict[str, frozenset[str]] = {}
    for agent_id in saw:
        reached, frontier = {agent_id}, {agent_id}
        while frontier and len(reached) < len(saw):
            frontier = {seen for seat in frontier for seen in saw.get(seat, ())} - reached
            reached |= frontier
        found[agent_id] = frozenset(reached)
    return found


class _Seat(NamedTuple):
    agent_id: str
    model: str | None
    sources: tuple[str, ...]


class _Counted(NamedTuple):
    shares: Mapping[str, tuple[float, Echo | None]]
    """By agent id, what the seat is worth, and why that is less than one."""
    independent: bool


_Tie = tuple[EchoCause, Hashable]
"""Something that opinions may share, such as one vendor."""
_Kin = tuple[float, EchoCause, int]
"""How far some opinions are a single source of error with a given one, from 0 to 1; why; and which they are.

They are a set with a bit for each, so that large panels need no pass over every pair.
"""


@lru_cache(maxsize=4096)
def _ties_of_model(model: str) -> tuple[_Tie, ...]:
    name, vendors = model_names(model)
    return (EchoCause.MODEL, name), *((EchoCause.VENDOR, vendor) for vendor in vendors)


class _Ties:
    """Which opinions of a cluster share a model, a vendor, a source or a seat that they saw."""

    def __init__(self, opinions: Sequence[Sequence[_Seat]], lineage: Mapping[str, frozenset[str]]) -> None:
        self._opinions, self._lineage = opinions, lineage
        self._assumed = _commonest_model([seat for opinion in opinions for seat in opinion])
        self._holders: dict[_Tie, int] = defaultdict(int)
        self._lists_with: dict[str, set[frozenset[str]]] = defaultdict(set)
        self._kin: dict[Hashable, list[_Kin]] = {}
        self.unnamed = 0
        for at, opinion in enumerate(opinions):
            for seat in opinion:
                self.unnamed |= 0 if seat.model else 1 << at
                for tie in self._ties_of(seat):
                    self._holders[tie] |= 1 << at
                if seat.sources:
                    self._holders[EchoCause.SOURCES, documents := _documents(seat.sources)] |= 1 << at
                    for document in documents:
                        self._lists_with[document].add(documents)

    def _ties_of(self, seat: _Seat) -> tuple[_Tie, ...]:
        by_model = _ties_of_model(seat.model or self._assumed)
        seen = self._lineage.get(seat.agent_id)
        return (*by_model, *((EchoCause.SAW, agent_id) for agent_id in seen)) if seen else by_model

    def kin_of(self, at: int) -> list[_Kin]:
        """Of the opinion at that place, the closest first. An opinion may be in several."""
        opinion = self._opinions[at]
        if len(self._opinions) <= _MOST_SEATS_REMEMBERED:
            return self._find_kin(opinion)
        # In a large panel, many seats are alike.
        key = tuple([(seat.model, seat.sources, self._lineage.get(seat.agent_id)) for seat in opinion])
        if key not in self._kin:
            self._kin[key] = self._find_kin(opinion)
        return self._kin[key]

    def _find_kin(self, opinion: Sequence[_Seat]) -> list[_Kin]:
        shared: dict[tuple[float, EchoCause], int] = defaultdict(int)
        for seat in opinion:
            for tie in self._ties_of(seat):
                if (holders := self._holders[tie]).bit_count() == 1:
                    continue
                cause = tie[0]
                strength = SAME_VENDOR if cause is EchoCause.VENDOR else 1
                if self.unnamed and cause is not EchoCause.SAW:
                    unsure = holders & self.unnamed if seat.model else holders
                    shared[strength, EchoCause.UNNAMED] |= unsure
                    holders &= ~unsure
                shared[strength, cause] |= holders
            if seat.sources:
                own = _documents(seat.sources)
                for theirs in {each for document in own for each in self._lists_with[document]}:
                    overlap = len(own & theirs) / len(own | theirs)
                    shared[overlap, EchoCause.SOURCES] |= self._holders[EchoCause.SOURCES, theirs]
        kin = [(strength, cause, holders) for (strength, cause), holders in shared.items()]
        return sorted(kin, key=lambda each: (-each[0], _CLOSEST_FIRST.index(each[1]))) if len(kin) > 1 else kin


def count_voices(
    seats: Sequence[Answer], texts: Sequence[Sequence[int]], lineage: Mapping[str, frozenset[str]]
) -> Voices:
    """The voices of one cluster. `texts` groups its seats' indexes by copied text. A seat in none has no voice."""
    known = [_seat(seat.agent_id, seat.model, seat.sources) for seat in seats]
    opinions = tuple(sorted([tuple(sorted(map(known.__getitem__, text))) for text in texts]))
    is_usual = not lineage and len(seats) <= _MOST_SEATS_REMEMBERED and not any(seat.sources for seat in known)
    shares, independent = _count_blind(opinions) if is_usual else _count(opinions, lineage)
    worth, echoes = zip(*[shares.get(seat.agent_id, (0.0, None)) for seat in known], strict=True)
    return Voices(worth, echoes, len(opinions), independent)


@lru_cache(maxsize=4096)
def _seat(agent_id: str, model: str | None, sources: tuple[str, ...]) -> _Seat:
    return _Seat(agent_id, None if model and model.casefold() in _PLACEHOLDERS else model, sources)


@lru_cache(maxsize=4096)
def _count_blind(opinions: tuple[tuple[_Seat, ...], ...]) -> _Counted:
    """The same agents agree on task after task."""
    return _count(opinions, {})


def _count(opinions: Sequence[Sequence[_Seat]], lineage: Mapping[str, frozenset[str]]) -> _Counted:
    ties = _Ties(opinions, lineage)
    named = (1 << len(opinions)) - 1 & ~ties.unnamed
    heard = {seat.agent_id for opinion in opinions for seat in opinion} if lineage else set()
    shares: dict[str, tuple[float, Echo | None]] = {}
    independent = False
    for at, opinion in enumerate(opinions):
        counted = dependent = 1 << at
        kinship, echo = 1.0, None
        for strength, cause, relatives in ties.kin_of(at):
            if new := relatives & ~counted:
                kinship += strength * new.bit_count()
                echo = echo or Echo(cause, opinions[first_in(new)][0].agent_id)
            counted |= relatives
            dependent |= 0 if cause is EchoCause.VENDOR else relatives
        independent = independent or bool(named & 1 << at and named & ~dependent)
        alone = FOLLOWER if lineage and _saw_another(opinion, heard, lineage) else 1
        worth = alone / len(opinion) / math.sqrt(kinship)
        first, *copies = opinion
        shares[first.agent_id] = worth, Echo(EchoCause.TEXT, copies[0].agent_id) if copies else echo
        for copy in copies:
            shares[copy.agent_id] = worth, Echo(EchoCause.TEXT, first.agent_id)
    if (scale := 1 / math.fsum([worth for worth, _ in shares.values()])) > 1:  # A cluster is at least one voice.
        shares = {agent_id: (worth * scale, echo) for agent_id, (worth, echo) in shares.items()}
    return _Counted(shares, independent)


def _saw_another(opinion: Sequence[_Seat], agreeing: set[str], lineage: Mapping[str, frozenset[str]]) -> bool:
    own = {seat.agent_id for seat in opinion}
    return any((lineage[agent_id] & agreeing) - own for agent_id in own)


def _commonest_model(seats: Sequence[_Seat]) -> str:
    """What a seat with no `model` is taken to be, so that leaving the name out never earns more trust."""
    if all(seat.model for seat in seats):
        return ""
    named = sorted(seat.model for seat in seats if seat.model)
    counts = Counter(model_names(model).name for model in named)
    return max(named, key=lambda model: counts[model_names(model).name], default="unnamed")
