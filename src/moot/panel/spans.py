"""What the spans of a vote and of its seats say."""

from contextlib import AbstractContextManager
from urllib.parse import urlsplit

from moot.panel.meter import Spend
from moot.panel.prompt import Prompt
from moot.tracing import Span, span
from moot.types.consensus import Consensus
from moot.types.panel import Answer
from moot.types.seat import Seat

_PROVIDERS = {"google": "gcp.gemini", "azure": "azure.ai.openai", "mistral": "mistral_ai", "xai": "x_ai"}
"""Where the conventions have another name than pydantic-ai."""


def vote_span(panel: str | None, seats: int) -> AbstractContextManager[Span]:
    name = panel or "vote"
    about = {"gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": name, "moot.seats": seats}
    return span(f"invoke_workflow {name}", about)


def note_consensus(traced: Span, result: Consensus) -> None:
    if traced:
        traced.note(
            {
                "moot.decision": result.decision,
                "moot.risk": result.false_consensus_risk,
                "moot.status": result.status,
                "moot.kind": result.kind,
                "moot.confidence": result.confidence,
                "moot.independent_voices": result.independent_voices,
                "moot.reason_codes": result.reason_codes,
                "moot.calls": result.usage and result.usage.calls,
                "moot.cost": result.usage and result.usage.cost,
            }
        )


def seat_span(seat: Seat, name: str) -> AbstractContextManager[Span]:
    if seat.function:
        about = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, "gen_ai.request.model": seat.model}
        return span(f"invoke_agent {name}", about)
    provider, _, model = ("openai", "", seat.model) if seat.base_url else (seat.model or "").partition(":")
    provider = provider.partition("-")[0]
    about = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
        "gen_ai.request.model": model,
        "server.address": urlsplit(seat.base_url or "").hostname,
        "moot.seat": name,
    }
    return span(f"chat {model}", about, is_client=True)


def note_answer(traced: Span, prompt: Prompt, answer: Answer, used: Spend) -> None:
    if not traced:
        return
    traced.note(
        {
            "gen_ai.response.model": answer.model,
            "gen_ai.usage.input_tokens": used.input_tokens,
            "gen_ai.usage.output_tokens": used.output_tokens,
            "moot.cost": answer.cost,
        }
    )
    traced.note_text("gen_ai.input.messages", "user", str(prompt))
    if answer.status:
        traced.fail(answer.status)
    else:
        traced.note_text("gen_ai.output.messages", "assistant", answer.output)
