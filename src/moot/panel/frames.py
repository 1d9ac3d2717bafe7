"""Run a deliberation's frames. A turn that is already in the transcript is never asked for again."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from moot.deliberation.briefing import Briefer
from moot.files.transcript import Transcript
from moot.panel.calling import SeatCaller
from moot.panel.meter import Ledger, Meter, TaskLedger
from moot.panel.prompt import Prompt
from moot.panel.question import Question
from moot.reading.no_vote import without_thinking
from moot.threads import in_thread
from moot.types.deliberation import BLIND_FRAME, FrameSummary, Stop, Turn
from moot.types.discussion import Convergence
from moot.types.envelope import without_envelope
from moot.types.panel import Answer


@dataclass
class FrameRunner:
    agents: Mapping[str, SeatCaller]
    roles: Mapping[str, str]
    """What each archetype is told to do."""
    memories: Mapping[str, str]
    blind_question: Question
    briefer: Briefer
    transcript: Transcript
    ledger: Ledger
    assess: Callable[[Sequence[Turn]], Convergence]
    on_progress: Callable[[Turn | FrameSummary], None]
    frames: list[FrameSummary] = field(default_factory=list)

    async def run(self, most_frames: int) -> Stop:
        for turn in (*self.transcript.turns, *self.transcript.retried):
            self.ledger.calls += turn.usage.calls
            self.ledger.tokens += turn.charged[0]
            self.ledger.cost += turn.charged[1]
        so_far = self.assess([])
        await self._ask(list(self.agents), BLIND_FRAME, so_far)
        for frame in range(1, max([most_frames, *(turn.frame for turn in self.transcript.turns)]) + 1):
            if self.ledger.refusals:
                break
            await self._ask(list(self.agents), frame, so_far)
            so_far = await in_thread(self.assess, self._turns(frame, challenge=False))
            if so_far.missing_codes == ("unchallenged",):
                contrarians = self.briefer.setup.contrarians
                await self._ask([contrarians[frame % len(contrarians)]], frame, so_far, challenge=True)
                so_far = await in_thread(self.assess, self._turns(frame, challenge=True))
            turns = [turn for turn in self.transcript.turns if turn.frame == frame]
            posts = sum(turn.text is not None for turn in turns)
            if turns:
                report = FrameSummary(
                    number=frame, score=so_far.score, posts=posts, failed=len(turns) - posts, synthesis=so_far.synthesis
                )
                self.frames.append(report)
                self.on_progress(report)
            if so_far.resolved:
                return "resolved"
            if turns and not posts and not any(turn.frame > frame for turn in self.transcript.turns):
                return "no_replies"
        return "budget" if self.ledger.refusals else "frames"

    def _turns(self, frame: int, *, challenge: bool) -> list[Turn]:
        """The turns up to this point, though a resumed transcript holds later ones too."""
        last_seat = len(self.agents) if challenge else len(self.agents) - 1
        last = self._number(frame, last_seat)
        return [turn for turn in self.transcript.turns if turn.number <= last]

    def _number(self, frame: int, seat: int) -> int:
        """A turn's number, by seat and not by arrival, so that runs repeat. A frame's last is for the challenge."""
        return (frame - 1) * (len(self.agents) + 1) + seat + 1

    async def _ask(self, names: Sequence[str], frame: int, so_far: Convergence, *, challenge: bool = False) -> None:
        seats = {name: len(self.agents) if challenge else at for at, name in enumerate(self.agents) if name in names}
        taken = {turn.number for turn in self.transcript.turns}
        seen = self._turns(frame, challenge=False)

        async def take_turn(name: str, number: int) -> None:
            started, meter = time.monotonic(), Meter(drawn := TaskLedger(self.ledger))
            if frame == BLIND_FRAME:
                answer = await self.agents[name].vote(name, self.blind_question, meter)
            else:
                prompt = self._prompt(name, frame, seen, so_far, challenge=challenge)
                answer = _as_post(await self.agents[name].ask(name, prompt, meter))
            if drawn.calls:  # One that the budget kept out is left for a run with more.
                turn = Turn(
                    frame=frame,
                    number=number,
                    channel=None if frame == BLIND_FRAME else self.briefer.channel_of(name),
                    answer=answer,
                    reviews=so_far.synthesis if challenge else None,
                    created=datetime.now(UTC),
                    usage=meter.usage(time.monotonic() - started),
                    charged=(drawn.tokens + drawn.handed_back.tokens, drawn.cost + drawn.handed_back.cost),
                )
                self.transcript.add(turn)
                self.on_progress(turn)

        numbers = {name: self._number(frame, seat) for name, seat in seats.items()}
        await asyncio.gather(*(take_turn(name, number) for name, number in numbers.items() if number not in taken))

    def _prompt(self, name: str, frame: int, seen: Sequence[Turn], so_far: Convergence, *, challenge: bool) -> Prompt:
        seat, archetype = self.agents[name].seat, self.briefer.setup.cast[name]
        text, parts = self.briefer.brief(name, frame, seen, so_far, self.memories[name], challenge=challenge)
        charter = f"{seat.charter}\n\nYou are the {archetype} in a discussion. {self.roles[archetype]}".strip()
        background = self.blind_question.background(seat.context)
        return Prompt("\n\n".join([*background, text]), charter=charter, own_context=seat.context, **parts)


def _as_post(answer: Answer) -> Answer:
    """A model's private thinking is not shown to the others, and holds no signals."""
    if answer.output is None:
        return answer
    output = without_envelope(answer.output)
    text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    return answer.model_copy(update={"output": without_thinking(text)})
