"""One vote of a live panel: check its task, ask the seats, and score their replies."""

import asyncio
import inspect
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from moot.engine.pipeline import Engine
from moot.engine.poll import Poll, Stopper
from moot.errors import InputError, UsageError
from moot.files.messages import read_messages
from moot.panel.asking import ask_all, ask_in_order
from moot.panel.meter import Meter
from moot.panel.question import Question
from moot.panel.review_form import review_for
from moot.panel.seat_chat import SeatChat
from moot.panel.spans import note_consensus, vote_span
from moot.tally.gates import gate_options
from moot.threads import in_thread
from moot.types.base import clean_json
from moot.types.consensus import Consensus, Usage
from moot.types.conversation import Conversation
from moot.types.panel import Answer, RecordedPanel
from moot.types.vocabulary import VERBATIM_MATCHES, SeatFailure

if TYPE_CHECKING:
    from moot.api.panel import Panel

TaskLike = str | Sequence[Any]
"""A text, or the messages of a conversation."""
_NOT_RECORDED = ("context", "schema", "concerns")
"""The fields of a task that shape its question, and stay out of its record."""


class RecordedVote(NamedTuple):
    """A live vote's result, with the replies that led to it.

    >>> import asyncio
    >>> panel = moot.Panel({"ann": lambda prompt: "It comes to 42."})
    >>> consensus, record = asyncio.run(panel.vote_and_record("What is 6 * 7?", {}))
    >>> consensus.value, record.answers[0].output
    ('42', 'It comes to 42.')
    """

    consensus: Consensus
    """The result of the vote."""
    record: RecordedPanel
    """What was asked and answered, as `score`, `fit` and `audit` read it."""


async def hold_vote(
    panel: "Panel", unanswered: RecordedPanel, question: Question, meter: Meter, replies: Sequence[Answer] = ()
) -> RecordedVote:
    """Ask the seats a question that `prepare_vote` has checked, and score their replies."""
    with vote_span(panel.file.stem if panel.file else None, len(panel.agents)) as traced:
        vote = await _ask_and_score(panel, unanswered, question, meter, replies)
        note_consensus(traced, vote.consensus)
    return vote


async def _ask_and_score(
    panel: "Panel", unanswered: RecordedPanel, question: Question, meter: Meter, replies: Sequence[Answer]
) -> RecordedVote:
    started, engine = time.monotonic(), _on_this_loop(panel.scorer.engine)
    kept = {reply.agent_id: reply for reply in replies}

    async def ask(name: str) -> Answer:
        return kept.get(name) or await panel.agents[name].vote(name, question, meter)

    def usage() -> Usage:
        return meter.usage(time.monotonic() - started)

    def recorded(answers: Iterable[Answer], spared: SeatFailure) -> RecordedPanel:
        came = {answer.agent_id: answer for answer in answers}
        return unanswered.with_answers(
            came.get(name) or agent.unasked(name, status=spared) for name, agent in panel.agents.items()
        )

    if panel.scorer.stop_early:
        poll = Poll(unanswered, engine)
        record = recorded(await ask_in_order(poll, ask), "not_asked")
        return RecordedVote(await in_thread(partial(poll.result, usage=usage)), record)
    # Under a gate, the slower seats could still raise the risk.
    may_stop = panel.stops_early and unanswered.require is None and not (unanswered.wants_findings or panel.judge)
    stopper = Stopper(unanswered, engine) if may_stop else None
    record = recorded(await ask_all(unanswered.answers, ask, stopper), "cancelled")
    if panel.judge:
        judge = SeatChat(panel.judge, meter, asyncio.get_running_loop(), question.shown_to_a_judge())
        engine = replace(engine, judge=judge)
    return RecordedVote(await in_thread(partial(engine.decide, record, usage=usage)), record)


def prepare_vote(panel: "Panel", task: TaskLike, fields: Mapping[str, Any]) -> tuple[RecordedPanel, Question]:
    """The record of a vote with no answers yet, and its question. Bad input fails here, before any call."""
    conversation = Conversation(read_messages(task, "task")) if isinstance(task, list | tuple) else None
    text = conversation.task if conversation else task
    if not isinstance(text, str) or not (conversation or text.strip()):
        raise InputError("should be text, and not empty; or a list of messages", field="task")
    if unknown := sorted(fields.keys() - {*_NOT_RECORDED, *RecordedPanel.model_fields}):
        raise UsageError("is not a field of a task. A setting such as `verify` belongs to the Panel", field=unknown[0])
    empty = [agent.unasked(name) for name, agent in panel.agents.items()]
    recorded = {name: value for name, value in fields.items() if name not in _NOT_RECORDED}
    unanswered = panel.scorer.with_defaults(RecordedPanel.parse({**recorded, "task": text, "answers": empty}))
    unanswered = unanswered.model_copy(update={"options": gate_options(unanswered)})
    panel.scorer.engine.check(unanswered)
    try:
        context = clean_json(fields.get("context"))
    except ValueError as error:
        raise InputError(str(error), field="context") from None
    has_own_reading = panel.has_own_reader or bool(unanswered.vote_key)
    has_own_form = has_own_reading or fields.get("schema") is not None or unanswered.tools
    question = Question(
        text,
        context,
        unanswered.options,
        fields.get("schema"),
        kind=unanswered.named_kind,
        concerns=bool(fields.get("concerns")),
        has_own_reading=has_own_reading,
        is_verbatim=panel.scorer.engine.matching.match in VERBATIM_MATCHES,
        conversation=conversation,
        tools=unanswered.tools,
        entry_point=unanswered.entry_point,
        sql_schema=unanswered.sql_schema,
        review=None if has_own_form else review_for(unanswered, panel.scorer.engine.matching),
    )
    question.check()
    return unanswered, question


def may_have_missed_a_veto(result: Consensus, veto: object) -> bool:
    """Whether there is a veto, and a seat that might have used it cast no vote."""
    return bool(veto) and any(ballot.status != "voted" for ballot in result.ballots)


def _on_this_loop(engine: Engine) -> Engine:
    """The engine runs in a thread, and an async `verify` belongs on the loop of the vote."""
    verify, loop = engine.verify, asyncio.get_running_loop()
    if verify is None:
        return engine

    def check(candidate: Any, suffix: str) -> object:
        verdict = verify(candidate, suffix)
        return asyncio.run_coroutine_threadsafe(verdict, loop).result() if inspect.iscoroutine(verdict) else verdict

    return replace(engine, verify=check)
