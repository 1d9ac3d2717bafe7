"""Ask a panel's seats: all at once, or in a profile's order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from moot.engine.poll import Poll, Stopper
from moot.threads import in_thread
from moot.types.panel import Answer

Ask = Callable[[str], Awaitable[Answer]]


async def ask_all(seats: Sequence[Answer], ask: Ask, stopper: Stopper | None = None) -> list[Answer]:
    """The answers that came before the vote was settled. The other calls are cancelled."""
    pending = {asyncio.ensure_future(ask(seat.agent_id)): seat for seat in seats}
    answers: list[Answer] = []
    try:
        while pending:
            done, _ = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            answers += [call.result() for call in done]
            pending = {call: seat for call, seat in pending.items() if call not in done}
            if stopper is None or not pending:
                continue
            if await in_thread(stopper.is_settled, answers, list(pending.values())):
                break
    finally:
        for call in pending:
            call.cancel()
    return answers


async def ask_in_order(poll: Poll, ask: Ask) -> list[Answer]:
    """Ask until the poll is settled. Seats that must all reply before a stop is possible are asked together."""
    answers: list[Answer] = []
    while names := poll.next_agents:
        for answer in await asyncio.gather(*map(ask, names)):
            await in_thread(poll.add, answer)
            answers.append(answer)
    return answers
