"""The amounts in a worked calculation."""

import re
from typing import NamedTuple

from moot.kinds.prose.statement import Statement
from moot.kinds.values.working.derivation import are_related, size_of
from moot.reading.reply import Reply
from moot.reading.sentences import rows_as_sentences
from moot.reading.task import Task
from moot.text.expressions import without_latex
from moot.text.figures import Figure
from moot.text.value import is_year
from moot.text.words import stem

_MOST_MENTIONS = 80
_TOKEN = re.compile(r"[^\W\d]+|\d(?:[\d,.]*\d)?|[^\w\s$€£]")
_OPERATORS = frozenset("+-−×x*/÷")


class Mention(NamedTuple):
    """One place where a reply gives an amount."""

    figure: Figure
    size: float
    is_new: bool
    """Whether the task does not give it."""
    at: int
    """The index of its sentence."""
    text: str
    """Its sentence, as the figure's offsets count it."""
    before: list[str]
    after: list[str]
    """The tokens of its sentence on each side."""

    @property
    def follows_equals(self) -> bool:
        return self.before[-1:] in (["="], ["≈"])

    @property
    def is_an_operand(self) -> bool:
        return not _OPERATORS.isdisjoint(self.before[-1:] + self.after[:1])


def with_its_rows(reply: Reply) -> Reply:
    """The reply with the rows of its tables among its sentences, as the total of a bill is often in no other place."""
    if "|" not in reply.text or not (rows := list(rows_as_sentences(reply.blocks))):
        return reply
    whole = Reply(reply.output, reply.task, reply.text)
    whole.sentences = sorted([*reply.sentences, *rows[-_MOST_MENTIONS:]], key=lambda sentence: sentence.block)
    return whole


def mentions_in(reply: Reply, task: Task) -> list[Mention]:
    """The amounts that it does not deny; or none, where it is no worked calculation."""
    found = []
    for at, sentence in enumerate(reply.sentences):
        statement = Statement(without_latex(sentence.text) if "\\" in sentence.text else sentence.text, task)
        if not statement.figures:
            continue
        text, tokens = statement.expanded, (token for token in statement.tokens if token.role == "figure")
        for figure, token in zip(statement.figures, tokens, strict=True):
            if (size := size_of(figure.value)) is None or token.denied:
                continue
            before, after = tokens_of(text[: figure.start]), tokens_of(text[figure.end :])
            found.append(Mention(figure, size, token.novel, at, text, before, after))
            if len(found) > _MOST_MENTIONS:
                return []
    return found if _is_a_calculation(found, task) else []


def _is_a_calculation(mentions: list[Mention], task: Task) -> bool:
    """A reply to a question of fact may work one out too, from figures that it recalls."""
    if task.sets_a_sum:
        return len({each.size for each in mentions if each.is_new}) > 1
    new = {each.size for each in mentions if each.is_new and not is_year(each.figure.value)}
    return len(new) > 1 and are_related(new, task.figures)


def tokens_of(text: str) -> list[str]:
    """Its stems and marks, with each number as 0."""
    return ["0" if token[0].isdigit() else stem(token) for token in _TOKEN.findall(text)]
