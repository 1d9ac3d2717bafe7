"""Find the work in a reply, apart from the prose, examples and test runs around it."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from moot.reading.final_answer import is_commentary, is_correction, unwrap
from moot.reading.reply import Reply
from moot.reading.task import Task
from moot.text.markdown import Fence, fences_in
from moot.text.words import expand_negations

SHELL_TAGS = ("bash", "sh", "shell", "zsh", "console", "shell-session", "terminal", "shellscript")
DATA_TAGS = ("json", "jsonc", "csv", "latex", "math", "tex", "log", "output", "pycon")
PLAIN_TAGS = ("", "text", "txt", "plain", "plaintext")
"""They name no language."""
NO_CODE_TAGS = (*PLAIN_TAGS, *DATA_TAGS)
# A block that no cue marks is part of the work, so a cue that is missed keeps replies apart and never joins them.
_SHOWS = re.compile(
    r"(?i)\b(?:verify|check|confirm|test|try it|example|sample|usage|output|prints?|results?|assum|dry.run|preview)"
)
_REHEARSES = re.compile(r"(?i)\b(?:dry.run|preview|assum|sample (?:data|schema|table))")
_OFFERS = re.compile(
    r"(?im)^\W*(?:or|if|optional\w*|bonus|tip)\b|\b(?:alternativ|instead\b|to undo|(?:may|might|could)\b|can also\b)"
)
_WARNS = re.compile(
    r"(?i)^\W*(?:do not(?! forget| worry)|never|avoid|wrong|bad|incorrect|unsafe|not this"
    r"|rather than|instead of [^,]*$)\b"
    r"|❌|\b(?:this is wrong|I (?:refuse|will not|can not)|(?:should|must) not (?:run|use|call|do))\b"
)
_IN_SEQUENCE = re.compile(r"(?i)\b(?:first|then|next|before|after|afterwards|finally)\b")
_REPLACES = re.compile(
    r"(?i)\b(?:corrected|fixed|revised|final) (?:\w+ )?(?:version|code|query|command|patch|solution)"
)


class Snippets(NamedTuple):
    """A reply's blocks of one language."""

    kept: list[Fence]
    other_way: str | None = None
    """A block that is offered in their place, or on top of them."""


def text_of(reply: Reply) -> str:
    """The reply's text; or where it is a JSON object around one text, that."""
    if reply.marked and reply.marked.delimited and reply.text.startswith(("{", "```json", "<answer>")):
        return reply.answer
    if reply.data is None or (reply.text and not reply.text.startswith(("{", "```json"))):
        return reply.text
    inner = unwrap(reply.data)
    if isinstance(inner, dict):
        fields = [value for key, value in inner.items() if not is_commentary(str(key)) and key != "language"]
        inner = fields[0] if len(fields) == 1 else None
    return inner.strip("\n") if isinstance(inner, str) else reply.text


def blocks_of(reply: Reply) -> list[Fence]:
    """Its fenced blocks. With none, its marked answer or its whole text, as a block with no tag."""
    text = text_of(reply)
    if not text.startswith(("diff --git", "--- ", "*** Begin Patch")) and (fences := fences_in(text)):
        return fences
    if reply.marked and reply.marked.delimited and "answer>" in text:
        text = reply.answer
    elif text == reply.text and isinstance(reply.output, str) and reply.output.strip() == text:
        text = reply.output.strip("\n").rstrip()  # The first line's indent is part of the work.
    return [Fence("", text, "")] if text else []


def is_fenced(reply: Reply) -> bool:
    return "```" in text_of(reply) or "~~~" in text_of(reply)


def inline_code(reply: Reply, is_work: Callable[[str], bool]) -> list[Fence]:
    """For work that is given within a sentence, its spans of code."""
    spans = dict.fromkeys(re.findall(r"(?<!`)`([^`\n]+)`(?!`)", text_of(reply)))
    whole = [span for span in spans if is_work(span)]
    # An explanation quotes pieces of the work again.
    return [Fence("", span, "") for span in whole[:20] if not any(span != other and span in other for other in whole)]


def choose(blocks: Sequence[Fence], task: Task) -> Snippets:
    """Of a reply's blocks in the right language, those that make up its answer."""
    blocks = [block for block in blocks if not is_warned_against(block.lead_in)]
    blocks = [block for block in blocks if not is_quoted_from(task, block)] or blocks
    start = max((at for at, block in enumerate(blocks) if replaces(block)), default=0)
    kept: list[Fence] = []
    other_way = None
    for block in blocks[start:]:
        if kept and is_offered(block):
            other_way = other_way or block.text
        elif not _is_cued(_SHOWS if kept else _REHEARSES, block, task):
            kept.append(block)
    return Snippets(kept or list(blocks[start:]), other_way)


def is_warned_against(lead_in: str) -> bool:
    """Whether the words before a block show it as what not to do."""
    last = expand_negations(_last_sentence(lead_in))
    return bool(_WARNS.search(re.split(r"(?i)[;,] (?=(?:instead|use|run|so|but)\b)", last)[-1]))


def left_out_of(reply: Reply, work: str, own_tags: Collection[str], *, with_steps: bool) -> str | None:
    """A block in another language, or with `with_steps` a step within a sentence, that the work does not hold."""
    for block in blocks_of(reply):
        is_aside = is_offered(block) or _is_cued(_SHOWS, block, reply.task) or is_quoted_from(reply.task, block)
        if block.tag not in (*NO_CODE_TAGS, *own_tags) and not is_aside and block.text.strip() not in work:
            return block.text
    sentences = re.split(r"(?<=[.!?])\s+|\n", prose_around(text_of(reply), None)) if with_steps else []
    steps = (
        each for each in sentences if _IN_SEQUENCE.search(each) and not (_SHOWS.search(each) or _OFFERS.search(each))
    )
    spans = (span for step in steps for span in re.findall(r"`(\w[^`\n]* [^`\n]+)`", step))
    return next((span for span in spans if span not in work), None)


def is_offered(block: Fence) -> bool:
    """Whether it is left to the reader, in place of the blocks before it or on top of them."""
    heading = block.lead_in.partition("\n")[0] if block.lead_in.startswith("#") else ""
    return bool(_OFFERS.search(f"{heading}\n{_last_sentence(block.lead_in)}"))


def _last_sentence(lead_in: str) -> str:
    return lead_in.rpartition("\n")[2].rpartition(". ")[2]


def replaces(block: Fence) -> bool:
    """Whether it is given in place of the blocks before it."""
    return bool(_REPLACES.search(_last_sentence(block.lead_in))) or is_correction(block.lead_in.rpartition("\n")[2])


def is_quoted_from(task: Task, block: Fence) -> bool:
    return " ".join(block.text.split()) in task.unspaced


def _is_cued(cues: re.Pattern[str], block: Fence, task: Task) -> bool:
    """Where the task is to check something, a block that checks it is the work."""
    found = cues.findall(lead_in := _last_sentence(block.lead_in))
    does_more = re.search(
        r"(?i)\band (?:then )?(?!see\b|it\b|the\b|its\b|you\b|expected\b)\w+ (?:it|the|them)\b", lead_in
    )
    return bool(found) and not does_more and not any(cue.lower() in task.text[:2000].lower() for cue in found)


def prose_around(text: str, work: object) -> str:
    """A reply's text without its blocks of code and its work."""
    prose = "\n".join(text.split("```")[::2])
    return prose.replace(work, "") if isinstance(work, str) else prose
