"""What the seats of a cluster are worth once echoes are discounted.

Copies of one text are first merged into one opinion. An opinion is then worth 1 / sqrt(k), where k sums its kinship with
every opinion in the cluster, itself included. So n samples of one model are worth sqrt(n) together, and n unrelated
seats are worth n. An opinion formed after reading an agreeing one is halved again.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from moot.tally.copies import Wording, copy_groups
from moot.types.panel import Answer

SAME_VENDOR = 0.5
FOLLOWER = 0.5


@dataclass(frozen=True, slots=True)
class Voices:
    worth: tuple[float, ...]
    """For each seat, in the order given."""
    echoes: tuple[str | None, ...]
    """Why a seat is worth less than one."""
    opinions: int
    """Distinct texts."""
    independent: bool
    """Whether there is evidence that two of the seats reached the answer apart."""

    @property
    def total(self) -> float:
        return math.fsum(self.worth)


@lru_cache(maxsize=4096)
def model_names(model: str) -> tuple[str, frozenset[str]]:
    """A model's own name, and the names that tell its vendor: its prefix and its stem."""
    # In "openai:gpt-4o" the colon ends a prefix; in "mistral:7b" and "gemma:latest" it opens a tag.
    *prefixes, name = re.sub(r"^([a-z-]+):(?=[a-z])(?!latest|instruct)", r"\1/", model.casefold()).split("/")
    stems = re.findall(r"[^\W\d_]+", name)
    if prefixes:
        stem = stems[0] if stems and len(stems[0]) > 2 else name
        return name, frozenset({prefixes[-1], stem} - {"models", "model"})
    return name, frozenset(stems[:1] or [name])


def lineages(answers: Sequence[Answer]) -> dict[str, frozenset[str]]:
    """For each seat, itself and every seat whose answer reached it, directly or through others."""
    saw = {answer.agent_id: frozenset(answer.saw) for answer in answers}
    found = {}
    for agent_id in saw:
        reached, frontier = {agent_id}, {agent_id}
        while frontier and len(reached) < len(saw):
            frontier = {seen for seat in frontier for seen in saw.get(seat, ())} - reached
            reached |= frontier
        found[agent_id] = frozenset(reached)
    return found


def count_voices(seats: Sequence[Answer], wordings: Sequence[Wording], lineage: Mapping[str, frozenset[str]]) -> Voices:
    if len(seats) == 1:
        return Voices((1.0,), (None,), 1, False)
    groups = copy_groups(wordings)
    kin = [[(1.0, "")] for _ in groups]
    follows = [False] * len(groups)
    independent = False
    for (one, first), (other, second) in combinations(enumerate(groups), 2):
        pairs = [(seats[a], seats[b]) for a in first for b in second]
        strength, cause = max(_kinship(a, b, lineage) for a, b in pairs)
        if strength:
            kin[one].append((strength, f"{cause} {min(b.agent_id for _, b in pairs)}"))
            kin[other].append((strength, f"{cause} {min(a.agent_id for a, _ in pairs)}"))
            follows[one] |= any(b.agent_id in lineage[a.agent_id] for a, b in pairs)
            follows[other] |= any(a.agent_id in lineage[b.agent_id] for a, b in pairs)
        if not independent and (not strength or cause == "same vendor as"):
            named = all(a.model and b.model for a, b in pairs)
            independent = named or all(wordings[a].is_independent_of(wordings[b]) for a in first for b in second)

    worth = [0.0] * len(seats)
    echoes: list[str | None] = [None] * len(seats)
    for group, relatives, follower in zip(groups, kin, follows, strict=True):
        share = (FOLLOWER if follower else 1) / math.sqrt(math.fsum(strength for strength, _ in relatives))
        closest = min(relatives[1:], key=lambda relative: (-relative[0], relative[1]), default=(0, None))[1]
        names = sorted(seats[index].agent_id for index in group)
        for index in group:
            worth[index] = share / len(group)
            twin = names[seats[index].agent_id == names[0]] if len(group) > 1 else None
            echoes[index] = f"same text as {twin}" if twin else closest
    floor = max(1.0, 1 / math.fsum(worth))
    return Voices(tuple(share * floor for share in worth), tuple(echoes), len(groups), independent)


def _kinship(one: Answer, other: Answer, lineage: Mapping[str, frozenset[str]]) -> tuple[float, str]:
    """How far two seats are one source of error, from 0 to 1, and the closest tie between them."""
    if (one.saw or other.saw) and not lineage[one.agent_id].isdisjoint(lineage[other.agent_id]):
        return 1.0, "not blind to"
    shared = 0.0
    if one.sources and other.sources:
        first, second = set(one.sources), set(other.sources)
        shared = len(first & second) / len(first | second)
    if one.model and other.model:
        (name, vendor), (other_name, other_vendor) = model_names(one.model), model_names(other.model)
        if name == other_name:
            return 1.0, "same model as"
        if not vendor.isdisjoint(other_vendor):
            return (max(shared, SAME_VENDOR), "shares sources with") if shared else (SAME_VENDOR, "same vendor as")
    return shared, "shares sources with"
