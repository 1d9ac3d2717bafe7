"""Find the posts in an export's nested data, and the signs that some are missing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.files.export_gaps import Gap, Listing
from moot.files.post_fields import KEYS_OF, by_key, key_of, read_post, text_fields
from moot.types.discussion import Post

MAX_DEPTH = 60
_WRAPPERS = ("data", "repository", "discussions", "discussion", "issues", "issue", "node", "posts", "threads")
_ANSWERS = ("commentauthors", "comments", "replies")
_NODES = ("nodes", "edges", "items")
_BODIES = ("body", "bodytext", "bodyhtml")
_COMMENT_COUNTS = ("comments", "commentcount", "commentscount")


class _Owner(NamedTuple):
    """A post that others answer, and what identifies it on every page."""

    post: Post
    key: Hashable


class ExportWalk:
    """Give `posts` each item of one export, then ask for its `gaps`: only all pages together tell what is missing."""

    def __init__(self) -> None:
        self.file = ""
        """The file that is being read, where the export has several."""
        self._gaps: list[Gap] = []
        self._listings: dict[Hashable, Listing] = {}
        self._owners: dict[Hashable, _Owner] = {}
        self._owners_by_id: dict[str, _Owner] = {}
        self._given: set[Hashable] = set()
        self._with_text: set[Hashable] = set()
        self._without_text: dict[Hashable, str] = {}
        self._stated_counts: list[tuple[Hashable, int, str]] = []
        self._answers_to: defaultdict[Hashable, set[Hashable]] = defaultdict(set)

    def posts(self, data: object, place: str, path: tuple[str, ...] = (), depth: int = 0) -> Iterator[Post]:
        """`path` is the keys that lead to `data`, which are the same on each page."""
        _check_depth(depth, place)
        if data is None:
            self._gaps.append(Gap("missing_posts", f"{self._at(place)} is null"))
        elif isinstance(data, list):
            for at, each in enumerate(data):
                yield from self.posts(each, f"{place}[{at}]", path, depth + 1)
        elif not isinstance(data, Mapping):
            raise InputError(f"{place}: should be a thread or a post, as an object")
        else:
            yield from self._object(data, place, path, depth)

    def gaps(self) -> Iterator[Gap]:
        yield from self._gaps
        for listing in self._listings.values():
            yield from listing.gaps()
        for key, stated, place in self._stated_counts:
            if (given := len(self._answers_to[key])) < stated:
                yield Gap("missing_posts", f"{place} has {given} of its {stated} comments")
        yield from (Gap("missing_text", at) for key, at in self._without_text.items() if key not in self._with_text)

    def _object(self, data: Mapping[Any, Any], place: str, path: tuple[str, ...], depth: int) -> Iterator[Post]:
        fields = by_key(data)
        if error := _error_in(fields):
            self._gaps.append(Gap("export_errors", f"{self._at(place)} says {error[:200]!r}"))
            if "documentationurl" in fields:
                return
        if _is_post(fields):
            yield from self._post(data, fields, place, None, depth)
            return
        if is_connection := _is_connection(fields):
            nodes = self._nodes(fields, place, path)
            yield from self.posts(nodes, f"{place}.nodes", (*path, "nodes"), depth + 1)
        parts = [name for name, value in data.items() if _is_part(key_of(str(name)), value, depth)]
        for name in parts:
            yield from self.posts(data[name], f"{place}.{name}", (*path, str(name)), depth + 1)
        if not (parts or is_connection or error):
            raise InputError(f'{place}: has no "body"')

    def _post(
        self, data: Mapping[Any, Any], fields: Mapping[str, Any], place: str, parent: _Owner | None, depth: int
    ) -> Iterator[Post]:
        _check_depth(depth, place)
        lists = [name for name, value in data.items() if _lists_answers(key_of(str(name)), value, depth)]
        stated = next((fields[key] for key in _COMMENT_COUNTS if type(fields.get(key)) is int), None)
        post = read_post(fields, place)
        has_comments = any(key_of(str(name)) != "replies" for name in lists)
        if parent is None and (has_comments or (stated is not None and post.title)):
            post = replace(post, opens_thread=True)
        owner = self._identify(post, fields, parent, has_answers=bool(lists))
        post = owner.post

        is_answered_in_pages = any(isinstance(data[name], Mapping) for name in lists)
        is_only_a_heading = lists and not (post.author or post.title or (is_answered_in_pages and parent is None))
        if _has_text(fields, post):
            self._with_text.add(owner.key)
        elif not is_only_a_heading or (parent and not has_comments):
            self._without_text.setdefault(owner.key, self._at(place))
        if stated and parent is None and post.opens_thread:
            self._stated_counts.append((("thread", post.thread), stated, self._at(place)))
        if type(replies := fields.get("childcommentcount")) is int:
            self._stated_counts.append((("post", post.id), replies, self._at(place)))

        # Each page of a thread's comments repeats the thread, and pages may overlap.
        version = (owner.key, post.body, post.created, post.is_hidden)
        if version not in self._given:
            self._given.add(version)
            if not post.opens_thread:
                self._answers_to["thread", post.thread].add(post.id or owner.key)
            self._answers_to["post", post.reply_to].add(post.id or owner.key)
            yield post
        for name in lists:
            yield from self._answers(data[name], f"{place}.{name}", owner, str(name), depth + 1)

    def _identify(self, post: Post, fields: Mapping[str, Any], parent: _Owner | None, *, has_answers: bool) -> _Owner:
        """The post in its thread, with a key that is the same wherever the export repeats it."""
        unique = len(self._given)
        key: Hashable
        if parent:
            key = (parent.key, post.id or (_identity(fields) if has_answers and post.created else unique))
            post = replace(
                post,
                thread=parent.post.thread,
                channel=parent.post.channel or post.channel,
                # A reply with no time of its own is at least as new as what it answers.
                created=post.created or parent.post.created,
                id=post.id or f"{parent.post.thread}/{unique}",
                reply_to=post.reply_to if parent.post.opens_thread else parent.post.id,
                opens_thread=False,
            )
        elif has_answers and not (post.body or post.title) and post.id in self._owners_by_id:
            return self._owners_by_id[post.id]  # More answers to a post, asked for by its id.
        elif "nodeid" in fields or (has_answers and (post.id or "replies" not in fields)):
            key = _identity(fields)
        else:
            key = unique
        if not has_answers:
            return _Owner(post, key)
        first = self._owners.setdefault(key, _Owner(post, key))
        if post.id:
            self._owners_by_id[post.id] = first
        return _Owner(replace(post, thread=first.post.thread, id=first.post.id), key)

    def _answers(self, listed: object, place: str, parent: _Owner, name: str, depth: int) -> Iterator[Post]:
        if isinstance(listed, Mapping):
            if listed and not _is_connection(by_key(listed)):
                raise InputError(f"{place}: should be a list of comments, or hold `nodes` or `edges`")
            listed = self._nodes(by_key(listed), place, (parent.key, name))
        assert isinstance(listed, list)
        for at, node in enumerate(listed):
            if node is None:
                self._gaps.append(Gap("missing_posts", f"{self._at(place)}[{at}] is null"))
            elif isinstance(node, Mapping):
                yield from self._post(node, by_key(node), f"{place}[{at}]", parent, depth)
            else:
                raise InputError(f"{place}[{at}]: should be a comment, as an object")

    def _nodes(self, connection: Mapping[str, Any], place: str, key: Hashable) -> list[Any]:
        """The nodes on one page of a list. The page is noted under `key`."""
        if any(not isinstance(connection.get(name), list | None) for name in _NODES):
            raise InputError(f"{place}: its nodes should be a list")
        nodes = connection.get("nodes") or connection.get("items") or []
        edges = [edge.get("node") if isinstance(edge, Mapping) else edge for edge in connection.get("edges") or []]
        if len(nodes) == len(edges):  # A query may ask for some fields under each.
            nodes = [_joined(node, edge) for node, edge in zip(nodes, edges, strict=True)]
        else:
            nodes = nodes + edges
        if not any(isinstance(connection.get(name), list) for name in _NODES) and "totalcount" not in connection:
            self._gaps.append(Gap("missing_posts", f"{self._at(place)} has no nodes"))
        listing = self._listings.setdefault(key, Listing(self._at(place)))
        listing.add_page(connection, _node_keys(nodes))
        return nodes

    def _at(self, place: str) -> str:
        return f"{self.file} {place}".lstrip()


def _check_depth(depth: int, place: str) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{place[:100]}: is nested deeper than the limit of {MAX_DEPTH}")


def _is_plainly_a_post(fields: Mapping[str, Any]) -> bool:
    """Other things than posts have a `content` or a `message`, such as reactions and commits."""
    return any(key in fields for key in _BODIES) or any(isinstance(fields.get(key), list | Mapping) for key in _ANSWERS)


def _is_post(fields: Mapping[str, Any]) -> bool:
    if _is_plainly_a_post(fields):
        return True
    # An envelope may have a `message` or a `text` of its own.
    has_author = any(key in fields for key in KEYS_OF["author"])
    is_envelope = not has_author and any(_is_part(key, fields.get(key) or "", 0) for key in _WRAPPERS)
    return bool(text_fields(fields)) and not (is_envelope or _is_connection(fields))


def _is_connection(fields: Mapping[str, Any]) -> bool:
    return any(key in fields for key in (*_NODES, "pageinfo", "totalcount"))


def _is_part(key: str, value: object, depth: int) -> bool:
    """Whether a wrapper's field leads to posts. A query may give the field any name."""
    if key in _WRAPPERS and (value is None or isinstance(value, list)):
        return True
    is_named_wrapper = key in _WRAPPERS and isinstance(value, Mapping) and _is_nested_or_post(value)
    return is_named_wrapper or (key not in _NODES and _holds_posts(value, depth))


def _is_nested_or_post(value: Mapping[Any, Any]) -> bool:
    """Not so for a mere description, such as `"repository": {"name": "docs"}`."""
    fields = by_key(value)
    leads_on = any(key in fields for key in (*_WRAPPERS, "title", "number"))
    return leads_on or _is_connection(fields) or _is_post(fields)


def _lists_answers(key: str, value: object, depth: int) -> bool:
    """Whether a post's field lists posts that answer it. A single post there, such as `replyTo`, is a reference."""
    if not isinstance(value, list | Mapping):
        return False
    if key in _ANSWERS or (key == "posts" and isinstance(value, list)):
        return True
    return (isinstance(value, list) or _is_connection(by_key(value))) and _holds_posts(value, depth)


def _holds_posts(value: object, depth: int = 0) -> bool:
    if isinstance(value, Mapping):
        if _is_plainly_a_post(by_key(value)):
            return True
        value = list(value.values())
    return isinstance(value, list) and (depth > MAX_DEPTH or any(_holds_posts(each, depth + 1) for each in value))


def _has_text(fields: Mapping[str, Any], post: Post) -> bool:
    """An empty text is a text. So is that of a deleted comment, and the null that REST gives for an empty opening."""
    if post.body or fields.get("deletedat"):
        return True
    if fields.get("bodyhtml"):
        return False
    is_rest_opening = "nodeid" in fields and post.title
    return any(isinstance(fields[key], str) or is_rest_opening for key in text_fields(fields))


def _error_in(fields: Mapping[str, Any]) -> str | None:
    """What GitHub says went wrong, in GraphQL's form or REST's."""
    if "documentationurl" in fields and "message" in fields:
        return str(fields["message"])
    if fields.get("incompleteresults") is True:
        return "incomplete_results"
    if (errors := fields.get("errors")) and not any(key in fields for key in _BODIES):
        first = errors[0] if isinstance(errors, list) else errors
        return str(first.get("message") or first if isinstance(first, Mapping) else first)
    return None


def _joined(node: object, edge: object) -> object:
    return {**edge, **node} if isinstance(node, Mapping) and isinstance(edge, Mapping) else node or edge


def _node_keys(nodes: list[Any]) -> Iterator[Hashable]:
    """A node is its id. Like nodes without one may be different posts, so on one page each of them counts."""
    met = Counter[Hashable]()
    for node in nodes:
        fields = by_key(node) if isinstance(node, Mapping) else {}
        if name := next((name for name in ("id", "databaseid", "url") if fields.get(name) is not None), None):
            yield name, str(fields[name])
        else:
            identity = _identity(fields)
            is_unique = "number" in fields or "createdat" in fields
            met[identity] += 1
            yield identity if is_unique else (identity, met[identity])


def _identity(fields: Mapping[str, Any]) -> Hashable:
    """What tells a record from others, and stays the same from page to page."""
    names = ("id", "number", "thread", "url", "title", "author", "user", "agent", "createdat", "created", "category")
    keys = names if "id" in fields or "number" in fields else (*names, "channel", *text_fields(fields))
    return tuple(str(fields.get(key)) for key in keys)
