"""Users' text and moot's figures, as a page, a comment or the terminal shows them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from os.path import commonprefix

from rich.cells import cell_len, set_cell_size

# Control codes other than tab and newline, marks that reorder text, halves of surrogate pairs, and non-characters.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UP_TO_A_WORDS_END = re.compile(r".*[^\W_](?=[\W_])")
_WORDS_START = re.compile(r"(?<![^\W_])[^\W_]")
_MOST_NAMES = 12
UNKNOWN = "–"


def visible(text: str) -> str:
    """The text, with anything that a browser would act on or drop written as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def as_text(value: object) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def label(text: str, width: int) -> str:
    """The text on one line. A long one loses its middle, as names tend to differ at their ends."""
    line = _one_line(text)
    if cell_len(line) <= width:
        return line
    half = (width - 1) // 2
    return f"{_start_of(line, half)}…{_start_of(line[::-1], half)[::-1]}"


def labels(texts: Sequence[str], width: int) -> list[str]:
    """Labels that stay distinct. Where two would read the same, each shows the part in which they start to differ."""
    lines = [label(text, width) for text in texts]
    places: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        places.setdefault(line, []).append(at)
    for alike in places.values():
        if len(alike) > 1:
            shared = len(commonprefix([_one_line(texts[at]) for at in alike]))  # noqa: RUF071 (they are not paths)
            for at in alike:
                lines[at] = _around(_one_line(texts[at]), shared, width)
    counts = Counter(lines)
    return [f"{line} ({at})" if counts[line] > 1 else line for at, line in enumerate(lines, 1)]


def _one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def _start_of(line: str, width: int) -> str:
    """As much of a line as fits. It ends with a whole word, unless that would lose more than half."""
    if cell_len(line) <= width:
        return line
    start = set_cell_size(line, width).rstrip()
    words = _UP_TO_A_WORDS_END.match(line, endpos=len(start) + 1)
    return words[0] if words and 2 * len(words[0]) >= len(start) else start


def _around(line: str, place: int, width: int) -> str:
    """The part of a line that starts a little before `place`, at the start of a word if one is near."""
    if cell_len(line) <= width:
        return line
    start = max(place - width // 3, 0)
    if word := _WORDS_START.search(line, start, place + 1):
        start = word.start()
    part = _start_of(line[start:], width - 2)
    return ("…" if start else "") + part + ("" if part == line[start:] else "…")


def some_names(names: Sequence[str], show: Callable[[str], str]) -> str:
    """The first few names, each through `show`, and a count of the rest."""
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(show, names[:_MOST_NAMES])) + more


def as_written(value: object, *, joiner: str = ", ") -> str:
    """A JSON value as a person would write it, with no brackets or quotation marks."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_written(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return joiner.join(map(as_written, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return UNKNOWN if value is None else str(value)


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def voices(count: float) -> str:
    rounded = round(count, 1)
    return f"{rounded:g} {'voice' if rounded == 1 else 'voices'}"
