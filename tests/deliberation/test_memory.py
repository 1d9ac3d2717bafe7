"""Whose notes an agent is shown. The projects and their questions are invented."""

import shutil
import stat

import pytest

import moot
from moot.cli import main
from moot.files.memory import MOST_NOTES, recall, remember

SECRET = "Should we buy Initech?"
PANEL = "".join(f'[[seat]]\nid = "{name}"\nfunction = "{__name__}:reply"\n' for name in ("ann", "bo"))
prompts = []


def reply(prompt):
    prompts.append(prompt)
    return "Yes."


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))


def project(folder):
    folder.mkdir()
    (folder / "panel.toml").write_text(PANEL)
    return folder / "panel.toml"


def ask(panel, question, **settings):
    prompts.clear()
    seats = panel if isinstance(panel, dict) else moot.Panel.load(panel)
    return moot.deliberate(seats, question, frames=1, **settings)


def phases_that_see_the_secret(panel, **settings):
    ask(panel, "Should we buy a company?", **settings)
    assert prompts
    return {prompt.phase for prompt in prompts if SECRET in prompt}


def test_a_panel_file_remembers_from_any_folder_but_not_in_the_blind_vote(tmp_path, monkeypatch):
    panel = project(tmp_path / "a")
    assert main(["deliberate", str(panel), SECRET, "--frames", "1"]) == 0
    panel.write_text(f"timeout = 9.0\n{PANEL}")
    monkeypatch.chdir(panel.parent)
    assert phases_that_see_the_secret("panel.toml") == {"diverge"}


@pytest.mark.parametrize("other", ["same name", "same folder", "copied", "moved", "linked", "same path"])
def test_another_project_is_shown_none_of_it(tmp_path, other):
    first, second = project(tmp_path / "a"), tmp_path / "b" / "panel.toml"
    folder = ask(first, SECRET).memory
    assert not any(SECRET in path.read_text() for path in first.parent.iterdir())
    if other == "same name":
        project(second.parent)
    elif other == "same folder":
        second = shutil.copy(first, first.with_name("other.toml"))
    elif other == "copied":
        shutil.copytree(first.parent, second.parent)
    elif other == "moved":
        first.parent.rename(second.parent)
    elif other == "linked":
        second.parent.mkdir()
        second.symlink_to(first)
    else:
        shutil.rmtree(first.parent)
        second = project(first.parent)
    assert not phases_that_see_the_secret(second)
    assert phases_that_see_the_secret(second, memory=folder)


def test_a_panel_made_in_code_has_memory_only_in_a_named_folder(tmp_path):
    seats = {"ann": reply, "bo": reply}
    assert ask(seats, SECRET).memory is None
    assert not phases_that_see_the_secret(seats)
    ask(seats, SECRET, memory=tmp_path / "notes")
    assert phases_that_see_the_secret(seats, memory=tmp_path / "notes")


def test_another_project_does_not_go_on_from_an_unfinished_run(tmp_path):
    def interrupt(event):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        ask(project(tmp_path / "a"), SECRET, on_progress=interrupt)
    [unfinished] = (tmp_path / "home" / "transcripts").glob("unfinished-*")
    ask(project(tmp_path / "b"), SECRET)
    assert unfinished.exists()


def test_a_memory_file_of_format_1_is_read_only_where_its_folder_is_named(tmp_path):
    (folder := tmp_path / "home" / "memory").mkdir(parents=True)
    (folder / "ann.md").write_text(f"# Memory\n\n## Notes\n- Asked: {SECRET} <!-- moot 1 0a1b2c3d -->\n")
    panel = project(tmp_path / "a")
    assert not phases_that_see_the_secret(panel)
    assert phases_that_see_the_secret(panel, memory=folder)


def test_notes_and_transcripts_are_for_their_owner_alone(tmp_path):
    ask(project(tmp_path / "a"), SECRET)
    files = [path for path in (tmp_path / "home").rglob("*") if path.suffix in (".md", ".jsonl")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in files] == [0o600] * 3
    assert {stat.S_IMODE(path.parent.stat().st_mode) for path in files} == {0o700}


def test_a_folder_that_cannot_be_made_is_refused_before_any_call(tmp_path):
    panel = project(tmp_path / "a")
    with pytest.raises(moot.UsageError, match="cannot make the folder"):
        ask(panel, SECRET, memory=panel)
    assert not prompts


def test_each_id_has_its_own_file_in_the_folder_on_any_file_system(tmp_path):
    ids = ["Ann", "ann", "ANN", "../ann", "a/b", "a%2Fb", "a\\b", "/etc/ann", "..", "con", "x" * 300, "X" * 300]
    for _ in range(2):
        for number, name in enumerate(ids):
            remember(tmp_path / "notes", name, f"note {number}.")
    assert [recall(tmp_path / "notes", name, 99, list) for name in ids] == [f"- note {n}." for n in range(len(ids))]
    files = list(tmp_path.rglob("*.md"))
    assert {path.parent.name for path in files} == {"notes"}
    assert len({path.name.lower() for path in files} - {"con.md"}) == len(ids)


def test_memory_is_bounded_and_keeps_the_users_edits(tmp_path):
    remember(tmp_path, "../a", "first note")
    [path] = tmp_path.glob("*.md")
    path.write_text("I distrust benchmarks.\n" + path.read_text().replace("first note", "my own note"))
    for number in range(MOST_NOTES + 5):
        remember(tmp_path, "../a", f"note\n{number}")
    text = path.read_text()
    assert ("I distrust" in text, "my own note" in text, text.count("- note ")) == (True, True, MOST_NOTES)
    assert recall(tmp_path, "../a", 30, list).startswith("I distrust")
