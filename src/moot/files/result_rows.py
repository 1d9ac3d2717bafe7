"""A result as one row of a table."""

import json
import re
from typing import Any

from moot.files.item import Item
from moot.types.consensus import Consensus

COLUMNS = (
    *("id", "status", "value", "decision", "false_consensus_risk", "confidence", "agreement_score"),
    *("independent_voices", "passed", "spread", "estimate", "assembled", "disputed", "reasons", "error"),
)


def result_row(result: Item[Consensus]) -> dict[str, Any]:
    if result.data is None:
        return {"id": result.id, "error": result.error}
    consensus = result.data
    row = {column: getattr(consensus, column, None) for column in COLUMNS}
    value = (
        consensus.value if isinstance(consensus.value, str | None) else json.dumps(consensus.value, ensure_ascii=False)
    )
    return row | {
        "id": result.id,
        "value": value,
        "disputed": ", ".join(consensus.disputed) or None,
        "reasons": " ".join(consensus.reasons),
    }


def spreadsheet_cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Plain numbers stay numbers."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    runs = re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", text) and not re.fullmatch(r"-\d+(?:\.\d+)?", text)
    return "'" + text if runs else text
