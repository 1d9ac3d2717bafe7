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


class _Kin(NamedTuple):
    """Opinions that are, with a given one, a single source of error."""

    strength: float
    """How far, from 0 to 1."""
    cause: EchoCause
    opinions: int
    """A set, with a bit for each, so that large panels need no pass over every pair."""


@lru_cache(maxsize=4096)
def _ties_of_model(model: str) -> tuple[tuple[EchoCause, Hashable], ...]:
    name, vendors = model_names(model)
    return (EchoCause.MODEL, name), *((EchoCause.VENDOR, vendor) for vendor in vendors)


class _Ties:
    """Which opinions of a cluster share a model, a vendor, a source or a seat that they saw."""

    def __init__(self, opinions: Sequence[Sequence[_Seat]], lineage: Mapping[str, frozenset[str]]) -> None:
        self._lineage = lineage
        self._assumed = _commonest_model([seat for opinion in opinions for seat in opinion])
        self._holders: dict[tuple[EchoCause, Hashable], int] = defaultdict(int)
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

    def _ties_of(self, seat: _Seat) -> tuple[tuple[EchoCause, Hashable], ...]:
        by_model = _ties_of_model(seat.model or self._assumed)
        seen = self._lineage.get(seat.agent_id)
        return (*by_model, *((EchoCause.SAW, agent_id) for agent_id in seen)) if seen else by_model

    def kin_of(self, opinion: Sequence[_Seat]) -> list[_Kin]:
        """The closest first. An opinion may be in several."""
        key = tuple([(seat.model, seat.sources, self._lineage.get(seat.agent_id)) for seat in opinion])
        if key not in self._kin:
            self._kin[key] = self._find_kin(opinion)
        return self._kin[key]

    def _find_kin(self, opinion: Sequence[_Seat]) -> list[_Kin]:
        shared: dict[tuple[float, EchoCause], int] = defaultdict(int)
        for seat in opinion:
            for cause, tie in self._ties_of(seat):
                if (holders := self._holders[cause, tie]).bit_count() == 1:
                    continue
                strength = SAME_VENDOR if cause is EchoCause.VENDOR else 1
                unsure = 0 if cause is EchoCause.SAW else holders & self.unnamed if seat.model else holders
                shared[strength, EchoCause.UNNAMED] |= unsure
                shared[strength, cause] |= holders & ~unsure
            if not seat.sources:
                continue
            own = _documents(seat.sources)
            for theirs in {each for document in own for each in self._lists_with[document]}:
                overlap = len(own & theirs) / len(own | theirs)
                shared[overlap, EchoCause.SOURCES] |= self._holders[EchoCause.SOURCES, theirs]
        kin = [_Kin(strength, cause, holders) for (strength, cause), holders in shared.items() if holders]
        return sorted(kin, key=lambda each: (-each.strength, _CLOSEST_FIRST.index(each.cause))) if kin[1:] else kin


def count_voices(
    seats: Sequence[Answer], texts: Sequence[Sequence[int]], lineage: Mapping[str, frozenset[str]]
) -> Voices:
    """The voices of one cluster. `texts` groups its seats' indexes by copied text. A seat in none has no voice."""
    known = tuple(_Seat(seat.agent_id, seat.model, seat.sources) for seat in seats)
    if lineage or len(seats) > _MOST_SEATS_REMEMBERED or any(seat.sources for seat in known):
        return _count(known, texts, lineage)
    return _count_blind(known, tuple(map(tuple, texts)))


@lru_cache(maxsize=4096)
def _count_blind(seats: tuple[_Seat, ...], texts: tuple[tuple[int, ...], ...]) -> Voices:
    """The same agents agree on task after task."""
    return _count(seats, texts, {})


def _count(seats: Sequence[_Seat], texts: Sequence[Sequence[int]], lineage: Mapping[str, frozenset[str]]) -> Voices:
    seats = [seat._replace(model=None) if _is_placeholder(seat.model) else seat for seat in seats]
    groups = sorted(
        (sorted(group, key=lambda at: seats[at].agent_id) for group in texts),
        key=lambda group: seats[group[0]].agent_id,
    )
    opinions = [[seats[at] for at in group] for group in groups]
    ties = _Ties(opinions, lineage)
    named = (1 << len(opinions)) - 1 & ~ties.unnamed
    heard = {seat.agent_id for opinion in opinions for seat in opinion}
    worth = [0.0] * len(seats)
    echoes: list[Echo | None] = [None] * len(seats)
    independent = False
    for at, (group, opinion) in enumerate(zip(groups, opinions, strict=True)):
        counted = dependent = 1 << at
        kinship, echo = 1.0, None
        for kin in ties.kin_of(opinion):
            if new := kin.opinions & ~counted:
                kinship += kin.strength * new.bit_count()
                echo = echo or Echo(kin.cause, opinions[first_in(new)][0].agent_id)
            counted |= kin.opinions
            dependent |= 0 if kin.cause is EchoCause.VENDOR else kin.opinions
        independent = independent or bool(named & 1 << at and named & ~dependent)
        alone = FOLLOWER if lineage and _saw_another(opinion, heard, lineage) else 1
        for index in group:
            worth[index] = alone / len(group) / math.sqrt(kinship)
            twin = next((seats[other].agent_id for other in group if other != index), None)
            echoes[index] = echo if twin is None else Echo(EchoCause.TEXT, twin)
    scale = max(1.0, 1 / math.fsum(worth))
    return Voices(tuple(share * scale for share in worth), tuple(echoes), len(opinions), independent)


def _saw_another(opinion: Sequence[_Seat], agreeing: set[str], lineage: Mapping[str, frozenset[str]]) -> bool:
    own = {seat.agent_id for seat in opinion}
    return any((lineage[agent_id] & agreeing) - own for agent_id in own)


def _is_placeholder(model: str | None) -> bool:
    return model is not None and model.casefold() in _PLACEHOLDERS


def _commonest_model(seats: Sequence[_Seat]) -> str:
    """What a seat with no `model` is taken to be, so that leaving the name out never earns more trust."""
    if all(seat.model for seat in seats):
        return ""
    named = sorted(seat.model for seat in seats if seat.model)
    counts = Counter(model_names(model).name for model in named)
    return max(named, key=lambda model: counts[model_names(model).name], default="unnamed")
