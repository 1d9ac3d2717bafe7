"""An app's own request as a question: seats get it as it is, and a reply that does not obey it is no vote."""

import json
import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from moot.panel.prompt import Prompt
from moot.panel.question import Question, answer_fields, schema_misfit
from moot.panel.reply_message import as_text, calls_message
from moot.reading.task import Task
from moot.types.chat_request import ChatRequest
from moot.types.envelope import open_envelope

ONLY_SHOWS_A_CALL = "it writes about a call, and makes none"
_CALL_MARKUP = re.compile(r"(?:\s*<tool_call>[^<]*+(?:<(?!/tool_call>)[^<]*+)*+</tool_call>)+\s*")


@dataclass(frozen=True, kw_only=True)
class RelayedQuestion(Question):
    """A reply is kept as its seat wrote it, since it may be handed over: a text, or a message with tool calls."""

    request: ChatRequest
    is_relayed: ClassVar[bool] = True

    @cached_property
    def form(self) -> None:
        return None

    @property
    def takes_calls(self) -> bool:
        return bool(self.tools) and self.request.tool_choice != "none"

    @cached_property
    def _task_for_calls(self) -> Task | None:
        return Task(self.task, tools=self.tools) if self.takes_calls else None

    def prompt(self, charter: str = "", own_context: Any = None, *, in_form: bool = False) -> Prompt:
        sent = self._as_given
        parts = {"messages": sent.messages, "tools": sent.tools, "parameters": self.request.parameters}
        # Each seat gets its own copy, so that none can change what another sees.
        return Prompt(self.task, task=self.task, options=self.options, charter=charter, **deepcopy(parts))

    def read(self, output: Any, *, in_form: bool = False) -> dict[str, Any]:
        envelope = open_envelope(output)
        text = envelope.text if envelope else output
        if calls := calls_message(output, self._task_for_calls):
            # A server may leave its model's own call markup unparsed. Any other text about a call makes none.
            if isinstance(text, str) and text and not _CALL_MARKUP.fullmatch(text):
                return answer_fields(text, misfit=ONLY_SHOWS_A_CALL)
            lead_in = output.get("content") if envelope and envelope.tool_calls and isinstance(output, dict) else None
            message = calls | {"content": lead_in if isinstance(lead_in, str) else None}
            return answer_fields(message, misfit=self._fault_in_calls(calls["tool_calls"]))
        if envelope and envelope.tool_calls:
            return answer_fields(output, misfit="its tool call cannot be read")
        text = None if text is None else as_text(text)
        return answer_fields(text, misfit=self._fault_in_text(text) if text else None)

    def _fault_in_calls(self, calls: list[dict[str, Any]]) -> str | None:
        request, names = self.request, {call[call["type"]]["name"] for call in calls}
        if not self.takes_calls:
            return "it calls a tool, though it may not"
        if not names <= ({request.required_tool} if request.required_tool else set(request.tool_names)):
            return "it calls a tool that it was not to call"
        if any(call["type"] != "function" for call in calls):
            return "its arguments are no JSON object"
        schemas = {tool.name: tool.parameters for tool in self.tools}
        for function in (call["function"] for call in calls):
            if misfit := _misfit(function["arguments"], schemas[function["name"]]):
                return misfit
        return "it makes several calls at once" if request.parallel_tool_calls is False and len(calls) > 1 else None

    def _fault_in_text(self, text: str) -> str | None:
        if self.request.tool_choice == "required" or self.request.required_tool:
            return "it calls no tool, though it must"
        return None if (schema := self.request.reply_schema) is None else _misfit(text, schema)


def _misfit(text: str, schema: dict[str, Any]) -> str | None:
    try:
        return schema_misfit(json.loads(text), schema)
    except (ValueError, RecursionError):
        return "it is not JSON alone"
