"""What a column's heading and cells show about it, where moot does not know the heading."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from moot.files.cells import is_placeholder
from moot.text.words import word_set

Sort = Literal["numbers", "times", "addresses", "questions", "lists", "truth values", "text"]

SAMPLED_ROWS = 2_000
ENOUGH_TO_TELL = 8
"""So many rows or panels that a pattern in all of them is no accident."""
SUMMARY_WORDS = word_set("mean avg average median total totals sum std overall")
_SIDE_WORDS = word_set(
    """note notes remark remarks comment comments reason reasons reasoning rationale explanation justification why
    context contexts confidence conf probability prob latency duration elapsed runtime seconds secs ms tokens
    temperature seed timestamp ts created updated status error correct cost"""
)
_SORTS: dict[Sort, re.Pattern[str]] = {
    "numbers": re.compile(r"[-+]?[\d.,]*\d(?:e[-+]?\d+)?\s?%?", re.IGNORECASE),
    "times": re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[T ]\d\d?:\d\d.{0,25}"),
    "addresses": re.compile(r"[^\s@]+@[^\s@]+|https?://\S+"),
    "questions": re.compile(r".*\?", re.DOTALL),
    "truth values": re.compile("true|false", re.IGNORECASE),
    "lists": re.compile(r"\[.*\]", re.DOTALL),
}
_HEADING_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def heading_words(heading: str) -> list[str]:
    return _HEADING_WORD.findall(_CAMEL_HUMP.sub(" ", heading).casefold())


def is_side_heading(heading: str) -> bool:
    """Whether it names something that is recorded beside an answer, such as `latency_ms` or `prompt_tokens`."""
    words = heading_words(heading)
    return bool(words) and words[-1] in _SIDE_WORDS


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if not is_placeholder(cell)]


def sort_of(cells: Iterable[str]) -> Sort:
    """What nine in ten of the filled cells hold."""
    counts = Counter(_sort_of_cell(cell) for cell in filled(cells))
    return next((sort for sort, count in counts.items() if count >= 0.9 * counts.total()), "text")


def is_prose(cells: Iterable[str], *, least_words: int) -> bool:
    given = filled(cells)
    return 2 * sum(len(cell.split(maxsplit=least_words)) >= least_words for cell in given) > len(given)


def comparable(cell: str) -> str:
    return cell.casefold().removesuffix(".0")


def _sort_of_cell(cell: str) -> Sort:
    ends = cell if len(cell) <= 200 else cell[:100] + cell[-100:]
    return next((sort for sort, pattern in _SORTS.items() if pattern.fullmatch(ends)), "text")
