"""Group syntheses by meaning. Embeddings choose which to compare; entailment decides."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from moot.deliberation.substance import sets_a_condition
from moot.kinds.prose.recommendations import claim_of, name_one_choice
from moot.reading.final_answer import after_correction
from moot.text.words import words_of
from moot.types.protocols import Embedder, Entailer, Entailment

SIMILAR = 0.5
SOME_SUPPORT = 0.15
"""Long syntheses that agree seldom entail each other outright; ones that merely share a topic score near 0."""
FLATLY_ENTAILED = 0.9
CONTRADICTED = 0.5
FLATLY_CONTRADICTED = 0.9
CROSS_CHECK_CHARS = 200
LONGEST_LEADER = 500
"""A longer text covers so much ground that rival views all seem to agree with it."""
MAX_CHARS = 900


class Meanings:
    """Remembers every model call, as a deliberation is scored again after each frame."""

    def __init__(self, question: str, embedder: Embedder, entailer: Entailer) -> None:
        self.question = question
        self._vector = cache(lambda text: embedder([text])[0])
        self._entail = cache(lambda *pair: entailer.entail([pair])[0])

    def load(self) -> None:
        self._vector("Ready.")
        self.entail("Ready.", "Ready.")

    def similarity(self, one: str, other: str) -> float:
        return 1.0 if one == other else float(self._vector(one) @ self._vector(other))

    def entail(self, premise: str, hypothesis: str) -> Entailment:
        return self._entail(premise[:MAX_CHARS], hypothesis[:MAX_CHARS])

    def agree(self, one: str, leader: str) -> bool:
        if words_of(one.casefold()) == words_of(leader.casefold()):
            return True
        # Past the model's window, a difference would go unseen.
        if one[MAX_CHARS:] != leader[MAX_CHARS:] and one[: MAX_CHARS // 2] == leader[: MAX_CHARS // 2]:
            return False
        if sets_a_condition(one) != sets_a_condition(leader):
            return False
        one, leader = (after_correction(text) or text for text in (one, leader))
        one_choice = name_one_choice(one, leader, self.question)
        if not one_choice and self.similarity(one, leader) < SIMILAR:
            return False
        if (there := self.entail(one, leader)).contradicted >= FLATLY_CONTRADICTED:
            return False
        if there.entailed >= FLATLY_ENTAILED:
            return True
        back = self.entail(leader, one)
        if back.contradicted >= FLATLY_CONTRADICTED or there.contradicted + back.contradicted >= 2 * CONTRADICTED:
            return False
        if one_choice or max(there.entailed, back.entailed) >= SOME_SUPPORT:
            return True
        # The same conclusion, for another reason.
        return all(self.entail(*pair).entailed >= 0.5 for pair in ((one, claim_of(leader)), (leader, claim_of(one))))

    def camps(self, weights: Mapping[str, float]) -> list[list[str]]:
        """Each camp's texts, led by its most central. Order of posting plays no part."""
        texts = sorted(weights)
        if len(texts) < 2:
            return [texts] if texts else []
        vectors = np.array([self._vector(text) for text in texts])
        similar, mass = vectors @ vectors.T, np.array([weights[text] for text in texts])
        is_short = np.array([len(text) <= LONGEST_LEADER for text in texts])
        camps = []
        while mass.any():
            may_lead = (mass > 0) & is_short if mass[is_short].any() else mass > 0
            leader = int(np.argmax(np.where(may_lead, np.where(similar >= SIMILAR, similar, 0) @ mass, -1)))
            members: list[int] = []
            mass[leader] = 0
            for at in map(int, np.argsort(-similar[leader], kind="stable")):
                if mass[at] and self.agree(texts[at], texts[leader]):
                    # A vague leader agrees with both of two rivals, so members are held against each other too.
                    nearest = sorted(members, key=lambda member: -similar[at, member])
                    nearest = nearest[: max(CROSS_CHECK_CHARS // len(texts[at]), 1)]
                    if not any(self._clash(texts[at], texts[member]) for member in nearest):
                        members.append(at)
                        mass[at] = 0
            camps.append([texts[at] for at in (leader, *members)])
        return camps

    def _clash(self, one: str, other: str) -> bool:
        return all(self.entail(*pair).contradicted >= FLATLY_CONTRADICTED for pair in ((one, other), (other, one)))
