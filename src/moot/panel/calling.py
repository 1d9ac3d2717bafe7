"""One seat, ready to be asked: its retries, its deadline, and what its reply cost."""

import asyncio
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tenacity import (
    RetryCallState,
    retry,
    retry_if_exception,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
    wait_random_exponential,
)

from moot.errors import InputError, MootError, UsageError
from moot.models.chat_endpoint import Completion, Endpoint
from moot.models.chat_faults import CallError
from moot.models.chat_size import most_tokens, text_surely_read
from moot.models.prices import Pricing, list_price
from moot.panel.logprob import answer_logprob
from moot.panel.meter import Meter, Spend
from moot.panel.prompt import Prompt
from moot.panel.question import Question
from moot.panel.request_extras import LOGPROBS, STRUCTURE, Extra, Extras
from moot.panel.request_settings import Learnt, Settings
from moot.panel.spans import note_answer, seat_span
from moot.tally.model_names import with_prefix_of
from moot.threads import call_either, in_thread
from moot.types.conversation import Conversation, assistant_message
from moot.types.envelope import CAUSES, prompt_cut
from moot.types.envelope.usage import fewest_tokens, is_a_measure
from moot.types.panel import Answer
from moot.types.seat import Budget, Seat

MOST_ATTEMPTS = 5
CALLS_FOR_EXTRAS = 3
"""What one vote takes where the server rejects structured output, and then log-probabilities."""
_BACK_OFF = wait_exponential(multiplier=0.25) + wait_random_exponential(multiplier=0.25)
BUDGETED_REPLY_TOKENS = 2_000
"""The cap on a reply under a budget, where the seat sets none."""
_SMALLEST_USUAL_WINDOW = 2_048


@dataclass
class _Attempt:
    """What is known of a call so far, for when its deadline comes."""

    last_error: str | None = None
    notes: list[str] = field(default_factory=list)
    used: Spend = field(default_factory=Spend)


class SeatCaller:
    """Making one checks the seat and reads its key, and sends nothing."""

    def __init__(
        self, seat: Seat, timeout: float, budget: Budget, *, asks_for_extras: bool = True, tries: int = MOST_ATTEMPTS
    ) -> None:
        self._asks_for_extras, self._tries = asks_for_extras, tries
        self._rejected: set[Extra] = set()
        self._learnt = Learnt()
        self.seat, self.timeout = seat, seat.timeout or timeout
        self.extra_context: dict[str, int] = {}
        """Keys that are added to the shared context for this seat, where that context is an object."""
        self._endpoint: Endpoint | None = None
        self._pricing: Pricing | None = None
        self._capped = budget.tokens is not None or budget.cost is not None
        if seat.function is None:
            settings = ({"max_tokens": BUDGETED_REPLY_TOKENS} if self._capped else {}) | seat.settings
            try:
                self._endpoint = Endpoint(
                    seat.model or "", base_url=seat.base_url, api_key_env=seat.api_key_env, settings=settings
                )
            except MootError as error:
                raise type(error)(f"seat {seat.id}: {error}") from None
            self._pricing = seat.price.of if seat.price else list_price(seat.model or "", seat.base_url)
            if budget.cost is not None and self._pricing is None:
                raise UsageError(f"seat {seat.id}: a budget for cost needs its `price`")

    @property
    def takes_any_json(self) -> bool:
        return self._endpoint is None or self._endpoint.takes_any_json

    def unasked(self, name: str, **fields: Any) -> Answer:
        return Answer.parse({"agent_id": name, "output": None, "weight": self.seat.weight, **fields})

    async def vote(self, name: str, question: Question, meter: Meter) -> Answer:
        if self.extra_context and isinstance(question.context, dict):
            question = replace(question, context=question.context | self.extra_context)
        in_form = self._endpoint is not None and question.form is not None
        prompt = question.prompt(self.seat.charter, self.seat.context, in_form=in_form)
        answer = await self.ask(name, prompt, meter, question)
        if answer.status:
            return answer
        return answer.model_copy(update=await in_thread(partial(question.read, answer.output, in_form=in_form)))

    async def ask(self, name: str, prompt: Prompt, meter: Meter, question: Question | None = None) -> Answer:
        """Never raises, and returns by the deadline even if the call ignores being cancelled.

        `question` is given where the reply is a vote, and not a post or a judge's pick.
        """
        attempt = _Attempt()
        with seat_span(self.seat, name) as traced:
            answer = await self._ask(name, prompt, meter, question, attempt)
            note_answer(traced, prompt, answer, attempt.used)
        return answer

    async def _ask(
        self, name: str, prompt: Prompt, meter: Meter, question: Question | None, attempt: _Attempt
    ) -> Answer:
        call = asyncio.ensure_future(self._call(prompt, meter, attempt, question))
        # Fetching the error of a call that ends late keeps asyncio from logging it.
        call.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            await asyncio.wait([call], timeout=self.timeout)
        finally:
            in_time = call.done()
            call.cancel()
        who = f"seat {name}" + (f" ({self.seat.model})" if self.seat.model else "")
        error = call.exception() if in_time and not call.cancelled() else None
        if not in_time or (isinstance(error, CallError) and error.timed_out):
            earlier = f"; before that, {attempt.last_error}" if attempt.last_error else ""
            return self.unasked(name, status="timed_out", error=f"{who} timed out after {self.timeout:g} s{earlier}")
        if call.cancelled():
            return self.unasked(name, status="failed", error=f"{who}: its call was cancelled")
        if error:
            cause = str(error) if isinstance(error, MootError) else f"{type(error).__name__}: {error}"
            return self.unasked(name, status="failed", error=f"{who}: {cause}"[:1000])
        note = "; ".join(attempt.notes) or None
        try:
            return Answer.parse(self._with_provenance(call.result(), name) | {"note": note})
        except InputError as fault:
            return self.unasked(name, status="failed", error=f"{who}: {fault}")

    def _with_provenance(self, reply: dict[str, Any], name: str) -> dict[str, Any]:
        seat = self.seat
        sources = [*seat.sources, *reply.get("sources", ())]
        if seat.context is not None:  # Seats that were shown the same private context share a source.
            digest = hashlib.sha256(json.dumps(seat.context, sort_keys=True).encode()).hexdigest()
            sources.append(f"context:{digest[:12]}")
        model = reply.get("model") or seat.model or (seat.id if seat.samples > 1 else None)
        if model and seat.model:
            model = with_prefix_of(seat.model, model)
        return reply | {"agent_id": name, "model": model, "sources": sources, "saw": (), "weight": seat.weight}

    async def _call(self, prompt: Prompt, meter: Meter, attempt: _Attempt, question: Question | None) -> dict[str, Any]:
        if self._endpoint is not None:
            return await self._call_model(self._endpoint, prompt, meter, attempt, question)
        assert self.seat.function is not None
        call, words = meter.start(Spend()), text_surely_read("", Conversation(prompt.messages, prompt.tools))
        reply = await call_either(self.seat.function, prompt)
        is_answer = isinstance(reply, Answer) or (
            isinstance(reply, Mapping) and "output" in reply and reply.keys() <= Answer.model_fields.keys()
        )
        answer = Answer.parse(reply if is_answer else {"output": reply})
        meter.finish(call, Spend(), Spend(cost=answer.cost))
        cut = None if answer.status else prompt_cut(words, answer.output)
        return answer.model_dump(exclude_unset=True) | ({"status": "failed", "error": cut} if cut else {})

    async def _call_model(
        self, endpoint: Endpoint, prompt: Prompt, meter: Meter, attempt: _Attempt, question: Question | None
    ) -> dict[str, Any]:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.timeout
        asked_cap = (prompt.parameters or {}).get("max_tokens")
        settings = Settings(endpoint, self._learnt, needs_cap=self._capped, asked_cap=asked_cap)
        extras = Extras(self._wanted_extras(endpoint, question), self._rejected)
        form = question.form if question and STRUCTURE in extras.active else None
        conversation = Conversation(prompt.messages, prompt.tools, prompt.parameters)
        words = text_surely_read(prompt.charter, conversation)
        most = self._spend(
            most_tokens(prompt.charter, conversation, form), settings.endpoint.settings.get("max_tokens")
        )

        @retry(
            retry=retry_if_exception(lambda error: isinstance(error, CallError) and error.retryable),
            wait=_pause,
            stop=stop_after_attempt(self._tries) | stop_before_delay(self.timeout),
            before_sleep=lambda state: setattr(attempt, "last_error", str(_error_of(state))),
            reraise=True,
        )
        async def complete() -> dict[str, Any]:
            while True:
                call, sent = meter.start(most), extras.active
                try:
                    completion = await settings.endpoint.complete(
                        prompt.charter,
                        conversation,
                        timeout=max(deadline - loop.time(), 0.01),
                        schema=form if STRUCTURE in sent else None,
                        logprobs=LOGPROBS in sent,
                    )
                except CallError as error:
                    if error.turned_away:
                        meter.finish(call, most, self._spend(0, 0))
                    if not (
                        extras.drop_named(error, sent) or settings.adjust(error) or extras.drop_suspect(error, sent)
                    ):
                        raise
                else:
                    attempt.used = self._spend(completion.input_tokens, completion.output_tokens)
                    meter.finish(call, most, attempt.used)
                    extras.confirm()
                    settings.confirm()
                    attempt.notes += _notes_on(completion, words, [*settings.dropped, *extras.dropped])
                    return _as_reply(completion, question) | {"cost": attempt.used.cost}

        return await complete()

    def _wanted_extras(self, endpoint: Endpoint, question: Question | None) -> list[Extra]:
        """The extras to ask for, in the order in which they are given up."""
        if question is None or question.takes_calls or question.is_relayed or not self._asks_for_extras:
            return []
        abilities = endpoint.abilities(question.form)
        offered = {LOGPROBS: abilities.logprobs, STRUCTURE: abilities.structured_output}
        return [extra for extra, is_offered in offered.items() if is_offered]

    def _spend(self, input_tokens: int | None, output_tokens: int | None) -> Spend:
        if self._pricing is None or input_tokens is None or output_tokens is None:
            return Spend(input_tokens, output_tokens)
        return Spend(input_tokens, output_tokens, self._pricing(input_tokens, output_tokens))


def _as_reply(completion: Completion, question: Question | None) -> dict[str, Any]:
    reply: dict[str, Any] = {"output": completion.text, "model": completion.model}
    if completion.ending != "finished":
        return reply | {"status": completion.ending, "error": completion.cut or CAUSES[completion.ending]}
    if completion.tool_calls and question and question.takes_calls:
        lead_in = completion.lead_in if question.is_relayed else ""
        return reply | {"output": assistant_message(lead_in, completion.tool_calls)}
    if completion.tool_calls:
        return reply | {"status": "unreadable", "error": "it calls a tool, though none was offered"}
    logprob = answer_logprob(completion.text, completion.tokens, question.options) if question else None
    return reply if logprob is None else reply | {"signals": {"logprob": logprob}}


def _notes_on(completion: Completion, words: str, dropped: Sequence[str]) -> Iterator[str]:
    if dropped:
        yield f"asked again without {', '.join(dropped)}, which the server rejected"
    if not is_a_measure(completion.input_tokens) and fewest_tokens(words) > _SMALLEST_USUAL_WINDOW:
        yield "the server does not say how much of this long prompt it read"


def _error_of(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause(state: RetryCallState) -> float:
    """Back off, but never for less than the server asked."""
    return max(getattr(_error_of(state), "retry_after", None) or 0, _BACK_OFF(state))
