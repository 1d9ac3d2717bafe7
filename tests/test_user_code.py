"""Functions that panel files name."""

import sys

import moot

PANEL = '[[seat]]\nfunction = "own_seats:reply"\n'


def test_two_projects_whose_modules_share_a_name_each_call_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    panels = {}
    for project in ("north", "south"):
        folder = tmp_path / project
        folder.mkdir()
        (folder / "own_words.py").write_text(f"WORD = {project!r}\n")
        (folder / "own_seats.py").write_text("from own_words import WORD\ndef reply(prompt):\n    return WORD\n")
        (folder / "panel.toml").write_text(PANEL)
        panels[project] = moot.Panel.load(folder / "panel.toml", match="rules")
    assert [panel.vote_sync("Which project is this?").value for panel in panels.values()] == ["north", "south"]
