"""JSON text to items: a line at a time for JSON Lines, a value at a time for a document."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from moot.errors import InputError
from moot.files.item import Item
from moot.files.text import BAD_BYTE_MARK, BAD_BYTES, MAX_ITEM_CHARACTERS, TOO_LARGE, Line
from moot.types.base import MAX_NESTING

_STRING_BODY = r'"(?:[^"\\\n]++|\\.)*+'
_TOKEN = re.compile(rf'{_STRING_BODY}(?:"|(?P<open_string>\\?\Z))?|[\[\]{{}},]|[^\s\[\]{{}},"]++(?P<open_word>\Z)?')
_ID = re.compile(rf'"id"\s*:\s*({_STRING_BODY}"|-?\d{{1,18}}(?=\s*[,}}]))')
_NEXT_ITEM = re.compile(r"[,}]\s*\{|\]\s*,\s*\[")
_ID_SEARCH_CHARACTERS = 100_000


class _MalformedError(InputError):
    """The text is not JSON."""


class LostItemsError(InputError):
    """The end of a bad item could not be found, so others may be lost with it."""


def read_json_lines(lines: Iterable[Line]) -> Iterator[Item[Any]]:
    for line in lines:
        if line.oversized or line.text.strip():
            yield _parse(line.text, line.number, oversized=line.oversized)


@dataclass
class _Value:
    """The text of one value, gathered piece by piece. Past the limit it is measured but not kept."""

    line: int
    parts: list[str] = field(default_factory=list)
    size: int = 0
    open_brackets: list[str] = field(default_factory=list)
    last_mark: str = ""

    def follow(self, bracket: str) -> None:
        """A brace also closes a list that was left open in its object. A stray bracket closes nothing."""
        if bracket in "[{":
            self.open_brackets.append(bracket)
        elif bracket == "}":
            while self.open_brackets and self.open_brackets.pop() != "{":
                pass
        elif self.open_brackets[-1:] == ["["]:
            self.open_brackets.pop()

    def lacks_only_its_closing_brace(self) -> bool:
        """Asked at an opening brace, which after a comma in the outermost object can only start the next item."""
        return self.last_mark == "," and self.open_brackets == ["{"]

    def add(self, text: str) -> None:
        self.size += len(text)
        if self.size <= MAX_ITEM_CHARACTERS:
            self.parts.append(text)

    def parse(self) -> Item[Any]:
        text = "".join(self.parts)
        item = _parse(text, self.line, oversized=self.size > MAX_ITEM_CHARACTERS)
        if isinstance(item.failure, _MalformedError) and _NEXT_ITEM.search(text):
            end = self.line + text.count("\n")
            cause = f"{item.failure.cause}; any items among its {len(text):,} characters, to line {end}, were not read"
            return Item(item.line, item.id, failure=LostItemsError(cause, line=item.failure.place.line))
        return item


def read_json_document(pieces: Iterable[str]) -> Iterator[Item[Any]]:
    """Each top-level object, and each element of a top-level array.

    Only brackets, commas and quotes are followed here. Each value is then parsed alone, so a bad one spoils no other.
    """
    line, in_array = 1, False
    value: _Value | None = None
    resume = ""  # Put before the next piece, to reopen a token that the last piece cut short.
    for piece in pieces:
        text = resume + piece
        start = counted = len(resume)
        resume = ""
        for token in _TOKEN.finditer(text):
            mark = text[token.start()]
            if value is not None and mark == "{" and value.lacks_only_its_closing_brace():
                value.add(text[start : token.start()])
                yield value.parse()
                value = None
            if value is None:
                if mark == ("]" if in_array else "["):
                    in_array = not in_array
                    continue
                if mark in ",\ufeff":
                    continue
                start = token.start()
                line, counted = line + text.count("\n", counted, start), start
                if not in_array and mark != "{":
                    yield Item(line).failed(f"not valid JSON at {token[0][:20]!r}; the rest of the file was not read")
                    return
                value = _Value(line)
            value.last_mark = mark
            if mark in "[]{}":
                value.follow(mark)
            elif token.lastgroup:
                resume = "0" if token.lastgroup == "open_word" else '"' + token["open_string"]
                continue
            if not value.open_brackets:
                value.add(text[start : token.end()])
                yield value.parse()
                value = None
        if value is not None:
            value.add(text[start:])
        line += text.count("\n", counted)
    if value is not None:
        last = value.parse()
        if failure := last.failure:
            cause = (
                f"{failure.cause}; the item that starts on line {last.line} is not closed before the file ends, "
                "so no item after it was read"
            )
            yield Item(last.line, last.id, failure=LostItemsError(cause, line=failure.place.line))
            return
        yield last
    if in_array:
        yield Item(line).failed("the array is never closed; the file may have been cut off")


def _parse(text: str, line: int, *, oversized: bool) -> Item[Any]:
    at, error_type = line, InputError
    if oversized:
        cause = TOO_LARGE
    elif BAD_BYTE_MARK in text:
        at, cause = line + text.count("\n", 0, text.index(BAD_BYTE_MARK)), BAD_BYTES
    else:
        try:
            data = _DECODER.decode(text.strip())
        except json.JSONDecodeError as error:
            at, cause, error_type = line + error.lineno - 1, _describe(error), _MalformedError
        except RecursionError:
            cause = f"is nested deeper than the limit of {MAX_NESTING}"
        except InputError as error:
            cause = str(error)
        except ValueError:
            cause = "holds a number with too many digits"
        else:
            if data is not None:
                return Item(line, _id_of(data), data)
            cause = "is null"
    return Item(line, _salvage_id(text[:_ID_SEARCH_CHARACTERS]), failure=error_type(cause, line=at))


def _describe(error: json.JSONDecodeError) -> str:
    ahead = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON: {problem[0].lower()}{problem[1:]} at {repr(ahead) if ahead else 'the end of the line'}"


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key[:80]!r} is given more than once in one object")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=without_repeats)


def _id_of(data: object) -> str | int | None:
    found = data.get("id") if isinstance(data, dict) else None
    return found if type(found) in (str, int) else None


def _salvage_id(text: str) -> str | int | None:
    """The top-level id of an object that does not parse."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 1 and (found := _ID.match(text, token.start())) and BAD_BYTE_MARK not in found[1]:
            try:
                return _id_of({"id": json.loads(found[1])})
            except ValueError:
                break
    return None
