import json
import os
import signal
import subprocess
import sys

import pytest

from moot.cli import main

MOOT = [sys.executable, "-m", "moot"]
AGREED = {"id": "agreed", "answers": [{"output": "4", "model": name} for name in ("alder", "birch", "cedar")]}
TIED = {"id": "tied", "task": "How many?", "answers": ["40", "400"]}
BAD = {"id": "bad", "answers": [{"output": "4", "weight": -1}]}


def lines(*panels):
    return "".join(json.dumps(panel) + "\n" for panel in panels)


def results(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.fixture
def score(tmp_path, capsys, monkeypatch):
    """Run `moot score` on some panels, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "80")

    def run(panels, *flags):
        (tmp_path / "panels.jsonl").write_text(lines(*panels))
        return (main(["score", "panels.jsonl", *flags]), *capsys.readouterr())

    return run


def test_json_is_one_line_an_item_in_order(score):
    status, out, err = score([TIED, BAD, AGREED], "--json")
    tied, bad, agreed = results(out)
    assert (status, err) == (1, "")
    assert (tied["id"], tied["status"], agreed["id"], agreed["value"]) == ("tied", "tie", "agreed", "4")
    assert list(bad) == ["id", "error"]
    assert bad["error"].startswith("line 2: answers[0].weight: ")


@pytest.mark.parametrize(
    ("panels", "flags", "status"),
    [
        ([TIED], [], 0),
        ([AGREED], ["--fail-on-risk", "high"], 0),
        ([AGREED], ["--fail-on-risk", "low"], 3),
        ([TIED, AGREED], ["--fail-on-risk", "medium"], 3),
        ([BAD, TIED, BAD], ["--fail-on-risk", "high"], 3),
        ([BAD, AGREED], ["--fail-on-risk", "high"], 1),
        ([TIED], ["--quorum", "3"], 1),
    ],
)
def test_exit_status(score, panels, flags, status):
    assert score(panels, *flags)[0] == status


@pytest.mark.parametrize(
    "flags",
    [
        "--bogus",
        "--match=vibes",
        "--quorum=0",
        "--quorum=many",
        "--options=alone",
        "--encoding=klingon",
        "--reader=absent:read",
        "--matcher=json",
        "second.jsonl",
    ],
)
def test_bad_usage_is_status_2_on_standard_error(score, flags):
    status, out, err = score([AGREED], "--json", flags)
    assert (status, out, err[:6]) == (2, "", "moot: ")


def test_an_empty_or_missing_file_is_status_2(score, capsys):
    assert score([]) == (2, "", "moot: the input is empty\n")
    assert main(["score", "absent.json"]) == 2
    assert "cannot read absent.json" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [["--options", "ship,hold"], ["--options", "ship", "--options", "hold"]])
def test_options(score, flags):
    _, out, _ = score([{"answers": ["Ship it.", "ship", "Bananas"]}], "--json", *flags)
    assert [ballot["status"] for ballot in results(out)[0]["ballots"]] == ["voted", "voted", "unreadable"]


def test_a_users_function_may_print_or_fail(score, tmp_path):
    (tmp_path / "noisy.py").write_text("print('loading')\ndef same(a, b):\n    print(a)\n    return 1 / int(a) > 0\n")
    _, out, err = score([{"answers": ["0", "0.5"]}, TIED], "--json", "--matcher", "noisy:same")
    failed, joined = results(out)
    assert failed["error"].startswith("line 1: ")
    assert joined["clusters"][0]["size"] == 2
    assert "loading" in err


def test_a_missing_model_fails_only_the_panel_that_needs_it(score, tmp_path):
    replies = ["The outage was caused by an expired certificate.", "A lapsed TLS credential took the site down."]
    (tmp_path / "empty").mkdir()
    panels = [{"task": "Explain the outage.", "answers": replies}, AGREED]
    status, out, _ = score(panels, "--json", "--entailment-model", "empty")
    assert status == 1
    assert ["error" in result for result in results(out)] == [True, False]


def test_a_few_panels_are_drawn(score):
    answers = [{"agent_id": name, "output": output, "model": "alder"} for name, output in [("a", "4"), ("b", "4")]]
    _, out, _ = score([{"task": "How many?", "answers": [*answers, {"agent_id": "mute", "output": ""}]}])
    for shown in ("How many?", "█", "2 agents", "model", "no vote", "mute", "risk", "confidence"):
        assert shown in out
    assert max(map(len, out.splitlines())) == 80


def test_many_panels_are_summarised_unless_details_are_asked_for(score):
    panels = [AGREED] * 10 + [TIED, BAD]
    _, out, err = score(panels)
    assert "11 panels scored, 1 failed" in out
    assert "tied" in out
    assert "How many?" not in out
    assert "bad: line 12: answers[0].weight" in err
    assert "How many?" in score(panels, "--details")[1]


@pytest.mark.parametrize("copies", [1, 11])
def test_users_text_stays_text(score, copies):
    odd = "[/red]:x:\x1b[2J\x9b\u202e"
    panel = {"id": odd, "task": odd, "answers": [{"agent_id": odd, "output": odd}, "5"]}
    _, out, err = score([panel] * copies + [BAD | {"id": odd}], "--match", "exact")
    assert "[/red]" in out
    assert "[/red]:x:\\x1b[2J" in err
    assert not set("\x1b\x9b\u202e") & set(out + err)


def test_the_demo_shows_what_it_claims(capsys):
    assert main(["demo", "--json"]) == 0
    joined, outvoted, calls, review, settled = results(capsys.readouterr().out)
    assert (settled["overruled"], settled["answer"]) == (True, "36 months")
    assert [cluster["size"] for cluster in joined["clusters"]] == [4]
    assert [cluster["size"] for cluster in calls["clusters"]] == [2, 1]
    assert [cluster["size"] for cluster in outvoted["clusters"]] == [2, 3]
    assert [point["standing"] for point in review["points"]] == ["agreed", "lone", "lone"]
    assert joined["decision"] == "accept"
    assert main(["demo"]) == 0
    assert "invented" in capsys.readouterr().out


@pytest.mark.parametrize("flags", [[], ["-"], ["--json"]])
def test_standard_input_under_an_ascii_locale(flags):
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*MOOT, "score", *flags], input='["東京"]'.encode(), capture_output=True, env=ascii_locale)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "\\u6771" in done.stdout.decode("ascii")


def start(*flags):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [*MOOT, "score", *flags], text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    )


def test_results_stream_and_an_interrupt_is_quiet():
    with start("--json") as process:
        print(json.dumps(AGREED), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == "agreed"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "")


@pytest.mark.parametrize("flag", ["--json", "--details"])
def test_a_closed_pipe_is_quiet(flag):
    with start(flag) as process:
        process.stdout.close()
        process.stdin.write(lines(AGREED))
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (141, "")


@pytest.mark.parametrize(
    ("flags", "shown", "unwanted"),
    [
        (["--help"], "score", "pydantic"),
        (["score", "--help"], "--fail-on-risk", "pydantic"),
        (["--version"], "moot ", "pydantic"),
        (["score", "--json"], "agreed", "rich"),
    ],
)
def test_start_up_skips_what_it_does_not_need(flags, shown, unwanted):
    script = f"import sys; from moot.cli import main; main({flags}); sys.exit({unwanted!r} in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], input=lines(AGREED), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert shown in done.stdout


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize(
    ("command", "good", "bad"),
    [
        ("judge", {"agent_output": "2 + 2 = 4"}, {"agent_output": "[red]2 + 2 = 5"}),
        ("settle", AGREED, TIED | {"evidence": "[red]The sky is blue."}),
    ],
)
def test_judge_and_settle_gate_only_when_asked(command, good, bad, flags, tmp_path, capsys):
    def run(items, *more):
        (tmp_path / "items.jsonl").write_text(lines(*items))
        return main([command, str(tmp_path / "items.jsonl"), *flags, *more])

    assert (run([good], "--gate"), run([good, bad], "--gate"), run([good, bad] * 6), run([{}, good])) == (0, 3, 0, 1)
    assert "line 1" in "".join(capsys.readouterr())
