import asyncio

from moot.server.quotas import Quotas
from moot.server.refusals import RefusedError
from moot.server.storage import Storage
from moot.store.database import Database
from moot.store.keys import Keys, today


def test_calls_that_share_commits_on_two_replicas_get_exactly_the_limit(tmp_path):
    databases = [Database(f"sqlite:///{tmp_path}/moot.db") for _ in range(2)]
    keys = Keys(databases[0])
    key = keys.find(keys.create(daily_limit=101))

    async def calls_allowed(quotas):
        for allowed in range(200):
            try:
                await quotas.charge(key)
            except RefusedError:
                return allowed
        raise AssertionError("the limit was never reached")

    async def run():
        replicas = [Quotas(Keys(database), Storage(database)) for database in databases]
        return await asyncio.gather(*map(calls_allowed, replicas * 8))

    assert sum(asyncio.run(run())) == keys.calls(key, today()) == 101
    for database in databases:
        database.engine.dispose()
