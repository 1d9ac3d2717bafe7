"""What must hold whatever a small model says. Each test prints what it did say. The tasks are invented."""

import asyncio

import moot
from moot.models.chat import ChatModel

ANSWERED = {"voted", "empty", "refused", "truncated", "unreadable"}


def test_a_vote(model_server):
    charters = {"plain": "", "brief": "Answer in one word.", "teacher": "You teach geography. Be brief."}
    seats = [model_server.seat(id, charter=charter) for id, charter in charters.items()]
    panel = moot.Panel(seats, options=["Paris", "Rome"], match="rules")
    result, record = asyncio.run(panel.vote_and_record("What is the capital of France?", {}))
    for answer, ballot in zip(record.answers, result.ballots, strict=True):
        print(ballot.agent_id, ballot.model, ballot.status, repr(answer.output))
    print(result.status, result.value, result.decision, result.independent_voices, result.usage)

    assert [ballot.agent_id for ballot in result.ballots] == list(charters)
    assert all(ballot.status in ANSWERED and model_server.model in ballot.model for ballot in result.ballots)
    assert (result.usage.calls, result.usage.cost) == (3, None)
    assert result.usage.input_tokens > 0 and 0 < result.usage.output_tokens <= 3 * 48
    votes = [ballot.value for ballot in result.ballots if ballot.status == "voted"]
    assert {cluster.value: cluster.size for cluster in result.clusters} == {vote: votes.count(vote) for vote in votes}
    assert set(votes) <= {"Paris", "Rome"}
    assert (result.status == "no_quorum") == (len(votes) < 2)
    assert all(cluster.voices < cluster.size for cluster in result.clusters if cluster.size > 1)
    [again] = moot.score([record.model_dump(mode="json")], match="rules", llm="")
    assert again == result.model_copy(update={"usage": None})


def test_a_reply_that_is_cut_off_is_no_vote(model_server):
    panel = moot.Panel([model_server.seat("short", max_tokens=2)], match="rules")
    result = panel.vote_sync("Tell a long story about a ferry.")
    assert (result.ballots[0].status, result.status, result.usage.output_tokens) == ("truncated", "no_quorum", 2)


def test_llm_judge(model_server):
    seats = {"ann": lambda _: "Rome", "bo": lambda _: "Rome", "cy": lambda _: "Paris"}
    panel = moot.Panel(seats, strategy="llm_judge", judge=model_server.seat("judge"), match="rules")
    result = panel.vote_sync("What is the capital of France?")
    print(result.status, result.value, result.engine, result.reasons[0], result.usage)

    assert result.value in ("Rome", "Paris") and result.value == result.clusters[0].value
    if result.engine == "llm":
        assert result.usage.calls == 5
        assert result.status == "decided" or result.decision == "escalate"
    else:
        assert (result.status, result.value) == ("decided", "Rome")
        assert result.reasons[0].startswith("The judge failed")
        assert any(cause in result.reasons[0] for cause in ("unusable", "cut off", "picked number"))


def test_the_chat_model_judge_answers_a_criterion_and_passes_no_false_claim(model_server):
    llm = ChatModel(model_server.model, base_url=model_server.url, timeout=600)
    llm.endpoint.settings["max_tokens"] = 160
    evidence = "The lease runs until June. Tenants may keep a cat but no other animal."
    doubtful = moot.judge("Describe the lease.", "Tenants may keep a parrot.", evidence=evidence, llm=llm)
    by_criteria = moot.judge("What is 17 * 24?", "17 * 24 = 408", criteria=["It gives a number"], llm=llm)
    print(doubtful.verdict, doubtful.claims, doubtful.reasons, by_criteria.criteria, by_criteria.reasons, sep="\n")

    assert doubtful.verdict == "fail"
    assert by_criteria.engine == "llm" and by_criteria.criteria[0].passed is not None


def test_a_deliberation_runs_to_its_end(model_server, tmp_path):
    charter = "Reply in at most 40 words."
    seats = [model_server.seat(id, max_tokens=400, charter=charter) for id in ("ann", "bo")]
    settings = {"frames": 5, "context_chars": 1200, "memory": tmp_path, "transcript": tmp_path / "run.jsonl"}
    result = moot.deliberate(seats, "Is herbal tea or coffee the better drink just before sleep?", **settings)
    for turn in result.turns:
        print(turn.frame, turn.agent, turn.answer.status, repr(turn.text))
    print(result.stopped, result.positions, result.frames[-1].stances, result.reasons, result.usage)

    assert result.stopped in ("resolved", "frames") and len(result.frames) >= 5 and result.positions
    assert any(stance.kind in ("backs", "objects") for frame in result.frames for stance in frame.stances.values())
    assert all(model_server.model in turn.answer.model for turn in result.turns)
    assert moot.converge(result.transcript) == result.convergence
