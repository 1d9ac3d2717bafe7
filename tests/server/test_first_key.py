import os
import pty
import re
import subprocess
import sys

import pytest
from serving import Server, serve_command

from moot.cli import main
from moot.store.database import Database
from moot.store.keys import Keys


def start_in_a_terminal(database):
    """What the terminal shows."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(serve_command(database), stdout=terminal) as process, os.fdopen(screen) as lines:
        os.close(terminal)
        try:
            shown = ""
            while "Listening" not in shown:
                shown += next(lines)
            return shown
        finally:
            process.kill()


def test_a_terminal_is_shown_the_first_key_once(tmp_path):
    database = f"sqlite:///{tmp_path}/moot.db"
    [secret] = re.findall(r"moot_\S+", start_in_a_terminal(database))
    assert Keys(Database(database)).find(secret)
    assert start_in_a_terminal(database).startswith("Listening")


def test_a_log_is_told_how_to_make_a_key_and_none_is_made(tmp_path):
    with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "log") as server:
        assert [key for key, _ in server.keys.listed()] == [server.keys.find(server.key)]
    assert "moot keys create" in server.greeting
    assert "moot_" not in server.greeting + server.log.read_text()


class LostTerminal:
    def isatty(self):
        return True

    def write(self, text):
        raise OSError("the terminal has gone")


def test_a_key_that_could_not_be_shown_does_not_stay_live(tmp_path, monkeypatch):
    database = f"sqlite:///{tmp_path}/moot.db"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", LostTerminal())
        assert main(["serve", "--port", "0", "--database", database]) == 2
    assert [key.revoked for key, _ in Keys(Database(database)).listed()] == [True]


@pytest.mark.parametrize("flags", [["--deadline", "0"], ["--deadline", "nan"], ["--allow-origin", "app.example"]])
def test_a_bad_flag_is_named_before_any_key_is_made(tmp_path, capsys, flags):
    assert main(["serve", "--port", "0", "--database", f"sqlite:///{tmp_path}/moot.db", *flags]) == 2
    assert flags[0] in capsys.readouterr().err
