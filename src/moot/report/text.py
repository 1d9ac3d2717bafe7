"""Users' text and moot's figures, as a page shows them."""

import re

from rich.cells import cell_len, set_cell_size

# Control codes other than tab and newline, marks that reorder text, halves of surrogate pairs, and non-characters.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
UNKNOWN = "–"


def visible(text: str) -> str:
    """The text, with anything that a browser would act on or drop written as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def label(text: str, width: int = 26) -> str:
    """The text on one line of a chart. A long one loses its middle, as names tend to differ at their ends."""
    line = visible(" ".join(text.split()))
    if cell_len(line) <= width:
        return line
    half = (width - 1) // 2
    return f"{set_cell_size(line, half).rstrip()}…{set_cell_size(line[::-1], half)[::-1].lstrip()}"


def number(value: float | None, places: int = 2, *, signed: bool = False) -> str:
    if value is None:
        return UNKNOWN
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def percent(share: float | None, places: int = 1) -> str:
    return UNKNOWN if share is None else f"{number(100 * share, places)}%"


def bound(share: float) -> str:
    """A share that someone chose, with no more digits than they gave."""
    return f"{100 * share:.4g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
