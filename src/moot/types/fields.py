"""Field types that take what people really write: a number for a name, one item for a list, null for nothing."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from moot.types.base import clean_json, clean_text
from moot.types.envelope import as_json_dump

MAX_EVIDENCE_BYTES = 8 * 1_048_576


def as_name(value: object) -> object:
    if isinstance(value, str):
        return clean_text(value).strip()
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def as_list(value: object) -> object:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | dict) else value


def _as_evidence(value: object) -> object:
    if not isinstance(items := as_list(value), list | tuple):
        return items
    texts = [
        item if isinstance(item, str) else json.dumps(clean_json(item, MAX_EVIDENCE_BYTES), ensure_ascii=False)
        for item in items
    ]
    if (size := sum(len(text.encode(errors="replace")) for text in texts)) > MAX_EVIDENCE_BYTES:
        raise ValueError(f"is {size:,} bytes; the limit is {MAX_EVIDENCE_BYTES:,}")
    return [
        "" if item is None else clean_text(text, MAX_EVIDENCE_BYTES) for item, text in zip(items, texts, strict=True)
    ]


Json = Annotated[Any, AfterValidator(lambda value: clean_json(value))]
Output = Annotated[Json, BeforeValidator(as_json_dump)]
Text = Annotated[str, BeforeValidator(lambda value: clean_text(value) if isinstance(value, str) else value)]
TaskText = Annotated[Text, BeforeValidator(lambda value: "" if value is None else value)]
Name = Annotated[str, BeforeValidator(as_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
EvidenceTexts = Annotated[tuple[str, ...], BeforeValidator(_as_evidence)]
