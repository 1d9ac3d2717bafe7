"""A check of the user's own, as a function and as a command."""

import json
import shlex
import sys

import psutil
import pytest
from panels import by_models, groups

import moot
from moot.cli import main
from moot.server.requests import ConsensusRequest

PROGRAMS = [f"def f(x):\n    return {body}" for body in ("x + x", "2 * x", "x * x")]


def python(source):
    return shlex.join([sys.executable, "-I", "-c", source, "{}"])


def test_a_failing_majority_loses_to_a_passing_minority_and_each_cluster_is_checked_once():
    asked = []
    result = moot.score("Name a prime.", by_models("9", "nine", "9", "7"), verify=lambda n: asked.append(n) or n == "7")
    assert (result.value, result.decision, sorted(asked)) == ("7", "accept", ["7", "9"])


def test_where_all_fail_nothing_is_accepted_or_let_through():
    result = moot.score("Name a prime.", by_models("9", "9", "9"), verify=lambda n: False, require="9", max_risk="high")
    assert (result.decision, result.confidence, result.passed) == ("escalate", 0, False)
    settled = moot.settle("Name a prime.", by_models("9", "9", "9"), evidence=["9 is a prime."], verify=lambda n: False)
    assert (settled.answer, settled.decision) == (None, "escalate")


def test_surviving_a_refutation_is_no_pass():
    result = moot.score("Name a prime.", by_models("9", "9", "8"), verify=lambda n: False if n == "9" else None)
    assert (result.value, result.decision) == ("8", "verify")


def test_a_check_that_crashes_neither_refutes_nor_passes():
    def check(number):
        return 1 / (int(number) - 9) < 0

    unanimous = moot.score("Name a prime.", by_models("9", "9", "9", "9"), verify=check)
    assert (unanimous.value, unanimous.decision, unanimous.reason_codes[0]) == ("9", "verify", "unchecked")
    assert moot.score("Name a prime.", by_models("9", "9", "7"), verify=check).decision != "accept"


def test_a_check_that_passes_conflicting_answers_decides_nothing():
    assert moot.score("What is the total?", by_models("4", "5"), verify=lambda n: True).status == "tie"
    assert moot.score("Write f.", by_models(*PROGRAMS[:2]), verify=lambda code: True).decision == "accept"


def test_scores_rank_and_fingerprints_join():
    assert (
        moot.score("Write f.", by_models(*PROGRAMS, PROGRAMS[0]), verify=lambda code: code.count("2")).value
        == PROGRAMS[1]
    )
    result = moot.score("Write f.", by_models(*PROGRAMS), verify=lambda code: [9 if "x * x" in code else 6])
    assert groups(result) == [[0, 1], [2]]


def test_an_assembled_record_is_checked_as_it_is():
    records = [{"a": 1, "b": 1}, {"a": 1, "b": 2}, {"a": 2, "b": 2}]
    result = moot.score(
        "Extract.", by_models(*records), by_field=True, verify=lambda record: record["a"] == record["b"]
    )
    assert (result.value, result.reason_codes[0]) == ({"a": 1, "b": 2}, "check_failed")


def test_a_command_is_given_a_file_and_no_keys(monkeypatch):
    monkeypatch.setenv("ALDER_API_KEY", "secret")
    source = "import os, runpy, sys; assert sys.argv[1].endswith('.py') and 'ALDER_API_KEY' not in os.environ; "
    result = moot.score(
        "Write f.", by_models(*PROGRAMS), verify=python(source + "assert runpy.run_path(sys.argv[1])['f'](3) == 9")
    )
    assert (result.value, result.decision) == (PROGRAMS[2], "accept")
    assert result.clusters[1].verification == moot.Verification(passed=False, detail="AssertionError")


def test_a_reply_never_reaches_the_command_line(tmp_path):
    reply = f"echo $(touch {tmp_path}/made); touch {tmp_path}/made"
    result = moot.score("Give the command.", by_models(reply), verify="sh -c 'wc -l {}'")
    assert (result.clusters[0].verification.passed, list(tmp_path.iterdir())) == (True, [])


def test_a_commands_last_line_can_score_without_vouching():
    result = moot.score(
        "Write f.",
        by_models(*PROGRAMS),
        verify=python("import sys; print('{\"score\": %d}' % ('2' in open(sys.argv[1]).read()))"),
    )
    assert (result.value, result.decision) == (PROGRAMS[1], "verify")


def test_a_command_out_of_time_gives_no_verdict_and_leaves_no_process():
    result = moot.score(
        "Name a prime.", by_models(*"7777"), verify="sh -c 'sleep 86399 & sleep 86399'", verify_timeout=0.2
    )
    assert (result.decision, result.clusters[0].verification.passed) == ("verify", None)
    left = [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "86399"]]
    assert not psutil.wait_procs(left, timeout=10)[1]


@pytest.mark.parametrize("command", ["no-such-program {}", "cat {} | wc", "echo 'open", ""])
def test_a_command_that_cannot_run_is_an_error(command):
    with pytest.raises(moot.UsageError, match="verify"):
        moot.score("Name a prime.", ["7"], verify=command)


def test_data_cannot_name_a_check(tmp_path, capsys):
    panel = {"task": "Name a prime.", "answers": ["7"], "verify": f"touch {tmp_path}/made"}
    (tmp_path / "panel.json").write_text(json.dumps(panel))
    main(["score", str(tmp_path / "panel.json"), "--json"])
    assert not (tmp_path / "made").exists()
    with pytest.raises(moot.InputError, match="verify"):
        ConsensusRequest.parse(panel)


def test_a_verdict_in_another_form_is_never_taken_for_a_fingerprint():
    assert moot.score("Name a prime.", by_models(*"999"), verify=lambda n: (False, "3 x 3")).decision == "escalate"
    with pytest.raises(moot.InputError, match="give True or False"):
        moot.score("Name a prime.", by_models(*"999"), verify=lambda n: "FAIL")


def test_a_check_given_to_one_vote_is_refused_and_never_ignored():
    with pytest.raises(moot.UsageError, match="verify"):
        moot.Panel({"ann": lambda prompt: "9"}).vote_sync("Name a prime.", verify=lambda n: False)
