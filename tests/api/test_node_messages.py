"""The voting node in a real LangGraph agent loop. All voters are invented."""

import subprocess
import sys

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from stand_in import Reply, StandIn

import moot


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    @tool
    def refund(order: int) -> str:
        """Pay an order back."""
        paid.append(order)
        return "done"

    return refund


def says(reply):
    return lambda prompt: reply


def call(order):
    return {"name": "refund", "arguments": {"order": order}}


def node_of(seats, tools=None, **config):
    agents = {f"seat{at}": seat for at, seat in enumerate(seats)}
    config = {"id": "agent", "voter_agent_ids": list(agents), "write_keys": ["messages", "agent_result"], **config}
    return moot.voting_node(config, agents, tools=tools)


def test_an_agent_loop_runs_the_winning_call_once_and_ends_on_text(refund, paid):
    def model(request):
        if request.body["messages"][-1]["role"] == "tool":
            return "Order 7 is paid back."
        return Reply(calls=[("refund", {"order": 7})])

    with StandIn(model) as server:
        seats = [{"model": name, "base_url": server.url} for name in ("oak", "elm", "fir")]
        builder = StateGraph(MessagesState).add_node(node_of(seats, [refund])).add_node(ToolNode([refund]))
        builder.add_edge(START, "agent").add_conditional_edges("agent", tools_condition).add_edge("tools", "agent")
        _, calling, result, last = builder.compile().invoke({"messages": [("user", "Refund order 7.")]})["messages"]
    assert (paid, calling.tool_calls[0]["id"], result.tool_call_id) == ([7], "call_0", "call_0")
    assert (type(last), last.content, last.tool_calls) == (AIMessage, "Order 7 is paid back.", [])
    assert calling.response_metadata["moot"]["held"] is False
    sent = server.requests[0].body
    assert sent["messages"][-1] == {"role": "user", "content": "Refund order 7."}
    assert sent["tools"][0]["function"]["parameters"]["required"] == ["order"]


@pytest.mark.parametrize(
    ("replies", "config", "cause"),
    [
        ([call(7), call(8)], {}, "a tie"),
        ([call(7), "", ""], {}, "too few"),
        ([call(7), *map(call, range(7, 13))], {}, "escalated"),
        ([call(7), call(7), call(8)], {"max_risk": "low"}, "gate"),
        ([call(7)] * 3, {"require": [call(8)]}, "gate"),
        ([call(7)] * 3, {"veto": [[call(7)]]}, "gate"),
    ],
)
def test_no_call_is_handed_on_and_no_earlier_one_is_run_again(refund, paid, replies, config, cause):
    node = node_of(map(says, replies), [refund], **config)
    earlier = AIMessage("", tool_calls=[{"id": "c1", "name": "refund", "args": {"order": 1}}])
    state = {"messages": [HumanMessage("Refund my orders."), earlier, ToolMessage("done", tool_call_id="c1")]}
    builder = StateGraph(MessagesState).add_sequence([node, ToolNode([refund])]).add_edge(START, "agent")
    last = builder.compile().invoke(state)["messages"][-1]
    assert (paid, last.tool_calls, last.response_metadata["moot"]["held"]) == ([], [], True)
    assert cause in last.content
    assert node(state)["agent_consensus"] is None


@pytest.mark.parametrize("reply", [call(7), "refund(order=7)", {"vote": call(7)}])
def test_a_call_in_any_form_becomes_a_tool_call(refund, reply):
    update = node_of([says(reply)] * 3, [refund])({"messages": [HumanMessage("Refund order 7.")]})
    [made] = update["messages"][0].tool_calls
    assert (made["name"], made["args"], update["agent_consensus"]) == ("refund", {"order": 7}, [call(7)])


@pytest.mark.parametrize("replies", [["5 orders", "7 orders", "7 orders"], ["7 orders", "It is 7.", "5 orders"]])
def test_where_no_call_wins_the_text_is_the_majoritys(refund, replies):
    update = node_of(map(says, replies), [refund])({"messages": [HumanMessage("How many orders have I?")]})
    assert "7" in update["messages"][0].content


def test_texts_that_differ_do_not_pass_for_agreement(refund):
    node = node_of(map(says, ["5 orders", "7 orders", "9 orders"]), [refund])
    about = node({"messages": [HumanMessage("How many orders have I?")]})["messages"][0].response_metadata["moot"]
    assert (about["status"], about["decision"]) == ("tie", "escalate")


def test_beside_a_goal_messages_are_shown_only_to_a_node_that_writes_them():
    state, seen = {"goal": "Sort it.", "messages": [HumanMessage("My card is 1234.")]}, []
    assert "messages" not in node_of([seen.append], write_keys=[])(state)
    node_of([seen.append])(state)
    assert ("1234" in seen[0], seen[1].task, seen[1].context["goal"]) == (False, "My card is 1234.", "Sort it.")


@pytest.mark.parametrize(
    ("kind", "replies", "winner"),
    [("code", ["Here:\n```python\nx = 1\n```"] * 3, "x = 1"), ("estimate", ["4 km", "5 km", "6 km"], "5 km")],
)
def test_the_consensus_is_the_work_or_the_pooled_figure(kind, replies, winner):
    assert node_of(map(says, replies), kind=kind)({"goal": "Go on."})["agent_consensus"] == winner


def test_plain_messages_need_no_langchain():
    program = """
import sys
sys.modules["langchain_core"] = sys.modules["langgraph"] = None
import moot
config = {"id": "n", "voter_agent_ids": ["a", "b"], "write_keys": ["messages"]}
node = moot.voting_node(config, dict.fromkeys("ab", lambda prompt: "ping()"), tools=["ping"])
[message] = node({"messages": [{"role": "user", "content": "Is it up?"}]})["messages"]
assert message["tool_calls"][0]["function"]["name"] == "ping"
"""
    subprocess.run([sys.executable, "-c", program], check=True)
