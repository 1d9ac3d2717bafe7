"""An audit as one HTML page."""

from moot.extras import require_extra
from moot.types.audit import HistoryAudit
from moot.types.choice_audit import ChoiceAudit


def audit_page(audit: HistoryAudit | ChoiceAudit) -> str:
    """A page that holds its own styles and charts, runs no script and makes no request. Save it as UTF-8."""
    require_extra("report")
    from moot.report import choice_charts, history_charts
    from moot.report.page import render

    if isinstance(audit, ChoiceAudit):
        return render("choices.html", audit=audit, charts=choice_charts.draw(audit))
    return render("history.html", audit=audit, charts=history_charts.draw(audit))
