"""What an export shows that it leaves out: pages, posts, or their text."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

GapCode = Literal["export_errors", "more_pages", "missing_posts", "missing_text"]
FULL_PAGE = 100
"""The most nodes that GitHub gives at once."""
MOST_NAMED = 3
_SENTENCES: dict[GapCode, str] = {
    "export_errors": "The export reports errors: {}. Export it again.",
    "more_pages": "The export lacks pages: {}. Export every page.",
    "missing_posts": "The export lacks posts: {}. Export them too.",
    "missing_text": "The export lacks the text of posts: {}. Export their `body`.",
}


class Gap(NamedTuple):
    code: GapCode
    detail: str


class _Page(NamedTuple):
    size: int
    has_previous: bool | None
    has_next: bool | None


@dataclass
class Listing:
    """One list of threads, comments or replies, over all the pages on which it comes."""

    place: str
    total: int | None = None
    pages: list[_Page] = field(default_factory=list)
    seen: set[Hashable] = field(default_factory=set)

    def add_page(self, connection: Mapping[str, Any], nodes: Iterable[Hashable]) -> None:
        """`connection` comes from `by_key`. A node counts once, however often and on however many pages it comes."""
        on_page = list(nodes)
        self.seen.update(on_page)
        for key in ("totalcount", "discussioncount", "issuecount"):
            if type(total := connection.get(key)) is int:
                self.total = max(self.total or 0, total)
        info = connection.get("pageinfo")
        info = info if isinstance(info, Mapping) else {}
        has_previous = info.get("hasPreviousPage", info.get("has_previous_page"))
        self.pages.append(_Page(len(on_page), has_previous, info.get("hasNextPage", info.get("has_next_page"))))

    def gaps(self) -> Iterator[Gap]:
        first, last, given = self.pages[0], self.pages[-1], len(self.seen)
        is_counted_in_full = self.total is not None and given >= self.total and len(self.pages) > 1
        was_read_backwards = first.has_previous and not first.has_next and last.has_previous is False
        if (first.has_previous or last.has_next) and not (is_counted_in_full or was_read_backwards):
            yield Gap("more_pages", f"{self.place} has {'a next' if last.has_next else 'a previous'} page")
        elif self.total is not None and given < self.total:
            yield Gap("missing_posts", f"{self.place} has {given} of {self.total}")
        elif self.total is None and last == _Page(FULL_PAGE, None, None):
            yield Gap("more_pages", f"{self.place} fills a page, and has no `totalCount` to show that it ends there")


def describe(gaps: Iterable[Gap]) -> dict[str, str]:
    """One sentence for each code that occurs."""
    details: dict[GapCode, list[str]] = {}
    for code, detail in dict.fromkeys(gaps):
        details.setdefault(code, []).append(detail)
    sentences: dict[str, str] = {}
    for code, found in details.items():
        more = [f"and {len(found) - MOST_NAMED:,} more"] if len(found) > MOST_NAMED else []
        sentences[code] = _SENTENCES[code].format("; ".join(found[:MOST_NAMED] + more))
    return sentences
