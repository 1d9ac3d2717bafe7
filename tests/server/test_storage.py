"""Every request here is invented."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import psycopg
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from serving import Server, panel
from sqlalchemy import select, update
from stand_in import StandIn

from moot.store import tables
from moot.store.keys import today
from moot.store.retention import Retention


def everything_kept(server):
    with server.keys.database.transaction() as connection:
        rows = [connection.execute(select(table)).all() for table in tables.METADATA.sorted_tables]
    is_file = server.database.startswith("sqlite")
    files = Path(server.database.removeprefix("sqlite:///")).parent.glob("moot.db*") if is_file else ()
    return repr(
        [[list(map(tuple, each)) for each in rows], [file.read_bytes() for file in files], server.log.read_text()]
    )


def seats(outputs, **more):
    return {"answers": [{"agent_id": name, "output": output} for name, output in outputs.items()], **more}


def test_the_migrations_make_todays_tables(server):
    with server.keys.database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "moot_version"})
        assert compare_metadata(context, tables.METADATA) == []


def test_no_text_or_key_is_kept_by_default(server):
    record = {"zebrafish": "zebrafish", "lines": [{"sku": "zebrafish", "price": 2}]}
    server.call("/v1/consensus", panel("zebrafish", "zebrafish", task="zebrafish?", panel="private"))
    server.call("/v1/consensus", panel(record, record, panel="private-records", align_by="sku"))
    assert server.send("/v1/consensus", panel("zebrafish", "a", require="zebrafish", options=["a", "b"]))[0] == 400
    kept = everything_kept(server)
    assert ("private-records" in kept, "zebrafish" in kept, server.key in kept) == (True, False, False)


def test_a_retained_request_is_its_keys_alone_and_is_really_deleted(server):
    first, second = (server.call("/v1/consensus", panel("narwhal", "narwhal", retain=True)) for _ in range(2))
    path, other = f"/v1/requests/{first['request_id']}", server.keys.create()
    assert server.call(path)["response"] == first
    assert [server.send(path, key=other, method=method)[0] for method in ("GET", "DELETE")] == [404, 404]
    assert server.call(path, method="DELETE") == {"deleted": True}
    assert "narwhal" in everything_kept(server)
    with server.keys.database.transaction() as connection:
        connection.execute(update(tables.retained).values(expires=tables.retained.c.expires - 86_401))
    assert server.send(f"/v1/requests/{second['request_id']}")[0] == 404
    Retention(server.keys.database).purge()
    assert "narwhal" not in everything_kept(server)


def test_a_panel_learns_from_outcomes_under_its_own_key(server):
    chance = random.Random(0)
    for truth in range(100, 220):
        echo = truth + (chance.random() < 0.5)
        result = server.call("/v1/consensus", seats({"ace": truth, "b": echo, "c": echo}, panel="sums"))
        right = [cluster["value"] for cluster in result["clusters"]].index(str(truth))
        server.call("/v1/outcomes", outcome := {"request_id": result["request_id"], "cluster": right})
    other, split = server.keys.create(), seats({"ace": 1, "b": 2, "c": 2}, panel="sums")
    assert server.send("/v1/outcomes", outcome | {"cluster": 7})[0] == 400
    assert (
        server.send("/v1/outcomes", outcome, key=other)[0],
        server.send("/v1/panels/sums/fit", {}, key=other)[0],
    ) == (404, 404)
    server.call("/v1/consensus", split | {"match": "rules"})
    fitted = server.call("/v1/panels/sums/fit", {"max_error": 0.2})
    assert (fitted["left_out"], fitted["certificate"]["all_seats"]["threshold"] is None) == (1, False)
    assert (
        server.call("/v1/consensus", seats(dict.fromkeys(("ace", "b", "c"), 1), panel="sums"))["decision"] == "accept"
    )
    assert [server.call("/v1/consensus", split, key=key)["value"] for key in (server.key, other)] == ["1", "2"]


def test_records_are_learnt_field_by_field(server):
    def record(total, days):
        return {"net.total": total, "lines": [{"sku": "A-1", "days": days}, {"sku": "B-2", "days": days}]}

    def request(n, slip):
        outputs = {"adder": record(n, n + slip), "dater": record(n + slip, n), "noisy": record(n + slip, n + slip)}
        return seats(outputs, panel="invoices", by_field=True, align_by="sku")

    for n in range(10, 70):
        result = server.call("/v1/consensus", request(n, n % 2))
        given = {path: [vote["value"], *vote["alternatives"]] for path, vote in result["fields"].items()}
        right = {path: values.index(n) for path, values in given.items() if n in values}
        server.call("/v1/outcomes", {"request_id": result["request_id"], "fields": right})
    server.call("/v1/panels/invoices/fit", {})
    assert server.call("/v1/consensus", request(5, 1))["value"] == record(5, 5)


def test_two_processes_share_a_quota_and_a_kill_loses_no_acknowledged_outcome(server, tmp_path):
    key, acknowledged = server.keys.create(daily_limit=40), []
    with Server(server.database, tmp_path / "log") as twin, ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda to: to.send("/v1/consensus", panel("4", "4"), key=key), [server, twin] * 50))
        assert sorted(status for status, *_ in replies) == [200] * 40 + [429] * 60

        def label_until_killed():
            with suppress(OSError, HTTPException, ValueError):
                while True:
                    result = twin.call("/v1/consensus", panel("4", "5", panel="killed"))
                    twin.call("/v1/outcomes", {"request_id": result["request_id"], "cluster": None})
                    acknowledged.append(result)

        loads = [pool.submit(label_until_killed) for _ in range(6)]
        while len(acknowledged) < 40 and not any(load.done() for load in loads):
            time.sleep(0.01)
        twin.process.kill()
    with server.keys.database.transaction() as connection:
        kept = set(
            connection.scalars(select(tables.seatings.c.request_id).where(tables.seatings.c.outcome.is_not(None)))
        )
    assert len(acknowledged) >= 40
    assert {result["request_id"] for result in acknowledged} <= kept
    assert server.call("/v1/receipts/verify", acknowledged[0])["valid"]


def test_an_outage_gives_503_and_mends_itself(on_postgres, postgres):
    server = on_postgres
    key = server.keys.create(daily_limit=100)
    postgres.stop()
    try:
        status, _, headers = server.send("/v1/consensus", panel("4", "4"), key=key)
        assert (status, "Retry-After" in headers, server.send("/v1/health")[0]) == (503, True, 503)
    finally:
        postgres.start()
    assert server.send("/v1/consensus", panel("4", "4"), key=key)[0] == 200
    assert server.call("/v1/health", key=None)["status"] == "ok"


def test_health_fails_while_the_database_hangs(on_postgres, postgres):
    with psycopg.connect(postgres.url) as connection:
        connection.execute("LOCK TABLE signing_keys")
        status, error, _ = on_postgres.send("/v1/health", key=None)
    assert (status, "did not answer" in error["message"], on_postgres.send("/v1/health")[0]) == (503, True, 200)


def test_a_call_that_a_database_crash_spoils_is_not_counted(postgres, tmp_path):
    def crash(request):
        postgres.stop("immediate")
        return {"criteria": [{"number": 1, "met": True}]}

    body = {"task": "What is 2 + 2?", "agent_output": "2 + 2 = 4", "criteria": ["is brief"], "retain": True}
    with (
        StandIn(crash, {"criteria": [{"number": 1, "met": True}]}) as chat,
        Server(postgres.url, tmp_path / "log", MOOT_LLM="alder-1", MOOT_LLM_BASE_URL=chat.url) as server,
    ):
        key = server.keys.create(daily_limit=1)
        try:
            assert server.send("/v1/judge", body, key=key)[0] == 503
        finally:
            postgres.start()
        assert server.counted(key) == 0
        assert server.call("/v1/judge", body, key=key)["verdict"] == "pass"
        assert server.send("/v1/judge", body, key=key)[0] == 429
        assert len(chat.requests) == 2  # No work is done for a key that has reached its limit.


def test_a_count_whose_commit_is_never_confirmed_raises_no_error(on_postgres, monkeypatch):
    keys, secret = on_postgres.keys, on_postgres.keys.create(daily_limit=5)
    key = keys.find(secret)

    def commit_then_lose_the_reply(connection):
        connection.commit()
        connection.driver_connection.close()
        raise psycopg.OperationalError("server closed the connection unexpectedly")

    with monkeypatch.context() as patch:
        patch.setattr(keys.database.engine.dialect, "do_commit", commit_then_lose_the_reply)
        assert keys.charge(key, today(), 1) == 0
    assert on_postgres.counted(secret) == 1


def test_calls_that_lose_the_race_for_a_quota_leave_nothing_stored(server):
    key, request = server.keys.create(daily_limit=3), panel("4", "4", panel="raced", retain=True)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: server.send("/v1/consensus", request, key=key), range(12)))
    answered, key_id = {body["request_id"] for status, body, _ in replies if status == 200}, server.keys.find(key).id
    assert len(answered) == server.counted(key) == 3
    with server.keys.database.transaction() as connection:
        for table in (tables.seatings, tables.retained):
            assert set(connection.scalars(select(table.c.request_id).where(table.c.key_id == key_id))) == answered
