"""What the plain kinds read a reply into."""

from typing import NamedTuple

from moot.kinds.prose.statement import Statement
from moot.reading.reply import Reply
from moot.text.value import WORDED, Value


class Stated(NamedTuple):
    """A value, as a reply stated it."""

    value: Value
    statement: Statement | None = None
    """The words that the value is, or that it was taken from."""
    reply: Reply | None = None
    """For an answer in words, the whole reply, whose other sentences bear on what it means."""
    rival: str | None = None
    """For the result of a calculation, the words around another of its figures that may be the result instead."""

    @property
    def is_words(self) -> bool:
        return self.value.kind in WORDED
