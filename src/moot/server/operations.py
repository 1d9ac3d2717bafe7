"""Run jobs in worker processes: each key in its turn, and none past the deadline."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import loky

from moot.errors import UsageError
from moot.server import jobs
from moot.server.computing import has_chat_model
from moot.server.refusals import RefusedError
from moot.server.turns import Turns
from moot.server.workers import Offers, Workers

T = TypeVar("T")

MAX_ANSWERS = 64
MODEL_QUEUE = 16
SMALL_BYTES = 4_096
MOST_SLOTS = 4
"""More workers than this would only wait for the one event loop."""
SPARE_SLOTS = 64
"""So many keys can each have a long job in one lane before another key must wait for one to end."""


class Operations:
    """There are three lanes, so that a key's own small panels do not wait for its large ones, nor these for a model."""

    def __init__(self, deadline: float, max_answers: int = MAX_ANSWERS, queue: int = MODEL_QUEUE) -> None:
        if not 0 < deadline < math.inf:
            raise UsageError("--deadline should be a number of seconds above 0")
        self._deadline, self._max_answers = deadline, max_answers
        self.llm_configured = has_chat_model()
        slots = min(max(int(loky.cpu_count()), 2), MOST_SLOTS)
        # Twice as many, so that a core has the next small job at hand when it ends one.
        self.small = Turns("small", slots=2 * slots, queue=2048, spare=SPARE_SLOTS)
        self.rules = Turns("rules", slots=slots, queue=64, spare=SPARE_SLOTS)
        self.models = Turns("model", slots=2, queue=queue, spare=SPARE_SLOTS)
        self._workers = Workers(idle=3 * slots + 2)
        self._model_passes = Turns("entailment", slots=1, queue=SPARE_SLOTS)
        self._model = Workers(idle=1, demotes=False)

    async def start(self) -> None:
        """Have a worker ready. The first takes seconds to start."""
        await self._workers.run(has_chat_model)

    def close(self) -> None:
        self._workers.close()
        self._model.close()

    def lane_for(self, body: bytes) -> Turns:
        """The lane for a job that uses no model."""
        return self.small if len(body) <= SMALL_BYTES else self.rules

    async def answer(
        self, owner: str, name: str, body: bytes, offers: Offers | None = None, **options: Any
    ) -> jobs.Answer:
        """Answer by rules alone where they are enough. `options` are further fields of `jobs.Call`."""
        call = jobs.Call(name, body, self._max_answers, **options)
        offers = {**(offers or {}), "model": partial(self._ask_model, owner)}
        answer = None
        async with self.in_time():
            if name in ("consensus", "settle"):
                async with self.lane_for(body).turn(owner):
                    answer = await self._workers.run(jobs.answer, call, offers=offers)
            if answer is None:
                async with self.models.turn(owner):
                    answer = await self._workers.run(jobs.answer, call._replace(use_models=True), offers=offers)
        assert answer is not None
        return answer

    async def run(
        self, lane: Turns, owner: str, job: Callable[..., T], *arguments: object, offers: Offers | None = None
    ) -> T:
        async with self.in_time(), lane.turn(owner):
            return await self._workers.run(job, *arguments, offers=offers)

    async def _ask_model(self, owner: str, job: Callable[..., T], *arguments: object) -> T:
        """A pass is never stopped: it is short, and the model is slow to load again."""
        return await self._model_passes.run(owner, partial(self._model.run, job, *arguments))

    @asynccontextmanager
    async def in_time(self, *, is_counted: bool = False) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._deadline):
                yield
        except TimeoutError:
            uncounted = "" if is_counted else ", and is not counted"
            raise RefusedError(
                504,
                f"the work was stopped at the deadline of {self._deadline:g} s{uncounted}; "
                "send less at once, or start the server with a longer --deadline",
            ) from None
