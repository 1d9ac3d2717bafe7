"""How likely two answers in words are to be the same answer, by a small fitted model.

It is a logistic model on the entailment model's graded scores and on the words that the two share. The default
entailment model is asked through a low-rank adapter, which turns "follows from" into "gives the same answer as".
`scripts/fit_agreement.py` fits both the adapter and the coefficients.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from moot.kinds.prose.statement import Statement
from moot.kinds.prose.worded import words_replaced
from moot.types.protocols import Entailer, Entailment

SAME = 0.6
"""The chance from which two answers are joined. A false merge costs more than a false split."""
CONFLICTING = 0.1
NEARLY_SAME, PLAINLY_SAME = 0.4, 0.8
"""Two that are nearly the same are joined too, where a third answer is plainly the same as each."""
MAX_QUESTION_CHARS, MAX_ANSWER_CHARS = 110, 240


class Signals(NamedTuple):
    intercept: float
    entailed: float
    """The log-odds of entailment against neutral."""
    contradicted: float
    shared_words: float
    """Of the new words of the answer that has fewer, the share that the other has too."""
    words_replaced: float
    """1 where they are one sentence but for a few words in one place."""


ADAPTED = Signals(intercept=-0.311, entailed=0.314, contradicted=-0.338, shared_words=0.946, words_replaced=-1.03)
PLAIN = Signals(intercept=0.405, entailed=0.302, contradicted=-0.393, shared_words=0.823, words_replaced=-1.385)
"""For an entailment model of the user's own."""


def chances_of_agreeing(pairs: Sequence[tuple[Statement, Statement]], entailer: Entailer) -> list[float]:
    """For each pair, whichever comes first. All go to the model at once."""
    if not pairs:
        return []
    adapted = entailer.takes_adapter
    found = entailer.entail(
        [as_asked(*pair, adapted=adapted) for pair in pairs], adapter="agreement" if adapted else None
    )
    weights = ADAPTED if adapted else PLAIN
    rows = (signals_of(*pair, entailment) for pair, entailment in zip(pairs, found, strict=True))
    logits = (math.fsum(weight * signal for weight, signal in zip(weights, row, strict=True)) for row in rows)
    return [1 / (1 + math.exp(-logit)) for logit in logits]


def as_asked(one: Statement, other: Statement, *, adapted: bool) -> tuple[str, str]:
    """The premise is the question with the longer answer."""
    short, long = sorted((one.text, other.text), key=lambda text: (len(text), text))
    question = f"{one.task.question[-MAX_QUESTION_CHARS:]}? " if one.task.question else ""
    return question + long[:MAX_ANSWER_CHARS], ("" if adapted else question) + short[:MAX_ANSWER_CHARS]


def signals_of(one: Statement, other: Statement, found: Entailment) -> Signals:
    entailed, neutral, contradicted = (math.log(max(share, 1e-6)) for share in found)
    first, second = (each.affirmed - each.task.stems for each in (one, other))
    shared = len(first & second) / max(min(len(first), len(second)), 1)
    return Signals(1.0, entailed - neutral, contradicted - neutral, shared, words_replaced(one, other))
