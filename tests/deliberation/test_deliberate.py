"""Scripted agents discuss an invented question."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import moot

QUESTION = "Which database should billing use?"
SIGNAL = "[CONSENSUS] Billing should use Postgres.\n\nConfidence: high"
DISSENT = "[DISSENT] The migration would take invoices offline."


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))


def agent(blind="Postgres", signal=SIGNAL, early="The ledger needs row locks.", log=None):
    def reply(prompt):
        if log is not None:
            log.append(prompt)
        return blind if prompt.phase == "blind" else early if prompt.frame < 5 else signal

    return reply


def seats(count=6, **script):
    return {f"seat-{n}": agent(**script) for n in range(count)}


def test_real_convergence_and_its_transcript():
    result = moot.deliberate([moot.Seat(id=name, model=name, function=f) for name, f in seats().items()], QUESTION)
    assert (result.stopped, len(result.frames), result.false_consensus_risk) == ("resolved", 5, "low")
    assert (result.turns[-1].agent, result.turns[-1].reviews) == ("seat-5", result.synthesis)
    assert result.usage.calls == 6 * 6 + 2
    assert moot.converge(result.transcript) == result.convergence
    assert moot.deliberate(seats(signal="No view."), QUESTION, frames=5).stopped == "frames"


def test_premature_agreement_does_not_count():
    result = moot.deliberate(seats(early=SIGNAL), QUESTION, frames=4)
    assert (result.resolved, result.stopped, result.convergence.signal_count) == (False, "frames", 0)
    assert {signal.reason for signal in result.convergence.signals} == {"signals count from frame 5"}


def test_a_standing_objection_blocks_until_it_is_answered():
    ignored = moot.deliberate(seats(5) | {"wary": agent(signal=DISSENT)}, QUESTION, frames=7)
    assert (ignored.resolved, ignored.minority_report[0].answered) == (False, False)

    def answers(prompt):
        cited = "".join(
            f"{each['post']}: replication keeps invoices online during the migration.\n\n"
            for each in (prompt.context or {}).get("open_objections", [])
        )
        return cited + agent()(prompt)

    met = moot.deliberate(seats(4) | {"fixer": answers, "wary": agent(signal=DISSENT)}, QUESTION)
    assert (met.resolved, len(met.frames), met.false_consensus_risk) == (True, 6, "medium")
    assert [(each.agent, each.answered) for each in met.minority_report] == [("wary", True)]


def test_it_does_not_resolve_while_the_contrarian_is_silent():
    def fails(prompt):
        raise OSError("down")

    result = moot.deliberate(seats(5) | {"down": fails}, QUESTION, frames=6)
    assert result.convergence.missing == ("The contrarian has not had its say on the leading position.",)
    assert [frame.posts for frame in result.frames] == [5] * 6
    assert moot.deliberate(seats(5) | {"down": fails}, QUESTION, contrarian=False).resolved


@pytest.mark.parametrize(
    ("because", "risk"), [("", "high"), ("everyone else agrees", "high"), ("the ledger needs row locks", "medium")]
)
def test_moving_with_the_crowd_is_a_risk(because, risk):
    signal = SIGNAL + f"\nChanged because: {because}" * bool(because)
    result = moot.deliberate(seats(6) | seats(4, blind="MySQL", signal=signal), QUESTION)
    assert (result.resolved, result.false_consensus_risk) == (True, risk)
    assert [move.moved for move in result.moves] == [True] * 4 + [False] * 2


def test_a_reversal_that_names_the_blind_answer_was_not_held_blind():
    reverses = agent(signal="[CONSENSUS] Replace Postgres with MySQL for billing.\nConfidence: high")
    result = moot.deliberate([moot.Seat(id=f"s{n}", model=f"m{n}", function=reverses) for n in range(6)], QUESTION)
    assert (result.resolved, result.false_consensus_risk) == (True, "high")


def test_a_challenge_with_no_tag_is_an_objection():
    def contrarian(prompt):
        return "The migration would take invoices offline." if prompt.phase == "challenge" else agent()(prompt)

    result = moot.deliberate(seats(5) | {"contrarian": contrarian}, QUESTION, frames=5)
    assert (result.resolved, result.minority_report[0].answered) == (False, False)


def test_a_run_goes_on_after_an_outage(tmp_path):
    def reply(prompt):
        if down and prompt.frame >= 2:
            raise OSError("down")
        return agent()(prompt)

    results, panel = [], dict.fromkeys("abcdef", reply)
    for down in (True, False):  # noqa: B007
        results.append(moot.deliberate(panel, QUESTION, transcript=tmp_path / "run.jsonl"))
    assert [(result.stopped, result.usage.calls) for result in results] == [("no_replies", 18), ("resolved", 44)]
    assert moot.converge(tmp_path / "run.jsonl") == results[1].convergence


def test_copies_of_one_model_are_a_high_risk():
    panel = moot.Panel([moot.Seat(id=f"s{n}", function=agent(), model="one", sources=["wiki"]) for n in range(6)])
    assert moot.deliberate(panel, QUESTION).false_consensus_risk == "high"


def test_agents_read_different_channels_with_no_authors_within_a_budget():
    logs = [[] for _ in range(6)]
    long_post = "*— **seat-1***\n\nAs seat-2 said, " + "locks matter. " * 300
    panel = {f"seat-{n}": agent(early=long_post, log=log) for n, log in enumerate(logs)}
    moot.deliberate(panel, QUESTION, frames=3, context_chars=3000)
    read = [{each["post"] for each in log[2].context["posts"]} for log in logs]
    assert read[0] and read[1] and not read[0] & read[1]
    assert all("seat-" not in prompt and len(prompt) < 3600 for log in logs for prompt in log)


def test_a_budget_ends_it_and_a_larger_one_goes_on(tmp_path):
    path = tmp_path / "run.jsonl"
    short = moot.deliberate(moot.Panel(seats(), budget={"calls": 15}), QUESTION, transcript=path)
    assert (short.stopped, short.usage.calls) == ("budget", 15)
    longer = moot.deliberate(moot.Panel(seats(), budget={"calls": 38}), QUESTION, transcript=path)
    assert (longer.resolved, longer.usage.calls) == (True, 38)
    before = path.read_bytes()
    with pytest.raises(moot.UsageError, match="differs in its question"):
        moot.deliberate(seats(), "Another question?", transcript=path)
    assert path.read_bytes() == before


def test_after_a_kill_the_same_command_resumes(tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, pathlib\n"
        "def reply(prompt):\n"
        "    if prompt.frame == 3 and not os.path.exists('killed'):\n"
        "        pathlib.Path('killed').touch()\n"
        "        os.kill(os.getpid(), 9)\n"
        "    with open('calls', 'a') as calls:\n"
        "        calls.write(str(prompt.frame))\n"
        f"    return 'Postgres' if prompt.frame < 5 else {SIGNAL!r}\n"
    )
    (tmp_path / "panel.toml").write_text('[[seat]]\nfunction = "script:reply"\nsamples = 6\n')
    command = [sys.executable, "-m", "moot", "deliberate", "panel.toml", QUESTION, "--json"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == -9
    [unfinished] = (tmp_path / "home" / "transcripts").glob("*.jsonl")
    with unfinished.open("a") as stream:
        stream.write('{"frame": 3, "num')
    result = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    calls = (tmp_path / "calls").read_text()
    assert (result["resolved"], len(result["turns"]), [calls.count(frame) for frame in "012"]) == (True, 38, [6] * 3)


def test_a_transcript_of_format_1_opens():
    result = moot.converge(Path(__file__).with_name("format-1.jsonl"))
    assert (result.resolved, result.synthesis) == (True, "Billing should use Postgres.")


def test_a_transcript_that_is_cut_off_does_not_resolve(tmp_path):
    whole = Path(__file__).with_name("format-1.jsonl").read_text()
    (path := tmp_path / "run.jsonl").write_text(whole + '{"frame": 6, "number": 13, "answer": {"output": "[DISS')
    assert moot.converge(path).missing_codes == ("missing_posts",)


def test_a_transcript_with_its_keys_in_another_order_opens(tmp_path):
    lines = Path(__file__).with_name("format-1.jsonl").read_text().splitlines()
    (path := tmp_path / "run.jsonl").write_text(
        "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in lines)
    )
    assert moot.converge(path).resolved


def test_users_can_add_archetypes():
    log = []
    own = {"archetypes": {"lawyer": "Ask who is liable."}, "cast": {"seat-1": "lawyer"}}
    result = moot.deliberate(seats(3) | {"seat-1": agent(log=log)}, QUESTION, frames=1, **own)
    assert list(result.cast.values()) == ["philosopher", "lawyer", "contrarian"]
    assert log[1].charter.endswith("Ask who is liable.")
