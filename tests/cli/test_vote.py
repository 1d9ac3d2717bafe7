import json
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Event, Lock

import pytest
from stand_in import Reply, StandIn

import moot
from moot.cli import main
from moot.errors import UsageError
from moot.files.panel_file import read_panel_file
from moot.files.tasks import read_tasks

MOOT = [sys.executable, "-m", "moot"]
BATCH = ("panel.toml", "--tasks", "tasks.jsonl", "-o", "out.jsonl", "--json")
SEAT = '[[seat]]\nmodel = "m"\n'


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture
def vote(capsys):
    return lambda *arguments: (main(["vote", *arguments]), *capsys.readouterr())


def write_panel(server, top="", models="abc", seat=""):
    seats = "".join(f'[[seat]]\nmodel = "{model}"\nbase_url = "{server.url}"\n{seat}\n' for model in models)
    Path("panel.toml").write_text(f'match = "rules"\n{top}\n{seats}', encoding="utf-8-sig")


def write_tasks(count):
    tasks = [{"id": n, "task": f"Say {n}", "expected": n} for n in range(count)]
    Path("tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))


def number_in(request):
    return int(request.user.partition("Say ")[2].split()[0])


def echo(request):
    return f"Final answer: {number_in(request)}"


def rows(text=None):
    return [json.loads(line) for line in (Path("out.jsonl").read_text() if text is None else text).splitlines()]


def ids(text=None):
    return [row["id"] for row in rows(text)]


def test_one_task_shows_its_usage_and_notes(vote):
    def reply(request):
        return Reply("temperature is not supported", status=400) if "temperature" in request.body else "4"

    Path("context.txt").write_text("Count in tens.")
    with StandIn(reply) as server:
        write_panel(server, seat="settings = { temperature = 0.5 }")
        status, out, _ = vote("panel.toml", "2 + 2?", "--context", "context.txt")
    assert status == 0
    assert "6 calls" in out and "33 tokens in, 21 out; cost unknown" in out and "without temperature" in out
    assert all("Count in tens." in request.user for request in server.requests)


def test_flags_win_over_the_file_and_set_the_status(vote):
    with StandIn("Final answer: reject") as server:
        write_panel(server, 'options = ["approve", "reject"]\nrequire = "approve"\nmax_risk = "high"')
        assert vote("panel.toml", "Ship?")[0] == 3
        assert vote("panel.toml", "Ship?", "--require", "reject")[0] == 0


def test_replies_are_held_to_a_schema(vote):
    Path("schema.json").write_text('{"type": "object", "required": ["n"]}')
    with StandIn(lambda request: {"m" if request.model == "c" else "n": 1}) as server:
        write_panel(server)
        result = json.loads(vote("panel.toml", "n?", "--schema", "schema.json", "--json")[1])
    assert [ballot["status"] for ballot in result["ballots"]] == ["voted", "voted", "unreadable"]


def test_hung_seats_give_status_1_and_do_not_hold_up_the_exit():
    Path("hung.py").write_text(
        "import asyncio, time\n"
        "def blocks(prompt): print('noise'); time.sleep(600)\n"
        "async def awaits(prompt): await asyncio.to_thread(time.sleep, 600)\n"
    )
    Path("panel.toml").write_text('timeout = 0.3\nseat = [{function = "hung:blocks"}, {function = "hung:awaits"}]')
    done = subprocess.run([*MOOT, "vote", "panel.toml", "Well?", "--json"], capture_output=True, timeout=120)
    assert done.returncode == 1
    assert [ballot["status"] for ballot in json.loads(done.stdout)["ballots"]] == ["timed_out"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("quorom = 2\n" + SEAT, "did you mean 'quorum'"),
        (SEAT + "quorum = 2", "[[seat]] 1: 'quorum' is not a known field; it belongs at the top"),
        (SEAT + SEAT + "weight = -1", "[[seat]] 2: weight: "),
        (SEAT + 'api_key = "sk-SECRET"', "holds no keys"),
        (SEAT + 'api_key_env = "sk-SECRET"', "looks like a key"),
        (SEAT + 'api_key_env = "SECRET0123456789ABCDEFGH"', "looks like a key"),
        (SEAT + "api_key_env = sk-SECRET", "line 3"),
        ('[seat]\nmodel = "m"', "double brackets"),
        ('stop_early = "no"\n' + SEAT, "stop_early: "),
        (SEAT + "[budget]\ncalls = 0", "budget: calls"),
        ('[[seat]]\nfunction = "absent:f"', "cannot load absent:f"),
    ],
)
def test_a_bad_panel_file_is_refused_with_its_place_and_no_key(text, cause):
    Path("panel.toml").write_text(text + "\n")
    with pytest.raises(UsageError, match=r"^panel\.toml: ") as refusal:
        read_panel_file("panel.toml")
    assert cause in str(refusal.value) and "SECRET" not in str(refusal.value)


def test_a_profile_is_relative_to_the_panel_file(tmp_path):
    Path("team").mkdir()
    Path("team/panel.toml").write_text('profile = "p.json"\n' + SEAT)
    assert read_panel_file("team/panel.toml")["profile"] == tmp_path / "team/p.json"


def test_init_writes_a_file_that_loads_and_never_overwrites():
    assert main(["init"]) == 0
    assert len(moot.Panel.load("panel.toml").seats) == 3
    Path("panel.toml").write_text("mine")
    assert (main(["init"]), Path("panel.toml").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    "text",
    [
        "Which is a noun: run, task, or fast?\n\nWhy?\n",
        '"Which is a noun: run, task, or fast?"\n"Why?"',
        '["Which is a noun: run, task, or fast?", {"question": "Why?"}]',
        'Task\n"Which is a noun: run, task, or fast?"\nWhy?',
        "My tasks\nnotes;Question;Expected\nx;Which is a noun: run, task, or fast?;N/A\n;Why?;",
    ],
)
def test_tasks_read_alike_in_every_layout(text):
    Path("tasks").write_text(text)
    assert [item.data for item in read_tasks("tasks")] == [
        {"task": "Which is a noun: run, task, or fast?"},
        {"task": "Why?"},
    ]


def test_a_table_with_no_task_column_is_not_taken_for_text():
    Path("tasks").write_text("id,input,expected\n1,Why?,So")
    with pytest.raises(UsageError, match="no column named task"):
        list(read_tasks("tasks"))


def test_many_tasks_are_bounded_and_come_out_in_order(vote):
    waiting, crowds, turn, last_asked = set(), [], Lock(), Event()

    def reply(request):
        with turn:
            waiting.add(n := number_in(request))
            crowds.append(len(waiting))
        if n == 0:
            assert last_asked.wait(60)
        if n == 5:
            last_asked.set()
        with turn:
            waiting.remove(n)
        return echo(request)

    write_tasks(6)
    with Path("tasks.jsonl").open("a") as tasks:
        tasks.write('{"id": "bad", "task": "Say 7", "options": ["one"]}\n')
    with StandIn(reply) as server:
        write_panel(server, models="a")
        status, out, _ = vote(*BATCH, "--concurrency", "2")
    assert (status, ids(out), ids(), max(crowds)) == (1, [*range(6), "bad"], [*range(6)], 2)
    assert list(rows(out)[-1]) == ["id", "error"]


def test_a_killed_run_goes_on_without_paying_twice(vote):
    stuck, killed = Event(), Event()

    def reply(request):
        if number_in(request) in (1, 5) and not killed.is_set():
            if number_in(request) == 5:
                stuck.set()
            return Reply(delay=600)
        return echo(request)

    write_tasks(8)
    with StandIn(reply) as server:
        write_panel(server, models="a")
        with subprocess.Popen([*MOOT, "vote", *BATCH, "--concurrency", "2"], stdout=subprocess.DEVNULL) as first:
            try:
                assert stuck.wait(120)
                status, _, err = vote(*BATCH)
            finally:
                first.kill()
        assert status == 2 and "in use by another" in err
        killed.set()
        assert ids() == [0, 2, 3, 4]
        Path("out.jsonl").write_bytes(Path("out.jsonl").read_bytes()[:-40])
        paid = len(server.requests)
        status, out, _ = vote(*BATCH)
    assert sorted(map(number_in, server.requests[paid:])) == [1, 4, 5, 6, 7]
    assert (status, ids(out), ids()) == (0, [*range(8)], [*range(8)])


def test_a_task_that_reached_no_seat_is_asked_again(vote):
    write_tasks(2)
    with StandIn(Reply(status=401), echo) as server:
        write_panel(server, models="a")
        status, out, _ = vote(*BATCH, "--concurrency", "1")
        assert (status, ids()) == (1, [1]) and "no seat could be reached" in rows(out)[0]["error"]
        assert (vote(*BATCH)[0], ids(), len(server.requests)) == (0, [0, 1], 3)


def test_a_spent_budget_stops_the_run_and_wastes_no_call(vote):
    write_tasks(5)
    with StandIn(echo) as server:
        write_panel(server, "budget = { calls = 8 }")
        status, out, err = vote(*BATCH)
        assert (status, ids(), ids(out), len(server.requests)) == (1, [0, 1], [*range(5)], 6)
        assert "3 of 5 tasks are unfinished: for 3, the budget is spent" in err
        # This covers what one task sets aside, and not what two do.
        write_panel(server, "budget = { tokens = 9000 }")
        assert (vote(*BATCH)[0], ids(), len(server.requests)) == (0, [*range(5)], 15)


def test_a_task_cut_short_is_not_finished_and_keeps_its_replies(vote):
    write_tasks(2)
    with StandIn(echo) as server:
        write_panel(server, "budget = { tokens = 3000 }")
        status, out, _ = vote(*BATCH)
        assert (status, len(server.requests)) == (1, 1) and "cut short" in rows(out)[0]["error"]
        write_panel(server)
        assert (vote(*BATCH)[0], ids(), len(server.requests)) == (0, [0, 1], 6)


def failing(down, tasks=range(99)):
    """A script under which the models in `down` fail on these tasks."""
    return lambda request: Reply(status=401) if request.model in down and number_in(request) in tasks else echo(request)


def asked(server, since):
    return sorted((number_in(request), request.model) for request in server.requests[since:])


def test_after_an_outage_just_the_failed_seats_are_asked_again(vote):
    write_tasks(4)
    down = {"b", "c"}
    with StandIn(failing(down, tasks=(0, 2))) as server:
        write_panel(server)
        for calls in (12, 16):
            status, out, err = vote(*BATCH)
            assert (status, ids(out), ids(), len(server.requests)) == (1, [*range(4)], [*range(4)], calls)
            assert ["error" in row for row in rows(out)] == [True, False, True, False]
            assert "2 of 4 tasks are unfinished: for 2, seats failed, so the quorum was missed" in err
            assert "HTTP 401" in err and "2 of 4 tasks finished" in err
        down.clear()
        status, out, err = vote(*BATCH)
        assert asked(server, 16) == [(0, "b"), (0, "c"), (2, "b"), (2, "c")]
        assert (status, ids(out), ids(), "unfinished" in err) == (0, [*range(4)], [*range(4)], False)
        assert [(row["clusters"][0]["size"], row["usage"]["calls"]) for row in rows(out)] == [(3, 7), (3, 3)] * 2
        assert (vote(*BATCH)[:2], len(server.requests)) == ((0, out), 20)


def test_a_kill_after_a_second_try_leaves_each_task_once_in_the_end(vote):
    write_tasks(1)
    down = {"b", "c"}
    with StandIn(failing(down)) as server:
        write_panel(server)
        vote(*BATCH)
        first_try = Path("out.jsonl").read_text()
        down.clear()
        vote(*BATCH)
        second_try = Path("out.jsonl").read_text()
        Path("out.jsonl").write_text(first_try + second_try)
        assert (vote(*BATCH)[0], Path("out.jsonl").read_text(), len(server.requests)) == (0, second_try, 5)


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        (["4", "4", Reply(status=401)], "decided"),
        (["4", "I don't know.", "I don't know."], "no_quorum"),
        ([Reply(status=401), "I don't know.", "I don't know."], "no_quorum"),
    ],
)
def test_a_task_whose_quorum_does_not_hang_on_failed_seats_is_finished(vote, replies, status):
    write_tasks(1)
    with StandIn(lambda request: replies["abc".index(request.model)]) as server:
        write_panel(server)
        assert (vote(*BATCH)[0], vote(*BATCH)[0], len(server.requests)) == (0, 0, 3)
    assert rows()[0]["moot"]["result"]["status"] == status


@pytest.mark.parametrize(("reply", "status"), [("approve", 1), ("block", 3)])
def test_an_unfinished_task_fails_its_gate_only_by_a_veto(vote, reply, status):
    write_tasks(1)
    with StandIn(lambda request: reply if request.model == "a" else Reply(status=401)) as server:
        write_panel(server, 'require = "approve"\nveto = "block"')
        assert vote(*BATCH)[0] == status


def test_one_task_that_failed_seats_left_short_gives_status_1(vote):
    with StandIn(failing("bc")) as server:
        write_panel(server)
        status, _, err = vote("panel.toml", "Say 4")
    assert status == 1 and "the quorum was missed" in err


def test_the_library_goes_on_from_the_commands_file(vote):
    write_tasks(2)
    with StandIn(failing(down := {"b", "c"})) as server:
        write_panel(server, "weights = { a = 2 }")
        assert vote(*BATCH)[0] == 1
        down.clear()
        results = moot.Panel.load("panel.toml").vote_many("tasks.jsonl", out="out.jsonl")
        assert ([result.value for result in results], vote(*BATCH)[0], len(server.requests)) == (["0", "1"], 0, 10)


def test_an_edited_helper_is_refused_and_the_file_left_alone(vote):
    source = "def pick(task): return task[4:]\ndef say(prompt): return pick(prompt.task)\n"
    Path("edited.py").write_text(source)
    Path("panel.toml").write_text('[[seat]]\nfunction = "edited:say"')
    write_tasks(2)
    assert vote(*BATCH)[0] == 0
    stored = rows()
    Path("edited.py").write_text(source.replace("task[4:]", "'7'"))
    done = subprocess.run([*MOOT, "vote", *BATCH], capture_output=True, text=True)
    assert (done.returncode, rows()) == (2, stored) and "the code of seat say changed" in done.stderr


def test_a_format_1_file_goes_on_after_an_outage(vote):
    shutil.copy(Path(__file__).with_name("format-1-outage.jsonl"), "out.jsonl")
    finished = rows()[1]
    Path("recovered.py").write_text("def ann(prompt): return 'asked again'\ndef bo(prompt): return prompt.task[4:]")
    Path("panel.toml").write_text('match = "rules"\nseat = [{function = "recovered:ann"}, {function = "recovered:bo"}]')
    write_tasks(2)
    status, out, _ = vote(*BATCH)
    assert (status, ids(), rows()[1]) == (0, [0, 1], finished)
    assert [ballot["value"] for ballot in rows(out)[0]["ballots"]] == ["0", "0"]


def test_an_out_that_is_not_this_runs_is_refused_and_left_alone(vote):
    def refusal():
        before = Path("out.jsonl").read_bytes()
        status, _, err = vote(*BATCH)
        assert (status, Path("out.jsonl").read_bytes()) == (2, before)
        return err

    write_tasks(2)
    with StandIn(echo) as server:
        write_panel(server)
        for text in ("my notes", '{"answers": ["4"]}\n'):
            Path("out.jsonl").write_text(text)
            assert "not written by moot vote" in refusal()
        Path("out.jsonl").unlink()
        vote(*BATCH)
        write_tasks(1)
        assert "match none of these tasks" in refusal()
        write_panel(server, models="ab")
        assert "other seats or settings" in refusal()
    assert len(server.requests) == 6


def test_score_fit_and_audit_read_out_with_its_concerns(vote, capsys):
    def reply(request):
        if (request.model, number_in(request)) == ("c", 0):
            return Reply(status=401)
        return f"Concerns: too costly; risk {request.model}\n{echo(request)}"

    write_tasks(12)
    with StandIn(reply) as server:
        write_panel(server)
        voted = rows(vote(*BATCH, "--concerns")[1])
    assert main(["score", "out.jsonl", "--json", "--match", "rules"]) == 0
    assert rows(capsys.readouterr().out) == [result | {"usage": None} for result in voted]
    assert main(["fit", "out.jsonl", "-o", "profile.json", "--match", "rules"]) == 0
    concerns = moot.audit("out.jsonl", match="rules").concerns
    [found] = concerns.per_condition.values()
    assert (found.choice_agreement, found.mean_union_size, len(concerns.per_task)) == (1, 4, 11)
    assert found.concern_overlap == pytest.approx(1 / 3)
    assert main(["audit", "out.jsonl", "--match", "rules"]) == 0
    assert "too costly" in capsys.readouterr().out


def test_a_format_1_file_opens_whole(vote):
    shutil.copy(Path(__file__).with_name("format-1.jsonl"), "out.jsonl")
    stored = rows()
    Path("invented.py").write_text("def say(prompt): return prompt.task[4:]")
    Path("panel.toml").write_text('[[seat]]\nfunction = "invented:say"\nsamples = 2')
    write_tasks(2)
    status, out, err = vote(*BATCH)
    assert (status, rows()) == (0, stored) and "2 of 2 tasks are already" in err
    for result, row in zip(rows(out), stored, strict=True):
        kept = row["moot"]["result"]
        lists = ("ballots", "clusters")
        assert result.items() >= (kept | {name: result[name] for name in lists}).items()
        for name in lists:
            assert all(new.items() >= old.items() for new, old in zip(result[name], kept[name], strict=True))
    assert main(["score", "out.jsonl"]) == 0
