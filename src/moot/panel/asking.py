"""Ask a panel's seats: all at once, or in a profile's order."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from moot.profile.deciding import Decider, read
from moot.profile.poll import Poll
from moot.tally.basis import Prior
from moot.tally.camps import rank_camps
from moot.threads import in_thread
from moot.types.panel import Answer, RecordedPanel

Ask = Callable[[str], Awaitable[Answer]]


async def ask_all(
    names: Iterable[str], ask: Ask, is_settled: Callable[[Sequence[Answer]], bool] | None = None
) -> list[Answer]:
    """The answers that came before the vote was settled. The other calls are cancelled."""
    pending = {asyncio.ensure_future(ask(name)) for name in names}
    answers: list[Answer] = []
    try:
        while pending:
            until = asyncio.FIRST_COMPLETED if is_settled else asyncio.ALL_COMPLETED
            done, pending = await asyncio.wait(pending, return_when=until)
            answers += [call.result() for call in done]
            settled = await in_thread(is_settled, answers) if pending and is_settled else False
            if settled:
                break
    finally:
        for call in pending:
            call.cancel()
    return answers


async def ask_in_order(poll: Poll, ask: Ask) -> list[Answer]:
    """Those that must be asked before a stop is possible are asked together."""
    answers: list[Answer] = []
    while names := poll.next_agents:
        by_name: Mapping[str, Answer] = {answer.agent_id: answer for answer in await ask_all(names, ask)}
        for name in names:
            await in_thread(poll.add, by_name[name])
            answers.append(by_name[name])
    return answers


def cannot_change(panel: RecordedPanel, decider: Decider, answers: Sequence[Answer]) -> bool:
    """Whether the seats still out could neither unseat the leader, nor be needed for the quorum."""
    came = {answer.agent_id for answer in answers}
    heads = decider.strategy == "majority_vote"
    still_out = sum(1 if heads else seat.weight for seat in panel.answers if seat.agent_id not in came)
    if sum(1 if heads else answer.weight for answer in answers) <= still_out:
        return False
    camps = rank_camps(
        read(panel.model_copy(update={"answers": tuple(answers)}), decider.matching), Prior(decider.strategy)
    )
    first, second, *_ = [camp.weight for camp in camps] + [0.0, 0.0]
    votes = sum(len(camp.members) for camp in camps)
    return first - second > still_out and votes >= (panel.quorum or len(panel.answers) // 2 + 1)
