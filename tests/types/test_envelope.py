"""Invented replies, in the SDKs' own types. Ollama's follow its API reference."""

import json
from datetime import UTC, datetime

import pytest
from anthropic.types import Message as AnthropicMessage
from google.genai.types import GenerateContentResponse
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, message_to_dict
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

import moot
from moot.types.envelope import Message, open_envelope
from moot.types.panel import Answer

CALL = {"id": "c1", "type": "function", "function": {"name": "count", "arguments": "{}"}}


def chat(text="8", reason="stop", id="1", model="oak-1", **message):
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": text, **message}}
    return ChatCompletion(id=id, object="chat.completion", created=1, model=model, choices=[choice])


def said(text, phase=None, part=None):
    part = part or {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "phase": phase, "content": [part]}


def responses(*output, status="completed", **fields):
    fixed = {"id": "resp_1", "object": "response", "created_at": 1, "parallel_tool_calls": False, "tools": []}
    return Response(model="oak-1", output=list(output), status=status, tool_choice="auto", **fixed, **fields)


def text(words):
    return {"type": "text", "text": words}


def anthropic(*content, reason="end_turn"):
    fixed = {"id": "1", "type": "message", "role": "assistant", "usage": {"input_tokens": 1, "output_tokens": 1}}
    return AnthropicMessage(model="oak-1", content=list(content), stop_reason=reason, **fixed)


def gemini(*parts, reason="STOP"):
    candidate = {"content": {"role": "model", "parts": list(parts)} if parts else None, "finish_reason": reason}
    return GenerateContentResponse(candidates=[candidate], model_version="oak-1", create_time=datetime.now(UTC))


def ollama(**fields):
    return {"model": "oak-1", "created_at": "2025-01-01T00:00:00Z", "done": True, "done_reason": "stop", **fields}


def langchain(content="8", **about):
    return AIMessage(content, response_metadata={"model_name": "oak-1", **about})


THINKING = {"type": "thinking", "thinking": "Perhaps 6.", "signature": "s"}
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}
OBJECTS = [
    chat(reasoning_content="Perhaps 6."),
    responses({"type": "reasoning", "id": "r", "summary": []}, said("8", "commentary"), said("8", "final_answer")),
    responses(said("8", "final_answer"), said("Done with 6 steps.", "commentary")),
    responses(said("8"), said("8")),
    anthropic(THINKING, text("8")),
    anthropic(text("It may be 6."), SEARCH, text("8")),
    gemini({"text": "Perhaps 6.", "thought": True}, {"text": "8", "thought_signature": b"\xff\x00"}),
    langchain(),
    langchain([THINKING, text("6") | {"phase": "commentary"}, text("8")]),
    langchain([text("8") | {"id": "msg_1"}, text("8") | {"id": "msg_2"}]),
]
WHOLE = [
    *OBJECTS,
    *(reply.model_dump() for reply in OBJECTS),
    *(reply.model_dump(mode="json", by_alias=True, exclude_none=True) for reply in OBJECTS),
    *(reply.model_dump_json() for reply in OBJECTS),
    dumpd(langchain()),
    message_to_dict(langchain()),
    ollama(message={"role": "assistant", "content": "8", "thinking": "Perhaps 6."}),
    ollama(response="8", context=[1, 2]),
]
PIECES = [
    chat().choices[0],
    chat().choices[0].message,
    OBJECTS[1].output,
    OBJECTS[1].output[-1],
    OBJECTS[4].content,
    OBJECTS[6].candidates[0],
    OBJECTS[6].candidates[0].content,
    {"role": "assistant", "content": "8"},
    {"role": "assistant", "content": [text("8")]},
    [text("8")],
]


@pytest.mark.parametrize("reply", WHOLE)
def test_a_whole_reply_gives_its_final_text_and_model(reply):
    assert open_envelope(reply) == Message("8", "oak-1")
    assert Answer.parse(reply).model == Answer.parse({"output": reply}).model == "oak-1"


@pytest.mark.parametrize("reply", [*WHOLE, *PIECES])
def test_a_reply_votes_bare_as_an_output_and_from_a_function(reply):
    scored = moot.score("How many?", [reply, {"output": reply}, "8"])
    live = moot.Panel({"a": lambda prompt: reply}).vote_sync("How many?")
    assert [ballot.value for ballot in (*scored.ballots, *live.ballots)] == ["8"] * 4


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (chat(reason="length"), "truncated"),
        (chat(reason="content_filter"), "refused"),
        (chat(None, refusal="No."), "refused"),
        (chat(reason="tool_calls"), "truncated"),
        ({"index": 0, "finish_reason": "abort", "message": {"role": "assistant", "content": "8"}}, "failed"),
        ({"object": "chat.completion", "choices": []}, "failed"),
        ({"object": "chat.completion.chunk", "choices": [{"delta": {"content": "8"}}]}, "truncated"),
        (responses(said("8"), status="incomplete", incomplete_details={"reason": "max_output_tokens"}), "truncated"),
        (responses(said("8"), status="incomplete", incomplete_details={"reason": "content_filter"}), "refused"),
        (responses(said("8"), status="cancelled"), "failed"),
        (responses(said("", part={"type": "refusal", "refusal": "No."})), "refused"),
        (anthropic(text("8"), reason="pause_turn"), "truncated"),
        (anthropic(text("8"), reason="refusal"), "refused"),
        (gemini({"text": "8"}, reason="OTHER"), "failed"),
        (gemini(reason="SAFETY"), "refused"),
        (GenerateContentResponse(prompt_feedback={"block_reason": "SAFETY"}), "refused"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, "refused"),
        (ollama(response="8", done=False), "truncated"),
        (ollama(response="", done_reason="load"), "failed"),
        (langchain(stop_reason="max_tokens"), "truncated"),
        (langchain(status="incomplete"), "truncated"),
    ],
)
def test_an_unfinished_reply_is_no_vote_whoever_reads_it(reply, status):
    for settings in ({}, {"reader": lambda output: "8"}, {"match": "exact"}):
        assert moot.score("How many?", [reply], **settings).ballots[0].status == status
    assert moot.judge("What is 4 + 4?", reply).verdict != "pass"


@pytest.mark.parametrize(
    "reply",
    [
        chat(reason="tool_calls", tool_calls=[CALL]),
        responses(said("8"), {"type": "function_call", "call_id": "c1", "name": "count", "arguments": "{}"}),
        anthropic(text("8"), {"type": "tool_use", "id": "c1", "name": "count", "input": {}}, reason="tool_use"),
        gemini({"text": "8"}, {"function_call": {"name": "count", "args": {}}}),
        AIMessage("8", tool_calls=[{"id": "c1", "name": "count", "args": {}}]),
        ollama(message={"role": "assistant", "content": "8", "tool_calls": [CALL]}),
    ],
)
def test_text_before_a_tool_call_is_no_answer(reply):
    message = open_envelope(reply)
    assert (message.text, len(message.tool_calls), "count" in str(message.tool_calls)) == ("", 1, True)
    assert moot.score("How many?", [reply, "4", "4"]).ballots[0].status == "unreadable"
    assert [call["name"] for call in moot.score("How many?", [reply]).value] == ["count"]


@pytest.mark.parametrize(
    "output",
    [
        "8",
        None,
        [],
        '{"role": "assistant", "content": "8"}',
        '{"done": true',
        {"role": "assistant", "name": "Ann"},
        {"role": "assistant", "content": "Files the post", "salary": 30000},
        {"role": "user", "content": "8"},
        {"choices": ["tea", "coffee"], "model": "K2"},
        {"choices": [{"message": "Pick me"}]},
        {"candidates": [{"name": "Ann", "content": "A good letter"}]},
        {"candidates": []},
        {"response": "yes", "done": True},
        {"message": {"content": "Hello"}, "sender": "Ann"},
        {"output": ["a"], "model": "K2", "status": "completed"},
        {"type": "ai", "content": "An essay", "author": "Ann"},
        {"content": {"parts": [{"text": "bolt"}]}},
        [{"type": "text", "text": "Total", "page": 2}],
        [text("Total"), {"type": "table", "rows": 2}],
        [{"type": "phone_call", "id": 1}],
        HumanMessage("8"),
    ],
)
def test_ordinary_outputs_are_no_envelopes(output):
    assert open_envelope(output) is None


def test_the_parts_of_one_message_are_one_text():
    assert open_envelope(anthropic(text("It is "), text("Oslo"), text("."))).text == "It is Oslo."


def test_a_dump_is_kept_and_what_is_given_beside_it_holds():
    dump = responses(said("8")).model_dump(mode="json")
    answer = Answer.parse(dump | {"agent_id": "ann", "sources": ["wiki"]})
    assert (answer.output, answer.agent_id, answer.sources, answer.status) == (dump, "ann", ("wiki",), None)
    assert Answer.parse({"output": dump, "model": "pine-2"}).model == "pine-2"
    assert Answer.parse(answer.model_dump()) == answer


@pytest.mark.parametrize(
    "settings",
    [
        {"vote_key": "n"},
        {"answer_path": "n"},
        {"answer_path": "choices.0.index"},
        {"reader": lambda output: output["choices"][0]["index"]},
    ],
)
def test_own_rules_reach_the_text_and_the_dump(settings):
    assert moot.score("How many?", [chat('{"n": 0, "mood": "calm"}')], **settings).value == "0"


@pytest.mark.parametrize("setting", ["vote_key", "answer_path"])
def test_an_envelopes_own_status_is_not_a_vote(setting):
    replies = [responses(said('{"state": "broken"}'))] * 3
    assert moot.score("Did the job run?", replies, **{setting: "status"}).status == "no_quorum"


def test_copies_are_found_by_text_and_not_by_envelope():
    def voices(texts):
        replies = [chat(words, id=f"id-{n}" * 99, model=f"{'abc'[n]}-1") for n, words in enumerate(texts)]
        return moot.score("How many?", replies).independent_voices

    long = "A spider is an arachnid, and every arachnid that we know of has four pairs of legs on its body. Answer: 8"
    assert (voices(["8"] * 3), voices([long] * 3)) == (3, 1)


def test_a_gate_quotes_the_text():
    replies = [chat("approve"), chat("approve"), chat("Verdict: block", id="x" * 200)]
    [objection] = moot.score("Review it.", replies, require="approve", veto="block").objections
    assert objection.quote == "Verdict: block"


def test_the_judge_reads_the_text():
    assert [moot.judge("What is 4 + 4?", chat(words)).verdict for words in ("8", "9")] == ["pass", "fail"]


def test_a_file_may_be_an_array_of_dumps(tmp_path):
    (tmp_path / "panel.json").write_text(json.dumps([chat().model_dump()] * 2))
    assert [result.value for result in moot.score(tmp_path / "panel.json")] == ["8"]


def test_a_function_seats_envelope_meets_schemas_and_the_voting_node():
    seats = {"a": lambda prompt: chat('{"vote": 4}'), "b": lambda prompt: chat("Final answer: 4")}
    result = moot.Panel(seats).vote_sync("How many?", schema={"type": "object", "required": ["vote"]})
    assert [ballot.status for ballot in result.ballots] == ["voted", "unreadable"]
    update = moot.voting_node({"id": "t", "voter_agent_ids": ["a", "b"]}, seats)({"goal": "How many?"})
    assert [entry["vote"] for entry in update["t_votes"]] == [4, "4"]
