"""The voting node. Tasks and votes are invented."""

import asyncio
import json
from datetime import date
from threading import Event
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel
from stand_in import Reply, StandIn

import moot

STATE = {"goal": "What should we do?"}


def says(vote):
    return vote if callable(vote) or isinstance(vote, moot.Seat) else lambda prompt: vote


def fails(prompt):
    raise OSError("no route")


def node_of(votes, retriever=None, judge=None, asynchronous=False, **config):
    agents = dict(zip(("ann", "bo", "cy", "di"), map(says, votes), strict=False))
    config = {"id": "t", "voter_agent_ids": list(agents), "write_keys": ["t_result"], **config}
    return moot.voting_node(config, agents | {"jo": judge}, retriever=retriever, asynchronous=asynchronous)


def run(*votes, state=STATE, **config):
    return node_of(votes, **config)(state)


def prompt_for(state, **config):
    prompts = []
    run(prompts.append, state=state, **config)
    return prompts[0]


@pytest.mark.parametrize(("strategy", "winner"), [({}, "x"), ({"strategy": "weighted_vote"}, {"p": 1, "q": 2})])
def test_a_cycgraph_config_runs_unchanged(strategy, winner):
    config = {
        "id": "triage",
        "type": "voting",
        "write_keys": ["triage_consensus", "triage_votes"],
        "failure_policy": {"max_retries": 3},
        "voting_config": {"voter_agent_ids": ["cy", "ann", "bo"], "weights": {"ann": 3}, **strategy},
    }
    agents = {"ann": says({"vote": {"p": 1, "q": 2}}), "bo": says({"vote": "x"}), "cy": says("x")}
    votes = [{"agent_id": id, "vote": vote} for id, vote in [("cy", "x"), ("ann", {"p": 1, "q": 2}), ("bo", "x")]]
    assert moot.voting_node(config, agents)(STATE) == {"triage_consensus": winner, "triage_votes": votes}


@pytest.mark.parametrize(
    ("reply", "config", "cast"),
    [
        (4, {}, 4),
        (0, {}, 0),
        ("4", {}, "4"),
        (False, {}, False),
        ([2, 1], {}, [2, 1]),
        (" Ship it ", {}, "Ship it"),
        ('```json\n{"p": 1}\n```', {}, {"p": 1}),
        ('{"pick": 4, "vote": 5}', {"vote_key": "pick"}, 4),
        ({"vote": None, "agent_response": "wait"}, {}, "wait"),
        ("It is sound.\nFinal answer: yes", {}, "yes"),
        ("Two and two.\nFinal answer: 4", {}, "4"),
        ("I would say APPROVE.", {"options": ["approve", "reject"]}, "approve"),
        ("Final answer: 2", {"options": [1, 2, 3]}, 2),
        (2, {"options": ["1", "2"]}, "2"),
    ],
)
def test_the_consensus_is_the_vote_as_it_was_cast(reply, config, cast):
    update = run(reply, reply, **config)
    assert json.dumps([update["t_consensus"], update["t_votes"][1]["vote"]]) == json.dumps([cast, cast])


def test_objects_are_compared_whatever_the_order_of_their_keys():
    assert run({"p": 2}, {"p": 1, "q": 2}, {"q": 2, "p": 1.0})["t_consensus"] == {"p": 1, "q": 2}


def test_a_tie_is_no_consensus():
    update = run("a", "b", "c", quorum=2)
    assert (update["t_consensus"], update["t_result"]["status"], len(update["t_result"]["clusters"])) == (
        None,
        "tie",
        3,
    )


def test_the_judge_picks_a_vote_and_sees_what_the_voters_saw():
    def pick_bergen(request):
        return {"choice": [each["answer"] for each in request.material["candidates"]].index("Bergen") + 1}

    with StandIn(pick_bergen) as server:
        config = {"strategy": "llm_judge", "judge_agent_id": "jo", "judge": {"model": "j", "base_url": server.url}}
        assert run("", fails, **config)["t_consensus"] is None
        assert not server.requests
        update = run("Oslo", "Oslo", "Bergen", state=STATE | {"map": "west"}, read_keys=["map"], **config)
    assert update["t_consensus"] == "Bergen"
    assert server.requests[0].material["context"]["memory"] == {"map": "west"}


def test_failures_are_listed():
    released = Event()
    update = run("a", fails, lambda prompt: released.wait(), task_timeout_ms=1000, quorum=1)
    released.set()
    assert update["t_consensus"] == "a"
    assert update["t_votes"][1:] == [
        {"agent_id": "bo", "vote": None, "status": "failed", "error": "seat bo: OSError: no route"},
        {"agent_id": "cy", "vote": None, "status": "timed_out", "error": "seat cy timed out after 1 s"},
    ]


@pytest.mark.parametrize("empty", ["", None, {"vote": None}])
def test_empty_replies_do_not_vote(empty):
    update = run("a", empty, fails, quorum=2)
    assert (update["t_consensus"], update["t_votes"][1]) == (None, {"agent_id": "bo", "vote": None, "status": "empty"})
    assert run(empty, empty, "a", quorum=1)["t_consensus"] == "a"


def test_free_text_is_compared_by_what_it_says():
    update = run("no", "Yes", "yes", "yes.")
    assert (update["t_consensus"].lower().rstrip("."), update["t_result"]["agreement_score"]) == ("yes", 0.75)
    assert run("no", "Yes", "yes", "yes.", match="exact")["t_consensus"] is None


def test_weights_add_up_exactly():
    update = run("a", "a", "b", strategy="weighted_vote", weights={"ann": 0.1, "bo": 0.2, "cy": 0.3})
    assert (update["t_consensus"], update["t_result"]["status"]) == (None, "tie")


def test_a_missed_quorum_keeps_the_votes_and_says_why():
    update = run("a", "a", fails, quorum=3)
    assert (update["t_consensus"], [each["vote"] for each in update["t_votes"]]) == (None, ["a", "a", None])
    assert "Only 2 of 3 seats voted" in update["t_result"]["reasons"][0]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"weights": {"ann": -1}}, "ann: weight"),
        ({"weights": {"ann": 0, "bo": 0}}, "every weight is 0"),
        ({"weights": {"anne": 2}}, "'anne' is not a seat"),
        ({"voter_agent_ids": ["ann", "ann"]}, "listed twice"),
        ({"voter_agent_ids": ["ann", "zed"]}, "'zed' is not among the agents"),
        ({"voter_agent_ids": []}, "voter_agent_ids"),
        ({"quorum": 3}, "quorum"),
        ({"qourum": 2}, "did you mean 'quorum'"),
        ({"voting_config": {"threshold": 2}}, "threshold: is not a known field"),
        ({"quorum": 1, "voting_config": {"quorum": 2}}, "one value on the node"),
        ({"strategy": "llm_judge"}, "judge_agent_id"),
        ({"strategy": "llm_judge", "judge_agent_id": "zed"}, "zed"),
        ({"options": ["go", "stop"], "match": "exact"}, "use rules"),
        ({"task_timeout_ms": 0}, "task_timeout_ms"),
        ({"memory_query": {"text": "refunds"}}, "retriever"),
        ({"options": ["go", "stop"], "require": "go", "veto": "stpo"}, "stpo"),
    ],
)
def test_mistakes_are_refused_when_the_node_is_made(config, message):
    with pytest.raises(moot.UsageError, match=f"voting node t: .*{message}"):
        node_of(["a", "b"], **config)


@pytest.mark.parametrize(
    ("votes", "gate", "winner"),
    [
        (["approve"] * 3, {"require": "approve", "veto": "block"}, "approve"),
        (["approve", "approve", "block"], {"require": "approve", "veto": "block"}, None),
        (["approve", "approve", fails], {"require": "approve", "veto": "block"}, None),
        (["approve", "block", "block"], {"require": "approve", "veto": "block"}, "block"),
        (["approve", "revise", "revise"], {"require": "approve"}, "revise"),
        (["approve", "approve", "block"], {"veto": "block"}, None),
        (["approve", "block", "block"], {"veto": "block"}, "block"),
    ],
)
def test_a_winner_that_the_gate_holds_back_is_no_consensus(votes, gate, winner):
    assert run(*votes, options=["approve", "revise", "block"], **gate)["t_consensus"] == winner


MEMORY = {"user": {"name": "Kim", "card": "4111", "_pin": 1}, "days": [date(2030, 1, 2)], "_key": "k", "t_votes": []}


@pytest.mark.parametrize("state", [STATE | MEMORY, STATE | {"memory": MEMORY}])
@pytest.mark.parametrize(
    ("read_keys", "seen"),
    [
        ([], {}),
        (["user.name", "days.0", "days.5", "absent"], {"user": {"name": "Kim"}, "days": {"0": "2030-01-02"}}),
        (["_key", "user._pin"], {}),
        (["*", "days.0"], STATE | {"user": {"name": "Kim", "card": "4111"}, "days": ["2030-01-02"]}),
    ],
)
def test_voters_see_only_the_read_keys(state, read_keys, seen):
    prompt = prompt_for(state, read_keys=read_keys)
    assert prompt.context == {"memory": seen, "vote_key": "vote", "voter_count": 1, "voter_index": 0}
    assert ("4111" in prompt) == ("*" in read_keys)


def test_the_task_comes_with_its_constraints():
    prompt = prompt_for({"task": "Which port?", "constraints": ["Be brief", "No ferries"], "lock": object()})
    assert prompt.task == "Constraints: Be brief; No ferries\n\nWhich port?"


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({}, "`goal`"),
        ("Why?", "not str"),
        (STATE | {"constraints": 3}, "constraints"),
        (STATE | {"x": object()}, "state.x"),
    ],
)
def test_a_bad_state_is_refused_before_any_call(state, message):
    asked = []
    with pytest.raises(moot.InputError, match=f"voting node t: .*{message}"):
        run(asked.append, state=state, read_keys=["*"])
    assert not asked


@pytest.mark.parametrize("is_async", [False, True])
def test_the_retriever_runs_once_and_is_no_shared_source(is_async):
    queries = []

    def retrieve(query):
        queries.append(query)
        return ["Oslo"]

    async def retrieve_later(query):
        return retrieve(query)

    voters = [lambda prompt: prompt.context["retrieved"][0]] * 3
    update = run(*voters, retriever=retrieve_later if is_async else retrieve, memory_query={"tags": ["ports"]})
    assert (queries, update["t_consensus"]) == ([{"tags": ["ports"]}], "Oslo")
    assert update["t_result"]["ballots"] == run("Oslo", "Oslo", "Oslo")["t_result"]["ballots"]


def test_a_retriever_that_hangs_stops_the_node():
    released = Event()
    with pytest.raises(moot.MootError, match="retriever timed out"):
        run("a", retriever=lambda query: released.wait(), memory_query={}, task_timeout_ms=10)
    released.set()


def test_a_seat_keeps_its_own_context_and_its_index_is_no_source():
    seats = [
        moot.Seat(id=id, function=lambda p: p.own_context["city"], context={"city": "Oslo"}) for id in ("ann", "bo")
    ]
    alone = moot.Panel(seats, strategy="majority_vote", match="rules").vote_sync(STATE["goal"])
    update = run(*seats)
    assert update["t_consensus"] == "Oslo"
    assert update["t_result"]["independent_voices"] == alone.independent_voices < 2


def test_chat_seats_are_told_their_place():
    with StandIn(lambda request: Reply(status=401) if request.model == "cy" else {"vote": 4}) as server:
        update = run(
            *(moot.Seat(id=id, model=id, base_url=server.url, charter="Be fair.") for id in ("ann", "bo", "cy"))
        )
    [second] = [request for request in server.requests if request.model == "bo"]
    assert second.system == 'Be fair.\n\nYour seat: {"voter_index": 1}'
    assert '"vote_key": "vote", "voter_count": 3' in second.user
    assert update["t_consensus"] == 4 and "401" in update["t_votes"][2]["error"]


class DictState(TypedDict, total=False):
    goal: str
    ticket: dict
    queue: str
    t_consensus: Any
    t_votes: list
    t_result: dict


class Ticket(BaseModel):
    team: str


class ModelState(BaseModel):
    goal: str
    ticket: Ticket
    queue: str = ""
    t_consensus: Any = None
    t_votes: list = []
    t_result: dict = {}


@pytest.mark.parametrize("schema", [DictState, ModelState])
@pytest.mark.parametrize(("asynchronous", "by_ainvoke"), [(False, False), (False, True), (True, True)])
def test_in_a_langgraph_graph(schema, asynchronous, by_ainvoke, monkeypatch):
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")

    async def reads_the_ticket(prompt):
        return prompt.context["memory"]["ticket"]["team"]

    builder = StateGraph(schema)
    builder.add_node(
        node_of([reads_the_ticket, "billing", fails], read_keys=["ticket.team"], asynchronous=asynchronous)
    )
    builder.add_node("route", lambda state: {"queue": dict(state)["t_consensus"] or "person"})
    graph = builder.add_edge(START, "t").add_edge("t", "route").compile(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    for team, queue in [("billing", "billing"), ("legal", "person")]:
        state = {"goal": "Which team takes it?", "ticket": {"team": team}}
        final = asyncio.run(graph.ainvoke(state, thread)) if by_ainvoke else graph.invoke(state, thread)
        saved = graph.get_state(thread).values
        assert (final["queue"], [each["vote"] for each in saved["t_votes"]]) == (queue, [team, "billing", None])
        assert saved["t_result"] == json.loads(json.dumps(final["t_result"]))
