"""Give each agent an archetype."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from moot.errors import UsageError
from moot.types.deliberation import CONTRARIAN


def cast_agents(
    agents: Sequence[str], archetypes: Mapping[str, str], chosen: Mapping[str, str], *, contrarian: bool
) -> dict[str, str]:
    """An agent plays what was chosen for it, or what it is named after. The rest take the others in turn."""
    for agent, archetype in chosen.items():
        if agent not in agents:
            raise UsageError(f"cast: {agent!r} is not a seat; the seats are {', '.join(agents)}")
        if archetype not in archetypes:
            raise UsageError(f"cast: {archetype!r} is not an archetype; those are {', '.join(archetypes)}")
    allowed = [name for name in archetypes if contrarian or name != CONTRARIAN]
    cast = {agent: name for agent in agents if (name := agent.partition("#")[0]) in allowed} | dict(chosen)
    if contrarian and CONTRARIAN not in cast.values():
        if not (free := [agent for agent in agents if agent not in cast]):
            raise UsageError("cast: no seat is left to be the contrarian; free one, or turn the contrarian off")
        cast[free[-1]] = CONTRARIAN
    others = [name for name in archetypes if name != CONTRARIAN]
    spare = cycle([name for name in others if name not in cast.values()] or others)
    return {agent: cast.get(agent) or next(spare) for agent in agents}
