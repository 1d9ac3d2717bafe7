"""Parsers for languages other than Python. Each loads on first use, and none runs what it reads."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_LOADERS = {"typescript": ("typescript", "language_typescript"), "tsx": ("typescript", "language_tsx")}


def parse(source: str, language: str) -> "Node":
    from tree_sitter import Parser

    return Parser(_grammar(language)).parse(source.encode(errors="replace")).root_node


def text_in(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@cache
def _grammar(language: str) -> "Language":
    from tree_sitter import Language

    package, loader = _LOADERS.get(language, (language, "language"))
    return Language(getattr(import_module(f"tree_sitter_{package}"), loader)())


def lexed(source: str, language: str) -> list[str]:
    """The tokens of any language, less its comments. Line breaks and indents stay unless it is known to ignore them."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String, is_token_subtype
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language or "text")
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    tokens: list[str] = []
    gap = ""
    for kind, text in lexer.get_tokens(source):
        is_comment = is_token_subtype(kind, Comment)
        if is_comment and kind not in (Comment.Preproc, Comment.PreprocFile):
            gap += "\n" if text.endswith("\n") else " "
        elif text.isspace() and not is_token_subtype(kind, String):
            gap += text
        elif text:
            tokens += [*_spacing(gap, lexer.name in _FREE_FORM, tokens[-1], text), text] if tokens else [text]
            gap = "\n" if is_comment and text.endswith("\n") else ""
    return tokens


_FREE_FORM = ("C", "C++", "C#", "PHP", "Dart", "Objective-C", "Zig", "Solidity", "JSON")
_SEPARATORS = frozenset("()[]{},;")


def _spacing(gap: str, is_free_form: bool, before: str, after: str) -> list[str]:
    """What the white space between two tokens comes to."""
    if is_free_form:
        are_operators = not any(
            text.isalnum() or text in "_\"'" or text in _SEPARATORS for text in (before[-1], after[0])
        )
        return [" "] if gap and are_operators else []
    if "\n" in gap:
        return ["\n" + gap.rpartition("\n")[2]]
    return [" "] if gap else []
