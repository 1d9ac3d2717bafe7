"""A scored panel with its text left out, and what turned out right."""

from typing import Any

from pydantic import Field

from moot.types.base import Frozen
from moot.types.panel import RecordedPanel


class MaskedPanel(Frozen):
    panel: RecordedPanel
    """Each output is its cluster's number; or a record of such numbers, under masked names."""
    settings: dict[str, str] = Field(default_factory=dict)
    """How replies were read and matched, which a certificate depends on."""
    clusters: int = 0
    fields: dict[str, tuple[int | None, ...]] = Field(default_factory=dict)
    """By masked path, the number that stands for the field's value, and for each alternative."""


class ReportedOutcome(Frozen):
    expected: int | dict[str, Any]
    """The right answer, in the numbers of a `MaskedPanel`."""
