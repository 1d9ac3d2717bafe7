"""Ask a chat model whether two answers are the same, where nothing cheaper could tell."""

from moot.kinds.prose.statement import Statement
from moot.types.base import ChatForm
from moot.types.protocols import Chat

MAX_PAIRS = 20
MAX_CHARS = 8_000
_INSTRUCTIONS = """Two agents answered one task. Say whether they give the same answer to it, whatever their
wording or extra detail. Do not judge which is right. If a figure, a name or the conclusion differs,
or you are unsure, say false."""


class Sameness(ChatForm):
    same: bool


def are_same(one: Statement, other: Statement, chat: Chat) -> bool:
    """Raises ChatError. The answers go in order of content, so the panel's order cannot matter."""
    answers = sorted((one.text, other.text))
    return chat.ask(_INSTRUCTIONS, {"task": one.task.text[-4000:], "answers": answers}, Sameness).same
