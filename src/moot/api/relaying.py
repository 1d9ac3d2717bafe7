"""Put an app's own chat request to a panel, and choose the one message to hand back."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from moot.api.live_vote import hold_vote, may_have_missed_a_veto, prepare_vote
from moot.api.panel import Panel
from moot.errors import InputError
from moot.panel.meter import Meter, Spend
from moot.panel.relayed_question import ONLY_SHOWS_A_CALL, RelayedQuestion
from moot.text.words import words_of
from moot.types.chat_request import ChatRequest
from moot.types.consensus import Consensus
from moot.types.conversation import ChatMessage, assistant_message
from moot.types.panel import Answer, RecordedPanel
from moot.types.tools import listed_tools
from moot.types.vocabulary import RISK_ORDER

NO_CONSENSUS, NO_REPLY = "no_consensus", "no_reply"
_SPOKEN = (None, "refused", "truncated")
_NOT_ONE_SEATS = "The vote's answer is put together from several replies. This is one seat's own, which may differ."


class Relayed(NamedTuple):
    consensus: Consensus
    record: RecordedPanel
    spent: Sequence[Spend]
    """What each call used, the fallback's too."""
    answer: Answer | None
    """The reply that is handed over. None where there is none, for the cause that `refusal` gives."""
    by_fallback: bool = False
    refusal: tuple[str, str] | None = None
    """A code, and a sentence."""

    @property
    def message(self) -> ChatMessage:
        assert self.answer
        output = self.answer.output
        if not output and self.answer.status == "refused":
            return {"role": "assistant", "content": None, "refusal": self.answer.error}
        return output if isinstance(output, dict) else assistant_message(output or "")


def prepare_relay(panel: Panel, request: ChatRequest) -> tuple[RecordedPanel, RelayedQuestion]:
    """Raises InputError, which names the parameter, before any seat is called."""
    tools = listed_tools(request.tools)
    fields = {"tools": () if request.tool_choice == "none" else tools, "schema": request.reply_schema}
    try:
        record, asked = prepare_vote(panel, request.messages, fields)
    except InputError as error:
        field = (error.place.field or "").replace("task", "messages", 1)
        raise InputError(
            error.cause, field=field if field.startswith(("messages", "tools")) else "response_format"
        ) from None
    wants_any_json = (request.response_format or {}).get("type") == "json_object"
    callers = [*panel.agents.values(), *filter(None, [panel.fallback])]
    if wants_any_json and (unable := [each.seat.id for each in callers if not each.takes_any_json]):
        raise InputError(
            f"json_object cannot be asked of the seat {unable[0]}; use json_schema", field="response_format"
        )
    question = RelayedQuestion(
        asked.task, options=asked.options, conversation=asked.conversation, tools=tools, request=request
    )
    return record, question


async def relay(panel: Panel, unanswered: RecordedPanel, question: RelayedQuestion, meter: Meter) -> Relayed:
    """The fallback draws on the same budget as the vote."""
    started = time.monotonic()
    result, record = await hold_vote(panel, unanswered, question, meter)
    answers = {answer.agent_id: answer for answer in record.answers}
    winner = _winner(result, answers)
    if winner and result.decision == "accept" and result.value != result.clusters[0].value:
        why_not = {"reasons": (_NOT_ONE_SEATS, *result.reasons), "reason_codes": ("assembled", *result.reason_codes)}
        result = result.model_copy(update={"decision": "verify", "false_consensus_risk": "medium", **why_not})

    is_stopped = _is_stopped(result, record)
    is_barred = is_stopped or _is_too_risky(result, record)
    result = within_the_panels_limits(result, record)
    if winner and result.decision != "escalate":
        return Relayed(result, record, meter.spent, winner)
    # A veto or a gate is the panel's own word, which no other seat may overrule.
    if panel.fallback and not is_stopped:
        reply = await panel.fallback.vote(panel.fallback.seat.id, question, meter)
        result = result.model_copy(update={"usage": meter.usage(time.monotonic() - started)})
        if reply.output and reply.status is None:
            return Relayed(result, record, meter.spent, reply, by_fallback=True)
    if not any(answer.output or answer.status == "refused" for answer in record.answers):
        errors = "; ".join(answer.error for answer in record.answers[:3] if answer.error)
        return Relayed(result, record, meter.spent, None, refusal=(NO_REPLY, f"No seat replied. {errors}".strip()))
    if not is_barred and (central := _most_central_text(result, answers)):
        return Relayed(result, record, meter.spent, central)
    why = f"The panel did not agree enough to hand a reply over. {result.reasons[0]}"
    return Relayed(result, record, meter.spent, None, refusal=(NO_CONSENSUS, why))


def within_the_panels_limits(result: Consensus, record: RecordedPanel) -> Consensus:
    """For a caller who acts on `decision` alone: what the panel's gate or `max_risk` stops is an `escalate`."""
    if _is_stopped(result, record):
        code, why = "gate_silent_seat", "A seat cast no vote, and might have vetoed."
    elif _is_too_risky(result, record):
        code, why = "gate_too_risky", f"The risk is {result.false_consensus_risk}, and {record.max_risk} is the most."
    else:
        return result
    codes = (code, *result.reason_codes)
    # A gate that did not pass has given its own reason.
    reasons = {} if result.stops_the_pipeline else {"reasons": (why, *result.reasons), "reason_codes": codes}
    return result.model_copy(update={"decision": "escalate", **reasons})


def _is_stopped(result: Consensus, record: RecordedPanel) -> bool:
    """A verdict other than the required one lets nothing through, so it may be handed over."""
    if may_have_missed_a_veto(result, record.veto):
        return True
    return result.stops_the_pipeline and "gate_other_winner" not in result.reason_codes


def _is_too_risky(result: Consensus, record: RecordedPanel) -> bool:
    return record.max_risk is not None and RISK_ORDER[result.false_consensus_risk] > RISK_ORDER[record.max_risk]


def _winner(result: Consensus, answers: dict[str, Answer]) -> Answer | None:
    """Nobody votes on the words before a call, so a seat that made the call with none is preferred."""
    if not result.clusters:
        return None
    members = [answers[name] for name in (result.clusters[0].representative_id, *result.clusters[0].agent_ids)]
    return next((each for each in members if isinstance(each.output, dict) and not each.output["content"]), members[0])


def _most_central_text(result: Consensus, answers: dict[str, Answer]) -> Answer | None:
    """Among the leading clusters; with none, among refusals and cut-off replies. None where a tool call leads."""
    leaders = [each for each in result.clusters if each.weight == result.clusters[0].weight]
    spoken = [each for each in answers.values() if each.status in _SPOKEN or each.error == ONLY_SHOWS_A_CALL]
    candidates = [answers[each.representative_id] for each in leaders] or [each for each in spoken if each.output]
    if not candidates:
        return next((each for each in spoken if each.status == "refused"), None)
    if not all(isinstance(answer.output, str) for answer in candidates):
        return None
    said = [set(words_of(answer.output)) for answer in answers.values() if isinstance(answer.output, str)]

    def centrality(answer: Answer) -> tuple[float, Any]:
        own = set(words_of(answer.output))
        return sum(len(own & other) / max(len(own | other), 1) for other in said), answer.output

    return max(candidates, key=centrality)
