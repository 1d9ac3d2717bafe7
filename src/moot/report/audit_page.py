"""An audit as one HTML page."""

from moot.extras import require_extra
from moot.types.audit import AgentAudit, HistoryAudit
from moot.types.choice_audit import ChoiceAudit


def best_first(audit: HistoryAudit) -> list[AgentAudit]:
    """By accuracy; or with no labels, by what the panel loses without each."""
    return sorted(audit.agents, key=lambda each: -(each.accuracy.value if each.accuracy else each.loss_without))


def audit_page(audit: HistoryAudit | ChoiceAudit) -> str:
    """A page that holds its own styles and charts, runs no script and makes no request. Save it as UTF-8."""
    require_extra("report")
    from moot.report import choice_charts, history_charts
    from moot.report.page import render

    if isinstance(audit, ChoiceAudit):
        return render("choices.html", audit=audit, charts=choice_charts.draw(audit))
    concern_charts = choice_charts.draw(audit.concerns) if audit.concerns else {}
    charts = history_charts.draw(audit)
    return render("history.html", audit=audit, agents=best_first(audit), charts=charts, concern_charts=concern_charts)
