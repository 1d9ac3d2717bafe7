"""`shell`: commands. Every operator and argument counts, and quoting only where it changes what the shell does."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from moot.kinds.work.base import Work, WorkKind, with_pairs
from moot.kinds.work.snippets import PLAIN_TAGS, SHELL_TAGS, blocks_of, choose, inline_code, is_fenced, text_of
from moot.kinds.work.syntax import lexed, parse, text_in
from moot.reading.reply import Reply
from moot.reading.task import Task
from moot.text.markdown import Fence

if TYPE_CHECKING:
    from tree_sitter import Node

OTHER_TAGS = ("powershell", "ps1", "pwsh", "cmd", "bat", "batch", "fish")
_FENCED = re.compile(rf"(?i)```(?:{'|'.join((*SHELL_TAGS, *OTHER_TAGS))})\s")
_ASKS_FOR_A_COMMAND = re.compile(r"(?i)\b(?:commands?|shell|bash|one-liner|terminal)\b")
_COMMAND = re.compile(r"(?:\$ |#.*\n)*(?:[A-Z_]+=\S* )*[a-z./~][\w./~+-]*(?![^\s;])")
_SHELL_SYNTAX = re.compile(r" (?:--?[A-Za-z]|>>? ?[\w/.]+[./]\w|\|\|? [a-z]|&& [a-z])")
_ENDS_A_SENTENCE = re.compile(r"[A-Za-z`)][.?!:]$")
_QUOTED_OR_BARE = ("word", "number", "string", "raw_string", "concatenation")
_SPECIAL = frozenset("*?[]{}~!")
"""Unquoted, these may be expanded."""


class Shell(WorkKind):
    """Line breaks, comments and prompts do not count."""

    name = "shell"
    noun = "command"
    file_suffix = ".sh"
    has_many_right_answers = False
    harmless_tags = (*SHELL_TAGS, *OTHER_TAGS)
    has_steps = True

    def is_plain_in(self, reply: Reply, task: Task) -> bool:
        text = text_of(reply)
        if "@@" in text or "```diff" in text:
            return False  # Its commands only apply or test a patch.
        if "```" in text and _FENCED.search(text):
            return True
        if len(text) > 2_000 or " " not in text:
            return False
        if "`" not in text and not _is_a_command(text):
            return False
        return bool(_asks_for_a_command(task) or ("`" not in text and _SHELL_SYNTAX.search(text)))

    def find(self, reply: Reply, task: Task) -> Work | None:
        kept, other_way = choose(_blocks(reply), task)
        if not kept:
            return None
        text, fault = "\n".join(map(_without_prompts, kept)), None
        if kept[0].tag in OTHER_TAGS:
            tokens = lexed(text, kept[0].tag)
        elif (tree := parse(text, "bash")).has_error:
            tokens, fault = [text], "its command does not parse"
        else:
            tokens = [*re.findall(r"\A#!\S*sh( -.*)", text), *_tokens(tree)]  # A first line may set flags, such as -e.
        is_closed = all(block.is_closed for block in kept)
        return Work(text, tuple(tokens), with_pairs(tokens), fault, other_way, is_closed) if tokens else None


@lru_cache(maxsize=1)
def _asks_for_a_command(task: Task) -> bool:
    return bool(_ASKS_FOR_A_COMMAND.search(task.text[-2_000:]) and _ASKS_FOR_A_COMMAND.search(task.question))


def _blocks(reply: Reply) -> list[Fence]:
    blocks = blocks_of(reply)
    if tagged := [block for block in blocks if block.tag in SHELL_TAGS or block.tag in OTHER_TAGS]:
        untagged = [block for block in blocks if not block.tag and _SHELL_SYNTAX.search(block.text)]
        return [block for block in blocks if block in tagged or (block in untagged and _is_a_command(block.text))]
    if is_fenced(reply):
        return [block for block in blocks if block.tag in PLAIN_TAGS and _COMMAND.match(block.text)]
    bare = [block for block in blocks if _is_a_command(block.text)]
    return (
        bare
        or inline_code(reply, lambda span: " " in span and _is_a_command(span))
        or inline_code(reply, _is_a_command)
    )


def _is_a_command(text: str) -> bool:
    return bool(_COMMAND.match(text)) and not _ENDS_A_SENTENCE.search(text[-2:])


def _without_prompts(block: Fence) -> str:
    """In a transcript of a terminal, the lines with no prompt are what was printed."""
    if not re.match(r"(?:#.*\n)*\$ ", block.text):
        return block.text
    typed = re.findall(r"(?m)^\$ ((?:.*(?:\\|\||&&)\n)*.*)", block.text)
    return "\n".join(typed) if "<<" not in block.text else block.text.replace("\n$ ", "\n").removeprefix("$ ")


def _tokens(node: "Node") -> Iterator[str]:
    if node.type in _QUOTED_OR_BARE:
        yield "'" + "".join(_characters(node, is_quoted=False))
    elif node.type in ("simple_expansion", "expansion"):
        yield re.sub(r"^\$\{(\w+)\}$", r"$\1", text_in(node))
    elif node.child_count == 0 or node.type == "heredoc_body":
        yield text_in(node)
    else:
        is_grouped = node.type in ("command", "file_redirect", "variable_assignment")
        yield from [f"<{node.type}"] * is_grouped
        for child in node.children:
            if child.type not in ("comment", ";"):
                yield from _tokens(child)
        yield from [">"] * is_grouped


def _characters(node: "Node", *, is_quoted: bool) -> Iterator[str]:
    """A word as the shell sees it. A NUL marks what is left for the shell to expand."""
    text = text_in(node)
    if node.type == "raw_string":
        yield text[1:-1]
    elif node.type in ("word", "number") and not node.child_count:
        for escaped, bare in re.findall(r"(?s)\\(.)|(\{\}|.)", text):
            yield escaped.strip("\n") or (f"\0{bare}" if bare in _SPECIAL else bare)
    elif node.type == "concatenation":
        yield "".join(part for child in node.children for part in _characters(child, is_quoted=False)).replace(
            "\0{\0}", "{}"
        )
    elif node.type == "string":
        source, at = node.text or b"", 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar may count the spaces before an expansion as part of it.
                start = child.start_byte - node.start_byte + len(text_in(child)) - len(text_in(child).lstrip())
                yield _unescaped(source[at:start])
                yield from _characters(child, is_quoted=True)
                at = child.end_byte - node.start_byte
        yield _unescaped(source[at:-1])
    else:
        yield f"\0{'quoted' if is_quoted else 'bare'} {[token.strip() for token in _tokens(node)]}"


def _unescaped(source: bytes) -> str:
    return re.sub(r'\\([$`"\\])|\\\n', r"\1", source.decode(errors="replace"))
