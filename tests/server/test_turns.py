import asyncio
import random
from collections import Counter

import pytest

from moot.server.refusals import RefusedError
from moot.server.turns import Turns


async def hold(turns, owner, until, entered):
    async with turns.turn(owner):
        entered.append(owner)
        await until.wait()


async def begin(*work):
    tasks = list(map(asyncio.create_task, work))
    await asyncio.sleep(0)
    return tasks


def test_a_newcomer_goes_before_the_backlogs_of_others():
    async def run():
        turns, free, entered = Turns("test", slots=1, queue=9), asyncio.Event(), []
        owners = ["heavy"] * 5 + ["light"]
        tasks = await begin(*(hold(turns, owner, free, entered) for owner in owners))
        free.set()
        await asyncio.gather(*tasks)
        return entered

    assert asyncio.run(run()) == ["heavy", "light", "heavy", "heavy", "heavy", "heavy"]


def test_a_full_queue_refuses_only_its_owner_and_each_owner_gets_one_spare_slot():
    async def run():
        turns, never, entered = Turns("test", slots=2, queue=1, spare=5), asyncio.Event(), []
        tasks = await begin(*(hold(turns, owner, never, entered) for owner in "aaaabc"))
        with pytest.raises(RefusedError, match="queue"):
            await tasks[3]
        async with asyncio.timeout(60), turns.turn("d"):
            return sorted(entered)

    assert asyncio.run(run()) == ["a", "a", "b", "c"]


def test_work_that_cannot_be_stopped_keeps_its_slot_after_its_caller_has_left():
    async def run():
        turns, done = Turns("test", slots=1, queue=1), asyncio.Event()
        [caller] = await begin(turns.run("a", done.wait))
        caller.cancel()
        await asyncio.wait([caller])
        assert turns.busy == 1
        done.set()
        async with turns.turn("b"):
            assert turns.busy == 1

    asyncio.run(run())


@pytest.mark.parametrize("seed", range(20))
def test_slots_are_never_overrun_or_lost_whenever_callers_leave(seed):
    chance, inside = random.Random(seed), Counter()

    async def use(turns, owner):
        async with turns.turn(owner):
            inside[owner] += 1
            try:
                assert inside.total() <= 3 and inside[owner] <= 2
                for _ in range(chance.randrange(8)):
                    await asyncio.sleep(0)
            finally:
                inside[owner] -= 1

    async def run():
        turns, tasks = Turns("test", slots=3, each=2, queue=4), []
        for _ in range(100):
            tasks += await begin(*(use(turns, chance.choice("abc")) for _ in range(2)))
            chance.choice(tasks[-12:]).cancel()
        ends = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 60)
        assert {type(end) for end in ends} - {RefusedError} == {type(None), asyncio.CancelledError}
        assert turns.busy == 0

    asyncio.run(run())
