"""What a reviewer is asked for: its findings with their severity, what it did not check, and any verdict."""

from dataclasses import dataclass
from typing import Any, get_args

from moot.engine.grouping import Matching
from moot.engine.reviews import verdicts_of
from moot.errors import InputError
from moot.reading.task import Task
from moot.types.panel import RecordedPanel
from moot.types.vocabulary import VERBATIM_MATCHES, Severity

_KEYS = frozenset({"reasoning", "concerns", "findings", "not_checked", "answer"})
_SEVERITIES = f"{', '.join(get_args(Severity))}; high and critical are for faults that must be fixed first"
_NOT_CHECKED = "anything that you could not check and without which your review cannot be relied on"
_FINDING = {
    "type": "object",
    "properties": {
        "file": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "line": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        "severity": {"type": "string", "enum": list(get_args(Severity))},
        "description": {"type": "string"},
    },
    "required": ["file", "line", "severity", "description"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Review:
    has_verdict: bool
    has_form: bool = True
    """False where the verdict is of a kind that cannot be read from a record, so that all seats reply in prose."""

    def added_to(self, form: dict[str, Any]) -> dict[str, Any]:
        """The schema of a reply, with a review's fields. The verdict comes last, so that it can follow from them."""
        properties = dict(form["properties"])
        verdict = properties.pop("answer")
        findings: dict[str, Any] = {"type": "array", "items": _FINDING}
        # Without null, a seat that cannot review would be forced to report a clean result.
        properties["findings"] = findings if self.has_verdict else {"anyOf": [findings, {"type": "null"}]}
        properties["not_checked"] = {"type": "array", "items": {"type": "string"}}
        if self.has_verdict:
            properties["answer"] = verdict
        return form | {"properties": properties, "required": list(properties)}

    def fields_in_words(self) -> list[str]:
        return [
            '"findings": a list with an object for each fault that you find, and empty if you find none. Each has '
            '"file" (its path in the repository, or null), "line" (its number in the new file, or null), '
            f'"severity" (one of {_SEVERITIES}) and "description" (what is wrong, in a sentence or two).',
            f'"not_checked": {_NOT_CHECKED}, as a list of strings. '
            "Leave out routine limits, such as that you cannot run code. It is usually empty.",
        ]

    def in_prose(self) -> str:
        return (
            'List each fault that you find on a line of its own, as "- severity: file:line: what is wrong". '
            f'The severity is one of {_SEVERITIES}. If you find none, write "No findings." '
            f'After "Needed and not checked:", name {_NOT_CHECKED}; leave that out if there is nothing.'
        )

    def is_declined_in(self, review: dict[str, Any]) -> bool:
        """A seat that gives findings and no verdict has not declined: its findings count."""
        if self.has_verdict:
            return review.get("answer") is None and not review["findings"]
        return review["findings"] is None


def review_for(panel: RecordedPanel, matching: Matching) -> Review | None:
    """None unless the panel wants findings, or has a gate of approval."""
    if panel.named_kind == "claims":
        return None
    if panel.named_kind == "findings":
        return Review(has_verdict=False)
    is_verbatim = matching.match in VERBATIM_MATCHES
    if panel.wants_findings and is_verbatim:
        raise InputError(
            f"{matching.match} takes each reply whole, so it cannot hold findings beside a vote; use rules",
            field="match",
        )
    task = Task(panel.task, panel.options)
    name = panel.named_kind or ("choice" if task.options else "yes_no")
    may_approve = panel.judges_verdicts and name in ("choice", "yes_no") and not is_verbatim
    if panel.wants_findings or (may_approve and verdicts_of(panel, matching.kinds.find(name), task)):
        return Review(has_verdict=True, has_form=name == "choice")
    return None


def as_review(value: Any) -> dict[str, Any] | None:
    is_one = isinstance(value, dict) and "findings" in value and value.keys() <= _KEYS
    return value if is_one else None
