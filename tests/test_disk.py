from platformdirs import user_data_path

from moot.disk import moot_home


def test_the_variable_names_the_home_without_creating_it(monkeypatch, tmp_path):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    assert moot_home() == tmp_path / "home"
    assert not moot_home().exists()


def test_an_empty_variable_means_the_platform_folder(monkeypatch):
    monkeypatch.setenv("MOOT_HOME", "")
    assert moot_home() == user_data_path("moot", appauthor=False)
