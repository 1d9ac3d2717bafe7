"""How providers really reply, in invented responses: live from a stand-in, and as recorded."""

import json
import os

import pytest
from openai.types.chat import ChatCompletion
from pydantic import BaseModel
from stand_in import Reply, StandIn

import moot
from moot.models.chat import ChatModel

pytestmark = pytest.mark.filterwarnings("ignore::pydantic_ai.exceptions.DeprecatedModelWarning")
CHAT, RESPONSES, ANTHROPIC, GEMINI = "oak", "openai:gpt-4.1", "anthropic:claude-sonnet-4-5", "google:gemini-2.5-flash"
LONG_TASK = "The van holds parcels. " * 3_000 + "How many?"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "VLLM_", "AZURE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OWN_KEY", "invented-key")


def chat(reason="stop", text="8", message=None, usage=None, **choice):
    message = {"role": "assistant", "content": text, **(message or {})}
    choices = [{"index": 0, "finish_reason": reason, "message": message, **choice}]
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "oak", "choices": choices, "usage": usage}


def said(text, phase=None):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": f"m{phase}", "role": "assistant", "phase": phase, "content": [part]}


def responses(*output, status="completed", **fields):
    fixed = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-4.1"}
    return fixed | {"output": list(output or [said("8")]), "status": status, **fields}


def anthropic(reason, *more, **usage):
    fixed = {"id": "1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "stop_reason": reason}
    usage = {"input_tokens": 1, "output_tokens": 1, **usage}
    return fixed | {"content": [{"type": "text", "text": "8"}, *more], "usage": usage}


def gemini(reason, *more):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": "8"}, *more]}, "finishReason": reason}]}


def raw(body):
    return Reply(raw=json.dumps(body))


def panel_at(server, monkeypatch, model=CHAT, budget=None, **fields):
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"):
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
    place = {"base_url": server.url} if model == CHAT else {"api_key_env": "OWN_KEY"}
    # With no cap on the reply, Anthropic's would be streamed.
    fields = {"settings": {"max_tokens": 100}} | fields
    return moot.Panel([moot.Seat(id="a", model=model, **place, **fields)], match="rules", budget=budget)


def live(monkeypatch, model, body, task="How many?", **fields):
    with StandIn(raw(body)) as server:
        return panel_at(server, monkeypatch, model, **fields).vote_sync(task)


CALL = {"id": "c1", "type": "function", "function": {"name": "count", "arguments": "{}"}}
HARMONY = "<|channel|>analysis<|message|>Final answer: 6?<|end|><|start|>assistant<|channel|>"


@pytest.mark.parametrize(
    ("model", "body", "outcome"),
    [
        (RESPONSES, responses(said("8", "commentary"), said("8", "final_answer")), "8"),
        (RESPONSES, responses(said("8", "final_answer"), said("6 steps", "commentary")), "8"),
        (RESPONSES, responses(said("8", "commentary")), "empty"),
        *((CHAT, chat(reason), "failed") for reason in ("error", "abort", "insufficient_system_resource", "novel")),
        (CHAT, chat("model_length"), "truncated"),
        (CHAT, chat(native_finish_reason="OTHER"), "failed"),
        (CHAT, chat(native_finish_reason="MAX_TOKENS"), "truncated"),
        (CHAT, chat(native_finish_reason="a word of its own"), "8"),
        (RESPONSES, responses(status="cancelled"), "failed"),
        (RESPONSES, responses(status="incomplete"), "truncated"),
        (RESPONSES, responses(status="incomplete", incomplete_details={"reason": "novel"}), "truncated"),
        (RESPONSES, responses(said("8") | {"status": "incomplete"}), "truncated"),
        (ANTHROPIC, anthropic("pause_turn"), "truncated"),
        *((GEMINI, gemini(reason), "failed") for reason in ("OTHER", "LANGUAGE", "MALFORMED_RESPONSE")),
        (CHAT, chat("content_filter"), "refused"),
        (CHAT, chat(text=None, message={"refusal": "No."}), "refused"),
        (RESPONSES, responses(said("") | {"content": [{"type": "refusal", "refusal": "No."}]}), "refused"),
        (RESPONSES, responses(status="incomplete", incomplete_details={"reason": "content_filter"}), "refused"),
        (ANTHROPIC, anthropic("refusal"), "refused"),
        (GEMINI, gemini("SAFETY"), "refused"),
        (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}}, "refused"),
        (CHAT, chat(error={"code": 402, "message": "No credit"}), "failed"),
        (CHAT, {"error": {"code": 402, "message": "No credit"}, "user_id": "u1"}, "failed"),
        (CHAT, chat(text=f"{HARMONY}final<|message|>8<|return|>"), "8"),
        (CHAT, chat(text=f'{HARMONY}final <|constrain|>json<|message|>{{"answer": "8"}}'), "8"),
        (CHAT, chat(text="analysisWe think 6. No.assistantfinal8"), "8"),
        (CHAT, chat(text=HARMONY), "truncated"),
    ],
)
def test_a_response_reads_alike_live_and_recorded(monkeypatch, model, body, outcome):
    results = live(monkeypatch, model, body), moot.score("How many?", [{"output": body}], match="rules")
    assert [result.value or result.ballots[0].status for result in results] == [outcome, outcome]


COUNT = {"name": "count", "description": "Count things.", "parameters": {"properties": {"of": {"type": "string"}}}}
CALLING = [
    (CHAT, chat("tool_calls", message={"tool_calls": [CALL]}), "c1"),
    (CHAT, chat(message={"tool_calls": [CALL]}), "c1"),
    (CHAT, chat(message={"function_call": CALL["function"]}), "call_"),
    (RESPONSES, responses(said("8"), {"type": "function_call", "id": "fc", "call_id": "c1", **CALL["function"]}), "c1"),
    (ANTHROPIC, anthropic("tool_use", {"type": "tool_use", "id": "c1", "name": "count", "input": {}}), "c1"),
    (GEMINI, gemini("STOP", {"functionCall": {"name": "count", "args": {}, "id": "c1"}}), "c1"),
    (GEMINI, gemini("STOP", {"functionCall": {"name": "count", "args": {}}}), "call_"),
]


@pytest.mark.parametrize(("model", "body", "id"), CALLING)
def test_a_call_is_a_vote_and_an_ordinary_message(monkeypatch, model, body, id):
    with StandIn(raw(body)) as server:
        panel = panel_at(server, monkeypatch, model)
        result, unoffered = panel.vote_sync("How many?", tools=[COUNT]), panel.vote_sync("How many?")
    assert result.value == moot.score("How many?", [{"output": body}]).value == [{"name": "count", "arguments": {}}]
    [call] = result.consensus_answer["tool_calls"]
    assert call["id"].startswith(id)
    assert result.consensus_answer == {"role": "assistant", "content": None, "tool_calls": [CALL | {"id": call["id"]}]}
    assert unoffered.ballots[0].status == "unreadable"


def test_a_call_in_a_stream_is_a_vote(monkeypatch):
    call = {"type": "tool_use", "id": "c1", "name": "count", "input": {}}
    events = [
        {"type": "message_start", "message": anthropic(None) | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": call},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "input_json_delta", "partial_json": '{"of":"x"}'},
        },
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    with StandIn(Reply(raw=stream, headers={"Content-Type": "text/event-stream"})) as server:
        result = panel_at(server, monkeypatch, ANTHROPIC, settings={}).vote_sync("How many?", tools=[COUNT])
    assert server.requests[0].body["stream"]
    assert result.value == [{"name": "count", "arguments": {"of": "x"}}]
    assert result.consensus_answer["tool_calls"][0]["id"] == "c1"


@pytest.mark.parametrize(
    ("model", "body", "native"),
    [
        (CHAT, chat(), ['"tool_calls"', '"tool_call_id": "c1"', '"detail": "low"', "data:image/png;base64,aW1n"]),
        (RESPONSES, responses(), ['"function_call"', '"function_call_output"', '"input_image"', "base64,aW1n"]),
        (ANTHROPIC, anthropic("end_turn"), ['"tool_use"', '"tool_use_id": "c1"', '"input_schema"', '"data": "aW1n"']),
        (GEMINI, gemini("STOP"), ['"functionCall"', '"functionResponse"', '"functionDeclarations"', '"data": "aW1n"']),
    ],
)
def test_each_provider_is_sent_the_conversation_and_the_tools_in_its_own_form(monkeypatch, model, body, native):
    with StandIn(raw(body)) as server:
        linked = server.url.replace("http", "https") + "/van.png"
        images = [{"url": "data:image/png;base64,aW1n", "detail": "low"}, {"url": linked}]
        parts = [{"type": "text", "text": "How many?"}, *({"type": "image_url", "image_url": url} for url in images)]
        messages = [
            {"role": "system", "content": "You load vans."},
            {"role": "user", "content": parts},
            {"role": "assistant", "content": "Counting.", "tool_calls": [CALL, CALL | {"id": "c2"}]},
            {"role": "tool", "tool_call_id": "c1", "content": "five parcels"},
            {"role": "tool", "tool_call_id": "c2", "content": [{"type": "text", "text": "three crates"}]},
        ]
        panel = panel_at(server, monkeypatch, model, charter="Be careful.")
        result = panel.vote_sync(messages, tools=[COUNT])
        assert panel.vote_sync([*messages, result.consensus_answer]).value == "8"
    assert (result.value, result.consensus_answer) == ("8", {"role": "assistant", "content": "8"})
    sent = json.dumps(server.requests[0].body)
    for words in ("Be careful.", "You load vans.", "How many?", "Counting.", "five parcels", "three crates"):
        assert sent.count(words) == 1
    assert [mark for mark in [*native, linked, "Count things."] if mark not in sent] == []
    assert [
        mark for mark in ("answer", 'json_schema":', 'logprobs"') if mark in sent.replace("parameters_json_schema", "")
    ] == []
    assert len(server.requests[0].body["tools"]) == 1


def test_a_gateways_error_in_the_sdks_object_is_no_vote():
    reply = ChatCompletion.construct(error={"code": 502, "message": "Upstream is down"})
    assert moot.score("What does the log say?", [reply]).ballots[0].status == "failed"


@pytest.mark.parametrize(
    ("model", "fault", "good"),
    [
        (CHAT, {"error": {"code": 429, "message": "Slow down"}}, chat()),
        (CHAT, chat("error", text="6", error={"code": 502, "message": "Upstream is down"}), chat()),
        (RESPONSES, responses(status="failed", error={"code": "server_error", "message": "Oops"}), responses()),
    ],
)
def test_a_passing_fault_under_http_200_is_retried(monkeypatch, model, fault, good):
    with StandIn(raw(fault), raw(good)) as server:
        result = panel_at(server, monkeypatch, model).vote_sync("How many?")
    # The first try may have been billed.
    assert (result.value, result.usage.calls, result.usage.input_tokens) == ("8", 2, None)
    assert server.requests[0].body == server.requests[1].body


def test_one_model_under_three_names_is_not_accepted_live():
    names = ["claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic/claude-sonnet-4.5:free"]
    with StandIn("8") as server:
        result = moot.Panel([{"model": name, "base_url": server.url} for name in names]).vote_sync("How many?")
    assert (result.independent_voices, result.decision) == (round(3**0.5, 4), "verify")


@pytest.mark.parametrize("budget", [None, {"tokens": 10_000}])
def test_the_cap_is_sent_under_the_name_that_the_server_asks_for(monkeypatch, budget):
    refusal = Reply("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", status=400)
    with StandIn(lambda request: refusal if "max_tokens" in request.body else "8") as server:
        panel = panel_at(server, monkeypatch, budget=budget)
        assert [panel.vote_sync("How many?").value for _ in range(2)] == ["8", "8"]
    assert [request.body.get("max_completion_tokens") for request in server.requests] == [None, 100, 100]


@pytest.mark.parametrize(
    ("settings", "name", "words", "second_calls"),
    [
        ({"temperature": 0.2}, "temperature", "temperature is not supported", 1),
        ({"extra_body": {"response_format": {"type": "json_object"}}}, "response_format", "No response_format", 1),
        ({"max_tokens": 100}, "max_tokens", "max_tokens is too large for what is left of the context", 2),
    ],
)
def test_a_rejected_setting_is_remembered_unless_the_prompt_was_to_blame(
    monkeypatch, settings, name, words, second_calls
):
    with StandIn(lambda request: Reply(words, status=400) if name in request.body else "8") as server:
        panel = panel_at(server, monkeypatch, settings=settings)
        first, second = panel.vote_sync("How many?"), panel.vote_sync("How many?")
    assert (first.value, second.value, second.usage.calls) == ("8", "8", second_calls)
    assert f"without {name}" in second.ballots[0].note


def test_the_rest_of_extra_body_is_never_given_up(monkeypatch):
    with StandIn(Reply("No provider meets extra_body", status=400)) as server:
        panel_at(server, monkeypatch, settings={"extra_body": {"provider": {"zdr": True}}}).vote_sync("How many?")
    assert {json.dumps(request.body["provider"]) for request in server.requests} == {'{"zdr": true}'}


def used(prompt, **more):
    return {"prompt_tokens": prompt, "completion_tokens": 1, "total_tokens": prompt + 1, **more}


@pytest.mark.parametrize(
    ("model", "body", "status"),
    [
        (CHAT, chat(usage=used(4_096)), "failed"),
        (CHAT, chat(usage=used(2_050, prompt_tokens_details={"cached_tokens": 2_049})), "failed"),
        (CHAT, chat(usage=used(15_100)), "voted"),
        (CHAT, chat(usage=used(1_024, prompt_tokens_details={"cached_tokens": 14_000})), "voted"),
        (CHAT, chat(usage=used(8_192, total_tokens=15_193, cache_read_input_tokens=7_000)), "voted"),
        (ANTHROPIC, anthropic("end_turn", input_tokens=1_024, cache_read_input_tokens=14_000), "voted"),
    ],
)
def test_a_prompt_that_the_server_cut_gives_no_vote(monkeypatch, model, body, status):
    from_function = moot.Panel([lambda prompt: body]).vote_sync("How many?", context=LONG_TASK)
    for result in (live(monkeypatch, model, body, LONG_TASK), moot.score(LONG_TASK, [body]), from_function):
        [ballot] = result.ballots
        assert (ballot.status, ballot.note, "cut the prompt" in str(ballot.error)) == (status, None, status == "failed")


@pytest.mark.parametrize("usage", [None, used(0), used(12)])
def test_a_long_prompt_that_cannot_be_checked_is_noted(monkeypatch, usage):
    [long], [short] = (live(monkeypatch, CHAT, chat(usage=usage), task).ballots for task in (LONG_TASK, "How many?"))
    assert (long.status, "how much of this long prompt" in long.note, short.note) == ("voted", True, None)


def test_only_a_users_own_call_may_have_sent_part_of_the_prompt(monkeypatch):
    body = chat(usage=used(1_500))
    assert moot.Panel([lambda prompt: body]).vote_sync(LONG_TASK).value == "8"
    assert live(monkeypatch, CHAT, body, LONG_TASK).ballots[0].status == "failed"


def test_ollamas_own_count_shows_a_cut():
    reply = {"model": "oak", "response": "8", "done": True, "prompt_eval_count": 2_050}
    assert moot.score(LONG_TASK, [reply]).ballots[0].status == "failed"


@pytest.mark.parametrize("task", ["货车里有很多包裹" * 3_000, json.dumps([{"n": 1}] * 3_000, separators=(",", ":"))])
def test_a_cut_shows_in_text_without_spaces(monkeypatch, task):
    assert live(monkeypatch, CHAT, chat(usage=used(4_096)), task).ballots[0].status == "failed"


class Verdict(BaseModel):
    verdict: str


def test_a_chat_model_or_a_judge_that_read_part_of_its_material_is_not_heeded():
    with StandIn(Reply({"verdict": "pass", "choice": 2}, usage=(2_050, 9))) as server:
        with pytest.raises(moot.ChatError, match="cut the prompt"):
            ChatModel("oak", base_url=server.url).ask("Judge it.", {"evidence": LONG_TASK}, Verdict)
        seats = {"a": lambda prompt: "4", "b": lambda prompt: "4", "c": lambda prompt: "5"}
        panel = moot.Panel(seats, strategy="llm_judge", judge={"model": "oak", "base_url": server.url})
        result = panel.vote_sync("How many?", context=LONG_TASK)
    assert (result.value, result.reason_codes[0], "cut the prompt" in result.reasons[0]) == ("4", "judge_failed", True)


@pytest.mark.parametrize(("completion", "total"), [(4, 1_014), (1_004, 1_014)])
def test_reasoning_is_paid_for_once_wherever_it_is_counted(monkeypatch, completion, total):
    usage = used(10, completion_tokens=completion, total_tokens=total)
    usage["completion_tokens_details"] = {"reasoning_tokens": 1_000}
    result = live(monkeypatch, CHAT, chat(usage=usage), price={"input": 0, "output": 1e6})
    assert (result.usage.output_tokens, result.usage.cost) == (1_004, 1_004)


@pytest.mark.parametrize(
    ("provider", "variables", "sent"),
    [
        ("ollama", {}, None),
        ("vllm", {}, None),
        ("vllm", {"VLLM_API_KEY": "its-own"}, "Bearer its-own"),
        ("azure", {"AZURE_OPENAI_API_KEY": "its-own", "OPENAI_API_VERSION": "2025-01-01"}, "its-own"),
    ],
)
def test_a_provider_gets_its_usual_key_or_none(monkeypatch, provider, variables, sent):
    with StandIn("8") as server:
        places = {f"{provider.upper()}_BASE_URL": server.url, "AZURE_OPENAI_ENDPOINT": server.url.removesuffix("/v1")}
        for name, value in {"OPENAI_API_KEY": "ambient", **places, **variables}.items():
            monkeypatch.setenv(name, value)
        assert moot.Panel([f"{provider}:oak"]).vote_sync("How many?").value == "8"
    headers = server.requests[0].headers
    assert (headers.get("api-key") or headers.get("authorization"), "ambient" in str(headers)) == (sent, False)
