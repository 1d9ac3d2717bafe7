"""Read the invented discussions in `training`, which have a labelled line a post. Its README explains them."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from scripts.marked import entries_in, is_held_out

NO_SIDE = "-"
_LINE = re.compile(r"(?m)^(\w+|-)(:| =) (.+)$")


class Discussion(NamedTuple):
    question: str
    posts: dict[str, list[str]]
    """By label."""
    barest: dict[str, str]
    """By label, a position in the fewest words."""

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.question)

    @property
    def camps(self) -> list[list[str]]:
        return [texts for label, texts in self.posts.items() if label != NO_SIDE]


def discussions_in(path: Path) -> list[Discussion]:
    found = []
    for entry in entries_in(path):
        first_line, _, body = entry.partition("\n")
        posts, barest = defaultdict(list), {}
        for label, mark, text in _LINE.findall(body):
            if mark == ":":
                posts[label].append(text)
            else:
                barest[label] = text
        found.append(Discussion(first_line.split(" / ", 1)[-1], dict(posts), barest))
    return found
