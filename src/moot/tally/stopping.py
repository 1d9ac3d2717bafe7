"""The one rule for when a vote may stop asking. It takes numbers, or arrays of them for many panels at once."""

from typing import Any


def usual_quorum(seats: Any) -> Any:
    """More than half."""
    return seats // 2 + 1


def may_stop(*, lead: Any, still_out: Any, margin: float, votes: Any, asked: Any, quorum: int | None = None) -> Any:
    """Whether the leader's `lead` is over `margin` times the weight that is `still_out`, and the quorum is met.

    At a margin of 1, the seats still out could not change the winner.
    """
    return (lead > margin * still_out) & (votes >= (quorum or usual_quorum(asked)))
