"""What a check of the user's own says of a candidate."""

from collections.abc import Callable
from typing import Any

from moot.types.base import Frozen


class Verification(Frozen):
    """What `verify` found of one candidate. Each field is None where the check did not tell.

    >>> def is_even(candidate):
    ...     return moot.Verification(passed=int(candidate) % 2 == 0, detail="tried dividing by 2")
    >>> result = moot.score("Name an even number.", ["7", "7", "8"], verify=is_even)
    >>> result.value, result.clusters[1].verification.passed
    ('8', False)
    """

    passed: bool | None = None
    """True vouches for the candidate, and False refutes it."""
    score: float | None = None
    """Among candidates that passed alike, the one with the highest score leads."""
    fingerprint: str | None = None
    """A record of its behaviour. Candidates with the same one are joined."""
    detail: str | None = None
    """What the check printed or raised, in short."""


Verifier = Callable[[Any], object]
"""From a candidate's `value` to a `Verification`; or to a bool, a score, a fingerprint or None."""
