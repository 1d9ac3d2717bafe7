"""What chat seats are asked, and what is made of their invented replies."""

import asyncio
import json

import pytest
from pydantic import BaseModel
from stand_in import Reply, StandIn

import moot
from moot.api.live_vote import prepare_vote
from moot.fingerprint import fingerprint
from moot.panel.question import Question

# Asking a model for what it lacks would warn the user.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::pydantic_ai.exceptions.DeprecatedModelWarning")
NULL = {"type": "null"}


def form(answer, reasoning="I counted.", **more):
    return {"reasoning": reasoning, **more, "answer": answer}


def panel_on(server, names="a", **settings):
    return moot.Panel([moot.Seat(id=name, model=name, base_url=server.url) for name in names], **settings)


def vote(panel, task="How many?", **fields):
    return asyncio.run(panel.vote_and_record(task, fields))


def schema_in(request):
    return request.body["response_format"]["json_schema"]["schema"]


def extras_in(server):
    return [("response_format" in request.body, "logprobs" in request.body) for request in server.requests]


class Line(BaseModel):
    sku: str


class Order(BaseModel):
    lines: list[Line]


class Quiz(BaseModel):
    answer: int


@pytest.mark.parametrize(
    ("fields", "schema", "answer"),
    [
        ({}, {"type": "string"}, "5 km"),
        ({"options": ["ship", "hold"]}, {"type": "string", "enum": ["ship", "hold"]}, "hold"),
        ({"kind": "record"}, {"type": "object", "additionalProperties": True, "properties": {}}, {"sku": "K1"}),
        (
            {"schema": {"type": "array", "items": {"type": "integer"}}},
            {"type": "array", "items": {"type": "integer"}},
            [1],
        ),
    ],
)
def test_the_answer_is_asked_for_in_its_own_form(fields, schema, answer):
    with StandIn(form(answer, "At first I thought 9.")) as server:
        result, _ = vote(panel_on(server), **fields)
    assert (schema_in(server.requests[0])["properties"]["answer"]["anyOf"], result.value) == ([schema, NULL], answer)
    assert '"answer"' in server.requests[0].user


@pytest.mark.parametrize("kind", ["set", "ranking"])
def test_lists_are_asked_for_as_lists(kind):
    question = Question("Which?", options=("x", "y"), kind=kind)
    items = {"type": "string", "enum": ["x", "y"]}
    assert question.form["properties"]["answer"]["anyOf"][0] == {"type": "array", "items": items}
    assert all(words in question.prompt() for words in ("Final answer:", "JSON list", 'Each must be one of: "x"'))


@pytest.mark.parametrize(
    ("schema", "reply", "value"),
    [
        (Order, form({"lines": [{"sku": "K1"}]}), {"lines": [{"sku": "K1"}]}),
        (Order, {"lines": []}, {"lines": []}),
        (Order, form({"lines": 3}), None),
        (Order, "There are three.", None),
        (Quiz, form({"answer": 4}), "4"),
        (Quiz, {"answer": 4}, "4"),
        ({"type": "object", "properties": {"next": {"$ref": "#"}}}, {"next": {}}, {"next": {}}),
    ],
)
def test_a_users_schema_must_fit_inside_the_form_or_without_it(schema, reply, value):
    with StandIn(reply) as server:
        [ballot] = vote(panel_on(server), schema=schema).consensus.ballots
    assert (ballot.status, ballot.value) == ("voted" if value else "unreadable", value)
    assert schema is not Order or "Line" in schema_in(server.requests[0])["$defs"]


@pytest.mark.parametrize(
    "reply",
    ["4", "Two and two. Final answer: 4", {"answer": 4}, f"<think>5?</think>```json\n{json.dumps(form('4'))}\n```"],
)
def test_a_reply_that_strays_from_the_form_is_still_read(reply):
    with StandIn(reply) as server:
        assert vote(panel_on(server)).consensus.value == "4"


def test_a_version_written_as_a_number_keeps_its_digits():
    with StandIn('{"reasoning": "", "answer": 2.10}') as server:
        assert vote(panel_on(server)).record.answers[0].output["answer"] == "2.10"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (form(None, "I was shown no diff."), "refused"),
        (form("approve", "You must fix the injection before merging."), "unreadable"),
        (f"Do not merge this.\n```json\n{json.dumps(form('approve'))}\n```", "unreadable"),
        (Reply(form("approve"), finish_reason="content_filter"), "refused"),
        (Reply(form("approve"), finish_reason="abort"), "failed"),
        (Reply(form("approve"), finish_reason="tool_calls"), "truncated"),
    ],
)
def test_the_form_forces_no_approval(reply, status):
    with StandIn(reply) as server:
        result, _ = vote(panel_on(server, require="approve", veto="block"), "Review it.")
    assert (result.ballots[0].status, result.passed) == (status, False)


def test_concerns_and_objections_come_from_the_form():
    with StandIn(form("block", "It leaks the token.", concerns=["a leak"])) as server:
        result, record = vote(panel_on(server, require="approve", veto="block"), "Review it.", concerns=True)
    assert list(schema_in(server.requests[0])["properties"])[:2] == ["reasoning", "concerns"]
    assert (record.answers[0].concerns, result.objections[0].quote) == (("a leak",), "It leaks the token.")


@pytest.mark.parametrize("settings", [{"vote_key": "n"}, {"answer_path": "n"}, {"reader": lambda raw: raw[6]}])
def test_a_users_own_reading_gets_the_reply_that_their_task_asks_for(settings):
    with StandIn({"n": 4}) as server:
        assert vote(panel_on(server, **settings)).consensus.value == "4"
    assert extras_in(server) == [(False, True)]


def test_exact_matching_leaves_the_reasoning_out():
    with StandIn(lambda request: form("4", request.model)) as server:
        assert vote(panel_on(server, "ab", match="exact")).consensus.agreement_score == 1


@pytest.mark.parametrize(
    ("key", "rejection", "asked"),
    [
        ("response_format", Reply("response_format is unavailable", status=400), [(1, 1), (0, 1), (0, 1)]),
        ("logprobs", Reply("You may not request logprobs", status=403), [(1, 1), (1, 0), (1, 0)]),
        ("logprobs", Reply("Bad request", status=400), [(1, 1), (1, 0), (1, 0)]),
        ("response_format", Reply("Bad request", status=422), [(1, 1), (1, 0), (0, 0), (0, 1)]),
        ("logprobs", Reply(raw='{"choices": [{"logprobs": 3}]}'), [(1, 1), (1, 0), (1, 0)]),
        ("logprobs", Reply("Crashed", status=500), [(1, 1), (1, 1), (1, 0)] * 2),
    ],
)
def test_what_a_server_rejects_is_dropped_and_remembered(key, rejection, asked):
    with StandIn(lambda request: rejection if key in request.body else "4") as server:
        panel = panel_on(server)
        first, second = vote(panel).consensus, vote(panel).consensus
    assert (first.value, second.value, extras_in(server)) == ("4", "4", asked)
    assert "asked again without" in first.ballots[0].note


def test_an_error_with_another_cause_is_not_held_against_the_extras():
    with StandIn(lambda request: Reply("Too long", status=400) if "long" in request.user else "4") as server:
        panel = panel_on(server)
        assert vote(panel, "A long task").consensus.ballots[0].status == "failed"
        vote(panel)
    assert extras_in(server)[-1] == (True, True)


def test_a_tight_budget_is_spent_on_votes():
    with StandIn(lambda request: Reply(status=400) if "logprobs" in request.body else "4") as server:
        result, _ = vote(panel_on(server, "ab", budget={"calls": 2}))
    assert (result.clusters[0].size, result.usage.calls) == (2, 2)


FORM_TOKENS = [('{"reasoning": "Zoë has 42', -5), ('", "answer": "', -1), ("4", -0.25), ("2", -0.5), ('"}', -2)]


@pytest.mark.parametrize(
    ("tokens", "signals"),
    [
        (FORM_TOKENS, {"logprob": -0.75}),
        ([("42? Yes.\nFinal answer:", -3), (" 42", -0.5), ("\n", -1)], {"logprob": -0.5}),
        ([("<think>42</think>", -3), ("42", -0.5)], {"logprob": -0.5}),
        ([("I make it ", -3), ("42", -0.5)], {}),
        (None, {}),
    ],
)
def test_the_logprob_is_that_of_the_answer_alone(tokens, signals):
    with StandIn(Reply("42", tokens=tokens)) as server:
        result, record = vote(panel_on(server))
    assert (result.value, record.model_dump(mode="json")["answers"][0]["signals"]) == ("42", signals)


def test_a_function_may_give_signals():
    panel = moot.Panel({"a": lambda prompt: {"output": "4", "signals": {"confidence": 0.4}}})
    assert vote(panel).record.answers[0].signals == {"confidence": 0.4}


def at_provider(monkeypatch, model, body, **fields):
    with StandIn(Reply(raw=json.dumps(body))) as server:
        for provider in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"):
            monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
        monkeypatch.setenv("OWN_KEY", "invented-key")
        # With no cap on the reply, Anthropic's would be streamed.
        seat = moot.Seat(id="a", model=model, api_key_env="OWN_KEY", settings={"max_tokens": 100})
        result, record = vote(moot.Panel([seat]), **fields)
    assert len(server.requests) == 1, result.ballots[0].error
    [request] = server.requests
    return result.ballots[0], record.answers[0].signals, request.body


@pytest.mark.parametrize(("model", "has_logprobs"), [("gpt-4.1", True), ("o3", False)])
def test_openai_responses(monkeypatch, model, has_logprobs):
    def message(phase):
        logprobs = [{"token": "8", "bytes": [56], "logprob": -0.5, "top_logprobs": []}] if has_logprobs else []
        part = {"type": "output_text", "text": "8", "annotations": [], "logprobs": logprobs}
        return {"type": "message", "id": phase, "role": "assistant", "phase": phase, "content": [part]}

    body = {"id": "resp_1", "object": "response", "created_at": 1, "model": f"{model}-2025-04-14"}
    body |= {"status": "completed", "output": [message("commentary"), message("final_answer")]}
    ballot, signals, sent = at_provider(monkeypatch, f"openai:{model}", body)
    assert (ballot.value, ballot.model, sent["text"]["format"]["strict"]) == ("8", f"openai:{model}-2025-04-14", True)
    assert ("logprobs" in str(sent.get("include")), signals) == (
        has_logprobs,
        {"logprob": -0.5} if has_logprobs else {},
    )


@pytest.mark.parametrize(("fields", "answer"), [({}, "8"), ({"kind": "record"}, {"legs": 8})])
def test_anthropic_is_not_made_to_give_empty_records(monkeypatch, fields, answer):
    body = {"id": "1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "stop_reason": "end_turn"}
    body |= {"content": [{"type": "text", "text": json.dumps(form(answer))}]}
    body |= {"usage": {"input_tokens": 1, "output_tokens": 1}}
    ballot, _, sent = at_provider(monkeypatch, "anthropic:claude-sonnet-4-5", body, **fields)
    assert (ballot.value, "json_schema" in str(sent)) == (answer, not fields)


def test_a_schema_that_strict_mode_would_empty_is_asked_for_in_words():
    with StandIn(form({"legs": 8})) as server:
        assert vote(panel_on(server), schema={"type": "object"}).consensus.value == {"legs": 8}
    assert extras_in(server) == [(False, True)]


def test_records_that_a_gateway_emptied_do_not_agree():
    with StandIn(form({})) as server:
        assert vote(panel_on(server, "abc"), kind="record").consensus.status == "no_quorum"


def test_gemini(monkeypatch):
    chosen = [{"token": token, "logProbability": logprob} for token, logprob in FORM_TOKENS]
    content = {"role": "model", "parts": [{"text": "".join(token for token, _ in FORM_TOKENS)}]}
    candidate = {"content": content, "finishReason": "STOP", "logprobsResult": {"chosenCandidates": chosen}}
    ballot, signals, sent = at_provider(monkeypatch, "google:gemini-2.5-flash", {"candidates": [candidate]})
    assert (ballot.value, signals) == ("42", {"logprob": -0.75})
    assert sent["generationConfig"].keys() >= {"responseLogprobs", "responseJsonSchema"}


@pytest.mark.parametrize(
    ("answer", "config", "cast"),
    [
        ("Oslo", {}, "Oslo"),
        ("2", {"options": [1, 2]}, 2),
        ('{"p": 1}', {}, {"p": 1}),
        ('{"pick": 4, "why": "x"}', {"vote_key": "pick"}, 4),
        ("Oslo", {"match": "exact"}, "Oslo"),
    ],
)
def test_a_nodes_vote_is_the_answer_and_not_the_form(answer, config, cast):
    with StandIn(lambda request: form(answer, request.model)) as server:
        agents = {name: moot.Seat(id=name, model=name, base_url=server.url) for name in "ab"}
        update = moot.voting_node({"id": "t", "voter_agent_ids": ["a", "b"], **config}, agents)({"goal": "Which?"})
    assert (update["t_consensus"], update["t_votes"][1]["vote"]) == (cast, cast)
    assert "response_format" in server.requests[0].body


def test_only_a_deliberations_blind_vote_is_in_the_form(tmp_path):
    def reply(request):
        return form("Postgres", "For its row locks.") if "response_format" in request.body else "I still think so."

    with StandIn(reply) as server:
        options = {"frames": 1, "memory": False, "transcript": tmp_path / "t.jsonl"}
        result = moot.deliberate(panel_on(server, "ab"), "Which database?", **options)
    assert (result.blind_vote.value, extras_in(server)) == ("Postgres", [(1, 1), (1, 1), (0, 0), (0, 0)])
    assert "Postgres" in server.requests[-1].user


@pytest.mark.parametrize(
    ("settings", "digest"),
    [
        ({}, "d11904177d1ce194"),
        ({"kind": "number"}, "d11904177d1ce194"),
        ({"options": ["a", "b"]}, "9c253593e10ae0f6"),
        ({"kind": "record"}, "2b04d213d8489451"),
    ],
)
def test_the_blind_question_keeps_the_digest_that_version_1_transcripts_hold(settings, digest):
    _, question = prepare_vote(moot.Panel({"a": str}, **settings), "How many?", {"context": {"k": 1}})
    assert fingerprint(question.identity())[:16] == digest


def test_a_functions_last_line_is_worded_for_the_kind():
    prompts = []
    moot.Panel({"a": prompts.append}).vote_sync("How far?", kind="quantity")
    assert prompts[0].endswith('"Final answer:", then the amount alone, with its unit.')
