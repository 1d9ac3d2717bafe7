"""What goes with every task of a run."""

import json
from contextlib import suppress
from typing import Any

from moot.errors import UsageError
from moot.files.tasks import TaskRow
from moot.files.text import read_text
from moot.panel.question import Question
from moot.types.base import MAX_TEXT_BYTES, clean_json


def read_shared_fields(context: str | None, schema: str | None, *, concerns: bool, encoding: str) -> dict[str, Any]:
    """`context` and `schema` name files."""
    fields: dict[str, Any] = {"concerns": True} if concerns else {}
    if context is not None:
        fields["context"] = text = read_text(context, MAX_TEXT_BYTES, encoding)
        if not text.strip():
            raise UsageError("the context is empty", file=str(context))
        if text.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                fields["context"] = clean_json(json.loads(text))
    if schema is not None:
        text = read_text(schema, MAX_TEXT_BYTES, encoding)
        try:
            fields["schema"] = json.loads(text)
            if not isinstance(fields["schema"], dict):
                raise ValueError("it should be an object")
            Question("", schema=fields["schema"]).check()
        except (ValueError, RecursionError) as error:
            raise UsageError(f"not a JSON schema: {error}", file=str(schema)) from None
    return fields


def with_shared(shared: dict[str, Any], task: TaskRow) -> TaskRow:
    """A task's own schema wins. Its own context is shown beside the shared one."""
    if "context" in shared and "context" in task:
        task = task | {"context": {"shared": shared["context"], "task": task["context"]}}
    return shared | task
