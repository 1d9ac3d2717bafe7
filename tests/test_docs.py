"""Run the examples in the README and the docs.

A `python` block is executed, and its `#>` lines are what it must print. In a `console` block, each `$ ` line is run by
the shell and must print the lines below it. In both, `...` stands for anything. A block with `title="name"` is first
saved under that name. The blocks of a page share one folder and one namespace.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from proxying import panel_file, respond
from scripted_models import discuss
from serving import Server
from stand_in import StandIn

import moot

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if re.search("^```(python|console)", page.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.fixture
def server(tmp_path):
    if not shutil.which("curl"):
        pytest.skip("there is no curl on PATH")
    with StandIn(respond) as seats:
        (tmp_path / "support.toml").write_text(panel_file(seats.url, "alder", "birch", "cedar"))
        with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "server.log", "--panels", str(tmp_path)) as running:
            yield running


@pytest.fixture
def models():
    with StandIn(discuss) as running:
        yield running


def assert_matches(printed, expected):
    pattern = ".*".join(map(re.escape, expected.strip().split("...")))
    printed = "\n".join(line.rstrip() for line in printed.strip().splitlines())
    assert re.fullmatch(pattern, printed, re.DOTALL), f"expected:\n{expected}\nprinted:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "100")
    if (ROOT / "examples").is_dir():
        (tmp_path / "examples").symlink_to(ROOT / "examples")
    if "MOOT_URL" in page.read_text(encoding="utf-8"):
        server = request.getfixturevalue("server")
        for name, value in {"MOOT_URL": server.url, "MOOT_KEY": server.key, "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
    if "MODELS_URL" in page.read_text(encoding="utf-8"):
        monkeypatch.setenv("MODELS_URL", request.getfixturevalue("models").url)
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    namespace = {}
    for language, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            (tmp_path / title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, namespace)
            assert_matches(capsys.readouterr().out, "\n".join(re.findall(r"^ *#> ?(.*)", body, re.MULTILINE)))
        elif language == "console":
            for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, _, expected = step.partition("\n")
                done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8", check=False)
                assert_matches(done.stdout + done.stderr, expected)


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"^::: moot\.(\w+)$", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(name for name in moot.__all__ if not name.startswith("_"))
