"""One record as a post, under any of the names that forums and spreadsheets give its fields."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from moot.deliberation.markup import from_plain_text
from moot.errors import InputError
from moot.files.table import column_key
from moot.files.times import read_time
from moot.text.words import normalise
from moot.types.base import clean_text
from moot.types.discussion import Post

_HEADINGS = {
    "body": "body text content message post comment bodytext",
    "author": "agent agentid author authorlogin login user username speaker",
    "channel": "channel categoryslug category",
    "thread": "thread threadid discussion discussionid number",
    "created": "created createdat timestamp time date postedat submittedat",
    "title": "title",
    "id": "id postid commentid",
    "reply_to": "replyto replytoid inreplyto inreplytoid parent parentid",
}
KEYS_OF = {field: headings.split() for field, headings in _HEADINGS.items()}
"""The keys that may hold each field of a post, the likeliest first."""
_NAMED_BY = {"thread": ("number", "name", "slug", "id"), "reply_to": ("id",)}
_COMMENT_URL = re.compile(r"/(?:issues|discussions|pulls?)/(\d+)(?:#|$)")
_DELETED_ACCOUNT = "ghost"
key_of = lru_cache(maxsize=1024)(column_key)


def by_key(record: Mapping[Any, Any]) -> dict[str, Any]:
    """The record, with `createdAt` and `Created at` both as `createdat`. An empty value hides no filled one."""
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if fields.get(key := key_of(str(name))) in (None, ""):
            fields[key] = value
    return fields


def text_fields(fields: Mapping[str, Any]) -> list[str]:
    """The keys that are meant for the post's text, be it there or null."""
    return [key for key in KEYS_OF["body"] if key in fields and not isinstance(fields[key], Mapping)]


def read_post(fields: Mapping[str, Any], place: str) -> Post:
    """`fields` come from `by_key`. A post in no thread is a thread of its own."""
    found: dict[str, Any] = {}
    for field, names in KEYS_OF.items():
        keys = text_fields(fields) if field == "body" else names
        if not (key := next((key for key in keys if fields.get(key) not in (None, "")), None)):
            continue
        try:
            if (value := _value(field, fields[key])) is not None:
                found[field] = value
        except ValueError as error:
            raise InputError(f"{place}: {field}: {error}") from None
        if key == "bodytext" and value is not None:
            found |= {"body": from_plain_text(found["body"]), "is_plain_text": True}
    # A comment in GitHub's REST API gives its thread's number only in a URL.
    if url := _COMMENT_URL.search(str(fields.get("issueurl") or fields.get("htmlurl"))):
        found["thread"] = url[1]
    alone: dict[str, Any] = {"body": "", "thread": found.get("id") or place, "opens_thread": "thread" not in found}
    return Post(**alone | found, is_hidden=_is_hidden(fields))


def _value(field: str, value: object) -> object:
    if isinstance(value, Mapping):
        if value.get("login") == _DELETED_ACCOUNT:
            return None
        value = next(filter(None, map(value.get, _NAMED_BY.get(field, ("login", "name", "slug")))), None)
    if value is None or (isinstance(value, float) and math.isnan(value)):  # A data frame's empty cell is NaN.
        return None
    if field == "created":
        return read_time(value)
    if not isinstance(value, str | int | float):
        raise ValueError("should be text")
    if field == "body":
        return clean_text(str(value))
    # A spreadsheet may have made 12 into 12.0.
    return re.sub(r"^(\d+)\.0$", r"\1", normalise(clean_text(str(value))).strip().removeprefix("#"))


def _is_hidden(fields: Mapping[str, Any]) -> bool:
    marks = (fields.get(key) or "" for key in ("isminimized", "minimized", "minimizedreason"))
    return any(str(mark).strip().casefold() not in ("", "false", "no", "0", "null") for mark in marks)
