"""Every request here is invented."""

import hashlib
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from serving import Server, panel

from moot.cli import main

KEYS = "/.well-known/screwtape-receipt-keys.json"


def test_three_copies(server):
    result = server.call("/v1/consensus", panel(*["The crew size was 4."] * 3))
    expected = {"consensus_answer": "The crew size was 4.", "agreement_score": 1, "false_consensus_risk": "high"}
    assert result | expected | {"engine": "deterministic", "retention": {"retained": False}} == result
    assert [cluster["size"] for cluster in result["clusters"]] == [3]


@pytest.mark.parametrize(
    ("outputs", "accepted"),
    [
        (["The crew size was 4."] * 3, False),
        (["The crew size was 3.", "There were three astronauts aboard.", "It carried 3 people.", "Three.", "3"], True),
        (["4", "5"], False),
        (["", "I don't know."], False),
    ],
)
def test_the_recipe(on_sqlite, outputs, accepted):
    server, request = on_sqlite, panel(*outputs)
    vote = server.call("/v1/consensus", request)
    outcome = vote["false_consensus_risk"] == "low" and vote["agreement_score"] >= 0.6
    if not outcome:
        body = {"task": request["task"], "agent_output": vote["consensus_answer"], "agent_id": "winner"}
        outcome = server.call("/v1/judge", body | {"evidence": ["The crew size was 3."]})["verdict"] == "pass"
    assert outcome is accepted


def test_settle_audit_and_converge(on_sqlite):
    server = on_sqlite
    assert server.call("/v1/settle", panel("4", "4", "3", evidence=["The crew size was 3."]))["overruled"]
    assert server.call("/v1/audit", {"data": [panel(n, n, n + n % 2) for n in range(30)]})["seats"] == 3
    posts = [{"agent": "a", "body": "[CONSENSUS] Adopt Postgres."}]
    assert server.call("/v1/converge", {"question": "Adopt Postgres?", "posts": posts})["signal_count"] == 1
    page = {"nodes": [{"agent": "a", "body": "*— **b***\n\n[CONSENSUS] Adopt Postgres."}], "totalCount": 2}
    result = server.call("/v1/converge", {"question": "Adopt Postgres?", "posts": page})
    assert (result["missing_codes"][0], result["ignored_bylines"]) == ("missing_posts", {"a": 1})


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/v1/consensus", panel("4"), "answers"),
        ("/v1/consensus", panel(*"4" * 65), "answers"),
        ("/v1/consensus", panel("4", "4", llm="openai:x"), "llm"),
        ("/v1/consensus", panel("4", "4", profile="p.json"), "profile"),
        ("/v1/consensus", panel("4", "4", evidence=["5"]), "evidence"),
        ("/v1/consensus", b"{", "JSON"),
        ("/v1/consensus", b'{"answers": ["a", "b"], "veto": "b", "veto": []}', "more than once"),
        ("/v1/consensus", b"[" * 200_000, "nested"),
        ("/v1/audit", {"data": "history.jsonl"}, "data"),
        ("/v1/judge", {"agent_output": "4", "mode": "advisory"}, "advisory"),
        ("/v1/judge", {"agent_output": "{}", "checks": [{"type": "duplicate"}]}, "duplicate"),
        ("/v1/duplicate", {}, "duplicate"),
        ("/v1/receipts/export?format=jsonl", None, "export"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_names_its_cause(on_sqlite, path, body, named):
    status, error, _ = on_sqlite.send(path, body)
    assert (status, named in error["message"]) == (400, True)


def test_keys(server):
    for path in ("/v1/consensus", "/mcp", "/metrics", "/v1/outcomes"):
        assert [server.send(path, {}, key=key)[0] for key in (None, "moot_wrong")] == [401, 401]
    assert server.call("/v1/health", key=None)["llm_configured"] is False
    key = server.keys.create("short-lived")
    assert main(["keys", "revoke", server.keys.find(key).id, "--database", server.database]) == 0
    assert server.send("/v1/consensus", panel("4", "4"), key=key)[0] == 401
    assert 'route="other",status="401"' in server.call("/metrics")


def test_a_quota_counts_only_calls_that_were_answered(server):
    key = server.keys.create(daily_limit=2)
    bodies = [panel("4", "4", quorum=9), panel("4", "4"), panel("4", "4"), panel("4", "4")]
    replies = [server.send("/v1/consensus", body, key=key) for body in bodies]
    assert [status for status, *_ in replies] == [400, 200, 200, 429]
    assert 0 < int(replies[-1][2]["Retry-After"]) <= 86_401


def test_receipts_bind_the_request_and_the_result_and_outlive_a_new_signing_key(server, tmp_path):
    response = server.call("/v1/consensus", request := panel("4", "4", "5"))
    receipt, compact = response["receipt"], json.dumps(request, sort_keys=True, separators=(",", ":"))
    assert receipt["request_sha256"] == hashlib.sha256(compact.encode()).hexdigest()
    assert main(["keys", "rotate", "--database", server.database]) == 0
    documents = [receipt, response, receipt | {"score": 1}, response | {"value": 5}, {}, []]
    valid = [server.call("/v1/receipts/verify", document, key=None)["valid"] for document in documents]
    assert valid == [True, True, False, False, False, False]
    assert server.call("/v1/consensus", request)["receipt"]["kid"] != receipt["kid"]
    files = {"response": response, "keys": server.call(KEYS, key=None), "same": request, "other": panel("4", "4")}
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content, indent=1))
    command = ["verify", str(tmp_path / "response"), "--keys", str(tmp_path / "keys"), "--request"]
    assert [main([*command, str(tmp_path / name)]) for name in ("same", "other")] == [0, 3]


def test_slow_model_work_starves_nothing_and_overload_is_refused(on_sqlite):
    server = on_sqlite
    claims = [f"Ship {n} carried salt. Its captain was young. It sank in a storm." for n in range(8)]
    evidence = ["The ships carried salt, and had young captains. None sank in the storm."]
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(server.send, "/v1/judge", {"agent_output": c, "evidence": evidence}) for c in claims]
        while not any(call.done() for call in calls):
            time.sleep(0.005)
        assert server.call("/v1/consensus", panel("4", "4"))["value"] == "4"
        assert not all(call.done() for call in calls)
    assert {call.result()[0] for call in calls} == {200, 503}


def test_schemathesis_finds_no_server_error(on_postgres, tmp_path):
    server = on_postgres
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--seed", "1", "-n", "15"]
    command += ["--checks", "not_a_server_error", "--phases", "fuzzing", "--suppress-health-check", "all"]
    command += ["-H", f"Authorization: Bearer {server.key}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "generated" in done.stdout) == (0, True), (
        done.stdout + done.stderr + server.log.read_text()
    )


def test_a_body_past_the_limit_is_refused_before_it_is_read(on_sqlite):
    server = on_sqlite
    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        headers = {"Authorization": f"Bearer {server.key}", "Content-Length": str(17 * 2**20)}
        connection.request("POST", "/v1/consensus", headers=headers)
        reply = connection.getresponse()
        assert (reply.status, "limit" in json.load(reply)["message"]) == (413, True)


def test_a_shutdown_finishes_the_requests_in_hand(tmp_path):
    body = {"agent_output": "The ship carried salt.", "evidence": ["Salt was the ship's cargo."]}
    with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "log") as server, ThreadPoolExecutor(1) as pool:
        call = pool.submit(server.call, "/v1/judge", body)
        while 'moot_lane_busy{lane="model"} 1.0' not in server.call("/metrics"):
            assert not call.done()
        server.process.terminate()
        assert call.result()["verdict"] == "pass"


def test_a_sum_that_all_got_wrong_is_found_wrong(on_sqlite):
    result = on_sqlite.call("/v1/consensus", panel("13 * 9 = 107", "It makes 107.", "107", task="13 * 9?"))
    assert (result["decision"], result["verification"], "117" in result["reasons"][0]) == ("escalate", "failed", True)
