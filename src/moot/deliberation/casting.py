"""Which part each seat plays."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle

from moot.errors import UsageError
from moot.types.deliberation import CONTRARIAN

_DRAFTERS = ("archivist", "curator", "debater", "welcomer")


def cast_agents(
    agents: Sequence[str], archetypes: Collection[str], chosen: Mapping[str, str], *, contrarian: bool
) -> dict[str, str]:
    """An agent plays what was chosen for it, or what it is named after. The rest take the others in turn."""
    for agent, archetype in chosen.items():
        if agent not in agents:
            raise UsageError(f"{agent!r} is not a seat; the seats are {', '.join(agents)}", field="cast")
        if archetype not in archetypes:
            raise UsageError(f"{archetype!r} is not an archetype; those are {', '.join(archetypes)}", field="cast")
    allowed = [name for name in archetypes if contrarian or name != CONTRARIAN]
    cast = {agent: name for agent in agents if (name := agent.partition("#")[0]) in allowed} | dict(chosen)
    if contrarian and CONTRARIAN not in cast.values():
        if not (free := [agent for agent in agents if agent not in cast]):
            raise UsageError("no seat is left to be the contrarian; free one, or turn the contrarian off", field="cast")
        cast[free[-1]] = CONTRARIAN
    others = [name for name in archetypes if name != CONTRARIAN]
    spare = cycle([name for name in others if name not in cast.values()] or others)
    return {agent: cast.get(agent) or next(spare) for agent in agents}


def drafters_among(cast: Mapping[str, str]) -> list[str]:
    """The seats in the order in which they are chosen to draft: first those whose part is to gather others' views."""

    def rank(agent: str) -> int:
        archetype = cast[agent]
        return _DRAFTERS.index(archetype) if archetype in _DRAFTERS else len(_DRAFTERS) + (archetype == CONTRARIAN)

    return sorted(cast, key=rank)
