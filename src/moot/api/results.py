"""The results of many panels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from moot.errors import MootError
from moot.files import Item
from moot.files.frames import to_frame
from moot.files.results import COLUMNS, result_row
from moot.types.consensus import Consensus


@dataclass(frozen=True)
class FailedPanel:
    """What stands among `Results` for a panel that could not be scored. Like a lost vote, it lets nothing through.

    Attributes:
        id: The panel's id, where that could be read.
        error: What went wrong, with its `place` and `cause`.
        status: Always `failed`.
        value: Always None.
        confidence: Always 0.
        false_consensus_risk: Always `high`.
        decision: Always `escalate`.
        passed: Always False.
        reasons: Always empty; see `error`.
        reason_codes: Always empty.

    >>> [failed] = moot.score([{"id": "q1"}])
    >>> failed.status, failed.decision, str(failed.error)
    ('failed', 'escalate', 'panel 0: answers: is required')
    """

    id: str | int | None
    error: MootError
    status: ClassVar = "failed"
    value: ClassVar[None] = None
    confidence: ClassVar = 0.0
    false_consensus_risk: ClassVar = "high"
    decision: ClassVar = "escalate"
    passed: ClassVar = False
    reasons: ClassVar[tuple[str, ...]] = ()
    reason_codes: ClassVar[tuple[str, ...]] = ()


class Results(list[Consensus | FailedPanel]):
    """What `moot.score` gives for many panels: a list with an entry for each, so that it lines up with the input.

    Args:
        items: Each panel's result or failure, in order.
        library: The library of the frame that the panels came in, if they came in one.
        notes: What the reader of a table concluded for itself, such as which columns vote. Kept as `notes`.

    >>> results = moot.score([{"answers": ["4", "four"]}, {"answers": []}, {"answers": ["9"]}])
    >>> [result.value for result in results]
    ['4', None, '9']
    >>> results.errors
    ['panel 1: answers: has 0 answers; a panel takes from 1 to 1,000']
    """

    def __init__(self, items: Iterable[Item[Consensus]], library: str | None = None, notes: Iterable[str] = ()) -> None:
        self._items, self._library = list(items), library
        self.notes = list(notes)
        super().__init__(map(outcome_of, self._items))

    @property
    def errors(self) -> list[str]:
        """The message of each `FailedPanel`."""
        return [str(entry.error) for entry in self if isinstance(entry, FailedPanel)]

    def to_frame(self, library: str | None = None) -> Any:
        """Put the results in a frame.

        Args:
            library: "pandas" or "polars". By default, that of the input, or else the first that is installed.

        Returns:
            A frame with a row for each panel.

        Raises:
            ModelUnavailableError: The library is not installed.
        """
        return to_frame(list(map(result_row, self._items)), COLUMNS, library or self._library)


def outcome_of(item: Item[Consensus]) -> Consensus | FailedPanel:
    if item.failure:
        return FailedPanel(item.id, item.failure)
    assert item.data is not None
    return item.data
