"""`code`: a program, apart from its layout, comments, annotations, local names and examples of its use."""

import re
import textwrap
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from moot.kinds.work import diff, shell, sql
from moot.kinds.work.base import Work, WorkKind, with_pairs
from moot.kinds.work.code import braces, python
from moot.kinds.work.code.statements import (
    Statement,
    asks_for_definitions,
    canonical_tokens,
    defined_in,
    with_variables_numbered,
    without_examples,
)
from moot.kinds.work.snippets import (
    NO_CODE_TAGS,
    PLAIN_TAGS,
    SHELL_TAGS,
    blocks_of,
    choose,
    is_fenced,
    is_offered,
    is_quoted_from,
    is_warned_against,
    replaces,
    text_of,
)
from moot.kinds.work.syntax import lexed
from moot.reading.reply import Reply
from moot.reading.task import Task
from moot.text.markdown import Fence

SUFFIXES = {
    "python": "py",
    "javascript": "js",
    "typescript": "ts",
    "tsx": "tsx",
    "go": "go",
    "java": "java",
    "rust": "rs",
}
"""By each language that is parsed."""
_BY_TAG = {suffix: name for name, suffix in SUFFIXES.items()}
_BY_TAG |= {"python3": "python", "jsx": "javascript", "mjs": "javascript", "node": "javascript", "golang": "go"}
_NO_PROGRAM = (*diff.TAGS, *SHELL_TAGS, *shell.OTHER_TAGS, *sql.TAGS, "output", "pycon", "markdown", "md")
_OPENS_CODE = re.compile(
    r"(?m)^[ \t]*(?:(?:export |pub |async |default )*(?:def|function|func|fn) [\w(].*[({]"
    r"|class \w+.*[:{]\s*$|from [\w.]+ import |import [\w.{\"(*].*[^.]$|(?:export )?const \w+ = "
    r"|(?:public|private|static) [\w<>\[\] ]+[({]|package \w+;?$|#include )"
)
_FENCE_TAG = re.compile(r"(?m)^[ \t]*```([\w+#-]+)")
_TOKENS_WRITTEN_ALIKE = 300
"""Independent agents may well write the same short program. They do not write the same long one."""


class _Block(NamedTuple):
    fence: Fence
    language: str
    statements: list[Statement] | None
    """None where it is in no language that is parsed, or does not parse."""


class Code(WorkKind):
    """Python, JavaScript, TypeScript, Go, Java and Rust are parsed. Any other language is compared by its tokens."""

    name = "code"
    noun = "program"
    harmless_tags = (*SUFFIXES, *_BY_TAG, *SHELL_TAGS, *shell.OTHER_TAGS, *diff.TAGS)

    def is_plain_in(self, reply: Reply, task: Task) -> bool:
        text = text_of(reply)
        if "```" not in text:
            return bool(task.entry_point or ("(" in text and _OPENS_CODE.match(text)))
        tags = {tag.lower() for tag in _FENCE_TAG.findall(text)}
        return bool(tags.difference(_NO_PROGRAM, NO_CODE_TAGS) or task.entry_point or _OPENS_CODE.search(text))

    def find(self, reply: Reply, task: Task) -> Work | None:
        fences = blocks_of(reply) if is_fenced(reply) else [_without_prose(each) for each in blocks_of(reply)]
        fences = [each for each in fences if each.tag not in _NO_PROGRAM and not is_warned_against(each.lead_in)]
        fences = [each for each in fences if not is_quoted_from(task, each)] or fences
        if any(each.tag not in NO_CODE_TAGS for each in fences):
            fences = [each for each in fences if each.tag not in PLAIN_TAGS or _OPENS_CODE.search(each.text)]
        blocks = [block for fence in fences if (block := _parsed(fence, task, is_fenced(reply)))]
        if not blocks:
            return None
        main = max(blocks, key=lambda block: _standing(block, task))
        if main.statements is None:
            # Beside a file of settings, the commands that put it to use are part of the work.
            others = (*NO_CODE_TAGS, *(SHELL_TAGS if main.language in SUFFIXES else ()))
            return _by_tokens(main, [each for each in blocks_of(reply) if each.tag not in others], task)
        return _by_statements(main, blocks, task)

    def common_text(self, work: Work, task: Task) -> str:
        lines = [line for line in map(str.strip, work.text.split("\n")) if line]
        is_mostly_given = 2 * sum(line in task.text for line in lines[:200]) >= len(lines[:200])
        return work.text if len(work.features) <= _TOKENS_WRITTEN_ALIKE or is_mostly_given else ""

    def vagueness(self, work: Work) -> int:
        """Of programs that differ only in imports for their annotations, the one that has them runs."""
        return -work.text.count("import ")

    def suffix(self, work: Work) -> str:
        return "." + SUFFIXES.get(work.detail, work.detail if work.detail.isalnum() else "txt")


def _without_prose(fence: Fence) -> Fence:
    """Unfenced code runs from its first line to its last that is indented or ends in a bracket."""
    opening = _OPENS_CODE.search(fence.text)
    if opening is None or python.parse(textwrap.dedent(fence.text)):
        return fence
    lines = fence.text[opening.start() :].split("\n")
    ends = [at for at, line in enumerate(lines) if line[:1].isspace() or line.rstrip().endswith(("}", ")", ";", "]"))]
    return fence._replace(text="\n".join(lines[: ends[-1] + 1] if ends else lines))


def _parsed(fence: Fence, task: Task, is_fenced: bool) -> _Block | None:
    """None for a block with no tag that is no program, such as what one printed."""
    if fence.tag in PLAIN_TAGS:
        is_code = bool(_OPENS_CODE.search(fence.text))
        for language in ("python", *(braces.LANGUAGES if is_code else ())):
            statements = _statements(fence.text, language, task)
            if statements and (is_code or re.search(r"\w[(.]\w|\w\(| = |\breturn ", fence.text)):
                return _Block(fence, language, statements)
        return _Block(fence, "", None) if is_code or (is_fenced and not fence.tag) else None
    language = _BY_TAG.get(fence.tag, fence.tag)
    return _Block(fence, language, _statements(fence.text, language, task) if language in SUFFIXES else None)


def _statements(source: str, language: str, task: Task) -> list[Statement] | None:
    if language != "python":
        found = braces.statements_in(source, language)
        return found or (braces.statements_in(source, "tsx") if language in ("typescript", "javascript") else None)
    # An indented body goes on from the signature that the task ends with.
    if source[:1].isspace() and not re.match(r"\s*(?:def|class|import|from|@)\b", source) and _is_a_stub(task.source):
        return python.statements_in(f"{task.source.rstrip()}\n{source}") or python.statements_in(source)
    return python.statements_in(source)


@lru_cache(maxsize=8)
def _is_a_stub(text: str) -> bool:
    return "def " in text and python.parse(f"{text.rstrip()}\n    pass") is not None


def _standing(block: _Block, task: Task) -> tuple[bool, ...]:
    """Of a reply's blocks, the first with the highest standing sets the language."""
    defined = defined_in(block.statements or ())
    is_asked = task.entry_point in defined or any(f"{name}(" in task.text for name in defined)
    defines = bool(defined or _OPENS_CODE.search(block.fence.text))
    return is_asked, defines, block.fence.tag not in NO_CODE_TAGS


def _by_tokens(main: _Block, tagged: Sequence[Fence], task: Task) -> Work:
    kept, other_way = choose(tagged or [main.fence], task)
    tokens = [token for each in kept for token in lexed(each.text, each.tag)]
    is_broken = main.language in SUFFIXES or (not main.language and _OPENS_CODE.search(main.fence.text))
    fault = "its program does not parse" if is_broken else None
    text, is_closed = "\n\n".join(each.text for each in kept), all(each.is_closed for each in kept)
    return Work(text, tuple(tokens), with_pairs(tokens), fault, other_way, is_closed, main.language)


def _by_statements(main: _Block, blocks: Sequence[_Block], task: Task) -> Work | None:
    own = [block for block in blocks if block.statements and block.language == main.language]
    wants_definitions = asks_for_definitions(
        task, defined_in([each for block in own for each in block.statements or ()])
    )
    # Blocks in other languages, such as a page's markup, are part of the work too.
    foreign = [block.fence for block in blocks if block not in own and block.fence.tag not in NO_CODE_TAGS]
    chosen, other_way = choose([block.fence for block in blocks if block in own or block.fence in foreign], task)
    statements: list[Statement] = []
    for block in own:
        found = block.statements or []
        again = defined_in(found) & defined_in(statements)
        before, after = ([each.tokens for each in part if each.binds & again] for part in (statements, found))
        is_needed = defined_in(found) & _used(statements) or (defined_in(found) and not is_offered(block.fence))
        if again and replaces(block.fence):
            statements = [each for each in statements if not each.binds & again] + found
        elif before != after:
            other_way = other_way or block.fence.text
        elif block is main or block.fence in chosen or is_needed:
            seen = {each.tokens for each in statements} if again else set()
            new = [each for each in found if each.tokens not in seen]
            is_an_example = wants_definitions and statements and _adds_nothing(new, statements)
            statements += [] if is_an_example else new
    if wants_definitions:
        statements = without_examples(statements)
    elif main.language == "python":
        statements = with_variables_numbered(statements)
    foreign = [each for each in foreign if each in chosen]
    tokens: list[Hashable] = [
        *canonical_tokens(statements),
        *(token for each in foreign for token in lexed(each.text, each.tag)),
    ]
    text = "\n".join(each.text for each in statements if each.text).strip("\n")
    text = "\n\n".join([text, *(each.text for each in foreign)])
    is_closed = all(block.fence.is_closed for block in blocks if block is main or block.fence in chosen)
    return Work(text, tuple(tokens), with_pairs(tokens), None, other_way, is_closed, main.language) if tokens else None


def _adds_nothing(new: Sequence[Statement], earlier: Sequence[Statement]) -> bool:
    """Whether a block holds only examples, and imports that nothing else needs."""
    kept = {id(each) for each in without_examples([*earlier, *new])}
    lacking = _used(earlier).difference(*(each.binds for each in earlier))
    return all(
        each.role == "import" and not each.binds & lacking for each in new if id(each) in kept or each.without_main
    )


def _used(statements: Sequence[Statement]) -> set[str]:
    return {name for each in statements if each.role == "definition" for name in each.uses}
