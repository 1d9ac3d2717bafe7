"""Live votes on conversations, tool calls and work. All tasks and replies are invented."""

import asyncio
import csv
import json
import subprocess
import sys
import threading

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, message_to_dict
from stand_in import Reply, StandIn

import moot
from moot.files.messages import read_messages

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"type": "function", "function": {"name": "weather", "description": "Look it up.", "parameters": CITY}}
OSLO = [{"name": "weather", "arguments": {"city": "Oslo"}}]
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city":"Rome"}'}}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,aW1n"}}
ASK = {"role": "user", "content": "And in Oslo?"}
TALK = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Is it warm here?"}, IMAGE]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "24 C"},
    ASK,
]
CALLS_OSLO = Reply(calls=[("weather", {"city": "Oslo"})])


def panel_at(server, models=("oak", "elm", "fir"), **settings):
    return moot.Panel(
        [moot.Seat(id=name, model=name, base_url=server.url) for name in models], match="rules", **settings
    )


def by_model(**replies):
    return lambda request: replies[request.model]


def test_a_chat_seat_is_sent_the_conversation_unchanged_and_its_call_is_its_vote():
    replies = by_model(
        oak=CALLS_OSLO, elm=Reply("Looking.", calls=[("weather", '{ "city":"Oslo" }')]), fir="It is cold."
    )
    with StandIn(replies) as server:
        result, record = asyncio.run(panel_at(server).vote_and_record(TALK, {"tools": [WEATHER]}))
    body = server.requests[0].body
    assert (body["messages"], body["tools"], "response_format" in body) == (TALK, [WEATHER], False)
    assert (record.task, [ballot.value for ballot in result.ballots]) == ("And in Oslo?", [OSLO, OSLO, []])
    answered = [*TALK, result.consensus_answer, {"role": "tool", "tool_call_id": "call_0", "content": "2 C"}]
    assert read_messages(answered) == answered


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(calls=[("weather", '{"city": "Os')]), "unreadable"),
        (Reply(calls=[("weather", {"city": 4})]), "unreadable"),
        (Reply(calls=[("erase", {})]), "unreadable"),
        (Reply(calls=[("weather", {"city": "Oslo"})], finish_reason="length"), "truncated"),
        (Reply("Let me look.", finish_reason="tool_calls"), "truncated"),
        (Reply(""), "empty"),
    ],
)
def test_a_faulty_call_is_no_vote(reply, status):
    with StandIn(reply) as server:
        assert panel_at(server, ["oak"]).vote_sync("Oslo?", tools=[WEATHER]).ballots[0].status == status


def test_a_key_that_a_server_echoes_in_a_call_is_hidden(monkeypatch):
    monkeypatch.setenv("OWN_KEY", "invented-key")
    with StandIn(Reply(calls=[("weather", {"city": "invented-key"})])) as server:
        seat = moot.Seat(id="a", model="oak", base_url=server.url, api_key_env="OWN_KEY")
        result = moot.Panel([seat]).vote_sync("Oslo?", tools=[WEATHER])
    assert result.value[0]["name"] == "weather"
    assert "invented-key" not in result.model_dump_json()


@pytest.mark.parametrize(
    "reply",
    [
        OSLO,
        OSLO[0],
        'weather(city="Oslo")',
        '<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>',
        AIMessage("", tool_calls=[{"id": "own", "name": "weather", "args": {"city": "Oslo"}}]),
        [{"type": "tool_use", "id": "own", "name": "weather", "input": {"city": "Oslo"}}],
        {"id": "own", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}},
    ],
)
def test_a_function_may_return_a_call_in_any_form(reply):
    result = moot.Panel({"a": lambda prompt: reply}).vote_sync(TALK, tools=[WEATHER])
    [call] = result.consensus_answer["tool_calls"]
    assert (result.value, call["function"]) == (OSLO, {"name": "weather", "arguments": '{"city":"Oslo"}'})
    assert call["id"].startswith("own" if "'own'" in repr(reply) else "call_")


def test_calls_that_share_an_id_get_their_own():
    reply = {"role": "assistant", "tool_calls": [CALL, CALL]}
    calls = moot.Panel({"a": lambda prompt: reply}).vote_sync("Rome?", tools=[WEATHER]).consensus_answer["tool_calls"]
    assert len({call["id"] for call in calls}) == 2


def test_each_function_gets_its_own_copy_and_a_text_with_all_of_it():
    seen = []

    def spoil(prompt):
        seen.append((json.dumps([prompt.messages, prompt.tools]), prompt))
        prompt.messages[0]["content"] = prompt.tools[0]["function"]["parameters"]["properties"]["city"]["type"] = "x"
        return OSLO

    result = moot.Panel([moot.Seat(id="a", function=spoil, samples=2)]).vote_sync(TALK, tools=[WEATHER])
    assert ([sent for sent, _ in seen], result.value) == ([json.dumps([TALK, [WEATHER]])] * 2, OSLO)
    prompt = seen[0][1]
    assert prompt.task == "And in Oslo?"
    assert all(words in prompt for words in ("Be brief.", "24 C", "Look it up.", "[image]"))


def test_context_and_options_join_the_last_user_message():
    with StandIn({"reasoning": "It is north.", "answer": "cold"}) as server:
        result = panel_at(server, ["oak"]).vote_sync(TALK, context={"month": "May"}, options=["warm", "cold"])
    *earlier, last = server.requests[0].body["messages"]
    assert (earlier, result.value) == (TALK[:-1], "cold")
    assert all(words in last["content"] for words in ("May", "And in Oslo?", '"warm", "cold"'))


def test_a_judge_sees_the_conversation():
    seen = []
    seats = {"a": lambda prompt: "cold", "b": lambda prompt: "warm"}
    moot.Panel(seats, strategy="llm_judge", judge=seen.append, match="rules").vote_sync(TALK)
    assert "24 C" in seen[0]


LANGCHAIN = [
    SystemMessage("Be brief."),
    HumanMessage(["Is it warm here?", {"type": "image", "base64": "aW1n", "mime_type": "image/png"}], id="m1"),
    AIMessage("", tool_calls=[{"id": "c1", "name": "weather", "args": {"city": "Rome"}}]),
    ToolMessage("24 C", tool_call_id="c1", name="weather"),
    HumanMessage("And in Oslo?"),
]
SOURCE = {"type": "base64", "media_type": "image/png", "data": "aW1n"}
ANTHROPIC = [
    ("system", "Be brief."),
    {"role": "user", "content": [{"type": "text", "text": "Is it warm here?"}, {"type": "image", "source": SOURCE}]},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Rome"}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "24 C"}]},
    ("human", "And in Oslo?"),
]


@pytest.mark.parametrize(
    "messages", [TALK, ANTHROPIC, LANGCHAIN, list(map(message_to_dict, LANGCHAIN)), list(map(dumpd, LANGCHAIN))]
)
def test_every_spelling_is_one_conversation(messages):
    assert read_messages(messages) == TALK


@pytest.mark.parametrize(
    ("task", "tools", "error"),
    [
        ([], [], "task: has no user message"),
        (["One?", "Two?"], [], r"task\[0\]: should be a message"),
        ([{"role": "usr", "content": "Hi"}], [], r"task\[0\]: its role"),
        ([{"role": "user", "content": " "}], [], "is empty"),
        (TALK[:3], [], "ends before the result of the tool call 'c1'"),
        ([*TALK[:3], ASK], [], r"task\[3\]: comes before the result"),
        ([ASK, TALK[3]], [], "not waiting"),
        ([ASK, {"role": "assistant", "tool_calls": OSLO}], [], "has no `id`"),
        ([{"role": "user", "content": [{"type": "input_audio"}]}], [], "text or an image"),
        ([{"role": "user", "content": [{"type": "image_url", "image_url": "van.png"}]}], [], "an image should be"),
        ([ASK] * 10_001, [], "the limit is 10,000"),
        ("Oslo?", [WEATHER, WEATHER], "tools: 'weather' is listed twice"),
        ("Oslo?", [{"name": "weather", "parameters": {"properties": 3}}], "tools: weather"),
    ],
)
def test_bad_input_is_refused_before_any_call(task, tools, error):
    asked = []
    with pytest.raises(moot.InputError, match=error):
        moot.Panel({"a": asked.append}).vote_sync(task, tools=tools)
    assert asked == []


LONG = "The van holds parcels. " * 1_000
LARGE = [
    ([{"role": "system", "content": LONG}, ASK], [WEATHER]),
    ([ASK, TALK[2], TALK[3] | {"content": LONG}], [WEATHER]),
    ([ASK], [WEATHER, {"name": "load", "description": LONG}]),
]


@pytest.mark.parametrize(("task", "tools"), [*LARGE, (TALK, [WEATHER])])
def test_a_budget_counts_messages_tools_and_images(task, tools):
    with StandIn(CALLS_OSLO) as server:
        panel = panel_at(server, ["oak"], budget={"tokens": 10_000})
        assert "budget" in panel.vote_sync(task, tools=tools).ballots[0].error
        assert server.requests == []
        assert panel.vote_sync([ASK], tools=[WEATHER]).value == OSLO


@pytest.mark.parametrize(("task", "tools"), LARGE)
@pytest.mark.parametrize(("read", "status"), [(2_048, "failed"), (5_120, "voted")])
def test_a_cut_conversation_is_no_vote(task, tools, read, status):
    dump = {"choices": [{"message": {"role": "assistant", "tool_calls": [CALL]}}], "usage": {"prompt_tokens": read}}
    with StandIn(Reply(calls=CALLS_OSLO.calls, usage=(read, 5))) as server:
        panel = moot.Panel({"chat": {"model": "oak", "base_url": server.url}, "function": lambda prompt: dump})
        assert [ballot.status for ballot in panel.vote_sync(task, tools=tools).ballots] == [status, status]


def test_a_history_replays_and_resumes_only_for_the_same_messages_and_tools(tmp_path):
    out = tmp_path / "votes.jsonl"
    with StandIn(by_model(oak=CALLS_OSLO, elm=CALLS_OSLO, fir=Reply(calls=[("weather", "{")]))) as server:
        panel = panel_at(server)
        [live] = panel.vote_many([{"messages": TALK, "tools": [WEATHER]}], out=out)
        [resumed] = panel.vote_many([LANGCHAIN], tools=[moot.Tool.parse(WEATHER)], out=out)
        for messages, tools in ((TALK[1:], [WEATHER]), (TALK, [WEATHER, "erase"])):
            with pytest.raises(moot.UsageError, match="match none of these tasks"):
                panel.vote_many([messages], tools=tools, out=out)
    assert (len(server.requests), resumed, live.value) == (3, live, OSLO)
    assert list(moot.score(out, match="rules")) == [live.model_copy(update={"usage": None})]


def test_a_row_has_a_task_or_messages():
    rows = [{"task": "Oslo?", "messages": TALK}, {"task": "Oslo?", "messages": 3, "message": "Hi"}]
    both, other_data = moot.Panel({"a": lambda prompt: "4"}).vote_many(rows)
    assert ("cannot go with a `task`" in str(both.error), other_data.value) == (True, "4")


@pytest.mark.parametrize("name", ["tasks.jsonl", "tasks.json", "tasks.csv"])
def test_the_command_takes_messages_tools_and_a_check(tmp_path, name):
    (tmp_path / "tools.json").write_text(json.dumps([WEATHER]))
    (tmp_path / "check.py").write_text("import sys\nassert 'Oslo' in open(sys.argv[1]).read()")
    with (tmp_path / name).open("w") as file:
        if name == "tasks.csv":
            csv.writer(file).writerows([["id", "messages"], ["t", json.dumps(TALK)]])
        else:
            json.dump([{"messages": TALK}] if name == "tasks.json" else {"messages": TALK}, file)
    in_file, flags = ('tools = "tools.json"', []) if name == "tasks.csv" else ("", ["--tools", "tools.json"])
    flags += ["--verify", f"{sys.executable} check.py {{}}", "-o", "out.jsonl"]
    with StandIn(CALLS_OSLO) as server:
        (tmp_path / "panel.toml").write_text(f'{in_file}\n[[seat]]\nmodel = "oak"\nbase_url = "{server.url}"')
        command = [sys.executable, "-m", "moot", "vote", "panel.toml", "--tasks", name, *flags]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert (server.requests[0].body["messages"], server.requests[0].body["tools"]) == (TALK, [WEATHER])
    result = json.loads((tmp_path / "out.jsonl").read_text())["moot"]["result"]
    assert (result["value"], result["reason_codes"][0]) == (OSLO, "check_passed")


PROGRAM = 'def tidy(text):\n    concerns: list = []\n    return text.replace("\\n", "\\\\").split("{}") + concerns'
PATCH = "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-n = 1\n+n = 2"
DDL = "CREATE TABLE vans (id INT, load INT);"


@pytest.mark.parametrize(
    ("fields", "tag", "work", "asked"),
    [
        ({"kind": "code", "entry_point": "tidy", "concerns": True}, "python", PROGRAM, 'must define "tidy"'),
        ({"entry_point": "tidy"}, "python", PROGRAM, "whole program"),
        ({"kind": "sql", "sql_schema": DDL}, "sql", "SELECT id\nFROM vans\nWHERE load > 3", DDL),
        ({"sql_schema": DDL}, "sql", "SELECT id FROM vans", "whole SQL query"),
        ({"kind": "shell"}, "bash", "cd logs\ngrep -c 'a\\|b' *.log", "whole shell command"),
        ({"kind": "diff"}, "diff", PATCH, "unified diff"),
    ],
)
def test_work_is_asked_for_whole_and_outside_the_form(fields, tag, work, asked):
    with StandIn(f"Here it is.\n\n```{tag}\n{work}\n```") as server:
        result = panel_at(server).vote_sync("Do the job.", **fields)
    request = server.requests[0]
    assert (result.value.rstrip("\n"), result.clusters[0].size) == (work, 3)
    assert (asked in request.user, "response_format" in request.body) == (True, False)


@pytest.mark.parametrize(
    ("kind", "answers", "asked", "estimate"),
    [
        ("probability", ["0.7", "0.7", 0.7], "from 0 to 1", 0.7),
        ("estimate", ["4 km", "5 km", "6000 m"], "with its unit", 5),
    ],
)
def test_figures_are_asked_for_and_pooled(kind, answers, asked, estimate):
    with StandIn(*({"reasoning": "I count 12 or 13 signs.", "answer": answer} for answer in answers)) as server:
        result = panel_at(server).vote_sync("What do you expect?", kind=kind)
    assert asked in server.requests[0].user
    assert result.estimate == pytest.approx(estimate, rel=0.05)


@pytest.mark.parametrize(
    ("work", "tag", "kind"),
    [(PROGRAM, "python", "code"), ("SELECT id\nFROM vans", "sql", "sql"), (PATCH, "diff", "diff")],
)
def test_under_auto_work_comes_through_the_form_whole(work, tag, kind):
    fenced = f"```{tag}\n{work}\n```"
    in_form = {"reasoning": "Try `x`:\n```python\nx = 1\n```", "answer": fenced}
    replies = [in_form, in_form | {"answer": work}, f"```json\n{json.dumps(in_form)}\n```", fenced]
    with StandIn(*replies) as server:
        result = panel_at(server, ["oak", "elm", "fir", "ash"]).vote_sync("Write it.")
    assert "give all of it" in server.requests[0].user
    assert (result.kind, [ballot.value.rstrip("\n") for ballot in result.ballots]) == (kind, [work] * 4)


def test_a_check_hears_every_seat_and_leaves_the_loop_free():
    checking, loop_ran = threading.Event(), threading.Event()

    def check(candidate):
        checking.set()
        return loop_ran.wait(10) and candidate == "8"

    async def vote(panel):
        voting = asyncio.ensure_future(panel.vote("Name an even number."))
        await asyncio.to_thread(checking.wait, 10)
        loop_ran.set()
        return await voting

    with StandIn(by_model(oak="7", elm="7", fir=Reply("8", delay=0.3))) as server:
        result = asyncio.run(vote(panel_at(server, verify=check, stop_early=True)))
    assert (result.value, result.decision, {ballot.status for ballot in result.ballots}) == ("8", "accept", {"voted"})


def test_an_async_check_runs_on_the_loop_of_the_vote():
    async def vote():
        loop = asyncio.get_running_loop()

        async def check(candidate):
            return asyncio.get_running_loop() is loop and candidate == "8"

        seats = {"a": lambda prompt: "7", "b": lambda prompt: "7", "c": lambda prompt: "8"}
        return await moot.Panel(seats, verify=check).vote("Name an even number.")

    assert asyncio.run(vote()).value == "8"
