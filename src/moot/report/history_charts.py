"""The charts of a history's audit."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from moot.report.charts import (
    BLUE,
    FULL_WIDTH,
    GREY,
    HALF_WIDTH,
    INK,
    MUTED,
    ORANGE,
    chart,
    count_along_x,
    legend,
    percent_along_y,
    resize,
)
from moot.report.text import labels, number
from moot.types.audit import HistoryAudit

MOST_IN_HALF_WIDTH = 16
MOST_WITH_FIGURES = 8
MOST_LABELLED_BARS = 8
MOST_NAMED = 70
_ECHO_COLOURS = LinearSegmentedColormap.from_list("echo", ["#edf3f9", "#7fb0dc", "#123f73"]).with_extremes(bad="white")


def draw(audit: HistoryAudit) -> dict[str, Markup]:
    """The charts that apply to this audit, by name."""
    charts = {}
    if audit.pairs:
        charts["echoes" if len(audit.agents) <= MOST_IN_HALF_WIDTH else "wide_echoes"] = _echoes(audit)
    if len(audit.by_size) > 1:
        charts["size"] = _by_size(audit)
        charts["gain"] = _gain(audit)
    if audit.acceptance:
        charts["acceptance"] = _acceptance(audit)
    return charts


@chart
def _echoes(axes: Axes, audit: HistoryAudit) -> None:
    count = len(audit.agents)
    place = {agent.agent_id: index for index, agent in enumerate(audit.agents)}
    echo = np.full((count, count), np.nan)
    for pair in audit.pairs:
        first, second = (place[name] for name in pair.agents)
        echo[first, second] = echo[second, first] = pair.echo

    resize(axes, *((HALF_WIDTH, 5.0) if count <= MOST_IN_HALF_WIDTH else (FULL_WIDTH, min(11.0, 4 + count / 7))))
    image = axes.imshow(echo, cmap=_ECHO_COLOURS, vmin=0, vmax=1, interpolation="none", aspect="auto")
    scale = axes.figure.colorbar(image, ax=axes, shrink=0.6, aspect=25, pad=0.03, ticks=[0, 0.5, 1])
    scale.ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    axes.tick_params(which="both", length=0, labelcolor=INK)
    if count <= MOST_NAMED:
        _name_cells(axes, audit)
    else:
        axes.set(xticks=[], xlabel=f"{count:,} agents, with echoes side by side")
        axes.set_yticks([place[name] for name in audit.recommended] if len(audit.recommended) < count else [])
        axes.tick_params(axis="y", length=10, width=3, color=ORANGE, labelleft=False)
    if count <= MOST_WITH_FIGURES:
        for row, column in np.argwhere(~np.isnan(echo)):
            value = echo[row, column]
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color="white" if value > 0.65 else INK)
    for group in audit.echo_groups:
        places = sorted(place[name] for name in group)
        for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1):
            corner = (run[0] - 0.5, run[0] - 0.5)
            axes.add_patch(Rectangle(corner, len(run), len(run), fill=False, ec=INK, lw=1.2, zorder=3, clip_on=False))


def _name_cells(axes: Axes, audit: HistoryAudit) -> None:
    count = len(audit.agents)
    names = labels([agent.agent_id for agent in audit.agents], 20 if count <= MOST_IN_HALF_WIDTH else 30)
    size = min(11, 520 / count)
    slant = 45 if count <= MOST_IN_HALF_WIDTH else 90
    axes.set_xticks(range(count), names, size=size, rotation=slant, ha="right", va="center", rotation_mode="anchor")
    axes.set_yticks(range(count), names, size=size)
    axes.tick_params(pad=6)
    edges = np.arange(count - 1) + 0.5
    axes.hlines(edges, -0.5, count - 0.5, color="white", lw=1)
    axes.vlines(edges, -0.5, count - 0.5, color="white", lw=1)
    if len(audit.recommended) == count:
        return
    for texts in (axes.get_xticklabels(), axes.get_yticklabels()):
        for agent, text in zip(audit.agents, texts, strict=True):
            if agent.agent_id in audit.recommended:
                text.set(color=ORANGE, fontweight="bold")


@chart
def _by_size(axes: Axes, audit: HistoryAudit) -> None:
    resize(axes, HALF_WIDTH, 5.0 if len(audit.agents) <= MOST_IN_HALF_WIDTH else 3.7)
    sizes = [point.size for point in audit.by_size]
    measures = [point.measure for point in audit.by_size]
    values = [measure.value for measure in measures]
    axes.fill_between(sizes, [m.low for m in measures], [m.high for m in measures], color=BLUE, alpha=0.14, lw=0)
    (majority,) = axes.plot(sizes, [point.majority for point in audit.by_size], color=GREY, ls="--")
    (best,) = axes.plot(sizes, values, color=BLUE, marker="o" if len(sizes) <= 25 else "")
    entries = [(best, "Best panel, weighted"), (majority, "Random panel, majority")]
    if kept := len(audit.recommended):
        entries.append((axes.axvline(kept, color=ORANGE, lw=1.4, zorder=1), f"Recommended: {kept}"))
        if kept in sizes:
            axes.plot(kept, values[sizes.index(kept)], "o", color=ORANGE, ms=10, mec="white")
    legend(axes, entries)
    count_along_x(axes, "Agents on the panel")
    percent_along_y(axes, "Accuracy" if audit.measure == "accuracy" else "Agreement with the whole panel")
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.01))


@chart
def _gain(axes: Axes, audit: HistoryAudit) -> None:
    sizes = np.array([point.size for point in audit.by_size])
    steps = np.diff(sizes)
    gains = 100 * np.diff([point.measure.value for point in audit.by_size]) / steps
    # Where sizes were skipped, one bar spans them, at the mean gain of each agent.
    colours = [BLUE if gain > 0 else GREY for gain in gains]
    bars = axes.bar(sizes[1:] - (steps - 1) / 2, gains, steps - 0.25, color=colours)
    if len(gains) <= MOST_LABELLED_BARS:
        axes.bar_label(bars, [number(gain, 1, signed=True) for gain in gains], padding=3)
    axes.axhline(0, color=MUTED, lw=0.8)
    low, high = min(gains.min(), 0), max(gains.max(), 1)
    axes.set_ylim(low - 0.1 * (high - low), high + 0.1 * (high - low))
    axes.set_xlim(sizes[0] + 0.4, sizes[-1] + 0.6)
    axes.set_ylabel(f"Points of {audit.measure} gained")
    count_along_x(axes, "Nth agent")


@chart
def _acceptance(axes: Axes, audit: HistoryAudit) -> None:
    accepted = [point.accepted for point in audit.acceptance]
    errors = [point.error for point in audit.acceptance]
    axes.plot(accepted, errors, color=BLUE, marker="o" if len(errors) <= 25 else "", clip_on=False, zorder=3)
    axes.set(xlim=(0, 1), ylim=(0, max(0.01, 1.1 * max(errors))), xlabel="Share accepted, most confident first")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    percent_along_y(axes, "Error among those accepted")
