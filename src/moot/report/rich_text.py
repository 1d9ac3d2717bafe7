"""A post's Markdown as HTML. Only the elements named here are written, and all else stays text."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup, escape

from moot.report.text import visible
from moot.text.markdown import events_in

_ELEMENTS = {
    "Paragraph": "p",
    "HtmlBlock": "p",
    "Heading": "h4",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "Item": "li",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
}
_ALONE = {"SoftBreak": "<br>", "HardBreak": "<br>", "Rule": "<hr>"}
_WEB_ADDRESS = re.compile(r"https?://[^\s]+", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<![\w&])#(\d{1,12})\b")


def rich_text(source: str, anchors: Mapping[str, str]) -> Markup:
    """`anchors` gives the id on the page for each number that may be cited as `#12`."""
    return Markup("".join(_pieces(source, anchors)))


def _pieces(source: str, anchors: Mapping[str, str]) -> Iterator[str]:
    opened: list[str] = []
    for name, detail in events_in(source):
        if name == "Start":
            element, attributes = _element(*detail)
            opened.append(element)
            yield f"<{element}{attributes}>"
        elif name == "End":
            yield f"</{opened.pop()}>"
        elif name in _ALONE:
            yield _ALONE[name]
        elif name == "TaskListMarker":
            yield "☑ " if detail else "☐ "
        elif name == "Code":
            yield f"<code>{escape(visible(detail))}</code>"
        elif "pre" in opened or "a" in opened:
            yield escape(visible(detail))
        else:
            yield _with_references(detail, anchors)


def _element(name: str, detail: Any) -> tuple[str, str]:
    """An image is shown as a link, so that opening the page fetches nothing."""
    if name in ("Link", "Image") and _WEB_ADDRESS.fullmatch(address := detail["dest_url"]):
        shown = escape(visible(address))
        return "a", f' href="{shown}" title="{shown}" rel="noopener noreferrer nofollow"'
    if name == "List":
        return ("ul", "") if detail is None else ("ol", f' start="{int(detail)}"')
    return _ELEMENTS.get(name, "span"), ""


def _with_references(text: str, anchors: Mapping[str, str]) -> str:
    def link(found: re.Match[str]) -> str:
        return f'<a href="#{anchors[found[1]]}">{found[0]}</a>' if found[1] in anchors else found[0]

    return _REFERENCE.sub(link, str(escape(visible(text))))
