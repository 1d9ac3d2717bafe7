"""What all charts share: colours, style, and their way into a page as SVG with real text."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import cycle, islice
from threading import Lock
from typing import Any, Concatenate, ParamSpec

from markupsafe import Markup
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from moot.report.text import labels

INK, MUTED, RULE = "#1c2530", "#5d6975", "#e3e7eb"
BLUE, ORANGE, GREY = "#1f63a8", "#c8550f", "#9aa5b0"
HALF_WIDTH, FULL_WIDTH = 6.0, 12.4  # Inches, such that text comes out at one size in both.

_SERIES = (BLUE, ORANGE, "#16886b", "#9a52a3", "#b08900", "#4aa8d8", "#c23b62", MUTED)
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, so it can be searched, in any script.
    "svg.hashsalt": "moot",  # The same result gives the same page.
    "text.parse_math": False,
    "font.size": 11.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 5,
}
_STYLE_IN_USE = Lock()  # Matplotlib's settings are global.

Data = ParamSpec("Data")


def chart(paint: Callable[Concatenate[Axes, Data], None]) -> Callable[Data, Markup]:
    """Turns a function that paints on axes into one that takes only the data, and returns inline SVG.

    Users' text should pass through `text.labels` on its way in.
    """

    @wraps(paint)
    def draw(*args: Data.args, **kwargs: Data.kwargs) -> Markup:
        svg = io.StringIO()
        with _STYLE_IN_USE, style.context(["default", _STYLE]), warnings.catch_warnings():
            # Matplotlib only measures the text, so what its own font lacks does not matter.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure(figsize=(HALF_WIDTH, 3.7), layout="constrained")
            paint(figure.add_subplot(), *args, **kwargs)
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return Markup("".join(svg.getvalue().partition("<svg")[1:]))

    return draw


def resize(axes: Axes, width: float, height: float) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.set_size_inches(width, height)


def series_colours(count: int) -> list[str]:
    return list(islice(cycle(_SERIES), count))


def legend(axes: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 2) -> None:
    """Above the plot, where it hides no data. Names are passed apart, as Matplotlib drops labels that start with _."""
    axes.figure.legend(
        [artist for artist, _ in entries],
        labels([name for _, name in entries], 40),
        loc="outside upper left",
        ncols=columns,
        handlelength=1.6,
    )


def count_along_x(axes: Axes, title: str) -> None:
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def percent_along_y(axes: Axes, title: str) -> None:
    axes.set_ylabel(title)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
