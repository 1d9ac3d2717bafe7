"""Install moot as users do, with pip and no extras, into a clean environment outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UV = ROOT / uv if "/" in (uv := os.environ.get("UV", "uv")) else uv


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture(scope="module", params=["wheel", "git"])
def moot(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        subprocess.run([UV, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
        [source] = folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    subprocess.run([folder / "env/bin/pip", "install", "--quiet", source], check=True)
    (folder / "panel.toml").write_text('[[seat]]\nmodel = "m"\nbase_url = "http://127.0.0.1:9/v1"\n')
    return lambda *arguments, given="": run(folder / "env/bin/moot", *arguments, input=given, cwd=folder)


def test_it_scores_on_several_cores(moot):
    done = moot("score", "--json", "--jobs", "2", given='["5 km", "5,000 m", "4 km"]')
    assert json.loads(done.stdout)["clusters"][0]["size"] == 2


def test_it_judges(moot):
    row = {"agent_output": "The ferry is late.", "evidence": ["The ferry is running behind schedule."]}
    assert json.loads(moot("judge", "--json", given=json.dumps(row)).stdout)["verdict"] == "pass"


@pytest.mark.parametrize("command", ["demo", "audit", "init new.toml"])
def test_its_bundled_files_are_there(moot, command):
    done = moot(*command.split())
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("serve", "server"),
        ("mcp", "server"),
        ("keys list", "server"),
        ("score --symbolic", "symbolic"),
        ("score --cluster tcp://127.0.0.1:9", "cluster"),
        ("audit --html page.html", "report"),
        ("vote panel.toml task", "chat"),
    ],
)
def test_a_feature_that_lacks_its_extra_gives_the_command(moot, command, extra):
    done = moot(*command.split(), given='["4", "4"]')
    assert (done.returncode, f"pip install 'moot[{extra}]'" in done.stderr) == (2, True), done.stderr
