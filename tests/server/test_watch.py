import re
import secrets

import pytest
from serving import Server, panel


def seated(*outputs, name, task=""):
    answers = [{"agent_id": agent, "output": output} for agent, output in zip("abc", outputs, strict=True)]
    return {"panel": name, "task": task, "answers": answers}


def ask(server, name, *, right=None, outputs=(4, 4, 4)):
    result = server.call("/v1/consensus", seated(*outputs, name=name))
    if right is not None:
        server.call("/v1/outcomes", {"request_id": result["request_id"], "cluster": 0 if right else None})
    return result


def certified(server):
    name = secrets.token_hex(4)
    for _ in range(60):
        ask(server, name, right=True)
    assert (
        server.call(f"/v1/panels/{name}/fit", {"max_error": 0.1})["certificate"]["all_seats"]["threshold"] is not None
    )
    return name


def breach(server, name):
    """The number of wrong accepts that it took."""
    for turn in range(100):
        if ask(server, name, right=turn % 2 == 1)["decision"] != "accept":
            return (turn + 1) // 2
    raise AssertionError("it was never suspended")


def test_a_contradicted_certificate_is_suspended_and_only_newer_labels_earn_another(server):
    name = certified(server)
    for _ in range(30):
        assert ask(server, name, right=True)["reason_codes"][0] == "certified"
    status = server.call(f"/v1/panels/{name}")
    assert (status["certificate"], status["sampled"], status["observed_error"]["value"]) == ("holds", 30, 0)

    assert breach(server, name) <= 25
    result, status = ask(server, name, right=True), server.call(f"/v1/panels/{name}")
    assert result["reason_codes"][0] == "certificate_suspended" and "against a bound of 10%" in result["reasons"][0]
    assert status["certificate"] == "suspended" and sum(day["escalated"] for day in status["traffic"]) >= 2
    assert f'moot_certificates_suspended{{panel="{name}"}} 1.0' in server.call("/metrics")
    stranger = server.keys.create()
    assert name not in server.call("/metrics", key=stranger)
    assert server.send(f"/v1/panels/{name}", key=stranger)[0] == 404
    assert server.call("/v1/panels", key=stranger) == {"panels": []}

    server.call(f"/v1/panels/{name}/fit", {"max_error": 0.1})
    assert ask(server, name, right=True)["decision"] != "accept"
    assert f'moot_certificates_suspended{{panel="{name}"}} 0.0' in server.call("/metrics")
    for _ in range(100):
        ask(server, name, right=True)
    server.call(f"/v1/panels/{name}/fit", {"max_error": 0.1})
    assert ask(server, name)["reason_codes"][0] == "certified"


def test_the_list_gives_each_panel_its_own_standing(server):
    suspended, holding = certified(server), certified(server)
    breach(server, suspended)
    queued = secrets.token_hex(4)
    server.call(f"/v1/panels/{queued}/review", {"keep_days": 1, "check_share": 1})
    for name in (queued, queued, holding):
        ask(server, name)
    ask(server, queued, right=True)

    def standings(key):
        fields = ("has_profile", "max_error", "is_suspended", "waiting")
        return {each["name"]: [each[name] for name in fields] for each in server.call("/v1/panels", key=key)["panels"]}

    own = standings(server.key)
    assert own[suspended] == [True, 0.1, True, None]
    assert own[holding] == [True, 0.1, False, None]
    assert own[queued] == [False, None, False, 2]
    stranger = server.keys.create()
    server.call(f"/v1/panels/{queued}/review", {"keep_days": 1}, key=stranger)
    server.call("/v1/consensus", seated(4, 4, 4, name=suspended), key=stranger)
    assert standings(stranger) == {suspended: [False, None, False, None]}


def test_a_suspension_holds_on_every_replica_at_once(on_postgres, tmp_path):
    name = certified(on_postgres)
    with Server(on_postgres.database, tmp_path / "log") as other:
        other.key = on_postgres.key
        assert ask(other, name)["decision"] == "accept"
        breach(on_postgres, name)
        assert ask(other, name)["reason_codes"][0] == "certificate_suspended"


@pytest.mark.parametrize(("checks_too", "is_earned"), [(False, False), (True, True)])
def test_outcomes_that_callers_chose_to_report_earn_no_certificate(on_sqlite, checks_too, is_earned):
    name = secrets.token_hex(4)
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": None, "check_share": 0.5})
    for turn in range(160):
        result = ask(on_sqlite, name)
        if turn % 3 == 0 or (checks_too and result["random_check"]):
            on_sqlite.call("/v1/outcomes", {"request_id": result["request_id"], "cluster": 0})
    fitted = on_sqlite.call(f"/v1/panels/{name}/fit", {"max_error": 0.15})
    assert (fitted["certificate"]["all_seats"]["threshold"] is not None) == is_earned
    assert any("no random sample" in finding for finding in fitted["report"]["findings"])


def test_a_shift_in_habits_is_reported_with_no_labels(on_sqlite):
    name = secrets.token_hex(4)
    for turn in range(80):
        ask(on_sqlite, name, outputs=(4, 4, 4 if turn < 40 else None))
    [shift] = on_sqlite.call(f"/v1/panels/{name}")["shifts"]
    assert (shift["of"], shift["agent_id"], shift["now"]) == ("silence", "c", 1)


def test_text_is_kept_only_while_the_queue_is_on(on_sqlite):
    folder = on_sqlite.log.parent

    def is_on_disk(word):
        return any(word.encode() in path.read_bytes() for path in folder.glob("moot.db*"))

    name, word = secrets.token_hex(4), secrets.token_hex(8)
    split = panel("4", "5", task=f"How many {word}?") | {"panel": name}
    on_sqlite.call("/v1/consensus", split)
    assert not is_on_disk(word)
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": 7, "check_share": 0})
    on_sqlite.call("/v1/consensus", split)
    assert is_on_disk(word) and on_sqlite.call(f"/v1/panels/{name}")["waiting"]["escalations"] == 1
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": None})
    assert not is_on_disk(word)
    status, refusal, _ = on_sqlite.send(f"/v1/panels/{name}/review", {"keep_days": 0})
    assert status == 400 and re.match("keep_days", refusal["message"])
