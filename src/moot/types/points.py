"""One finding or claim, and who makes it."""

from typing import Literal

from moot.types.base import Frozen
from moot.types.vocabulary import Severity, Standing


class Quote(Frozen):
    """An agent's own words on a point.

    >>> reviews = ["- The query has no limit.", "- The query has no limit."]
    >>> moot.score("Review it.", reviews, kind="findings", match="rules").points[0].support[0]
    Quote(agent_id='agent-1', quote='The query has no limit.')
    """

    agent_id: str
    """The seat's id."""
    quote: str
    """Exactly as its reply has them."""


class Point(Frozen):
    """One fault that reviewers found, or one claim that answers make.

    >>> reviews = ["- High: `db.py:7` has no timeout.", "- The docs omit the new flag."]
    >>> point = moot.score("Review it.", reviews, kind="findings", match="rules").points[0]
    >>> point.standing, point.file, point.line, point.severity
    ('lone', 'db.py', 7, 'high')
    """

    text: str
    """The point, in the plain words of its most typical backer."""
    standing: Standing
    """`agreed` with two or more backers, `disputed` with any opponent, and otherwise `lone`."""
    voices: float
    """How many independent opinions its backers are worth."""
    confidence: float
    """The probability that the fault is real, or the claim true."""
    support: tuple[Quote, ...]
    """What its backers said."""
    against: tuple[Quote, ...] = ()
    """What its opponents said. An agent that does not speak of it is in neither."""
    file: str | None = None
    """For a finding, the file that its backers name."""
    line: int | None = None
    """The line in that file."""
    severity: Severity | None = None
    """The gravest that any backer gives it."""
    evidence: Literal["supported", "contradicted", "unsupported"] | None = None
    """In a `Settlement`, how the evidence bears on it."""
