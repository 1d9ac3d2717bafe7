"""Results as one HTML page, on which each reply's words are marked by their standing."""

from typing import Any

from moot.api.results import FailedPanel
from moot.errors import UsageError
from moot.extras import require_extra
from moot.files.panels import as_panel
from moot.report import outcomes
from moot.report.marking import mark_reply
from moot.report.outcomes import Outcome, Outcomes
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel


def to_html(results: Outcomes, panels: Any) -> str:
    """Write a page with the points by agents, and each reply with its words marked as agreed, disputed or lone.

    Args:
        results: A `Consensus`, or many, as `score` and `vote_many` give them.
        panels: What was scored, since a result does not hold every reply: a `RecordedPanel`, a dict of its fields, or
            a list of answers. For many results, a list with one of these for each.

    Returns:
        A page that holds its own styles, runs no script and makes no request. Save it as UTF-8.

    Raises:
        UsageError: The panels are not those of the results.
        ModelUnavailableError: The `report` extra is not installed.

    >>> reviews = ["- The query has no limit.", "- The query has no limit."]
    >>> page = moot.to_html(moot.score("Review it.", reviews, kind="findings", match="rules"), reviews)
    >>> page.count('<mark class="agreed">The query has no limit.</mark>')
    2
    """
    require_extra("report")
    from moot.report.page import render

    listed = outcomes.as_list(results)
    given = [panels] if isinstance(results, Consensus | FailedPanel) else list(panels)
    if len(given) != len(listed):
        raise UsageError(f"has {len(given):,} entries, for {len(listed):,} results", field="panels")
    shown = [_shown(result, panel) for result, panel in zip(listed, given, strict=True)]
    return render("points.html", title=outcomes.headline_of_all(listed), panels=shown, outcomes=outcomes)


def _shown(result: Outcome, given: Any) -> dict[str, Any]:
    if isinstance(result, FailedPanel):
        return {"result": result, "error": str(result.error)}
    panel = given if isinstance(given, RecordedPanel) else as_panel(given)
    outputs = {answer.agent_id: answer.output for answer in panel.answers}
    if outputs.keys() != {ballot.agent_id for ballot in result.ballots}:
        raise UsageError("its agents are not those of the result", field="panels")
    points = outcomes.gravest_first(result.points)
    replies = [(ballot, mark_reply(outputs[ballot.agent_id], ballot.agent_id, points)) for ballot in result.ballots]
    return {"result": result, "error": None, "task": panel.task, "points": points, "replies": replies}
