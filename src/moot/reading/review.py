"""Whether a review as a whole gives the approval that its verdict states."""

from moot.reading.units import Unit

_CHARS_OF_CONTEXT, _CHARS_OF_A_UNIT = 110, 320


def as_asked(unit: Unit, before: Unit | None) -> tuple[str, str]:
    """A unit as the model is given it: its heading and what it follows, and then the unit itself."""
    follows = before.text[-_CHARS_OF_CONTEXT:] if before and before.passage == unit.passage else ""
    columns = " | ".join(name for name, _ in unit.cells)
    return f"{unit.heading[:60]}: {columns[:60] or follows}", unit.text[:_CHARS_OF_A_UNIT]
