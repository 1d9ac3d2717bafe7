"""What reviewers are asked, and what is made of their invented replies."""

import asyncio
import json
from pathlib import Path

import jsonschema
import pytest
from stand_in import Reply, StandIn

import moot
from moot.api.live_vote import prepare_vote
from moot.files.panel_file import read_panel_file

GATE = {"require": "approve", "veto": "block"}
TASK = "Review this change."


def review(severity=None, *, not_checked=(), **verdict):
    finding = {"file": "db.py", "line": 7, "severity": severity, "description": "The token is written to the log."}
    return {"reasoning": "I read it.", "findings": [finding] * bool(severity), "not_checked": [*not_checked], **verdict}


def vote(reply, task=TASK, fields=None, **settings):
    """Seat `a` gives the reply, and seat `b` has no complaint."""
    with StandIn(lambda request: reply if request.model == "a" else review(answer="approve")) as server:
        seats = [moot.Seat(id=name, model=name, base_url=server.url) for name in "ab"]
        panel = moot.Panel(seats, **{"match": "rules"} | settings)
        return *asyncio.run(panel.vote_and_record(task, fields or {})), server.requests[0]


def schema_in(request):
    return request.body["response_format"]["json_schema"]["schema"]


def test_a_gate_of_approval_asks_for_a_review_and_keeps_it_whole():
    reply = review("nit", answer="approve")
    result, record, request = vote(reply, **GATE)
    assert list(schema_in(request)["properties"]) == ["reasoning", "findings", "not_checked", "answer"]
    jsonschema.validate(reply, schema_in(request))
    assert all(f'"{key}"' in request.user for key in [*reply, *reply["findings"][0]])
    assert (record.answers[0].output, result.ballots[0].value, result.passed) == (reply, "approve", True)


@pytest.mark.parametrize(
    "reply",
    [
        review("high", answer="approve"),
        review("critical", answer="approve"),
        review(not_checked=["The migration"], answer="approve"),
        "No findings.\n**Needed and not checked:** the migration\nFinal answer: approve",
    ],
)
def test_an_approval_beside_something_grave_is_no_vote(reply):
    result, _, _ = vote(reply, **GATE)
    assert (result.ballots[0].status, result.passed, result.objections[0].agent_id) == ("unreadable", False, "a")


def test_to_say_that_nothing_went_unchecked_holds_nothing_back():
    assert vote(review(not_checked=["None."], answer="approve"), **GATE)[0].passed


@pytest.mark.parametrize("answer", ["approve", "block", None])
def test_findings_count_whatever_the_verdict(answer):
    result, _, _ = vote(review("high", answer=answer), stop_on="high", **GATE)
    assert [(each.file, each.line, each.severity) for each in result.points] == [("db.py", 7, "high")]
    assert (result.passed, result.vetoed_by) == (False, ("a",) if answer == "block" else ())


def test_findings_alone_have_no_verdict():
    result, record, request = vote(review("low", concerns=["load"]), fields={"concerns": True}, kind="findings")
    assert list(schema_in(request)["properties"]) == ["reasoning", "concerns", "findings", "not_checked"]
    assert '"answer"' not in request.user
    assert (record.answers[0].output, record.answers[0].concerns) == (review("low"), ("load",))
    assert result.value == ["The token is written to the log."]


def test_a_declined_review_is_no_clean_one():
    result, _, _ = vote(review() | {"findings": None}, stop_on="high")
    assert (result.ballots[0].status, result.passed) == ("refused", False)


def test_a_verdict_keeps_its_log_probability():
    before, after = json.dumps(review("nit", answer="approve")).split("approve")
    _, record, _ = vote(Reply(tokens=[(before, -3), ("approve", -0.5), (after, -1)]), **GATE)
    assert record.answers[0].signals == {"logprob": -0.5}


def test_a_gate_that_approves_nothing_asks_for_no_review():
    _, _, request = vote("spam", "Sort this mail.", options=["spam", "ham"], require="spam")
    assert list(schema_in(request)["properties"]) == ["reasoning", "answer"]


def test_a_yes_is_asked_for_in_prose():
    with StandIn("- nit: db.py:7: The name q could be clearer.\nFinal answer: yes") as server:
        panel = moot.Panel([moot.Seat(id="a", model="a", base_url=server.url)], match="rules")
        result = panel.vote_sync("Should we merge this?", require="yes", stop_on="high")
    assert "response_format" not in server.requests[0].body and "severity" in server.requests[0].user
    assert (result.ballots[0].status, result.kind, result.points[0].severity) == ("voted", "yes_no", "nit")


def test_claims_are_asked_for_in_plain_sentences():
    _, record, request = vote("Oslo lies on a fjord.", "Describe Oslo.", kind="claims")
    assert "response_format" not in request.body
    assert request.user == "Describe Oslo.\n\nAnswer in full, in plain sentences."
    assert record.answers[0].output == "Oslo lies on a fjord."


@pytest.mark.parametrize(("settings", "has_verdict"), [(GATE, True), ({"kind": "findings"}, False)])
def test_a_function_is_asked_for_the_same_in_words(settings, has_verdict):
    prompts = []
    moot.Panel({"a": prompts.append}, match="rules", **settings).vote_sync(TASK)
    assert "severity" in prompts[0] and "not checked" in prompts[0]
    assert ("Final answer:" in prompts[0]) == has_verdict


def test_a_match_of_whole_replies_cannot_drop_the_findings():
    with pytest.raises(moot.MootError, match="cannot hold findings beside a vote"):
        vote("approve", match="exact", stop_on="high", **GATE)


def test_a_gated_question_keeps_the_digest_that_transcripts_hold():
    def identity(**gate):
        return prepare_vote(moot.Panel({"a": str}, options=["approve", "block"], **gate), TASK, {})[1].identity()

    assert identity(**GATE) == identity()


def test_a_voting_node_hands_on_the_verdict_of_a_review():
    with StandIn(review("nit", answer="approve")) as server:
        seats = {name: moot.Seat(id=name, model=name, base_url=server.url) for name in "ab"}
        update = moot.voting_node({"id": "pr", "voter_agent_ids": ["a", "b"], **GATE}, seats)({"goal": TASK})
    assert "findings" in schema_in(server.requests[0])["properties"]
    assert [each["vote"] for each in update["pr_votes"]] == ["approve", "approve"]


def test_a_voting_node_hands_on_every_seats_findings():
    seats = {"a": lambda prompt: review("low"), "b": lambda prompt: "- Nit: The docs omit the flag."}
    update = moot.voting_node({"id": "pr", "voter_agent_ids": ["a", "b"], "kind": "findings"}, seats)({"goal": TASK})
    assert len(update["pr_consensus"]) == 2


@pytest.mark.parametrize(("severity", "passed"), [("nit", True), ("high", False)])
def test_the_ready_panel_file_gates_a_change(severity, passed):
    replies = {
        "logic": review(answer="approve") | {"reasoning": "The handler is short and well tested."},
        "security": review(severity, answer="approve"),
        "tests": review(answer="approve") | {"reasoning": "The new branch is covered by a test."},
    }
    keywords = read_panel_file(Path(__file__).parents[2] / "examples/pull-request.toml")
    with StandIn(lambda request: replies[request.model]) as server:
        seats = [seat.model_copy(update={"model": seat.id, "base_url": server.url}) for seat in keywords["seats"]]
        result = moot.Panel(**keywords | {"seats": seats, "match": "rules"}).vote_sync(TASK, context="+x = 1")
    assert result.passed is passed, result.reasons
