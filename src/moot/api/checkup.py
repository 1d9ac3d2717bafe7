"""Try each seat of a panel file with one cheap call, and say how independent the seats are."""

import asyncio
import os
import re
import time
from typing import Any

from moot.api.panel import Panel
from moot.api.scoring import score
from moot.errors import MootError
from moot.files.panel_file import read_panel_file
from moot.models.chat_endpoint import DEFAULT_TIMEOUT
from moot.panel.calling import SeatCaller
from moot.panel.meter import Ledger, Meter
from moot.panel.prompt import Prompt
from moot.panel.seating import agent_ids_of
from moot.types.base import Frozen
from moot.types.panel import Answer
from moot.types.seat import Budget, Seat

_QUESTION = "What is 2 + 2? Reply with the number alone."
_REMEDIES = {
    r"HTTP 40[13]": "Check its key, and that the key may use this model.",
    r"HTTP 404": "Check the model's name, and that `base_url` ends where the server's API starts, often in /v1.",
    r"HTTP (?:402|429)": "Check the account's credit and rate limit.",
    r"connection to": "Check that the server is running, and that `base_url` is right.",
    r"timed out": "Raise `timeout`, or check that the model is loaded.",
    r"incomplete": "Raise `max_tokens` in its `settings`: a model that reasons needs room for that.",
}


class SeatCheck(Frozen):
    seat: str
    model: str | None = None
    """The model that answered, as its server named it."""
    problem: str | None = None
    remedy: str | None = None
    seconds: float | None = None
    cost: float | None = None


class Checkup(Frozen):
    seats: tuple[SeatCheck, ...]
    """The voting seats, and then the judge and the fallback."""
    problems: tuple[str, ...]
    """The problems of the panel as a whole."""
    votes: int
    """The number of votes from the seats that work, samples included."""
    independent_voices: float
    """What those votes are worth when they all agree, by their models and sources."""
    echoes: dict[str, str]
    """For each vote that counts as less than a voice, why."""

    @property
    def is_sound(self) -> bool:
        return not (self.problems or any(each.problem for each in self.seats))


async def check_panel(path: str | os.PathLike[str]) -> Checkup:
    """A seat that cannot even be made, as for want of its key, does not hide the others' faults."""
    keywords = read_panel_file(path)
    voters: list[Seat] = keywords["seats"]
    others: list[Seat] = [keywords[role] for role in ("judge", "fallback") if role in keywords]
    timeout = keywords.get("timeout", DEFAULT_TIMEOUT)
    tried = await asyncio.gather(*(_try(seat, timeout) for seat in [*voters, *others]))
    agreeing = [
        answer.model_dump(include={"model", "sources", "weight"}) | {"agent_id": name, "output": "4"}
        for seat, (_, answer) in zip(voters, tried, strict=False)
        if answer
        for name in agent_ids_of(seat)
    ]
    result = score(_QUESTION, agreeing, match="rules", llm="") if agreeing else None
    checks = tuple(check for check, _ in tried)
    return Checkup(
        seats=checks,
        problems=tuple(
            fault for fault in _faults_of(keywords) if not any(c.problem and c.problem in fault for c in checks)
        ),
        votes=len(agreeing),
        independent_voices=result.independent_voices if result else 0,
        echoes={ballot.agent_id: ballot.echo for ballot in (result.ballots if result else ()) if ballot.echo},
    )


async def _try(seat: Seat, timeout: float) -> tuple[SeatCheck, Answer | None]:
    """The seat's check, and its answer if the seat works."""
    budget = Budget()
    try:
        caller = SeatCaller(seat, timeout, budget, tries=1)
    except MootError as error:
        return SeatCheck(seat=seat.id, problem=str(error).removeprefix(f"seat {seat.id}: ")), None
    await asyncio.sleep(0)  # Making the other seats takes time, which is not this one's.
    started = time.monotonic()
    answer = await caller.ask(seat.id, Prompt(_QUESTION, charter=seat.charter), Meter(Ledger(budget)))
    problem = _problem_in(answer, seat)
    remedy = next((text for sign, text in _REMEDIES.items() if problem and re.search(sign, problem)), None)
    seconds = round(time.monotonic() - started, 2)
    check = SeatCheck(
        seat=seat.id, model=answer.model, problem=problem, remedy=remedy, seconds=seconds, cost=answer.cost
    )
    return check, None if problem else answer


def _problem_in(answer: Answer, seat: Seat) -> str | None:
    """What is wrong with the answer, without the seat's name, which the report shows beside it."""
    if not answer.status:
        return None if answer.output else "its reply is empty"
    problem = answer.error or answer.status
    return problem.removeprefix(f"seat {seat.id}").removeprefix(f" ({seat.model})").lstrip(": ")


def _faults_of(keywords: dict[str, Any]) -> list[str]:
    try:
        Panel(**keywords)
    except MootError as error:
        return [str(error)]
    return []
