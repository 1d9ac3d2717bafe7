import shutil

import pytest
from serving import Postgres, Server


@pytest.fixture(scope="package")
def postgres():
    running = Postgres()
    yield running
    running.stop()
    shutil.rmtree(running.folder)


@pytest.fixture(scope="package")
def servers(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MOOT_LLM", raising=False)
        with (
            Server(f"sqlite:///{folder}/moot.db", folder / "sqlite.log", "--queue", "1") as small,
            Server(postgres.url, folder / "postgres.log") as large,
        ):
            yield {"sqlite": small, "postgres": large}


@pytest.fixture(params=["sqlite", "postgres"])
def server(request, servers):
    return servers[request.param]
