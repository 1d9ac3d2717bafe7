import filelock
import pytest
from platformdirs import user_data_path

from moot.disk import appending, moot_home
from moot.errors import UsageError


def test_the_variable_names_the_home_without_creating_it(monkeypatch, tmp_path):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    assert moot_home() == tmp_path / "home"
    assert not moot_home().exists()


def test_an_empty_variable_means_the_platform_folder(monkeypatch):
    monkeypatch.setenv("MOOT_HOME", "")
    assert moot_home() == user_data_path("moot", appauthor=False)


def test_a_lock_keeps_others_out_and_leaves_no_file(tmp_path):
    with appending(tmp_path / "log"):
        for _ in range(2):
            with pytest.raises(UsageError, match="in use"), appending(tmp_path / "log"):
                pass
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def test_a_lock_on_a_file_that_its_holder_removed_is_no_lock(monkeypatch, tmp_path):
    class RemovedMeanwhile(filelock.FileLock):
        def acquire(self, **settings):
            held = super().acquire(**settings)
            (tmp_path / ".log.lock").unlink()
            return held

    monkeypatch.setattr(filelock, "FileLock", RemovedMeanwhile)
    with pytest.raises(UsageError, match="in use"), appending(tmp_path / "log"):
        pass
