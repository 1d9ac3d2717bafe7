"""The JSON object that a chat seat is asked for, so that its answer needs no guessing."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from moot.reading.literals import leaves, parse_literal
from moot.reading.no_vote import without_thinking
from moot.types.base import clean_json

LIST_KINDS = ("set", "ranking")
_KEYS = frozenset({"reasoning", "concerns", "answer"})
_ANSWER_KEY = re.compile(r'"answer"\s*:\s*')
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class FilledForm(NamedTuple):
    reasoning: Any
    answer: Any
    """None where the seat gives none."""
    concerns: tuple[str, ...] | None


def answer_schema(kind: str | None, options: Sequence[str]) -> dict[str, Any]:
    if kind == "record":
        # Left unsaid, OpenAI's strict mode would allow no field at all.
        return {"type": "object", "additionalProperties": True}
    one: dict[str, Any] = {"type": "string", "enum": list(options)} if options else {"type": "string"}
    return {"type": "array", "items": one} if kind in LIST_KINDS else one


def can_be_nested(schema: Mapping[str, Any]) -> bool:
    """Whether the schema keeps its meaning inside the form. A reference to its own root would not."""
    references = [target for path, target in leaves(schema) if path.endswith("$ref")]
    return all(str(target).startswith("#/$defs/") for target in references)


def form_schema(answer: Mapping[str, Any], *, concerns: bool) -> dict[str, Any]:
    """Reasoning comes first, so that the answer can follow from it."""
    properties: dict[str, Any] = {"reasoning": {"type": "string"}}
    if concerns:
        properties["concerns"] = {"type": "array", "items": {"type": "string"}}
    nested = {key: value for key, value in answer.items() if key not in ("$defs", "$schema", "$id")}
    # Without null, a seat that cannot answer would be forced to vote.
    properties["answer"] = {"anyOf": [nested, {"type": "null"}]}
    form = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return form | ({"$defs": answer["$defs"]} if "$defs" in answer else {})


def as_form(value: Any) -> FilledForm | None:
    if not isinstance(value, dict) or "answer" not in value or not value.keys() <= _KEYS:
        return None
    concerns = value.get("concerns")
    if isinstance(concerns, str):
        concerns = [concerns]
    listed = tuple(map(str, concerns)) if isinstance(concerns, list) else None
    return FilledForm(value.get("reasoning") or "", value["answer"], listed)


def whole_object(text: str) -> Any:
    """None unless a JSON object is all of the reply: words around it could take its answer back."""
    text = text.strip()
    if not text.startswith("{"):
        text = (without_thinking(text) or "").strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    try:
        return clean_json(parse_literal(text)) if text.startswith("{") else None
    except ValueError:
        return None


def read_form(text: str) -> FilledForm | None:
    form = as_form(whole_object(text))
    if form and isinstance(form.answer, float) and (span := place_of_answer(text, form.answer)):
        return form._replace(answer=text[span])  # As a number, version 2.10 would be 2.1.
    return form


def place_of_answer(text: str, answer: Any) -> slice | None:
    """Where a form's answer stands in the text, inside its quotes if it has any."""
    for key in reversed(list(_ANSWER_KEY.finditer(text))[-20:]):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, key.end())
        except (ValueError, RecursionError):
            continue
        if answer in (value, text[key.end() : end]):
            return slice(key.end() + 1, end - 1) if isinstance(value, str) else slice(key.end(), end)
    return None
