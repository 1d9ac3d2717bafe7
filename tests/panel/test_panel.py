import asyncio
import subprocess
import sys
import threading

import pytest
from pydantic import BaseModel, model_validator
from simulation import simulate
from stand_in import Reply, StandIn

import moot


def says(reply):
    return lambda prompt: reply


def seat(name, server, **fields):
    return moot.Seat(id=name, model=f"{name}-1", base_url=server.url, **fields)


def statuses(result):
    return [ballot.status for ballot in result.ballots]


async def hangs(prompt):
    await asyncio.Event().wait()


def test_seats_are_asked_at_once_and_blind():
    everyone, prompts = threading.Barrier(40, timeout=20), []

    def waits_for_the_rest(prompt):
        prompts.append(prompt)
        everyone.wait()
        return "Final answer: 4"

    result = moot.Panel({f"s{n}": waits_for_the_rest for n in range(40)}).vote_sync("How many?", context={"k": 1})
    assert (result.clusters[0].size, len(set(prompts)), prompts[0].context, result.usage.calls) == (40, 1, {"k": 1}, 40)


def test_a_chat_seat_gets_its_charter_settings_and_own_context_and_reports_what_answered():
    with StandIn(
        Reply(
            content="Final answer: hold",
            model="oak-7",
            usage=(100, 10),
        )
    ) as server:
        own = {"charter": "Be wary.", "settings": {"temperature": 0.3}, "context": "secret", "sources": ["wiki"]}
        price = {"input": 2, "output": 10}
        panel = moot.Panel([seat("a", server, price=price, **own), seat("b", server, price=price, samples=2)])
        result = panel.vote_sync("Ship?", options=["ship", "hold"], context="shared")
    [first] = [request for request in server.requests if request.model == "a-1"]
    assert (first.system, first.body["temperature"]) == ("Be wary.", 0.3)
    assert [("shared" in r.user, "secret" in r.user) for r in server.requests].count((True, False)) == 2
    assert [(b.agent_id, b.model) for b in result.ballots] == [("a", "oak-7"), ("b#1", "oak-7"), ("b#2", "oak-7")]
    assert result.independent_voices == round(3**0.5, 4)
    assert (result.usage.input_tokens, result.usage.cost) == (300, pytest.approx(0.0009))


def test_unknown_cost_is_not_zero():
    usage = moot.Panel({"a": says("4"), "b": says({"output": "4", "cost": 2})}).vote_sync("How many?").usage
    assert (usage.cost, usage.input_tokens) == (None, None)


def test_a_hung_seat_times_out_and_the_other_votes_are_kept():
    release = threading.Event()

    async def ignores_cancelling(prompt):
        while not release.is_set():
            await asyncio.wait([asyncio.ensure_future(asyncio.sleep(0.05))])

    seats = {"ok": says("4"), "async": hangs, "blocking": lambda prompt: release.wait(), "deaf": ignores_cancelling}
    result = moot.Panel(seats, timeout=0.5).vote_sync("How many?")
    release.set()
    assert (statuses(result), result.status, result.value) == (["voted", *["timed_out"] * 3], "no_quorum", "4")


def test_a_blocking_seat_does_not_hold_up_the_exit():
    program = "import moot, time; moot.Panel([lambda prompt: time.sleep(9999)], timeout=0.1).vote_sync('Hm?')"
    assert subprocess.run([sys.executable, "-c", program], timeout=120, check=False).returncode == 0


@pytest.mark.parametrize("status", [429, 503])
def test_passing_faults_are_retried(status):
    with StandIn(Reply(status=status, headers={"Retry-After": "0"}), "4") as server:
        result = moot.Panel([seat("a", server)]).vote_sync("How many?")
    assert (result.value, result.usage.calls) == ("4", 2)


@pytest.mark.parametrize("reply", [Reply(status=401), Reply(status=429, headers={"Retry-After": "600"})])
def test_an_error_names_the_seat_the_model_and_the_status(reply):
    with StandIn(reply) as server:
        [ballot] = moot.Panel([seat("ann", server)]).vote_sync("How many?").ballots
    assert (ballot.status, len(server.requests)) == ("failed", 1)
    assert all(part in ballot.error for part in ("seat ann", "ann-1", str(reply.status)))


def test_a_slow_server_times_out():
    with StandIn(Reply(content="4", delay=3)) as server:
        assert statuses(moot.Panel([seat("a", server)], timeout=0.5).vote_sync("How many?")) == ["timed_out"]


def test_a_reply_cut_off_by_length_is_no_vote():
    with StandIn(Reply(content="Final answer: 4", finish_reason="length")) as server:
        assert statuses(moot.Panel([seat("a", server)]).vote_sync("How many?")) == ["truncated"]


def test_a_rejected_setting_is_dropped_and_the_ballot_says_so():
    refusal = Reply(status=400, raw='{"error": {"message": "Unsupported parameter: temperature"}}')
    with StandIn(lambda request: refusal if "temperature" in request.body else "4") as server:
        [ballot] = (
            moot.Panel([seat("a", server, settings={"temperature": 0.2, "seed": 1})]).vote_sync("How many?").ballots
        )
    assert (ballot.value, server.requests[-1].body["seed"]) == ("4", 1)
    assert "without temperature" in ballot.note


def test_a_function_that_raises_or_returns_junk_fails_alone():
    result = moot.Panel({"a": says("4"), "b": lambda prompt: 1 / 0, "c": says(object()), "d": sys.exit}).vote_sync(
        "Hm?"
    )
    assert statuses(result) == ["voted", "failed", "failed", "failed"]
    assert "seat b: ZeroDivisionError" in result.ballots[1].error


@pytest.mark.parametrize(
    ("extra", "settings", "message"),
    [
        ([moot.Seat(id="a", function=says("4"))], {}, "listed twice"),
        ([], {"weights": {"z": 2}}, "'z' is not a seat"),
        ([], {"weights": {"a": -1}}, "weight"),
        ([], {"quorum": 2}, "quorum: is 2"),
        ([{"id": "b", "model": "openai:x", "api_key_env": "MOOT_TEST_UNSET"}], {}, "seat b: .*MOOT_TEST_UNSET"),
        ([{"id": "b", "modle": "x"}], {}, "modle"),
        ([], {"strategy": "llm_judge"}, "judge"),
        ([], {"budget": {"cost": 1}}, "price"),
        ([], {"options": ["go", "stop"], "require": "go", "veto": "stpo"}, "stpo"),
    ],
)
def test_mistakes_are_refused_before_any_call(extra, settings, message):
    with StandIn("4") as server, pytest.raises(moot.MootError, match=message):
        moot.Panel([seat("a", server), *extra], **settings).vote_sync("How many?")
    assert not server.requests


def test_a_seat_with_its_own_server_is_sent_only_the_key_that_it_names(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "invented-openai-key")
    monkeypatch.setenv("OWN_KEY", "invented-own-key")
    with StandIn("4") as server:
        moot.Panel([seat("a", server), seat("b", server, api_key_env="OWN_KEY")]).vote_sync("How many?")
    sent = {request.model: str(request.headers) for request in server.requests}
    assert ("invented" in sent["a-1"], "invented-own-key" in sent["b-1"], "openai-key" in sent["b-1"]) == (
        False,
        True,
        False,
    )


class Order(BaseModel):
    sku: str
    qty: int


@pytest.mark.parametrize("schema", [Order, Order.model_json_schema()])
def test_structured_votes_are_validated_and_compared_canonically(schema):
    replies = ['```json\n{"qty": 2, "sku": "K1"}\n```', Order(sku="K1", qty=2), {"sku": "K1"}]
    result = moot.Panel({f"s{n}": says(reply) for n, reply in enumerate(replies)}).vote_sync(
        "Extract it.", schema=schema
    )
    assert (statuses(result), result.value) == (["voted", "voted", "unreadable"], {"qty": 2, "sku": "K1"})
    assert "qty" in result.ballots[2].reason


def test_votes_are_compared_under_the_vote_key():
    seats = {"a": says({"pick": "x", "mood": 1}), "b": says('{"pick": "x", "mood": 2}'), "c": says("x")}
    assert moot.Panel(seats, vote_key="pick").vote_sync("Which?").agreement_score == 1


def test_a_veto_gate_fails_when_a_seat_times_out():
    seats = {"a": says("approve"), "b": says("approve"), "c": hangs}
    assert moot.Panel(seats, timeout=0.3, require="approve", veto="block").vote_sync("Review it.").passed is False


def test_without_a_profile_it_can_stop_once_the_winner_cannot_change():
    result = moot.Panel({"a": says("4"), "b": says("4"), "c": hangs}, stop_early=True).vote_sync("How many?")
    assert (statuses(result), result.agreement_score) == (["voted", "voted", "cancelled"], 1)
    split = moot.Panel({"a": says("4"), "b": says("5"), "c": hangs}, stop_early=True, timeout=0.5).vote_sync(
        "How many?"
    )
    assert statuses(split)[-1] == "timed_out"


def test_with_a_profile_it_asks_in_order_and_stops():
    profile, asked = moot.fit(simulate({"dud": 0.3, "ace": 0.9, "bee": 0.85, "cat": 0.8}, 300)), []
    seats = {name: lambda prompt, name=name: asked.append(name) or "1" for name in ("dud", "cat", "ace", "bee")}
    result = moot.Panel(seats, profile=profile).vote_sync("How many?")
    assert (sorted(asked), statuses(result)) == (["ace", "bee"], ["not_asked", "not_asked", "voted", "voted"])


def test_a_budget_is_never_passed():
    with StandIn(Reply(status=503, headers={"Retry-After": "0"})) as server:
        result = moot.Panel([seat("a", server)], budget={"calls": 2}).vote_sync("How many?")
        assert (len(server.requests), "budget" in result.ballots[0].error) == (2, True)
    with StandIn("4") as server:
        seats = [seat("a", server, samples=4, settings={"max_tokens": 1000})]
        assert statuses(moot.Panel(seats, budget={"tokens": 3500}).vote_sync("How many?")).count("voted") == 2


SPLIT = {"ann": says("Oslo"), "bo": says("Oslo"), "cy": says("Bergen")}


def judge_by(choose):
    with StandIn(choose) as server:
        return moot.Panel(SPLIT, strategy="llm_judge", judge=seat("j", server)).vote_sync("Where?"), server.requests


def test_the_judge_picks_a_real_cluster_that_it_sees_without_names_in_rotated_order():
    result, requests = judge_by(
        lambda r: {"choice": [c["answer"] for c in r.material["candidates"]].index("Bergen") + 1}
    )
    assert (result.value, result.clusters[0].agent_ids, result.engine, result.usage.calls) == (
        "Bergen",
        ("cy",),
        "llm",
        5,
    )
    assert result.decision != "accept"
    assert [request.material["candidates"][0]["answer"] for request in requests] == ["Oslo", "Bergen"]
    assert not any('"ann"' in request.user for request in requests)


def test_a_judge_that_follows_the_order_decides_nothing():
    result, _ = judge_by({"choice": 1})
    assert (result.status, result.decision) == ("tie", "escalate")


@pytest.mark.parametrize("fault", [Reply(status=401), "Bergen, obviously.", {"choice": 7}])
def test_a_judge_that_fails_leaves_the_counted_vote(fault):
    result, _ = judge_by(fault)
    assert (result.status, result.value) == ("decided", "Oslo")
    assert "judge failed" in result.reasons[0]


def test_the_record_of_a_vote_scores_the_same():
    panel = moot.Panel(
        {"a": says("Concerns: too dear; late\nFinal answer: 4"), "b": says("4"), "c": lambda prompt: 1 / 0}
    )
    result, record = asyncio.run(panel.vote_and_record("How many?", {"concerns": True}))
    [again] = moot.score([record.model_dump(mode="json")])
    assert (again, record.answers[0].concerns) == (result.model_copy(update={"usage": None}), ("too dear", "late"))


def test_stopping_early_never_makes_an_accept_or_passes_a_gate():
    async def slow(prompt):
        await asyncio.sleep(0.3)
        return "17"

    seats = {"a": says("42"), "b": says("42"), "c": says("42"), "d": slow, "e": slow}
    stopped = moot.Panel(seats | {"d": hangs, "e": hangs}, stop_early=True, strategy="majority_vote").vote_sync(
        "How many?"
    )
    assert (stopped.decision, "cancelled" in stopped.reasons[0]) == ("verify", True)
    gated = moot.Panel(seats, stop_early=True, require="42", max_risk="low").vote_sync("How many?")
    assert (gated.passed, statuses(gated)) == (False, ["voted"] * 5)


def test_an_output_field_does_not_hide_the_vote_key():
    seats = dict.fromkeys("abc", says({"output": "approve", "verdict": "block"}))
    result = moot.Panel(seats, vote_key="verdict", require="approve", veto="block").vote_sync("Review it.")
    assert (result.passed, result.value) == (False, "block")


@pytest.mark.parametrize(("reply", "key"), [({"error": "rate limit"}, None), ({"answer": "42"}, "verdict")])
def test_an_error_object_or_a_missing_vote_key_is_no_vote(reply, key):
    assert moot.Panel(dict.fromkeys("abc", says(reply)), vote_key=key).vote_sync("How many?").status == "no_quorum"


def test_an_async_seat_that_exits_costs_only_its_vote():
    async def leaves(prompt):
        sys.exit(0)

    result = moot.Panel({"a": says("4"), "b": says("4"), "c": leaves}).vote_sync("How many?")
    assert statuses(result) == ["voted", "voted", "failed"]


def test_a_misspelt_setting_is_refused():
    with pytest.raises(moot.UsageError, match="seat a: settings: 'temprature'"):
        moot.Panel([moot.Seat(id="a", model="a", base_url="http://127.0.0.1:9/v1", settings={"temprature": 1})])


def test_a_reply_that_crashes_the_schemas_validator_costs_only_its_vote():
    class Count(BaseModel):
        parcels: int

        @model_validator(mode="before")
        @classmethod
        def _rounded(cls, data):
            return {"parcels": round(data["parcels"])}

    seats = {"a": says({"parcels": 4}), "b": says({"parcels": 4.2}), "c": says({"boxes": 4})}
    result = moot.Panel(seats).vote_sync("How many?", schema=Count)
    assert statuses(result) == ["voted", "voted", "unreadable"]
    assert "KeyError" in result.ballots[2].error


@pytest.mark.parametrize("schema", [int, '{"type": "integer"}'])
def test_a_schema_of_another_type_is_refused(schema):
    with pytest.raises(moot.InputError, match="schema: should be a pydantic model"):
        moot.Panel({"a": says("4")}).vote_sync("How many?", schema=schema)


def test_taking_out_the_concerns_leaves_a_fenced_block_whole():
    block = "```yaml\nConcerns: none\nreplicas: 3\n```\n"
    panel = moot.Panel({"a": says(f"{block}Concerns: none\n")})
    _, record = asyncio.run(panel.vote_and_record("Write the config.", {"concerns": True}))
    assert record.answers[0].output == block
