"""The order that a list states, which need not be that of its lines."""

import re
from collections.abc import Sequence

from moot.reading.task import Task
from moot.text.markdown import Block

_RANK_COLUMN = re.compile(r"(?i)rank(?:ing)?|place|position|order|priority|step|no\.?|#")
_RANK = re.compile(r"\W*(?:rank |no\.? |#)?(\d{1,4})(?:st|nd|rd|th)?(?: place)?\W*", re.IGNORECASE)
_ORDINAL = re.compile(r"(?i)\d(?:st|nd|rd|th)\b|rank|#")
_FROM_THE_BOTTOM = re.compile(r"(?i)\b(?:worst|last|least(?: \w+)?|lowest) (?:first|to )|\breverse")


def by_rank(items: Sequence[str], ranks: Sequence[str]) -> list[str]:
    """In the order of their ranks, where each has one of its own."""
    found = [int(rank[1]) for text in ranks if (rank := _RANK.fullmatch(text))]
    if len(set(found)) != len(items):
        return list(items)
    return [item for _, item in sorted(zip(found, items, strict=True))]


def ranks_in_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    column = next((at for at, name in enumerate(header) if _RANK_COLUMN.fullmatch(name)), None)
    return [] if column is None else [row[column] for row in rows]


def ranks_in_items(blocks: Sequence[Block], remarks: Sequence[str]) -> list[str]:
    """Those in remarks such as "Acme: 3rd", or else the numbers as they were written, which Markdown ignores."""
    if all(map(_ORDINAL.search, remarks)):
        return list(remarks)
    return [block.lines[0].source_before().strip(" *_") for block in blocks if block.is_numbered]


def runs_backwards(lead_in: str, task: Task) -> bool:
    """Whether a list is said to run from the bottom, though the task does not ask for that."""
    return bool(_FROM_THE_BOTTOM.search(lead_in)) and not _FROM_THE_BOTTOM.search(task.text[-600:])
