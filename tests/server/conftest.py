import shutil

import pytest
from serving import POSTGRES_PROGRAMS, Postgres, Server


@pytest.fixture(scope="package")
def postgres():
    if POSTGRES_PROGRAMS is None:
        pytest.skip("PostgreSQL's server is not installed; install it with apt-get install postgresql")
    running = Postgres()
    yield running
    running.stop()
    shutil.rmtree(running.folder)


@pytest.fixture(scope="package")
def on_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sqlite")
    flags = ["--queue", "1", "--allow-origin", "https://App.example/"]
    with Server(f"sqlite:///{folder}/moot.db", folder / "log", *flags) as running:
        yield running


@pytest.fixture(scope="package")
def on_postgres(postgres, tmp_path_factory):
    with Server(postgres.url, tmp_path_factory.mktemp("postgres") / "log") as running:
        yield running


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def server(request):
    return request.getfixturevalue(request.param)
