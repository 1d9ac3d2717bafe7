"""moot counts opinions, not agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moot.api.auditing import audit, save_concepts
    from moot.api.converging import converge
    from moot.api.deliberating import deliberate
    from moot.api.fitting import fit
    from moot.api.judging import judge, settle
    from moot.api.panel import Panel
    from moot.api.scoring import Scorer, score
    from moot.api.voting_node import voting_node
    from moot.errors import InputError, ModelUnavailableError, MootError, UsageError
    from moot.panel.prompt import Prompt
    from moot.profile.poll import Poll
    from moot.types.consensus import Ballot, Cluster, Consensus
    from moot.types.deliberation import Deliberation
    from moot.types.discussion import Convergence
    from moot.types.panel import Answer, RecordedPanel
    from moot.types.profile import Profile
    from moot.types.seat import Budget, Seat
    from moot.types.verdict import Claim, Settlement, Verdict

__all__ = [
    "Answer",
    "Ballot",
    "Budget",
    "Claim",
    "Cluster",
    "Consensus",
    "Convergence",
    "Deliberation",
    "InputError",
    "ModelUnavailableError",
    "MootError",
    "Panel",
    "Poll",
    "Profile",
    "Prompt",
    "RecordedPanel",
    "Scorer",
    "Seat",
    "Settlement",
    "UsageError",
    "Verdict",
    "audit",
    "converge",
    "deliberate",
    "fit",
    "judge",
    "save_concepts",
    "score",
    "settle",
    "voting_node",
]
_HOMES = (
    "errors",
    "types.panel",
    "types.consensus",
    "types.verdict",
    "api.scoring",
    "api.judging",
    "api.fitting",
    "api.auditing",
    "api.panel",
    "api.voting_node",
    "panel.prompt",
    "api.converging",
    "api.deliberating",
)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `moot --help` does not pay for them."""
    if name in __all__:
        for home in _HOMES:
            if name in vars(module := import_module(f"moot.{home}")):
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module 'moot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
