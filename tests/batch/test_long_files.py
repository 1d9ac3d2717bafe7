"""Long files: on several cores, killed and resumed, and on a real Dask cluster. The rows are invented."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from moot.batch.cores import other_cores
from moot.cli import main
from moot.errors import MootError

MOOT = [sys.executable, "-m", "moot"]
ROWS = 600
READER = """
import os, time

def read(reply):
    print("noise")
    with open("calls", "a") as calls:
        calls.write(f"{os.getpid()}\\n")
    time.sleep(0.005 * os.path.exists("hold"))  # Keeps chunks small, so that results come out before row 300.
    while reply == "300" and os.path.exists("hold"):
        with open("held", "w") as held:
            held.write(str(os.getpid()))
        time.sleep(0.05)
    return reply
"""
SCORE = [*MOOT, "score", "in.jsonl", "--json", "--reader", "slow:read"]


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """The output of a plain run, in one process. Row 7 is bad, and row 9 fails its gate."""
    monkeypatch.chdir(tmp_path)
    rows = [{"id": n, "answers": [str(n)]} for n in range(ROWS)]
    rows[7]["answers"], rows[9]["require"] = [], "1"
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "slow.py").write_text(READER)
    done = run(*SCORE, "--jobs", "1")
    (tmp_path / "calls").unlink()
    assert ([json.loads(line)["id"] for line in done.stdout.splitlines()], done.returncode) == ([*range(ROWS)], 3)
    return done.stdout


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def holder(folder):
    """The process that is stuck on row 300."""
    for _ in range(3000):
        if (folder / "held").exists() and (pid := (folder / "held").read_text()):
            return psutil.Process(int(pid))
        time.sleep(0.02)
    raise TimeoutError


def test_several_processes_give_the_same_output(expected, tmp_path):
    done = run(*SCORE, "--jobs", "3")
    assert (done.stdout, done.returncode) == (expected, 3)
    assert len(set((tmp_path / "calls").read_text().split())) > 1


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_killed_run_goes_on_with_no_row_lost_or_doubled(expected, tmp_path, jobs):
    command, out = [*SCORE, "-o", "out.jsonl", "--jobs", jobs], tmp_path / "out.jsonl"
    out.write_text("an earlier run")
    (tmp_path / "hold").touch()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        seen = [first.stdout.readline() for _ in range(20 if jobs == "2" else 300)]
        helpers = psutil.Process(first.pid).children()
        first.kill()
        first.stdout.read()  # It ends only when no helper is left to hold it open.
    assert (out.read_text(), bool(helpers)) == ("an earlier run", jobs == "2")
    with (tmp_path / "out.jsonl.partial").open("a") as partial:
        partial.write('0a1b\t0\t{"id": 3')
    assert "other settings" in run(*command, "--match", "exact").stderr
    (tmp_path / "slow.py").write_text(READER + "# edited")
    assert "other settings" in run(*command).stderr
    (tmp_path / "slow.py").write_text(READER)
    for name in ("hold", "calls"):
        (tmp_path / name).unlink()
    done = run(*command)
    assert (done.stdout, out.read_text(), done.returncode) == (expected, expected, 3)
    assert len((tmp_path / "calls").read_text().split()) <= ROWS - len(seen)
    assert not list(tmp_path.glob("*.partial"))


def test_a_row_that_was_edited_since_the_kill_is_scored_again(expected, tmp_path):
    (tmp_path / "hold").touch()
    with subprocess.Popen([*SCORE, "-o", "out.csv", "--jobs", "1"], stdout=subprocess.DEVNULL) as first:
        holder(tmp_path)
        first.kill()
    (tmp_path / "hold").unlink()
    (source := tmp_path / "in.jsonl").write_text(source.read_text().replace('["100"]', '["101"]'))
    assert "going on after 100 " in run(*SCORE, "-o", "out.csv").stderr
    rows = (tmp_path / "out.csv").read_text().splitlines()
    assert (len(rows), rows[101].startswith('"100","decided","101"')) == (ROWS + 1, True)


@pytest.mark.parametrize(
    ("command", "row", "cells"),
    [
        ("judge", {"task": "What is 2 + 2?", "agent_output": "4"}, '"a","pass"'),
        ("settle", {"task": "What is 2 + 2?", "answers": ["5", "5"]}, '"a","escalate"'),
    ],
)
def test_judge_and_settle_run_the_same_way(tmp_path, command, row, cells):
    (tmp_path / "in.jsonl").write_text(3 * (json.dumps({"id": "a", **row}) + "\n"))
    assert main([command, str(tmp_path / "in.jsonl"), "-o", str(tmp_path / "out.csv"), "--jobs", "2"]) == 0
    assert (tmp_path / "out.csv").read_text().count(f"\n{cells}") == 3


@pytest.fixture
def held_on_a_cluster(expected, tmp_path):
    """A scheduler, the ids of its two workers, and a job that is on its way to row 300."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    (tmp_path / "hold").touch()
    with ExitStack() as stack:

        def start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            process = stack.enter_context(subprocess.Popen(command, stdout=stdout, stderr=stderr))
            stack.callback(process.kill)
            return process

        scheduler = start(sys.executable, "-m", "dask", "scheduler", "--port", port, *local)
        worker = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", "--nthreads", "1", *local]
        workers = {start(*worker).pid for _ in range(2)}
        out, err = (stack.enter_context((tmp_path / name).open("w")) for name in ("out", "err"))
        yield scheduler, workers, start(*SCORE, "--cluster", address, stdout=out, stderr=err)


def test_a_cluster_that_loses_a_worker_gives_the_local_output(held_on_a_cluster, expected, tmp_path):
    _, workers, job = held_on_a_cluster
    holder(tmp_path).kill()
    (tmp_path / "hold").unlink()
    assert (job.wait(120), (tmp_path / "out").read_text()) == (3, expected)
    assert set(map(int, (tmp_path / "calls").read_text().split())) == workers


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_lost_scheduler_gets_one_line(held_on_a_cluster, tmp_path, ending):
    scheduler, _, job = held_on_a_cluster
    holder(tmp_path)
    getattr(scheduler, ending)()
    assert job.wait(120) == 2
    [line] = (tmp_path / "err").read_text().splitlines()
    assert line.startswith("moot: --cluster: lost the scheduler at tcp://127.0.0.1:")


def test_standard_input_is_not_overwritten(expected, tmp_path):
    before = (source := tmp_path / "in.jsonl").read_text()
    with source.open() as stream:
        done = subprocess.run([*MOOT, "score", "-o", source], stdin=stream, capture_output=True, check=False)
    assert (done.returncode, source.read_text()) == (2, before)


def test_a_reader_that_exits_does_not_open_the_gate():
    command = [*MOOT, "score", "--reader", "sys:exit", "--require", "1"]
    assert subprocess.run(command, input=b"[0, 0]", capture_output=True, check=False).returncode == 1


def test_a_worker_that_dies_in_mid_answer_is_an_error_and_no_hang():
    half_an_answer = """
import gc, multiprocessing.connection, os
gc.unfreeze()
[pipe] = [each for each in gc.get_objects() if isinstance(each, multiprocessing.connection.Connection)]
os.write(pipe.fileno(), (1000).to_bytes(4) + b"half")
os._exit(1)
"""
    with other_cores(1) as helpers, pytest.raises(MootError, match="a worker process died"):
        helpers.submit(exec, half_an_answer, {}).result(60)
