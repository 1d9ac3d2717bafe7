"""The words that tell a seat what its answer is to hold."""

import json
from dataclasses import dataclass
from typing import Any

from moot.panel.reply_form import LIST_KINDS
from moot.panel.review_form import Review

WORK = {"code": "program", "sql": "SQL query", "shell": "shell command or script", "diff": "patch, as a unified diff,"}
"""What is asked for under each kind of work."""
UNLESS_IT_IS_WORK = (
    " If the answer is a program, a query, a command or a patch, give all of it instead, in one fenced block"
    " that names its language, with its line breaks and indentation."
)
_SHORT_ANSWER = "the answer alone, as short as the task allows, with its unit or direction if it has one"
_WANTED = {
    "yes_no": "yes or no alone",
    "number": "the number alone",
    "quantity": "the amount alone, with its unit",
    "estimate": "your best estimate alone: one figure, not a range, with its unit if it has one",
    "probability": "the probability alone, as a decimal from 0 to 1",
    "rating": "the rating alone",
    "date": "the date alone, with its month in words",
    "time": "the time alone",
    "version": "the version alone",
    "identifier": "the identifier alone",
    "expression": "the expression alone",
    "set": "a JSON list of strings, with every item that belongs",
    "ranking": "a JSON list of strings, with the items in order from first to last",
}


@dataclass(frozen=True)
class Wording:
    kind: str | None
    options: tuple[str, ...]
    schema: dict[str, Any] | None
    concerns: bool
    entry_point: str | None
    review: Review | None = None

    def concerns_line(self) -> str | None:
        return (
            'Begin with one line, "Concerns:", then your main worries, parted by semicolons.' if self.concerns else None
        )

    def answer_line(self) -> str:
        if self.review is None:
            return self._line_for_the_kind()
        if not self.review.has_verdict:
            return self.review.in_prose()
        return f"{self.review.in_prose()}\n{self._line_for_the_kind()}"

    def _line_for_the_kind(self) -> str:
        if self.schema is not None:
            return f"Reply with one JSON value that fits this schema:\n{json.dumps(self.schema)}"
        if self.kind == "record":
            return "Reply with one JSON object."
        if self.kind == "claims":
            return "Answer in full, in plain sentences."
        if self.kind == "findings":
            return "Report every fault that you find, with its severity."
        if self.kind == "tool_call":
            return 'Reply with your calls alone, as a JSON list of {"name", "arguments"}. The list may be empty.'
        if self.kind in WORK and not self.options:
            defines = f" It must define {quoted(self.entry_point)}." if self.entry_point else ""
            block = "in one fenced block that names its language, and write no other block"
            return f"Give the whole {WORK[self.kind]} {block}. Leave nothing out.{defines}"
        return f'End your reply with one line, "Final answer:", then {self._wanted("the answer alone")}'

    def form_in_words(self) -> str:
        """Some servers take a schema and ignore it, and most do not show it to the model."""
        if self.schema is not None:
            answer = f"a JSON value that fits this schema: {json.dumps(self.schema)}"
        elif self.kind == "record":
            answer = "the record, as a JSON object."
        elif self.kind in LIST_KINDS:
            answer = self._wanted("")
        else:
            plain = "the answer alone" if self.options else _SHORT_ANSWER
            answer = f"a string with {self._wanted(plain)}"
        lines = [
            "Reply with one JSON object and nothing else. Its keys, in this order:",
            '"reasoning": a string with your reasoning.',
            '"concerns": your main worries, as a list of strings.' if self.concerns else None,
            *(self.review.fields_in_words() if self.review else ()),
        ]
        if self.review and not self.review.has_verdict:
            lines.append('If you cannot review it, or will not, make "findings" null.')
        else:
            lines += [f'"answer": {answer}', 'If you cannot answer, or will not, make "answer" null.']
        return "\n".join(filter(None, lines))

    def _wanted(self, otherwise: str) -> str:
        """The end of a sentence that says what the answer is to hold."""
        if not self.options:
            return f"{_WANTED.get(self.kind or '', otherwise)}.{'' if self.kind or self.review else UNLESS_IT_IS_WORK}"
        choices = ", ".join(map(quoted, self.options))
        if self.kind in LIST_KINDS:
            return f"{_WANTED[self.kind]}. Each must be one of: {choices}."
        return f"{otherwise}. It must be one of: {choices}."


def quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
