"""Group signals by the position that they take, whatever their reasons."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from moot.deliberation.meanings import MAX_CHARS, Meanings, Pair
from moot.deliberation.substance import sets_a_condition
from moot.errors import ChatError, InputError
from moot.kinds.prose import by_chat
from moot.kinds.prose.worded import differ_in_a_detail
from moot.reading.final_answer import after_correction
from moot.text.words import words_of
from moot.types.protocols import Chat, Matcher

JOINED = 0.5
"""The mean chance from which two groups are one camp."""
APART = -100.0
"""In place of a chance, for two that no camp may hold together."""
IN_DOUBT = (0.2, 0.8)
MOST_IN_THE_CORE = 9
"""So many texts are all compared with each other. Any others are compared with a few members of a few camps."""
MOST_CAMPS_TRIED, MOST_MEMBERS_TRIED = 3, 3
MOST_CHAT_CALLS = 60


class Grouper:
    """A user's matcher decides alone. Otherwise rules do, then the local model, and the chat model where it doubts."""

    def __init__(self, meanings: Meanings, matcher: Matcher | None = None, chat: Chat | None = None) -> None:
        self.meanings, self._matcher, self._chat = meanings, matcher, chat
        self._chances: dict[Pair, float] = {}
        self._chat_calls = 0
        self.notes: list[str] = []

    def chance(self, one: str, other: str) -> float:
        """The chance that the two take one position, whichever comes first; or `APART`."""
        pair = min(one, other), max(one, other)
        if pair not in self._chances:
            self._chances[pair] = self._compare(*pair)
        return self._chances[pair]

    def agree(self, one: str, other: str) -> bool:
        return self.chance(one, other) >= JOINED

    def camps(self, weights: Mapping[str, float], rivals: Collection[frozenset[str]] = ()) -> list[list[str]]:
        """Each camp's texts, led by the heaviest or most central. The order of posting plays no part.

        `rivals` are pairs that their authors have told apart.
        """

        def link(one: str, other: str) -> float:
            return APART if frozenset((one, other)) in rivals else self.chance(one, other)

        texts = self._in_order(weights)
        core, rest = texts[:MOST_IN_THE_CORE], texts[MOST_IN_THE_CORE:]
        camps = _by_average_linkage(core, [link(*pair) for pair in combinations(core, 2)])
        for text in rest:
            nearest = sorted(camps, key=lambda camp: -max(self.meanings.similarity(text, each) for each in camp[:20]))
            for camp in nearest[:MOST_CAMPS_TRIED]:
                has_a_rival = bool(rivals) and any(frozenset((text, each)) in rivals for each in camp)
                tried = self._sample_of(camp, text)
                may_join = not has_a_rival and link(text, tried[0]) > IN_DOUBT[0]
                if may_join and fmean(link(text, member) for member in tried) >= JOINED:
                    camp.append(text)
                    break
            else:
                camps.append([text])
        return [self._in_order({text: weights[text] for text in camp}) for camp in camps]

    def _in_order(self, weights: Mapping[str, float]) -> list[str]:
        """Texts that several agents back come first, and then the most central."""
        texts = sorted(weights)
        if len(texts) < 2:
            return texts
        vectors = np.array([self.meanings.vector(text) for text in texts])
        nearness = dict(zip(texts, (vectors @ vectors.mean(axis=0)).round(4), strict=True))
        return sorted(texts, key=lambda text: (-max(weights[text], 1), len(text) > MAX_CHARS, -nearness[text]))

    def _sample_of(self, camp: Sequence[str], text: str) -> list[str]:
        """The camp's first member, and those nearest to the text: a near twin may be a rival."""
        others = sorted(camp[1:], key=lambda member: -self.meanings.similarity(text, member))
        return [camp[0], *others[: MOST_MEMBERS_TRIED - 1]]

    def _compare(self, one: str, other: str) -> float:
        if one == other:
            return 1.0
        if self._matcher:
            return 1.0 if _are_matched(self._matcher, one, other) else APART
        if words_of(one.casefold()) == words_of(other.casefold()) and _signs_in(one) == _signs_in(other):
            return 1.0
        # The model sees the ends of a long text, so a difference in the middle would go unseen.
        is_long_twin = max(len(one), len(other)) > MAX_CHARS and one[: MAX_CHARS // 2] == other[: MAX_CHARS // 2]
        if is_long_twin or sets_a_condition(one) != sets_a_condition(other):
            return APART
        one, other = (after_correction(text) or text for text in (one, other))
        if differ_in_a_detail(self.meanings.statement(one), self.meanings.statement(other)):
            return APART
        chance = self.meanings.chance_of_one_position(one, other)
        by_the_chat = self._ask_the_chat(one, other) if IN_DOUBT[0] < chance < IN_DOUBT[1] else None
        return chance if by_the_chat is None else float(by_the_chat)

    def _ask_the_chat(self, one: str, other: str) -> bool | None:
        if not self._chat:
            return None
        try:
            if self._chat_calls < MOST_CHAT_CALLS:
                self._chat_calls += 1
                return by_chat.are_same(self.meanings.statement(one), self.meanings.statement(other), self._chat)
            cause = f"it had been asked {MOST_CHAT_CALLS} times"
        except ChatError as error:
            cause = str(error)
        self._chat = None
        self.notes.append(f"Some signals were compared without the chat model, because {cause}.")
        return None


def _signs_in(text: str) -> list[str]:
    """The signs that words alone would miss, as in C++ or -5%."""
    return [char for char in text if char in "+#%$€£<>=-"]


def _are_matched(matcher: Matcher, one: str, other: str) -> bool:
    try:
        return bool(matcher(one, other) and matcher(other, one))
    except Exception as error:
        raise InputError(f"the matcher failed: {type(error).__name__}: {error}") from error


def _by_average_linkage(texts: Sequence[str], links: Sequence[float]) -> list[list[str]]:
    """`links` has one for each pair, in the order of `combinations`."""
    if len(texts) < 2:
        return [[text] for text in texts]
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = fcluster(linkage(1 - np.array(links), "average"), 1 - JOINED, "distance")
    return [[text for text, own in zip(texts, labels, strict=True) if own == label] for label in dict.fromkeys(labels)]
