"""A discussion's posts: from a forum's export, a folder of threads, or a plain list or table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from moot.errors import InputError, MootError, UsageError
from moot.files.item import Item
from moot.files.reader import Items, read_items
from moot.files.table import column_key, read_table
from moot.files.text import Line
from moot.files.times import read_time
from moot.text.words import normalise
from moot.types.base import clean_text
from moot.types.discussion import Post

MAX_POSTS = 1_000_000
_HEADINGS = {
    "body": "body text content message post comment",
    "author": "agent agentid author authorlogin login user username speaker",
    "channel": "channel categoryslug category",
    "thread": "thread threadid discussion discussionid number",
    "created": "created createdat timestamp time date postedat",
    "title": "title",
    "id": "id postid commentid",
    "reply_to": "replyto inreplyto parent parentid",
}
_KEYS = {key for keys in _HEADINGS.values() for key in keys.split()}
_WRAPPERS = ("data", "repository", "discussions", "discussion", "nodes", "posts")
_COMMENTS = ("comment_authors", "comments")


def read_posts(path: str, encoding: str = "utf-8") -> list[Post]:
    """One bad post stops the reading, since it may have been the dissent."""
    files = [path]
    if path != "-" and Path(path).is_dir():
        kinds = (".json", ".jsonl", ".csv", ".tsv")
        found = (each for each in Path(path).iterdir() if each.suffix.lower() in kinds and each.name[0] != ".")
        if not (files := sorted(map(str, found))):
            raise UsageError("holds no JSON, JSON Lines or CSV files", file=str(path))
    return _in_order(post for file in files for post in _posts_in_file(file, encoding))


def posts_of(data: Iterable[object]) -> list[Post]:
    """Read posts from data in memory, in any shape that a file may have."""
    return _in_order(_posts(data if isinstance(data, Mapping) else list(data), "posts", 0))


def _posts_in_file(file: str, encoding: str) -> Iterator[Post]:
    try:
        for item in read_items(file, encoding=encoding, from_table=_table_items):
            if item.failure:
                raise item.failure
            yield from _posts(item.data, f"line {item.line}", 0)
    except MootError as error:
        raise type(error)(str(error) if file in str(error) else f"{file}: {error}") from None


def _table_items(lines: Iterator[Line]) -> Items:
    table = read_table(lines, _KEYS)
    if table is None or not set(map(column_key, table.header.cells)) & set(_HEADINGS["body"].split()):
        raise UsageError("the input is not JSON, JSON Lines, or a table with a body column")
    for row in table.rows:
        yield Item(row.line, data=dict(zip(table.header.cells, row.cells, strict=True)), failure=row.failure)


def _posts(data: object, place: str, depth: int) -> Iterator[Post]:
    if isinstance(data, list) and depth < 10:
        for at, each in enumerate(data):
            yield from _posts(each, f"{place}[{at}]", depth + 1)
    elif not isinstance(data, Mapping) or depth >= 10:
        raise InputError(f"{place}: should be a thread or a post, as an object")
    elif key := next((key for key in _COMMENTS if isinstance(data.get(key), list | Mapping)), None):
        opening = replace(_post(data, place), opens_thread=True)
        yield opening
        yield from _comments(data[key], opening, f"{place}.{key}", 0)
    elif key := next((key for key in _WRAPPERS if isinstance(data.get(key), list | Mapping)), None):
        yield from _posts(data[key], f"{place}.{key}", depth + 1)
    elif not set(map(column_key, map(str, data))) & set(_HEADINGS["body"].split()):
        raise InputError(f'{place}: has no "body"')
    else:
        yield _post(data, place)


def _comments(comments: object, parent: Post, place: str, depth: int) -> Iterator[Post]:
    nodes = (comments.get("nodes") if isinstance(comments, Mapping) else comments) or []
    if not isinstance(nodes, list) or not all(isinstance(node, Mapping | None) for node in nodes) or depth > 50:
        raise InputError(f"{place}: should be a list of comments, nested at most 50 deep")
    for at, node in enumerate(filter(None, nodes)):
        own = _post(node, f"{place}[{at}]")
        # A reply with no time of its own is at least as new as what it answers.
        post = replace(
            own,
            thread=parent.thread,
            channel=parent.channel,
            created=own.created or parent.created,
            id=own.id or f"{parent.id or parent.thread}/{at}",
            reply_to=parent.id if depth else own.reply_to,
            opens_thread=False,
        )
        yield post
        yield from _comments(node.get("replies"), post, f"{place}[{at}].replies", depth + 1)


def _post(data: Mapping[Any, Any], place: str) -> Post:
    given = {column_key(str(key)): value for key, value in data.items() if value not in (None, "")}
    fields: dict[str, Any] = {}
    for field, keys in _HEADINGS.items():
        value = next((given[key] for key in keys.split() if key in given), None)
        if isinstance(value, Mapping):
            value = value.get("login") or value.get("name") or value.get("slug")
        try:
            if field == "created":
                fields[field] = None if value is None else read_time(value)
            elif isinstance(value, str | int):
                fields[field] = clean_text(value) if field == "body" and isinstance(value, str) else _name(value)
            elif value is not None:
                raise ValueError("should be text")
        except ValueError as error:
            raise InputError(f"{place}: {field}: {error}") from None
    # A post in no thread is a thread of its own.
    alone: dict[str, Any] = {"body": "", "thread": fields.get("id") or place, "opens_thread": "thread" not in fields}
    return Post(**alone | fields)


def _name(value: str | int) -> str:
    """A spreadsheet may have made 12 into 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", normalise(clean_text(str(value))).strip().removeprefix("#"))


def _in_order(stream: Iterable[Post]) -> list[Post]:
    """Sort posts by time. A post with no time stays after the one before it."""
    timed: list[tuple[datetime, Post]] = []
    for post in stream:
        if len(timed) == MAX_POSTS:
            raise UsageError(f"the input holds more than the limit of {MAX_POSTS:,} posts")
        timed.append((post.created or (timed[-1][0] if timed else datetime.min.replace(tzinfo=UTC)), post))
    if not any(post.body for _, post in timed):
        raise UsageError("the input holds no posts with a body")
    return [post for _, post in sorted(timed, key=lambda each: each[0])]
