"""The charts of an audit of choices and concerns."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from moot.report.charts import FULL_WIDTH, HALF_WIDTH, INK, chart, count_along_x, legend, resize, series_colours
from moot.report.text import labels
from moot.types.choice_audit import ChoiceAudit, ConditionAudit

_FIGURES = {
    "choice_agreement": "Choice agreement",
    "concern_overlap": "Concern overlap",
    "mean_union_size": "Distinct concerns a task",
}


def draw(audit: ChoiceAudit) -> dict[str, Markup]:
    """The charts that apply to this audit, by name."""
    conditions = list(audit.per_condition.values())
    charts = {}
    has_concerns = any(condition.mean_union_size for condition in conditions)
    if has_concerns:
        charts["marginal"] = _marginal(conditions)
    if conditions:
        charts["conditions"] = _side_by_side(conditions, list(_FIGURES) if has_concerns else ["choice_agreement"])
    return charts


@chart
def _side_by_side(whole: Axes, conditions: Sequence[ConditionAudit], figures: Sequence[str]) -> None:
    resize(whole, FULL_WIDTH, 1.1 + 0.55 * len(conditions))
    canvas = whole.figure
    whole.remove()
    grid = canvas.subplots(1, len(figures), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.07})[0]
    for axes, figure in zip(grid, figures, strict=True):
        axes.set_title(_FIGURES[figure], loc="left", size=12, weight="bold")
        for row, (condition, colour) in enumerate(zip(conditions, series_colours(len(conditions)), strict=True)):
            if interval := getattr(condition.intervals, figure):
                axes.hlines(row, *interval, color=colour, lw=7, alpha=0.3)
            if (value := getattr(condition, figure)) is not None:
                axes.plot(value, row, "o", color=colour, ms=9, clip_on=False, zorder=3)
            if figure == "choice_agreement" and condition.chance_agreement is not None:
                axes.vlines(condition.chance_agreement, row - 0.3, row + 0.3, color=INK, lw=1.5)
                axes.annotate(
                    "chance", (condition.chance_agreement, row), (-4, 7), textcoords="offset points", ha="right", size=9
                )
        if figure == "mean_union_size":
            axes.set_xlim(0, 1.05 * axes.get_xlim()[1])
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        else:
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    grid[0].set_yticks(range(len(conditions)), labels([condition.name for condition in conditions], 36), color=INK)
    grid[0].set_ylim(len(conditions) - 0.4, -0.6)


@chart
def _marginal(axes: Axes, conditions: Sequence[ConditionAudit]) -> None:
    resize(axes, HALF_WIDTH, 3.4 + 0.25 * len(conditions))
    entries = []
    for condition, colour in zip(conditions, series_colours(len(conditions)), strict=True):
        values = condition.marginal_concerns_by_position
        (line,) = axes.plot(range(1, len(values) + 1), values, color=colour, marker="o" if len(values) <= 25 else "")
        entries.append((line, condition.name))
        if intervals := condition.intervals.marginal_concerns_by_position:
            low, high = np.array([interval or (np.nan, np.nan) for interval in intervals]).T
            axes.fill_between(range(1, len(intervals) + 1), low, high, color=colour, alpha=0.14, lw=0)
    legend(axes, entries, columns=1)
    count_along_x(axes, "Nth agent")
    axes.set_ylim(bottom=0)
    axes.set_ylabel("New concerns a task")
