"""`moot.voting_node`: a live vote as one step of a graph."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Mapping, Sequence
from copy import deepcopy
from typing import Any, Literal, overload

from moot.api.live_vote import TaskLike, may_have_missed_a_veto
from moot.api.panel import Panel
from moot.errors import InputError, MootError, UsageError
from moot.files.messages import read_messages
from moot.models.chat_endpoint import DEFAULT_TIMEOUT
from moot.panel.node_message import in_the_form_of, no_answer, winning_message
from moot.panel.node_state import as_json, goal_in, state_fields, task_in, visible_memory
from moot.panel.reply_form import as_form
from moot.panel.seating import SeatLike, as_seat
from moot.panel.wording import WORK
from moot.reading.final_answer import find_marked
from moot.reading.no_vote import without_thinking
from moot.reading.own_reader import under_key
from moot.threads import call_either, in_thread, wait_for
from moot.types.consensus import Ballot, Consensus
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.seat import Seat
from moot.types.vocabulary import VERBATIM_MATCHES
from moot.types.voting_node import VotingNodeConfig

Config = Mapping[str, Any] | VotingNodeConfig
Retriever = Callable[[Any], Any]
"""From a node's `memory_query` to what was found. Sync or async."""
Update = dict[str, Any]
Tools = Sequence[object] | None


@overload
def voting_node(
    config: Config,
    agents: Mapping[str, SeatLike],
    *,
    retriever: Retriever | None = None,
    tools: Tools = None,
    asynchronous: Literal[False] = False,
) -> Callable[[Any], Update]: ...
@overload
def voting_node(
    config: Config,
    agents: Mapping[str, SeatLike],
    *,
    retriever: Retriever | None = None,
    tools: Tools = None,
    asynchronous: Literal[True],
) -> Callable[[Any], Coroutine[Any, Any, Update]]: ...
def voting_node(
    config: Config,
    agents: Mapping[str, SeatLike],
    *,
    retriever: Retriever | None = None,
    tools: Tools = None,
    asynchronous: bool = False,
) -> Callable[[Any], Any]:
    """Make a live vote into one step of a graph. Making the node checks its config and agents, and calls no one.

    Args:
        config: A voting node as cycgraph writes it. It needs an `id` and `voter_agent_ids`.
        agents: A seat, as `Panel` takes one, for each id in the config.
        retriever: A function, sync or async, from the config's `memory_query` to what the voters are shown.
        tools: The tools that voters may call, as LangChain's or in any provider's form. None is ever run.
        asynchronous: Whether to return a coroutine function.

    Returns:
        A function from the graph's state, whose `goal` or `messages` are the task, to an update with the keys
        `<id>_consensus`, `<id>_votes` and, where `write_keys` names them, `<id>_result` and `messages`.

    Raises:
        UsageError: The config is wrong, or names an agent that was not given.

    >>> agents = {"ann": lambda prompt: "billing", "bo": lambda prompt: {"vote": "billing"}}
    >>> node = moot.voting_node({"id": "triage", "voter_agent_ids": ["ann", "bo"]}, agents)
    >>> node({"goal": "Which team takes this ticket?"})["triage_consensus"]
    'billing'
    """
    try:
        node = _Node(VotingNodeConfig.parse(config), agents, retriever, tools)
    except (InputError, UsageError) as error:
        name = config.get("id") if isinstance(config, Mapping) else getattr(config, "id", None)
        raise UsageError(f"voting node {name or ''}".strip() + f": {error}") from None

    async def vote(state: object) -> Update:
        return await node.run(state)

    def vote_sync(state: object) -> Update:
        return wait_for(node.run(state))

    function = vote if asynchronous else vote_sync
    function.__name__ = node.config.id  # LangGraph names a node after its function.
    return function


class _Node:
    def __init__(
        self, config: VotingNodeConfig, agents: Mapping[str, SeatLike], retriever: Retriever | None, tools: Tools
    ) -> None:
        if not isinstance(agents, Mapping):
            raise UsageError("should map each id to a seat", field="agents")
        for name in filter(None, (*config.voter_agent_ids, config.judge_agent_id)):
            if name not in agents:
                raise UsageError(f"{name!r} is not among the agents ({', '.join(map(str, agents))})")
        if config.memory_query is not None and not callable(retriever):
            raise UsageError("needs a `retriever`, a function that runs it", field="memory_query")
        self.config, self._retriever = config, retriever
        self._timeout = config.task_timeout_ms / 1000 if config.task_timeout_ms else DEFAULT_TIMEOUT
        judge = config.judge_agent_id if config.strategy == "llm_judge" else None
        self._panel = Panel(
            [_with_voter_index(self._seat(agents, name), index) for index, name in enumerate(config.voter_agent_ids)],
            timeout=self._timeout,
            weights=config.weights,
            judge=self._seat(agents, judge) if judge else None,
            strategy=config.strategy,
            match=config.match,
            reader=self._vote_in,
            kind=config.kind,
            quorum=config.quorum,
            options=config.options,
            tools=tools or (),
            require=config.require,
            veto=config.veto,
            max_risk=config.max_risk,
        )
        self._panel.has_own_reader = False  # `_vote_in` knows moot's form.
        for agent in self._panel.agents.values():
            if agent.seat.function:
                agent.extra_context = {"voter_index": config.voter_agent_ids.index(agent.seat.id)}
        # A panel leaves its gate to be checked with each task, which may bring options. A node's are known now.
        gated = RecordedPanel.parse({"answers": [None], **config.model_dump(include={"options", "require", "veto"})})
        self._panel.scorer.engine.check(gated)
        self._option_as_given = dict(zip(gated.options, config.options, strict=True))

    async def run(self, state: object) -> Update:
        config = self.config
        try:
            fields = state_fields(state)
            task, context = await self._task_and_context(fields)
            result, record = await self._panel.vote_and_record(task, {"id": config.id, "context": context})
        except InputError as error:
            raise InputError(f"voting node {config.id}: {error}") from error.__cause__
        outputs = {answer.agent_id: answer.output for answer in record.answers}
        votes = {ballot.agent_id: self._entry(ballot, outputs[ballot.agent_id], result) for ballot in result.ballots}
        leader = result.clusters[0].representative_id if self._winner_stands(result) else None
        winner = None if leader is None else votes[leader]["vote"]
        if leader is not None and result.kind in ("estimate", "probability", "findings", "claims"):
            winner = result.value
        update = {config.key("consensus"): deepcopy(winner), config.key("votes"): list(votes.values())}
        if "messages" in config.write_keys:
            if leader is None:
                message, basis = no_answer(result), result
            else:
                message, basis = await in_thread(winning_message, winner, result, record, self._panel.scorer.engine)
            about = basis.model_dump(mode="json", include={"status", "decision", "confidence", "reasons"})
            update["messages"] = [in_the_form_of(fields.get("messages"), message, about | {"held": leader is None})]
        if config.key("result") in config.write_keys:
            update[config.key("result")] = result.model_dump(mode="json")
        return update

    def _seat(self, agents: Mapping[str, SeatLike], name: str) -> Seat:
        seat = as_seat(agents[name], name)
        if seat.timeout and self.config.task_timeout_ms:
            return seat.model_copy(update={"timeout": min(seat.timeout, self._timeout)})
        return seat

    async def _task_and_context(self, state: Mapping[str, object]) -> tuple[TaskLike, dict[str, Any] | None]:
        # Beside a goal, the messages are a key like any other, which voters see only where it is named.
        takes_turns = "messages" in self.config.write_keys or goal_in(state) is None
        if not (takes_turns and state.get("messages")):
            return task_in(state), await self._context(state)
        messages = read_messages(state["messages"], "state.messages")
        rest = {key: value for key, value in state.items() if key != "messages"}
        context = await self._context(rest)
        aims = {"goal": goal_in(state), "constraints": as_json(state.get("constraints"), "state.constraints")}
        context |= {name: value for name, value in aims.items() if value}
        has_something = any(context.get(name) for name in ("memory", "retrieved", *aims))
        return messages, context if has_something else None

    async def _context(self, state: Mapping[str, object]) -> dict[str, Any]:
        config = self.config
        # In a loop, the state holds the last round's votes.
        own_keys = [config.key(name) for name in ("consensus", "votes", "result")]
        context: dict[str, Any] = {"memory": visible_memory(state, config.read_keys, hidden=own_keys)}
        if self._retriever is not None and config.memory_query is not None:
            context["retrieved"] = as_json(await self._retrieve(self._retriever), "the retriever's result")
        return context | {"vote_key": config.vote_key, "voter_count": len(config.voter_agent_ids)}

    async def _retrieve(self, retriever: Retriever) -> object:
        try:
            async with asyncio.timeout(self._timeout) as deadline:
                return await call_either(retriever, deepcopy(self.config.memory_query))
        except TimeoutError:
            if not deadline.expired():
                raise
            raise MootError(
                f"voting node {self.config.id}: the retriever timed out after {self._timeout:g} s"
            ) from None

    def _vote_in(self, output: object) -> object:
        """cycgraph's rule: what stands under `vote_key`, or else under `agent_response`, or else the whole reply."""
        found = [under_key(output, key, or_whole_record=True) for key in (self.config.vote_key, "agent_response")]
        if under_a_key := [value for value in found if value is not output]:
            return next((value for value in under_a_key if value is not None), "")
        # A chat seat that the task tells to use the key can do so only inside moot's form.
        if (form := as_form(output)) and (vote := self._vote_in(form.answer)) is not form.answer:
            return vote
        return output

    def _entry(self, ballot: Ballot, output: object, result: Consensus) -> dict[str, Any]:
        if ballot.status == "voted" and result.kind in (*WORK, "tool_call"):
            return {"agent_id": ballot.agent_id, "vote": ballot.value}
        if ballot.status == "voted":
            return {"agent_id": ballot.agent_id, "vote": self._as_cast(ballot, self._vote_in(output))}
        entry = {"agent_id": ballot.agent_id, "vote": None, "status": ballot.status}
        return entry | ({"error": ballot.error} if ballot.error else {})

    def _as_cast(self, ballot: Ballot, vote: object) -> object:
        """The vote in its own type and spelling, without any reasoning that led up to it."""
        if ballot.kind == "choice":
            return self._option_as_given.get(ballot.value, ballot.value)
        is_chat_seat = self._panel.agents[ballot.agent_id].seat.function is None
        if is_chat_seat and (form := as_form(vote)) and self.config.match not in VERBATIM_MATCHES:
            vote = form.answer
        if not isinstance(vote := without_envelope(vote), str):
            return vote
        text = (without_thinking(vote) or "").strip()
        if ballot.kind != "structured" and find_marked(text) is None:
            return text
        return ("yes" if ballot.value else "no") if isinstance(ballot.value, bool) else ballot.value

    def _winner_stands(self, result: Consensus) -> bool:
        """Whether there is a winner that no gate holds back. A gate never holds back a winner that objects to it."""
        if result.status != "decided":
            return False
        is_stopped = result.stops_the_pipeline or may_have_missed_a_veto(result, self.config.veto)
        if result.kind == "tool_call" and result.value:  # A call that is handed on may be run.
            allowed = ("accept",) if self.config.max_risk == "low" else ("accept", "verify")
            return result.decision in allowed and not is_stopped
        objectors = result.vetoed_by if result.passed is None else [each.agent_id for each in result.objections]
        return not is_stopped or set(result.clusters[0].agent_ids) <= set(objectors)


def _with_voter_index(seat: Seat, index: int) -> Seat:
    """The index stays out of `Seat.context`, which is a source: there it would make copies look independent."""
    if seat.function:
        return seat
    charter = f"{seat.charter}\n\nYour seat: {json.dumps({'voter_index': index})}"
    return seat.model_copy(update={"charter": charter.strip()})
