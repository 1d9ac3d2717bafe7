"""Users' text and moot's figures, as a page shows them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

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


def labels(texts: Sequence[str], width: int = 26) -> list[str]:
    """Labels that stay distinct. Where two would read the same, each shows the part in which they start to differ."""
    lines = [label(text, width) for text in texts]
    for line, count in Counter(lines).items():
        alike = [at for at, other in enumerate(lines) if other == line] if count > 1 else []
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*(texts[at] for at in alike), strict=False))
        start = max(len(list(shared)) - width // 3, 0)
        for at in alike:
            lines[at] = (
                "…" * bool(start) + set_cell_size(label(texts[at][start:], 10 * width), width - 2).rstrip() + "…"
            )
    counts = Counter(lines)
    return [f"{line} ({at})" if counts[line] > 1 else line for at, line in enumerate(lines, 1)]


def as_written(value: object, *, joiner: str = ", ") -> str:
    """A JSON value as a person would write it, with no brackets or quotation marks."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_written(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return joiner.join(map(as_written, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return UNKNOWN if value is None else str(value).removesuffix(".0" * isinstance(value, float))


def as_expected(expected: object, given: object) -> str:
    """A label beside the answer that was `given`. A list holds the accepted answers, unless answers are lists."""
    if expected is None:
        return "another answer"
    return as_written(expected, joiner=", " if isinstance(given, list | tuple) else " or ")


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
