"""Points in the terminal, and `--format` and `--html`. Every review here is invented."""

import io
import json
import re
import sys
from pathlib import Path

import pytest
from panels import named
from stand_in import StandIn

from moot.cli import main

LIMIT = "- High: `db.py:7` has no limit."
SCORE = ("score", "panels.jsonl", "--match", "rules", "--stop-on", "high")
FINDING = {"file": "db.py", "line": 7, "severity": "high", "description": "The token is written to the log."}


@pytest.fixture
def moot(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    write(named(ann=LIMIT, bo=f"{LIMIT}\n- Nit: The docs omit the flag.", cy=""))
    return lambda *arguments: (main(arguments), *capsys.readouterr())


@pytest.fixture
def server(moot):
    with StandIn({"reasoning": "I read it.", "findings": [FINDING], "not_checked": [], "answer": "block"}) as running:
        gate = 'match = "rules"\nrequire = "approve"\nveto = ["block"]\nstop_on = "high"\n'
        Path("panel.toml").write_text(f'{gate}[[seat]]\nmodel = "m"\nbase_url = "{running.url}"\n')
        yield running


def write(answers, *more):
    Path("panels.jsonl").write_text("\n".join(map(json.dumps, [{"task": "Review it.", "answers": answers}, *more])))


def test_the_terminal_has_a_table_of_points_by_agents(moot):
    status, out, _ = moot(*SCORE)
    assert status == 3
    assert re.search(r"ann +bo +cy +Finding.*\n.*agreed +✓ +✓ +\? .*no limit.*\n.*lone +· +✓ +\? .*omit the flag", out)


def test_long_names_are_numbered_and_stay_text(moot):
    write(named(**{"[red]a\x1b[2J" + "a" * 20: LIMIT, "b" * 30: LIMIT}))
    _, out, _ = moot(*SCORE)
    assert re.search(r"Standing 1 2 Finding", out) and r"1: [red]a\x1b[2J" in out


def test_many_agents_are_counted(moot):
    write([LIMIT] * 12)
    assert re.search(r"For +Against.*\n.*agreed +12 +0", moot(*SCORE)[1])


def test_settle_draws_the_points(moot):
    panel = {"answers": [LIMIT] * 2, "checks": [{"type": "json_schema", "schema": {}}]}
    Path("panels.jsonl").write_text(json.dumps(panel))
    assert re.search(r"agreed +✓ +✓", moot("settle", "panels.jsonl", "--match", "rules", "--kind", "findings")[1])


@pytest.mark.parametrize("flags", [("--format", "markdown"), ("--format", "sarif"), ("--json",), ()])
def test_each_output_keeps_the_exit_status_and_goes_with_a_page(moot, flags):
    status, out, _ = moot(*SCORE, *flags, "--html", "out.html")
    assert status == 3 and "has no limit" in out
    assert Path("out.html").read_text(encoding="utf-8").count('<mark class="agreed">') == 2


def test_a_bad_panel_shows_in_the_comment(moot):
    write(["No findings."], {"id": "q2", "answers": []})
    status, out, err = moot(*SCORE, "--format", "markdown", "--html", "out.html")
    assert status == 1 and "### Panel `q2`: The panel could not be scored" in out and "has 0 answers" in err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--format", "sarif", "--json"), "give one"),
        (("--html", "panel.toml"), "is the input"),
        (("--html", "nowhere/out.html"), "folder does not exist"),
        (("--html", "out.csv"), "would not hold"),
        (("--html=-",), "--html takes a file"),
    ],
)
def test_a_bad_output_is_refused_before_any_call(moot, server, flags, cause):
    status, _, err = moot("vote", "panel.toml", "Review it.", *flags)
    assert (status, cause in err, server.requests) == (2, True, [])


def test_a_page_is_not_written_over_the_results(moot):
    status, _, err = moot(*SCORE, "-o", "out.jsonl", "--html", "out.jsonl")
    assert status == 2 and "already in use" in err


def test_a_diff_goes_from_standard_input_to_a_log(moot, server, monkeypatch):
    diff = "diff --git a/db.py b/db.py\n" + "+log(\"$TOKEN\", `x`, 'é')\n" * 8_000
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(diff.encode())))
    status, out, _ = moot("vote", "panel.toml", "Review it.", "--context", "-", "--format", "sarif")
    assert json.dumps(diff, ensure_ascii=False) in server.requests[0].user
    assert status == 3 and json.loads(out)["runs"][0]["results"]


def test_the_page_of_many_tasks_has_the_replies_of_an_earlier_run(moot, server):
    Path("tasks.txt").write_text("Review one.\nReview two.\n")
    command = ("vote", "panel.toml", "--tasks", "tasks.txt", "-o", "votes.jsonl")
    moot(*command)
    status, out, _ = moot(*command, "--format", "markdown", "--html", "out.html")
    assert (status, len(server.requests)) == (3, 2)
    assert out.startswith("## moot: 2 panels, 2 did not pass the gate")
    assert Path("out.html").read_text(encoding="utf-8").count(f">{FINDING['description']}</mark>") == 2
