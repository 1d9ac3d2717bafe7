"""What the seats of a cluster are worth once echoes are discounted.

Copies of one text are first merged into one opinion. An opinion is then worth 1 / sqrt(k), where k sums its kinship
with every opinion in the cluster, itself included. So n samples of one model are worth sqrt(n) together, and n
unrelated seats are worth n. An opinion formed after reading an agreeing one is halved again.
"""

import math
import re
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


class EchoCause(Enum):
    """Why two seats count as less than two, in the words of a ballot and of a reason."""

    TEXT = "same text as", "copied text"
    MODEL = "same model as", "a shared model"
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


def count_voices(
    seats: Sequence[Answer], wordings: Sequence[Wording], lineage: Mapping[str, frozenset[str]], *, heed_weights: bool
) -> Voices:
    """The voices of one cluster. With `heed_weights`, a seat of weight 0 has none."""
    heard = [index for index, seat in enumerate(seats) if seat.weight or not heed_weights] or [0]
    opinions = [[heard[at] for at in group] for group in copy_groups([wordings[index] for index in heard])]
    relatives: list[list[tuple[float, Echo]]] = [[] for _ in opinions]
    follows = [False] * len(opinions)
    ties = [{tie for at in group for tie in _ties(seats[at], lineage)} for group in opinions]
    independent = False
    for (one, first), (other, second) in combinations(enumerate(opinions), 2):
        if independent and ties[one].isdisjoint(ties[other]):
            continue
        pairs = [(seats[a], seats[b]) for a in first for b in second]
        strength, cause = max((_kinship(a, b, lineage) for a, b in pairs), key=lambda tie: (tie[0], tie[1].relation))
        if strength:
            relatives[one].append((strength, Echo(cause, min(b.agent_id for _, b in pairs))))
            relatives[other].append((strength, Echo(cause, min(a.agent_id for a, _ in pairs))))
        if strength and lineage:
            follows[one] |= any(b.agent_id in lineage[a.agent_id] for a, b in pairs)
            follows[other] |= any(a.agent_id in lineage[b.agent_id] for a, b in pairs)
        if not independent and (not strength or cause is EchoCause.VENDOR):
            independent = all(a.model and b.model for a, b in pairs) or all(
                not (seats[a].model or seats[b].model) and wordings[a].is_independent_of(wordings[b])
                for a in first
                for b in second
            )

    worth = [0.0] * len(seats)
    echoes: list[Echo | None] = [None] * len(seats)
    for group, kin, follower in zip(opinions, relatives, follows, strict=True):
        share = (FOLLOWER if follower else 1) / math.sqrt(1 + math.fsum(strength for strength, _ in kin))
        closest = min(kin, key=lambda relative: (-relative[0], str(relative[1])))[1] if kin else None
        names = sorted(seats[index].agent_id for index in group)
        for index in group:
            worth[index] = share / len(group)
            twin = next((name for name in names if name != seats[index].agent_id), None)
            echoes[index] = closest if twin is None else Echo(EchoCause.TEXT, twin)
    at_least_one = max(1.0, 1 / math.fsum(worth))
    return Voices(tuple(share * at_least_one for share in worth), tuple(echoes), len(opinions), independent)


def _ties(seat: Answer, lineage: Mapping[str, frozenset[str]]) -> Iterator[str]:
    """All that it might share with another. Most pairs share nothing, and need no closer look."""
    if seat.model:
        name, vendor = model_names(seat.model)
        yield from (name, *vendor)
    if seat.sources:
        yield from _documents(seat.sources)
    yield from lineage.get(seat.agent_id, ())


def _kinship(one: Answer, other: Answer, lineage: Mapping[str, frozenset[str]]) -> tuple[float, EchoCause]:
    """How far two seats are one source of error, from 0 to 1, and the closest tie between them."""
    if (one.saw or other.saw) and not lineage[one.agent_id].isdisjoint(lineage[other.agent_id]):
        return 1.0, EchoCause.SAW
    shared = 0.0
    if one.sources and other.sources:
        first, second = _documents(one.sources), _documents(other.sources)
        shared = len(first & second) / len(first | second)
    if one.model and other.model:
        (name, vendor), (other_name, other_vendor) = model_names(one.model), model_names(other.model)
        if name == other_name:
            return 1.0, EchoCause.MODEL
        if not vendor.isdisjoint(other_vendor):
            return (max(shared, SAME_VENDOR), EchoCause.SOURCES) if shared else (SAME_VENDOR, EchoCause.VENDOR)
    return shared, EchoCause.SOURCES
