"""Databases that 0.1.0 made, and ones that are shared with another application."""

import json
import sqlite3
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from moot.errors import MootError
from moot.profile.sampling import random_sample
from moot.server.computing import compute
from moot.server.learning import StoredPanel, fit_stored
from moot.server.receipts import Signer, is_valid
from moot.server.requests import ConsensusRequest
from moot.store import tables
from moot.store.database import Database
from moot.store.keys import Keys
from moot.store.panel_states import PanelStates
from moot.store.panels import Panels
from moot.store.retention import Retention
from moot.types.masked_panel import MaskedPanel, ReportedOutcome

THEIR_TABLE = "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY);"


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/moot.db"
    server, name = request.getfixturevalue("postgres").url, f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


def connect(url):
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///")))
    return psycopg.connect(url)


def run_script(url, script):
    with connect(url) as connection:
        (connection.executescript if url.startswith("sqlite") else connection.execute)(script)


def rows(url, *names):
    with connect(url) as connection:
        return [connection.execute(f"SELECT * FROM {name} ORDER BY 1").fetchall() for name in names]


@contextmanager
def opened(url):
    database = Database(url)
    try:
        yield database
    finally:
        database.engine.dispose()


@pytest.mark.parametrize("since", ["SELECT 1", "UPDATE alembic_version SET version_num = 'ae1027a6acf'"])
def test_a_database_of_the_first_release_opens_whole(url, since):
    run_script(url, (Path(__file__).parent / "stored" / f"format-1.{url.partition(':')[0]}.sql").read_text())
    run_script(url, since)
    names = ["keys", "seatings", "usage", "signing_keys", "retained", "profiles", "alembic_version"]
    before = rows(url, *names)
    assert all(before)
    with opened(url), opened(url) as database:
        keys_for_every_panel = [(*key, None) for key in before[0]]
        undecided = [(*seating, *[None] * 8) for seating in before[1]]
        assert rows(url, *names, "moot_version") == [keys_for_every_panel, undecided, *before[2:], [("3",)]]
        assert rows(url, *(tables.METADATA.tables.keys() - names)) == [[], [], []]
        [[(request_id, key_id, *_)]] = rows(url, "retained")
        response = json.loads(Retention(database).read(key_id, request_id))["response"]
        assert is_valid(response, Signer(Keys(database).signing_seeds()).jwks)

        panels = Panels(database)
        split = [{"agent_id": name, "output": output} for name, output in {"ace": 1, "bo": 2, "cy": 2}.items()]
        assert (
            compute(ConsensusRequest(answers=split), PanelStates(database).state(key_id, "sums")).result["value"] == "1"
        )
        history = [
            StoredPanel(MaskedPanel.model_validate_json(seating), ReportedOutcome.model_validate_json(outcome))
            for _, seating, outcome in panels.with_outcomes(key_id, [id for _, id in panels.history(key_id, "sums")])
        ]
        assert fit_stored(history, None)[0].report.labelled == 24
        assert [(day.requests, day.labelled, day.escalated) for day in panels.traffic(key_id, "sums")] == [(24, 24, 0)]
        assert len(random_sample([each.report for each in panels.latest(key_id, "sums")])) == 24


@pytest.mark.parametrize("theirs", ["ae1027a6acf", "1"])
def test_another_applications_version_is_neither_read_nor_changed(url, theirs):
    run_script(url, f"{THEIR_TABLE} INSERT INTO alembic_version VALUES ('{theirs}')")
    with opened(url) as database:
        assert Keys(database).find(Keys(database).create())
    assert rows(url, "alembic_version") == [[(theirs,)]]


def test_another_applications_table_of_the_same_name_is_named_and_left_alone(url):
    run_script(url, "CREATE TABLE profiles (nickname TEXT); INSERT INTO profiles VALUES ('bo')")
    with pytest.raises(MootError, match=r"profiles.* already exists"):
        Database(url)
    assert rows(url, "profiles") == [[("bo",)]]
    run_script(url, "DROP TABLE profiles")
    with opened(url) as database:  # The failed start left nothing half made.
        assert Keys(database).listed() == []


def test_a_newer_format_is_refused(url):
    with opened(url):
        run_script(url, "UPDATE moot_version SET version_num = '99'")
    with pytest.raises(MootError, match="newer moot"):
        Database(url)
