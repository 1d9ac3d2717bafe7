"""Markdown as a flat list of blocks, each with its plain text. A line can give back the source of any span."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pyromark

BlockType = Literal["paragraph", "heading", "item", "header", "row", "code"]

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS | pyromark.Options.ENABLE_STRIKETHROUGH
)
# A line such as "[Answer]: B" would be taken for a link's address, and vanish. "•" is a bullet to all but Markdown.
_LINK_DEFINITION = re.compile(r"(?m)^( {0,3}\[[^\]\n]{1,200}\]):")
_ROUND_BULLET = re.compile(r"(?m)^([ \t]{0,8})•(?= )")
_TAG = re.compile(r"</?[A-Za-z][\w-]*(?: [^<>\n]{0,200})?/?>|<!--.*?-->")
_FENCE_AFTER_WORDS = re.compile(r"(?m)(?<=[\w:.] |\w[:.])```[\w+#-]+$")
_OPENING_NUMBER = re.compile(r"(?!1\.)(\d{1,9})\. ")
_COLON_STAND_IN, _STOP_STAND_IN = "\x1a", "\x19"


@dataclass(slots=True)
class Line:
    """A line of a block, or a cell of a table's row."""

    text: str = ""
    bold: list[tuple[int, int]] = field(default_factory=list)
    """Spans of `text`."""
    opens_plainly: bool = False
    """Whether it opens with plain or bold text, and not with code, a link, italics or an escape."""
    _source: bytes = b""
    _starts: list[int] = field(default_factory=list)
    _source_spans: list[tuple[int, int]] = field(default_factory=list)

    def source_of(self, start: int, end: int) -> str:
        """The source of a span of `text`, with any marks inside it."""
        return self.source_across(start, self, end) if start < end else ""

    def source_across(self, start: int, last: "Line", end: int) -> str:
        """The source from a place in this line's `text` to one in that of `last`."""
        return self._source[self._in_source(start, 0) : last._in_source(end, 1)].decode(errors="ignore")

    def source_before(self) -> str:
        """What stands before it on its line of the source, such as a list's marker."""
        start = self._source_spans[0][0] if self._source_spans else 0
        return self._source[self._source.rfind(b"\n", 0, start) + 1 : start].decode(errors="ignore")

    def source_up_to(self, last: "Line") -> str:
        """The source from the start of this line to the end of a later one."""
        spans = (*self._source_spans[:1], *last._source_spans[-1:])
        return self._source[spans[0][0] : spans[-1][1]].decode(errors="ignore") if spans else ""

    def _in_source(self, place: int, is_end: int) -> int:
        piece = max(bisect_right(self._starts, place - is_end) - 1, 0)
        start, end = self._source_spans[piece]
        return min(start + len(self.text[self._starts[piece] : place].encode()), end)


@dataclass(slots=True)
class Block:
    type: BlockType
    lines: list[Line]
    group: int = 0
    """Items of one list, and rows of one table, have the same number."""
    depth: int = 0
    """How many lists it lies within."""
    is_numbered: bool = False
    is_ticked: bool | None = None
    """For an item with a box."""
    is_quoted: bool = False
    is_fenced: bool = False

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def parse_blocks(text: str) -> list[Block]:
    """The blocks that hold any text, in order. What is struck out is left out."""
    builder = _Builder(text.encode(errors="replace"))
    # Each stand-in has as many bytes as what it replaces, so that the parser's ranges fit the source.
    prepared = builder.source.decode()
    prepared = _LINK_DEFINITION.sub(rf"\1{_COLON_STAND_IN}", prepared) if "]:" in prepared else prepared
    prepared = _ROUND_BULLET.sub(r"\1-  ", prepared) if "•" in prepared else prepared
    prepared = prepared.replace(".", _STOP_STAND_IN, 1) if _opens_with_a_figure(prepared) else prepared
    for event, span in _PARSER.events_with_range(prepared):
        builder.take(event, span["start"], span["end"])
    return [block for block in builder.blocks if block.text.strip()]


def _opens_with_a_figure(text: str) -> bool:
    """Whether its opening, as in "59. Five are reserved.", numbers no list."""
    opening = _OPENING_NUMBER.match(text)
    return opening is not None and not any(f"\n{int(opening[1]) + step}. " in text for step in (1, -1))


def events_in(text: str) -> Iterator[tuple[str, Any]]:
    """The parser's events, each with its detail. That of a `Start` is the element's name and its own detail."""
    prepared = _LINK_DEFINITION.sub(r"\1\\:", text.encode(errors="replace").decode())
    for name, detail in map(_name_and_detail, _PARSER.events(prepared)):
        yield name, _name_and_detail(detail) if name == "Start" else detail


def _name_and_detail(tag: Any) -> tuple[str, Any]:
    return (tag, None) if isinstance(tag, str) else next(iter(tag.items()))


class _Builder:
    """Takes the parser's events one by one."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.blocks: list[Block] = []
        self._block: Block | None = None
        self._lists: list[tuple[int, bool]] = []
        self._groups = self._quotes = self._struck = self._wrapped = 0
        self._bold_from: int | None = None

    def take(self, event: Any, start: int, end: int) -> None:
        name, detail = _name_and_detail(event)
        if name == "Start":
            self._start(*_name_and_detail(detail), start, end)
        elif name == "End":
            self._end(_name_and_detail(detail)[0], start, end)
        elif name in ("SoftBreak", "HardBreak"):
            self._new_line()
        elif name == "Text":
            # LaTeX's `\(` and `\{` are no escapes.
            is_escaped = self.source[start - 1 : start] == b"\\" and detail[0] in "()[]{}%,;!" and not self._in_code
            self._add("\\" * is_escaped + detail, start - is_escaped, end, is_plain=not is_escaped)
        elif name == "Code":
            inside = max(self.source.find(detail.encode(), start, end), start)
            self._add(detail, inside, end, is_plain=False)
        elif name == "Html":
            for line in _TAG.sub(lambda tag: " " * len(tag[0]), detail).splitlines():
                self._add(line, start, end, is_plain=False)
                self._new_line()
        elif name == "InlineHtml" and detail[1:2].isupper():
            self._add(detail, start, end)  # More likely a type, as in List<String>, than a tag.
        elif name == "TaskListMarker" and self._block:
            self._block.is_ticked = detail

    def _start(self, name: str, detail: Any, start: int, end: int) -> None:
        if name == "List":
            self._groups += 1
            self._lists.append((self._groups, detail is not None))
        elif name == "Item":
            self._open("item", *self._lists[-1])
        elif name in ("Paragraph", "HtmlBlock"):
            if not (self._block and self._block.type == "item" and not self._block.text):
                self._open("paragraph")
        elif name == "Heading":
            # A line over a rule is more often a paragraph than the heading that Markdown takes it for.
            self._open("heading" if self.source[start:end].lstrip().startswith(b"#") else "paragraph")
        elif name == "CodeBlock":
            self._open("code").is_fenced = detail != "Indented"
        elif name == "Table":
            self._groups += 1
        elif name in ("TableHead", "TableRow"):
            self._open("header" if name == "TableHead" else "row", self._groups).lines.clear()
        elif name == "TableCell":
            self._new_line()
        elif name == "BlockQuote":
            self._quotes += 1
        elif name in ("Strong", "Emphasis") and self._is_arithmetic(start, end):
            self._add("**" if name == "Strong" else "*", start, end)
        elif name == "Strong":
            self._bold_from = len(self._line.text)
        else:
            self._wrapped += 1
            self._struck += name == "Strikethrough"

    def _end(self, name: str, start: int, end: int) -> None:
        if name in ("Strong", "Emphasis") and self._is_arithmetic(start, end):
            marks = "**" if name == "Strong" else "*"
            self._add(marks, end - len(marks), end)
        elif name == "Strong":
            self._close_bold()
            self._bold_from = None
        elif name in ("Emphasis", "Strikethrough", "Link", "Image"):
            self._wrapped -= 1
            self._struck -= name == "Strikethrough"
        elif name != "TableCell":
            self._block = None
            self._quotes -= name == "BlockQuote"
            if name == "List":
                self._lists.pop()

    def _is_arithmetic(self, start: int, end: int) -> bool:
        """The stars of 2*3*4 are no emphasis."""
        return self.source[start - 1 : start].isalnum() and self.source[end : end + 1].isalnum()

    def _open(self, type: BlockType, group: int = 0, is_numbered: bool = False) -> Block:
        lines = [Line(_source=self.source)]
        self._block = Block(type, lines, group, len(self._lists), is_numbered, is_quoted=self._quotes > 0)
        self.blocks.append(self._block)
        return self._block

    @property
    def _in_code(self) -> bool:
        return self._block is not None and self._block.type == "code"

    @property
    def _line(self) -> Line:
        return (self._block or self._open("paragraph")).lines[-1]

    def _close_bold(self) -> None:
        if self._bold_from is not None and self._bold_from < len(self._line.text):
            self._line.bold.append((self._bold_from, len(self._line.text)))

    def _new_line(self) -> None:
        if self._bold_from is not None:
            self._close_bold()
            self._bold_from = 0
        if self._block:
            self._block.lines.append(Line(_source=self.source))

    def _add(self, text: str, start: int, end: int, *, is_plain: bool = True) -> None:
        if self._struck:
            return
        line = self._line
        if not line.text or (len(line.text) < 20 and line.text.isspace()):
            line.opens_plainly = is_plain and not self._wrapped
        line._starts.append(len(line.text))
        line._source_spans.append((start, end))
        line.text += text.replace(_COLON_STAND_IN, ":").replace(_STOP_STAND_IN, ".")


class Fence(NamedTuple):
    """A fenced block of code."""

    tag: str
    """The language that it is marked as, in lower case."""
    text: str
    lead_in: str
    """The last two lines of prose before it, back to any other fence."""
    is_closed: bool = True


def fences_in(text: str) -> list[Fence]:
    """Those that hold anything, in order, however long the text."""
    if "```" not in text and "~~~" not in text:
        return []
    source = _FENCE_AFTER_WORDS.sub(r"\n\n\g<0>", text).encode(errors="replace")
    pieces: list[str] | None = None
    fences, tag, last_end = [], "", 0
    for event, span in _PARSER.events_with_range(source.decode()):
        name, detail = _name_and_detail(event)
        if name == "Start" and isinstance(detail, dict) and isinstance(detail.get("CodeBlock"), dict):
            pieces, tag = [], re.split(r"[\s:,{]", detail["CodeBlock"]["Fenced"].lower())[0]
        elif pieces is not None and name == "Text":
            pieces.append(detail)
        elif pieces is not None:
            before = source[max(last_end, span["start"] - 2_000) : span["start"]].decode(errors="ignore")
            lead_in = "\n".join([line for line in before.split("\n") if line.strip()][-2:])
            whole = source[span["start"] : span["end"]].rstrip()
            is_closed = b"\n" in whole and whole.endswith((b"```", b"~~~"))
            if (code := "".join(pieces).rstrip().removesuffix("```").strip("\n")).strip():
                fences.append(Fence(tag, code, lead_in, is_closed))
            pieces, last_end = None, span["end"]
    return fences
