"""What is known of who wrote a panel's replies. It is worked out once, however many parts are voted on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from moot.tally.copies import Wording, copy_groups
from moot.tally.voices import ALONE, Voices, count_voices, lineages
from moot.types.panel import Answer


class Authors:
    def __init__(self, answers: Sequence[Answer], voters: Sequence[int], wording_of: Callable[[int], Wording]) -> None:
        self._answers, self._voters, self._wording_of = answers, voters, wording_of
        self._lineage = lineages(answers)
        self._voices: dict[tuple[tuple[int, ...], bool, bool], Voices] = {}

    def voices(self, members: Sequence[int], *, heed_weights: bool, on_a_part: bool) -> Voices:
        """The voices of one cluster. With `heed_weights`, a seat of weight 0 has none."""
        if len(members) == 1:
            return ALONE
        key = tuple(members), heed_weights, on_a_part
        if key not in self._voices:
            heard = [at for at, seat in enumerate(members) if self._answers[seat].weight or not heed_weights] or [0]
            seats = [members[at] for at in heard]
            groups = self._among_all_copies(seats) if on_a_part else self._copies(seats)
            texts = [[heard[at] for at in group] for group in groups]
            self._voices[key] = count_voices([self._answers[seat] for seat in members], texts, self._lineage)
        return self._voices[key]

    def _copies(self, seats: Sequence[int]) -> list[list[int]]:
        return copy_groups(list(map(self._wording_of, seats)))

    def _among_all_copies(self, seats: Sequence[int]) -> list[list[int]]:
        groups = defaultdict(list)
        for at, seat in enumerate(seats):
            groups[self._text_of[seat]].append(at)
        return list(groups.values())

    @cached_property
    def _text_of(self) -> dict[int, int]:
        return {self._voters[at]: text for text, group in enumerate(self._copies(self._voters)) for at in group}
