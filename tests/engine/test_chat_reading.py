from panels import by_models, groups
from stand_in import Reply, StandIn

import moot
from moot.models.chat import ChatModel

TASK = "Which store fits best?\nA. Postgres\nB. Redis\nC. SQLite"
VAGUE = ["The elephant, obviously.", "The one that lives in memory."]


def score_with(*steps, replies=("A", *VAGUE)):
    with StandIn(*steps) as server:
        return moot.score(TASK, by_models(*replies), llm=ChatModel("main", base_url=server.url)), server.requests


def said(*pairs):
    return {"replies": [{"number": n, "quote": quote, "answer": answer} for n, (quote, answer) in enumerate(pairs, 1)]}


def test_it_reads_every_unread_reply_in_one_call():
    result, requests = score_with(said(("The elephant", "A"), ("lives in memory", "B")))
    assert (groups(result), len(requests), result.engine) == ([[0, 1], [2]], 1, "llm")
    assert (result.ballots[1].read_by, result.ballots[1].quote) == ("llm", "The elephant")


def test_its_answer_counts_only_with_a_quote_from_that_reply():
    result, _ = score_with(said(("Postgres is best", "A"), ("The elephant", "A")))
    assert [ballot.status for ballot in result.ballots] == ["voted", "unreadable", "unreadable"]


def test_an_answer_that_is_no_option_does_not_count():
    result, _ = score_with(said(("The elephant", "MongoDB"), (None, None)))
    assert groups(result) == [[0]]


def test_clear_replies_are_not_sent():
    assert score_with(said(), replies=("A", "B", "Redis"))[1] == []


def test_if_it_fails_the_offline_reading_stands():
    result, _ = score_with(Reply(status=401))
    assert groups(result) == [[0]]
    assert "chat_failed" in result.reason_codes
