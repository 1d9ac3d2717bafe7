"""The proxy, driven by OpenAI's client and by LangChain's. The seats are scripted, and the tasks invented."""

import json
import re

import openai
import pytest
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from proxying import WEATHER, panel_file, respond
from pydantic import BaseModel
from serving import Server, tool_call, wait_until
from stand_in import StandIn

from moot.cli import main

SUM = [{"role": "user", "content": "What is 17 * 23?"}]
ASKS_THE_WEATHER = [{"role": "user", "content": "How warm is it in Oslo?"}]
SPLIT = ("alder", "birch-1", "cedar-2")


@pytest.fixture(scope="module")
def seats():
    with StandIn(respond) as running:
        yield running


@pytest.fixture(scope="module")
def proxy(seats, tmp_path_factory):
    folder, url = tmp_path_factory.mktemp("panels"), seats.url
    fallback = f'[fallback]\nmodel = "oak-5"\nbase_url = "{url}"\n'
    panels = {
        "sound": panel_file(
            url, "alder", "birch", "cedar", tables='charter = "Be brief."\nsettings = { max_tokens = 50 }'
        ),
        "mixed": panel_file(url, "alder", "birch-1", "cedar-1"),
        "split": panel_file(url, *SPLIT),
        "strict": panel_file(url, *SPLIT, top='max_risk = "medium"'),
        "backed": panel_file(url, *SPLIT, tables=fallback),
        "thrifty": panel_file(url, *SPLIT, top='max_risk = "medium"', tables=f"{fallback}[budget]\ncalls = 3"),
        "wary": panel_file(url, "shy", "shy-1", "alder"),
        "gated": panel_file(url, "alder", "birch", "cut", top='veto = ["392"]', tables=fallback),
        **{name: panel_file(url, name) for name in ("slow", "stuck", "down", "shy", "prim")},
    }
    for name, text in panels.items():
        (folder / f"{name}.toml").write_text(text)
    with Server(f"sqlite:///{folder}/moot.db", folder / "log", "--panels", str(folder)) as running:
        yield running


@pytest.fixture
def client(proxy, seats):
    seats.requests.clear()
    return client_of(proxy, proxy.key)


def client_of(proxy, key, **more):
    return openai.OpenAI(base_url=f"{proxy.url}/v1", api_key=key, **more)


def metric(proxy, name, panel):
    found = re.findall(rf'(?m)^moot_panel_{name}_total{{.*panel="{panel}".*}} (.+)', proxy.call("/metrics"))
    return sum(map(float, found))


def test_the_winners_own_message_comes_back_as_a_completion(client, seats):
    raw = client.chat.completions.with_raw_response.create(model="sound", messages=SUM)
    done = raw.parse()
    assert done.choices[0].message.content in ("It is 391.", "391", "The answer is **391**.")
    assert (done.model, done.choices[0].finish_reason, done.usage.total_tokens) == ("sound", "stop", 3 * 18)
    assert (done.moot["value"], done.moot["decision"]) == ("391", raw.headers["X-Moot-Decision"])


def test_seats_get_the_request_as_it_came_and_nothing_else(client, seats):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
    messages = [{"role": "system", "content": "You sell maps."}, {"role": "user", "content": [image], "name": "ann"}]
    strict = {"type": "function", "function": WEATHER["function"] | {"strict": True}}
    sent = {"messages": messages, "tools": [strict], "tool_choice": "required", "temperature": 0, "stop": ["END"]}
    client.chat.completions.create(model="sound", max_completion_tokens=80, user="ann", **sent)
    bodies = {request.model: request.body for request in seats.requests}
    assert bodies["alder"] == sent | {"model": "alder", "max_tokens": 80}
    charter = {"role": "system", "content": "Be brief."}
    assert bodies["cedar"] == sent | {"model": "cedar", "max_tokens": 50, "messages": [charter, *messages]}
    assert not any("authorization" in request.headers for request in seats.requests)


def whole(client, **request):
    return client.chat.completions.create(**request).choices[0].message


def streamed(client, **request):
    with client.chat.completions.stream(**request) as stream:
        return stream.get_final_completion().choices[0].message


@pytest.mark.parametrize("ask", [whole, streamed])
def test_a_tool_calling_loop(client, ask):
    message = ask(client, model="mixed", messages=ASKS_THE_WEATHER, tools=[WEATHER])
    [call] = message.tool_calls
    assert (message.content, json.loads(call.function.arguments)) == ("Let me check.", {"city": "Oslo1"})
    result = {"role": "tool", "tool_call_id": call.id, "content": "12"}
    final = ask(client, model="mixed", messages=[*ASKS_THE_WEATHER, message, result], tools=[WEATHER])
    assert "13 degrees" in final.content and not final.tool_calls


@pytest.mark.parametrize("streaming", [False, True])
def test_langchain_runs_the_loop(proxy, streaming):
    model = ChatOpenAI(model="sound", base_url=f"{proxy.url}/v1", api_key=proxy.key, streaming=streaming)
    messages, with_tools = [HumanMessage("How warm is it in Oslo?")], model.bind_tools([WEATHER])
    messages.append(with_tools.invoke(messages))
    [call] = messages[-1].tool_calls
    messages.append(ToolMessage("12", tool_call_id=call["id"]))
    assert call["args"] == {"city": "Oslo"} and "12 degrees" in with_tools.invoke(messages).content


def test_texts_that_differ_are_no_agreement_though_none_calls_a_tool(client):
    call = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c", "content": "12"}]
    done = client.chat.completions.create(model="split", messages=[*ASKS_THE_WEATHER, *turns], tools=[WEATHER])
    assert (done.moot["decision"], len(done.moot["clusters"])) == ("escalate", 3)


def test_structured_output(client):
    class Product(BaseModel):
        product: int

    class Colour(BaseModel):
        colour: str

    assert client.chat.completions.parse(model="mixed", messages=SUM, response_format=Product).choices[
        0
    ].message.parsed == Product(product=392)
    with pytest.raises(openai.UnprocessableEntityError):
        client.chat.completions.parse(model="sound", messages=SUM, response_format=Colour)


def test_at_escalate_text_is_marked_and_a_tool_call_is_never_handed_over(client, seats):
    done = client.chat.completions.create(model="split", messages=SUM)
    assert (done.moot["decision"], bool(done.choices[0].message.content)) == ("escalate", True)
    for request in ({"model": "split", "tools": [WEATHER]}, {"model": "strict"}):
        with pytest.raises(openai.UnprocessableEntityError) as refused:
            client.chat.completions.create(messages=SUM, **request)
        assert (refused.value.code, refused.value.response.headers["X-Moot-Decision"]) == ("no_consensus", "escalate")
        with pytest.raises(openai.APIError) as in_a_stream:
            list(client.chat.completions.create(messages=SUM, stream=True, **request))
        assert in_a_stream.value.code == "no_consensus"


def test_the_fallback_is_asked_where_the_vote_escalates_and_the_budget_allows(client, seats):
    done = client.chat.completions.create(model="backed", messages=SUM)
    assert (done.choices[0].message.content, done.moot["by_fallback"], done.usage.prompt_tokens) == (
        "Surely 396.",
        True,
        44,
    )
    seats.requests.clear()
    with pytest.raises(openai.UnprocessableEntityError):
        client.chat.completions.create(model="thrifty", messages=SUM)
    assert len(seats.requests) == 3


def test_text_about_a_call_is_no_call(client):
    request = {"messages": ASKS_THE_WEATHER, "tools": [WEATHER]}
    message = whole(client, model="shy", **request)
    assert (message.tool_calls, message.content[:14]) == (None, "I will not run")
    with pytest.raises(openai.UnprocessableEntityError):
        whole(client, model="wary", **request)


def test_a_seat_that_was_cut_off_might_have_vetoed_and_no_fallback_overrules_that(client, seats):
    with pytest.raises(openai.UnprocessableEntityError, match="might have vetoed"):
        whole(client, model="gated", messages=SUM)
    assert len(seats.requests) == 3


def test_a_refusal_comes_back_as_one(client):
    assert whole(client, model="prim", messages=SUM).refusal


def test_a_stream_is_kept_alive_and_ends_with_the_vote(proxy):
    body = {"model": "slow", "messages": SUM, "stream": True, "stream_options": {"include_usage": True}}
    _, text, _ = proxy.send("/v1/chat/completions", body)
    *events, last, done = text.strip().split("\n\n")
    assert (events[0], done) == (": the panel is voting", "data: [DONE]")
    assert json.loads(last.removeprefix("data: ")).keys() >= {"moot", "usage"}


@pytest.mark.parametrize(
    "extra",
    [
        {"n": 2},
        {"logprobs": True},
        {"audio": {"voice": "alloy"}},
        {"base_url": "http://127.0.0.1:1"},
        {"api_key": "invented"},
        {"tool_choice": {"type": "function", "function": {"name": "missing"}}},
        {"response_format": {"type": "grammar"}},
        {"temperature": "hot"},
        {"messages": []},
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name_before_any_call(client, seats, extra):
    with pytest.raises(openai.BadRequestError) as refused:
        client.chat.completions.create(model="sound", messages=SUM, extra_body=extra)
    assert ([refused.value.param], seats.requests) == (list(extra), [])


def test_with_no_reply_the_client_is_told_why_and_does_not_try_again(client, proxy, seats):
    with pytest.raises(openai.InternalServerError, match="HTTP 401"):
        client.chat.completions.create(model="down", messages=SUM)
    assert (len(seats.requests), metric(proxy, "seat_failures", "down")) == (1, 1)


def test_keys_hold(proxy, capsys):
    main(["keys", "create", "--panels", "sound", "--daily-limit", "1", "--database", proxy.database])
    limited = client_of(proxy, capsys.readouterr().out.strip())
    assert [model.id for model in limited.models.list()] == ["sound"]
    with pytest.raises(openai.NotFoundError):
        limited.chat.completions.create(model="split", messages=SUM)
    limited.chat.completions.create(model="sound", messages=SUM)
    with pytest.raises(openai.RateLimitError):
        limited.chat.completions.create(model="sound", messages=SUM)
    with pytest.raises(openai.AuthenticationError) as refused:
        client_of(proxy, "wrong").models.list()
    assert refused.value.code == "invalid_api_key"


@pytest.mark.parametrize("stream", [False, True])
def test_a_caller_who_leaves_cancels_the_seats_and_is_counted(proxy, seats, stream):
    key, before = proxy.keys.create(daily_limit=5), len(seats.requests)
    connection = proxy.begin("/v1/chat/completions", {"model": "stuck", "messages": SUM, "stream": stream}, key=key)
    wait_until(lambda: len(seats.requests) > before)
    assert proxy.busy("panels") == 1
    connection.close()
    wait_until(lambda: proxy.busy("panels") == 0)
    assert proxy.counted(key) == 1


def test_it_learns_in_service_and_then_asks_the_best_seat_first(proxy):
    client = client_of(proxy, key := proxy.keys.create())
    before = [metric(proxy, name, "mixed") for name in ("decisions", "cost")]
    for _ in range(40):
        vote = client.chat.completions.create(model="mixed", messages=SUM).moot
        right = [cluster["value"] for cluster in vote["clusters"]].index("391")
        proxy.call("/v1/outcomes", {"request_id": vote["request_id"], "cluster": right}, key=key)
    assert [metric(proxy, name, "mixed") for name in ("decisions", "cost")] == [before[0] + 40, before[1] + 40 * 33]
    proxy.call("/v1/panels/mixed/fit", {}, key=key)
    done = client.chat.completions.create(model="mixed", messages=SUM)
    assert (done.choices[0].message.content, done.moot["usage"]["calls"] < 3) == ("It is 391.", True)
    assert metric(proxy, "calls_saved", "mixed") > 0


def test_the_panels_are_an_mcp_tool(proxy):
    key = proxy.keys.create(panels=["sound"])
    listed = proxy.call("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, key=key)["result"]["tools"]
    assert (listed[-1]["name"], listed[-1]["inputSchema"]["properties"]["panel"]["enum"]) == ("vote", ["sound"])
    results = [
        proxy.call("/mcp", tool_call("vote", {"panel": name, "task": "What is 17 * 23?"}), key=key)["result"]
        for name in ("sound", "split")
    ]
    assert (results[0]["structuredContent"]["usage"]["calls"], results[1]["isError"]) == (3, True)


def test_a_faulty_panel_file_stops_the_start(tmp_path, capsys):
    (tmp_path / "broken.toml").write_text('[[seat]]\nmodel = "nowhere"\n')
    assert main(["serve", "--panels", str(tmp_path), "--database", f"sqlite:///{tmp_path}/db"]) == 2
    assert "broken.toml" in capsys.readouterr().err
