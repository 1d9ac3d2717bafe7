"""One panel as it is put to a person who says which answer was right."""

from typing import Any

from moot.types.base import Frozen


class Choice(Frozen):
    answer: str
    reply: str | None = None
    """What one of its agents wrote, where that is more than the answer."""
    agent_ids: tuple[str, ...] = ()
    """Empty for an answer that was put together from several."""
    is_winner: bool = False
    expected: Any = None
    """The label to store if it is chosen."""


class ReviewItem(Frozen):
    task: str
    choices: tuple[Choice, ...]
    is_check: bool
    """A random check. Its choices are shuffled, and the page tells nothing of the vote."""
    reason: str = ""
    """Why it was escalated."""
    takes_a_figure: bool = False
    """Whether the label is a rating or an estimate, so that "none" has to name the right one."""
