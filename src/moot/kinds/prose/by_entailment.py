"""Settle by an entailment model what rules could not."""

from moot.kinds.base import Relation
from moot.kinds.prose.conflicts import has_own_figure
from moot.kinds.prose.gist import Gist
from moot.kinds.prose.statement import Statement
from moot.kinds.prose.worded import words_replaced
from moot.types.protocols import Entailer, Entailment

MAX_CHARS = 900
"""Two texts must fit the model's window together; a difference past its end would go unseen."""
ENTAILED = 0.5
SURELY_ENTAILED = 0.93
CONTRADICTED = 0.5
FULL_SENTENCE = 5
"""With fewer content words than this, an answer needs its question to be understood."""


def compare_whole(one: Statement, other: Statement, entailer: Entailer) -> Relation:
    """The same only if each follows from the other."""
    if max(len(one.text), len(other.text)) > MAX_CHARS:
        return Relation.UNSURE
    for premise, hypothesis in ((one, other), (other, one)):
        if has_own_figure(hypothesis, premise) and premise.figures:
            return Relation.APART
        (found,) = entailer.entail([(premise.text, hypothesis.text)])
        if found.entailed < ENTAILED:
            return _short_of_same(found)
    # With one word changed, near misses ("suspend", "ban") score well too, and a shared reason lifts them further.
    if words_replaced(one, other):
        first, second = (statement.text.partition(" because ")[0] for statement in (one, other))
        pairs = [(first, second), (second, first)] * (first != second)
        if any(found.entailed < SURELY_ENTAILED for found in entailer.entail(pairs)):
            return Relation.DOUBTFUL
    return Relation.SAME


def compare_facts(
    one: Statement, other: Statement, gist: Gist | None, other_gist: Gist | None, entailer: Entailer
) -> Relation:
    """Neither may contradict the other. Then each must follow from the other, or one must state the other's answer."""
    if gist is None or other_gist is None:
        return compare_whole(one, other, entailer)
    question = one.task.text[-300:].strip().rstrip("?") + "? " if one.task.text else ""

    def in_full(statement: Statement) -> str:
        return (question if len(statement.content) < FULL_SENTENCE else "") + statement.text[:MAX_CHARS]

    sides = sorted([(one, gist), (other, other_gist)], key=lambda side: (-len(side[0].text), side[0].text))
    directions = [(sides[0][0], *sides[1]), (sides[1][0], *sides[0])]
    quoting = [(premise, answer) for premise, _, answer in directions if answer.shares_a_word_with(premise)]
    follows = []
    for premise, hypothesis, _ in directions:
        (found,) = entailer.entail([(in_full(premise), in_full(hypothesis))])
        follows.append(found.entailed >= ENTAILED)
        if found.contradicted >= CONTRADICTED or not (quoting or follows[-1]):
            return _short_of_same(found)
    same = any(follows) or any(
        entailer.entail([(question + premise.text[:MAX_CHARS], question + answer.text)])[0].entailed >= ENTAILED
        for premise, answer in quoting
    )
    return Relation.SAME if same else Relation.DOUBTFUL


def _short_of_same(found: Entailment) -> Relation:
    return Relation.APART if found.contradicted >= CONTRADICTED else Relation.DOUBTFUL
