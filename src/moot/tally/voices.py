"""What the seats of a cluster are worth once echoes are discounted.

Copies of one text are first merged into one opinion. An opinion is then worth 1 / sqrt(k), where k sums its kinship
with every opinion in the cluster, itself included. So n samples of one model are worth sqrt(n) together, and n
unrelated seats are worth n. An opinion formed after reading an agreeing one is halved again.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from moot.tally.copies import Wording, copy_groups
from moot.tally.model_names import model_names
from moot.types.panel import Answer

SAME_VENDOR = 0.5
FOLLOWER = 0.5
_PLACEHOLDERS = frozenset({"unknown", "default", "auto", "n/a", "none", "null", "-", "?"})


class EchoCause(Enum):
    """Why two seats count as less than two, in the words of a ballot and of a reason."""

    TEXT = "same text as", "copied text"
    MODEL = "same model as", "a shared model"
    UNNAMED = "may be the same model as", "models that are not named"
    VENDOR = "same vendor as", "a shared vendor"
    SOURCES = "shares sources with", "shared sources"
    SAW = "not blind to", "seeing each other's answers"

    def __init__(self, relation: str, noun: str) -> None:
        self.relation, self.noun = relation, noun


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
    saw = {answer.agent_id: frozenset(answer.saw) for answer in answers}
    found: dict[str, frozenset[str]] = {}
    if not any(saw.values()):
        return found
    for agent_id in saw:
        reached, frontier = {agent_id}, {agent_id}
        while frontier and len(reached) < len(saw):
            frontier = {seen for seat in frontier for seen in saw.get(seat, ())} - reached
            reached |= frontier
        found[agent_id] = frozenset(reached)
    return found


class _Kinship(NamedTuple):
    """How far two seats are one source of error, from 0 to 1."""

    strength: float
    cause: EchoCause


def count_voices(
    seats: Sequence[Answer], wordings: Sequence[Wording], lineage: Mapping[str, frozenset[str]], *, heed_weights: bool
) -> Voices:
    """The voices of one cluster. With `heed_weights`, a seat of weight 0 has none."""
    seats = [seat.model_copy(update={"model": None}) if _is_placeholder(seat.model) else seat for seat in seats]
    heard = [index for index, seat in enumerate(seats) if seat.weight or not heed_weights] or [0]
    opinions = [[heard[at] for at in group] for group in copy_groups([wordings[index] for index in heard])]
    assumed = _commonest_model([seats[index] for index in heard])
    relatives: list[list[tuple[_Kinship, str]]] = [[] for _ in opinions]
    follows = [False] * len(opinions)
    ties = [{tie for at in group for tie in _ties(seats[at], assumed, lineage)} for group in opinions]
    independent = False
    for (one, first), (other, second) in combinations(enumerate(opinions), 2):
        if independent and ties[one].isdisjoint(ties[other]):
            continue
        pairs = [(seats[a], seats[b]) for a in first for b in second]
        kinship = max(
            (_kinship(a, b, assumed, lineage) for a, b in pairs), key=lambda each: (each.strength, each.cause.name)
        )
        if kinship.strength:
            relatives[one].append((kinship, min(b.agent_id for _, b in pairs)))
            relatives[other].append((kinship, min(a.agent_id for a, _ in pairs)))
        if kinship.strength and lineage:
            follows[one] |= any(b.agent_id in lineage[a.agent_id] for a, b in pairs)
            follows[other] |= any(a.agent_id in lineage[b.agent_id] for a, b in pairs)
        if not kinship.strength or kinship.cause is EchoCause.VENDOR:
            independent = independent or all(a.model and b.model for a, b in pairs)

    worth = [0.0] * len(seats)
    echoes: list[Echo | None] = [None] * len(seats)
    for group, kin, follower in zip(opinions, relatives, follows, strict=True):
        alone = (FOLLOWER if follower else 1) / len(group)
        closest = min(kin, key=lambda each: (-each[0].strength, each[0].cause.relation, each[1]), default=None)
        names = sorted(seats[index].agent_id for index in group)
        for index in group:
            worth[index] = alone / math.sqrt(1 + math.fsum(kinship.strength for kinship, _ in kin))
            if twin := next((name for name in names if name != seats[index].agent_id), None):
                echoes[index] = Echo(EchoCause.TEXT, twin)
            elif closest:
                echoes[index] = Echo(closest[0].cause, closest[1])
    scale = max(1.0, 1 / math.fsum(worth))
    return Voices(tuple(share * scale for share in worth), tuple(echoes), len(opinions), independent)


def _is_placeholder(model: str | None) -> bool:
    return model is not None and model.casefold() in _PLACEHOLDERS


def _commonest_model(seats: Sequence[Answer]) -> str:
    """What a seat with no `model` is taken to be, so that leaving the name out never earns more trust."""
    if all(seat.model for seat in seats):
        return ""
    named = sorted(seat.model for seat in seats if seat.model)
    counts = Counter(model_names(model).name for model in named)
    return max(named, key=lambda model: counts[model_names(model).name], default="unnamed")


def _ties(seat: Answer, assumed: str, lineage: Mapping[str, frozenset[str]]) -> Iterator[str]:
    """All that it might share with another. Most pairs share nothing, and need no closer look."""
    name, vendors = model_names(seat.model or assumed)
    yield from (name, *vendors)
    if seat.sources:
        yield from _documents(seat.sources)
    yield from lineage.get(seat.agent_id, ())


def _kinship(one: Answer, other: Answer, assumed: str, lineage: Mapping[str, frozenset[str]]) -> _Kinship:
    if (one.saw or other.saw) and not lineage[one.agent_id].isdisjoint(lineage[other.agent_id]):
        return _Kinship(1, EchoCause.SAW)
    if not (one.model or other.model):
        return _Kinship(1, EchoCause.UNNAMED)
    shared = 0.0
    if one.sources and other.sources:
        first, second = _documents(one.sources), _documents(other.sources)
        shared = len(first & second) / len(first | second)
    (name, vendors), (other_name, other_vendors) = (
        model_names(one.model or assumed),
        model_names(other.model or assumed),
    )
    are_named = one.model and other.model
    if name == other_name:
        return _Kinship(1, EchoCause.MODEL if are_named else EchoCause.UNNAMED)
    if not vendors.isdisjoint(other_vendors):
        cause = EchoCause.SOURCES if shared else EchoCause.VENDOR if are_named else EchoCause.UNNAMED
        return _Kinship(max(shared, SAME_VENDOR), cause)
    return _Kinship(shared, EchoCause.SOURCES)
