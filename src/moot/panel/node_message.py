"""The message that a voting node adds to a graph's conversation."""

from typing import Any

from moot.engine.pipeline import Engine
from moot.kinds.work.calls.written import from_provider
from moot.panel.reply_message import as_text, calls_message
from moot.reading.no_vote import without_thinking
from moot.reading.task import Task
from moot.types.consensus import Consensus
from moot.types.conversation import ChatMessage, assistant_message
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel


def winning_message(
    winner: object, result: Consensus, record: RecordedPanel, engine: Engine
) -> tuple[ChatMessage, Consensus]:
    """The message, and the vote that chose it."""
    if result.kind != "tool_call":
        return assistant_message(as_text(winner)), result
    if result.value:
        # The reply has the ids, unless the vote stood under a key in it.
        calls = calls_message(result.consensus_answer, None) or calls_message(result.value, Task(tools=record.tools))
        assert calls is not None
        return calls, result
    # Seats that agree to call no tool may still say different things.
    speakers = tuple(answer for answer in record.answers if answer.agent_id in result.clusters[0].agent_ids)
    on_text = engine.decide(RecordedPanel.model_construct(task=record.task, answers=speakers))
    said = without_envelope(on_text.consensus_answer if on_text.clusters else result.consensus_answer)
    return assistant_message((without_thinking(as_text(said)) or "").strip()), on_text


def no_answer(result: Consensus) -> ChatMessage:
    """With no new message, a tool node would run the calls of an earlier one again."""
    if result.status != "decided":
        cause = "the vote was a tie" if result.status == "tie" else "too few seats voted"
    else:
        cause = "the vote was escalated" if result.decision == "escalate" else "the gate did not pass"
    return assistant_message(f"The panel gives no answer: {cause}.")


def in_the_form_of(earlier: object, message: ChatMessage, about: dict[str, Any]) -> object:
    """An `AIMessage` where the conversation is LangChain's, which shows that LangChain is installed."""
    classes = {cls for each in earlier for cls in type(each).__mro__} if isinstance(earlier, list | tuple) else set()
    if not any(cls.__module__.startswith("langchain_core.") for cls in classes):
        return message
    from langchain_core.messages import AIMessage

    written = message.get("tool_calls", [])
    calls = [
        # LangChain's name for the text of a free-form tool.
        {"id": each["id"], "name": name, "args": {"__arg1": arguments} if isinstance(arguments, str) else arguments}
        for each, (name, arguments) in zip(written, from_provider(written), strict=True)
    ]
    return AIMessage(message["content"] or "", tool_calls=calls, response_metadata={"moot": about})
