"""What the local models make of a discussion's posts.

The default entailment model is asked through two low-rank adapters, which `scripts/fit_discussions.py` fits. A model
of the user's own is asked plainly, and then only for what is safe to infer from plain entailment.
"""

from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Literal

from moot.kinds.prose.agreement import chances_of_agreeing
from moot.kinds.prose.statement import Statement
from moot.reading.task import Task
from moot.types.protocols import Adapter, Embedder, Entailer, Entailment

Pair = tuple[str, str]
Side = Literal["takes_a_side", "takes_no_side", "off_the_subject"]
MAX_QUESTION_CHARS, MAX_CHARS = 240, 600
MAY_ANSWER = 0.08
ALIKE = 0.2
"""Two firm opinions that are this near need no third."""
NO_SIDE, OFF_THE_SUBJECT = 0.6, 0.8
RETRACTS, ANSWERS, IS_A_REASON, FLATLY = 0.5, 0.6, 0.5, 0.9


def _ends_of(text: str, most: int = MAX_CHARS) -> str:
    """A long text states its point at the start or at the end."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} … {text[-most // 3 :]}"


def as_asked_if_same(question: str, one: str, other: str) -> Pair:
    """Entailed means one position. Either way round gives a second opinion."""
    return f"{_ends_of(question, MAX_QUESTION_CHARS)} {_ends_of(one)}", _ends_of(other)


def as_asked_for_its_side(question: str, text: str) -> Pair:
    """Neutral means another subject, and contradicted that it takes no side."""
    return f"Question: {_ends_of(question, MAX_QUESTION_CHARS)} Reply: {_ends_of(text)}", "The reply picks an answer."


def as_asked_if_kept(question: str, signal: str, later: str) -> Pair:
    asked, said = _ends_of(question, MAX_QUESTION_CHARS), _ends_of(signal, MAX_CHARS // 2)
    return f"{asked} I said: {said} Now I say: {_ends_of(later)}", "I still hold my view."


def as_asked_if_answered(objection: str, reply: str) -> Pair:
    return f"Objection: {_ends_of(objection)} Reply: {_ends_of(reply)}", "The objection has been overcome."


def as_asked_if_a_reason(question: str, said: str) -> Pair:
    return f"{_ends_of(question, MAX_QUESTION_CHARS)} I changed my mind because {_ends_of(said)}", "That names a fact."


class Meanings:
    """Remembers every model call, as a deliberation is scored again after each frame."""

    def __init__(self, question: str, embedder: Embedder, entailer: Entailer) -> None:
        self.question, self.task = question, Task(question)
        self.vector = cache(lambda text: embedder([text])[0])
        self.statement = cache(lambda text: Statement(text, self.task))
        self._entailer = entailer
        self._remembered: dict[tuple[Pair, Adapter | None], Entailment] = {}

    def load(self) -> None:
        self.vector("Ready.")
        self._ask([("Ready.", "Ready.")], None)

    def similarity(self, one: str, other: str) -> float:
        return 1.0 if one == other else float(self.vector(one) @ self.vector(other))

    def chance_of_one_position(self, one: str, other: str) -> float:
        """The chance that two answers to the question come to the same, whatever their reasons.

        It is the mean of two opinions that err differently. The engine's own matching forgives an added detail, and
        the stance adapter sees past a shared reason or a shared wording.
        """
        [by_the_engine] = chances_of_agreeing([(self.statement(one), self.statement(other))], self._entailer)
        if not self._entailer.takes_adapter:
            return by_the_engine
        pairs = [as_asked_if_same(self.question, one, other), as_asked_if_same(self.question, other, one)]
        [first] = self._ask(pairs[:1], "stance")
        if abs(first.entailed - by_the_engine) < ALIKE and not ALIKE < by_the_engine < 1 - ALIKE:
            return fmean([by_the_engine, first.entailed])
        return fmean([by_the_engine, fmean(found.entailed for found in self._ask(pairs, "stance"))])

    def side_of(self, text: str) -> Side | None:
        """How a text bears on the question. None where the model cannot tell."""
        if not self._entailer.takes_adapter:
            return None
        [found] = self._ask([as_asked_for_its_side(self.question, text)], "stance")
        if found.neutral >= OFF_THE_SUBJECT:
            return "off_the_subject"
        return "takes_no_side" if found.contradicted >= NO_SIDE else "takes_a_side"

    def retracts(self, signal: str, later: str) -> bool:
        """Whether the author of a signal takes it back in a later passage."""
        if not self._entailer.takes_adapter:
            return self._ask([(later, signal)], None)[0].contradicted >= RETRACTS
        return self._ask([as_asked_if_kept(self.question, signal, later)], "follow_up")[0].contradicted >= RETRACTS

    def answers(self, objection: str, reply: str) -> bool:
        """Whether a reply refutes an objection, removes its ground, or argues that its cost is worth bearing."""
        if not self._entailer.takes_adapter:
            return self._ask([(reply, objection)], None)[0].contradicted >= ANSWERS
        return self._ask([as_asked_if_answered(objection, reply)], "follow_up")[0].entailed >= ANSWERS

    def are_grounds(self, objection: str, said: str) -> bool:
        """Whether what a seat gives for ruling an objection answered is neither deference nor a concession.

        The seat has been asked, so its word is taken unless the model is sure, or where the model cannot tell.
        """
        if not self._entailer.takes_adapter:
            return True
        [found] = self._ask([as_asked_if_answered(objection, f"Answered, because {said}")], "follow_up")
        return found.entailed >= MAY_ANSWER and bool(self.is_a_reason(said))

    def is_a_reason(self, said: str) -> bool | None:
        """Whether an agent's grounds are about the subject, and not about who agrees. None where it cannot tell."""
        if not self._entailer.takes_adapter:
            return None
        return self._ask([as_asked_if_a_reason(self.question, said)], "follow_up")[0].entailed >= IS_A_REASON

    def contradicts(self, premise: str, claim: str) -> bool:
        return self._ask([(_ends_of(premise), _ends_of(claim))], None)[0].contradicted >= FLATLY

    def _ask(self, pairs: Sequence[Pair], adapter: Adapter | None) -> list[Entailment]:
        if new := [pair for pair in dict.fromkeys(pairs) if (pair, adapter) not in self._remembered]:
            found = self._entailer.entail(new, adapter=adapter)
            self._remembered.update(((pair, adapter), each) for pair, each in zip(new, found, strict=True))
        return [self._remembered[pair, adapter] for pair in pairs]
