"""Have a chat model read the replies that moot could not read, or may have misread. It takes one call a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moot.kinds.base import Kind, Models
from moot.reading.final_answer import Marked
from moot.reading.reply import Reading, Reply
from moot.reading.task import Task
from moot.text.words import ends_of
from moot.types.base import ChatForm
from moot.types.protocols import Chat

MOST_REPLIES = 20
MAX_CHARS = 8_000
"""Of a longer reply, the first and the last half of this many characters are shown."""
_INSTRUCTIONS = """Several agents replied to one task. For each numbered reply, find the final answer that it gives,
right or wrong; do not answer the task yourself. Give "quote", the few words of that reply that state it, copied
exactly, and "answer", the answer alone: one of the options if there are any, a list with commas, or a figure with its
unit and direction. If the reply gives no single answer, or makes it conditional, give null for both."""


class ReadReply(ChatForm):
    number: int
    quote: str | None = None
    answer: str | None = None


class ReadReplies(ChatForm):
    replies: list[ReadReply]


def read_by_chat(
    kind: Kind[Any], replies: Sequence[Reply], readings: Sequence[Reading[Any]], task: Task, chat: Chat
) -> list[Reading[Any]] | None:
    """The readings, with the model's in place of those that were unsure. None if none was. Raises ChatError."""
    unsure = {
        reply.text or reply.answer: reply for reply, each in zip(replies, readings, strict=True) if each.is_unsure
    }
    texts = sorted(unsure)[:MOST_REPLIES]  # By content, so that the order of the seats cannot matter.
    if not texts:
        return None
    material = {
        "task": task.text[-MAX_CHARS:],
        "options": [option.value for option in task.options],
        "replies": [
            {"number": number, "text": ends_of(text, MAX_CHARS // 2, "\n...\n")} for number, text in enumerate(texts, 1)
        ],
    }
    found = {
        texts[each.number - 1]: (each.quote, each.answer)
        for each in chat.ask(_INSTRUCTIONS, material, ReadReplies).replies
        if 1 <= each.number <= len(texts) and each.quote and each.answer and is_in(each.quote, texts[each.number - 1])
    }
    quoted = [found.get(reply.text or reply.answer) for reply in replies]
    # They are read beside the others, since the replies of a panel inform each other.
    answers = [_marked(reply, said[1]) if said else reply for reply, said in zip(replies, quoted, strict=True)]
    reread = kind.read_all(answers, task, Models())
    return [
        replace(new, quote=said[0], read_by="llm", reservation=old.reservation)
        if said and new.value is not None
        else old
        for old, new, said in zip(readings, reread, quoted, strict=True)
    ]


def is_in(quote: str, text: str) -> bool:
    """Spacing and Markdown's emphasis aside."""
    quote, text = (" ".join(each.replace("*", "").split()) for each in (quote, text))
    return any(map(str.isalnum, quote)) and quote in text


def _marked(reply: Reply, answer: str) -> Reply:
    return Reply(reply.output, reply.task, answer, marked=Marked(answer, len(answer)))
