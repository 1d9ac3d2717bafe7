"""A discussion's posts: from a forum's export, a folder of threads, or a plain list or table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from moot.errors import MootError, UsageError
from moot.files.export_gaps import describe
from moot.files.export_walk import ExportWalk
from moot.files.item import Item
from moot.files.post_fields import KEYS_OF
from moot.files.reader import Items, read_items
from moot.files.table import column_key, read_table
from moot.files.text import Line
from moot.types.discussion import Post

MAX_POSTS = 1_000_000
_KEYS = {key for keys in KEYS_OF.values() for key in keys}


class Export(NamedTuple):
    posts: list[Post]
    gaps: dict[str, str]
    """What the export shows that it leaves out: a sentence for each code."""


def read_posts(path: str, encoding: str = "utf-8") -> Export:
    """One bad post stops the reading, since it may have been the dissent."""
    files = [path]
    if path != "-" and Path(path).is_dir():
        kinds = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
        found = (each for each in Path(path).iterdir() if each.suffix.lower() in kinds and each.name[0] != ".")
        if not (files := sorted(map(str, found), key=_by_number)):
            raise UsageError("holds no JSON, JSON Lines or CSV files", file=str(path))
    walk = ExportWalk()

    def posts() -> Iterator[Post]:
        for file in files:
            walk.file = Path(file).name if len(files) > 1 else ""
            yield from _posts_in_file(file, encoding, walk)

    return _export(posts(), walk)


def posts_of(data: Iterable[object]) -> Export:
    """Read posts from data in memory, in any shape that a file may have."""
    walk = ExportWalk()
    return _export(walk.posts(data if isinstance(data, Mapping) else list(data), "posts"), walk)


def _by_number(name: str) -> str:
    """So that page-2 comes before page-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _posts_in_file(file: str, encoding: str, walk: ExportWalk) -> Iterator[Post]:
    try:
        for item in read_items(file, encoding=encoding, from_table=_table_items):
            if item.failure:
                raise item.failure
            yield from walk.posts(item.data, f"line {item.line}")
    except MootError as error:
        raise type(error)(str(error) if file in str(error) else f"{file}: {error}") from None


def _table_items(lines: Iterator[Line]) -> Items:
    table = read_table(lines, _KEYS)
    if table is None or not any(column_key(heading) in KEYS_OF["body"] for heading in table.header.cells):
        raise UsageError("the input is not JSON, JSON Lines, or a table with a body column")
    for row in table.rows:
        yield Item(row.line, data=dict(zip(table.header.cells, row.cells, strict=True)), failure=row.failure)


def _export(stream: Iterable[Post], walk: ExportWalk) -> Export:
    posts = _in_order(stream)
    gaps = describe(walk.gaps())
    if not any(post.body for post in posts):
        raise UsageError(". ".join(["the input holds no posts with a body", *gaps.values()]))
    # A comment that is listed apart from its thread is in that thread's channel.
    channels = {post.thread: post.channel for post in posts if post.opens_thread and post.channel}
    placed = [post if post.channel else replace(post, channel=channels.get(post.thread)) for post in posts]
    return Export(placed, gaps)


def _in_order(stream: Iterable[Post]) -> list[Post]:
    """Sort posts by time. A post with no time stays after the one before it."""
    timed: list[tuple[datetime, Post]] = []
    for post in stream:
        if len(timed) == MAX_POSTS:
            raise UsageError(f"the input holds more than the limit of {MAX_POSTS:,} posts")
        timed.append((post.created or (timed[-1][0] if timed else datetime.min.replace(tzinfo=UTC)), post))
    return [post for _, post in sorted(timed, key=lambda each: each[0])]
