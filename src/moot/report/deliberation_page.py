"""A deliberation as one page."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from moot.report.charts import BLUE, FULL_WIDTH, RULE, chart, count_along_x, resize
from moot.report.page import render
from moot.types.deliberation import FIRST_SIGNAL_FRAME, Deliberation, FrameSummary


def deliberation_page(result: Deliberation) -> str:
    return render("deliberation.html", result=result, by_frame=_score_by_frame(result.frames))


@chart
def _score_by_frame(axes: Axes, frames: Sequence[FrameSummary]) -> None:
    resize(axes, FULL_WIDTH, 3)
    axes.axvspan(0.5, FIRST_SIGNAL_FRAME - 0.5, color=RULE, alpha=0.5, linewidth=0)
    axes.plot([frame.number for frame in frames], [frame.score for frame in frames], color=BLUE, marker="o")
    axes.set(ylim=(0, 105), xlim=(0.5, max(len(frames), FIRST_SIGNAL_FRAME) + 0.5), ylabel="Score")
    count_along_x(axes, "Frame")
