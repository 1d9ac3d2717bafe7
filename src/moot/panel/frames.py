"""Run a deliberation's frames. A turn that is already in the transcript is never asked for again."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from moot.deliberation.briefing import Briefer, Phase, State, phase_of
from moot.deliberation.casting import drafters_among
from moot.deliberation.outcome import has_stalled
from moot.deliberation.table import Table
from moot.files.transcript import Transcript
from moot.panel.calling import SeatCaller
from moot.panel.meter import Ledger, Meter, TaskLedger
from moot.panel.prompt import Prompt
from moot.panel.question import Question
from moot.panel.reply_message import as_text
from moot.reading.no_vote import without_thinking
from moot.threads import in_thread
from moot.types.consensus import Consensus
from moot.types.deliberation import BLIND_FRAME, FIRST_SIGNAL_FRAME, Archetype, FrameSummary, Stop, Turn
from moot.types.discussion import Convergence
from moot.types.envelope import without_envelope
from moot.types.panel import Answer


@dataclass
class FrameRunner:
    agents: Mapping[str, SeatCaller]
    archetypes: Mapping[str, Archetype]
    memories: Mapping[str, str]
    blind_question: Question
    briefer: Briefer
    transcript: Transcript
    ledger: Ledger
    assess: Callable[[Sequence[Turn]], Convergence]
    table: Table
    blind_vote: Callable[[], Consensus]
    on_progress: Callable[[Turn | FrameSummary], None]
    frames: list[FrameSummary] = field(default_factory=list)

    async def run(self, most_frames: int) -> Stop:
        for turn in (*self.transcript.turns, *self.transcript.retried):
            self.ledger.calls += turn.usage.calls
            self.ledger.tokens += turn.charged[0]
            self.ledger.cost += turn.charged[1]
        state = State([], self.assess([]))
        await self._ask(list(self.agents), BLIND_FRAME, None, state)
        state = replace(state, turns=self._of_frame(BLIND_FRAME))
        missing = {}
        reached = max((turn.frame for turn in self.transcript.turns), default=0)
        for frame in range(1, max(most_frames, reached) + 1):
            if frame == FIRST_SIGNAL_FRAME and not self.ledger.refusals:
                state = await self._lay_the_table(state, may_draft=reached < frame)
            if self.ledger.refusals:
                break
            state = await self._hold(frame, state)
            turns = self._of_frame(frame)
            posts = sum(turn.text is not None for turn in turns)
            if turns:
                summary = FrameSummary(
                    number=frame,
                    score=state.so_far.score,
                    posts=posts,
                    failed=len(turns) - posts,
                    synthesis=state.so_far.synthesis,
                    stances=dict(state.stances),
                )
                self.frames.append(summary)
                self.on_progress(summary)
                missing[frame] = state.so_far.missing
            # What a resumed transcript holds beyond this frame has the last word.
            if frame < reached:
                continue
            if state.so_far.resolved:
                return "resolved"
            if turns and not posts:
                return "no_replies"
            # A seat that was down when the run stalled may be back.
            may_go_on = frame == reached and posts < len(turns)
            if has_stalled(self.frames, missing) and not may_go_on and not self.ledger.refusals:
                return "stalled"
        return "budget" if self.ledger.refusals else "frames"

    async def _lay_the_table(self, state: State, *, may_draft: bool) -> State:
        """The draft is the last turn before the first signalling frame, by a seat that has just shown that it works."""
        frame = FIRST_SIGNAL_FRAME - 1
        working = {turn.agent for turn in self._of_frame(frame) if turn.text}
        if may_draft and (drafters := [name for name in drafters_among(self.briefer.setup.cast) if name in working]):
            await self._ask(drafters[:1], frame, "draft", state)
        draft = next((turn for turn in self.transcript.turns if turn.is_draft), None)
        await in_thread(lambda: self.table.lay(draft, self.blind_vote()))
        return replace(state, positions=self.table.shown())

    async def _hold(self, frame: int, state: State) -> State:
        """One frame, and its challenge if nothing else is missing."""
        await self._ask(list(self.agents), frame, phase_of(frame), state)
        state = await in_thread(self._state_after, frame, len(self.agents) - 1)
        if state.so_far.missing_codes == ("unchallenged",):
            contrarians = self.briefer.setup.contrarians
            await self._ask([contrarians[frame % len(contrarians)]], frame, "challenge", state)
        if any(turn.reviews for turn in self._of_frame(frame)):
            state = await in_thread(self._state_after, frame, len(self.agents))
        return state

    def _state_after(self, frame: int, last_seat: int) -> State:
        turns = self._up_to(self._number(frame, last_seat))
        so_far = self.assess(turns)
        if frame < FIRST_SIGNAL_FRAME:
            return State(turns, so_far)
        own = [turn for turn in turns if turn.frame == frame]
        for turn in own:
            self.table.restore(turn.positions or {})
        stances = self.table.stances(so_far, own)
        return State(turns, so_far, self.table.shown(), stances)

    def _up_to(self, last: int) -> list[Turn]:
        """A resumed transcript holds later turns too."""
        return sorted((turn for turn in self.transcript.turns if turn.number <= last), key=lambda turn: turn.number)

    def _of_frame(self, frame: int) -> list[Turn]:
        return [turn for turn in self.transcript.turns if turn.frame == frame and not turn.is_draft]

    def _number(self, frame: int, seat: int) -> int:
        """A turn's number: by seat and not arrival, so that runs repeat. A frame's last is its draft or challenge."""
        return (frame - 1) * (len(self.agents) + 1) + seat + 1

    async def _ask(self, names: Sequence[str], frame: int, phase: Phase | None, state: State) -> None:
        """Ask these seats for the turns that the transcript lacks. The blind vote has no `phase`."""
        is_extra = phase in ("draft", "challenge")
        seats = {name: len(self.agents) if is_extra else at for at, name in enumerate(self.agents) if name in names}
        taken = {turn.number for turn in self.transcript.turns}

        async def take_turn(name: str, number: int) -> None:
            started, drawn = time.monotonic(), TaskLedger(self.ledger)
            meter = Meter(drawn)
            if phase is None:
                answer = await self.agents[name].vote(name, self.blind_question, meter)
            else:
                answer = _as_post(await self.agents[name].ask(name, self._prompt(name, frame, phase, state), meter))
            if drawn.calls:  # A turn that the budget kept out is left for a run with more.
                turn = Turn(
                    frame=frame,
                    number=number,
                    channel=self.briefer.channel_of(name) if phase else None,
                    answer=answer,
                    reviews=state.so_far.synthesis if phase == "challenge" else None,
                    positions=dict(state.positions) if frame >= FIRST_SIGNAL_FRAME else None,
                    is_draft=phase == "draft",
                    created=datetime.now(UTC),
                    usage=meter.usage(time.monotonic() - started),
                    charged=(drawn.tokens + drawn.handed_back.tokens, drawn.cost + drawn.handed_back.cost),
                )
                self.transcript.add(turn)
                self.on_progress(turn)

        numbers = {name: self._number(frame, seat) for name, seat in seats.items()}
        await asyncio.gather(*(take_turn(name, number) for name, number in numbers.items() if number not in taken))

    def _prompt(self, name: str, frame: int, phase: Phase, state: State) -> Prompt:
        seat, part = self.agents[name].seat, self.briefer.setup.cast[name]
        text, parts = self.briefer.brief(name, frame, phase, state, self.memories[name])
        role, agrees = self.archetypes[part]
        orders = f"{role} {agrees}" if phase == "signal" else role
        charter = f"{seat.charter}\n\nYou are the {part} in a discussion. {orders}".strip()
        background = self.blind_question.background(seat.context)
        return Prompt("\n\n".join([*background, text]), charter=charter, own_context=seat.context, **parts)


def _as_post(answer: Answer) -> Answer:
    """A model's private thinking is not shown to the others, and holds no signals."""
    if answer.output is None:
        return answer
    text = as_text(without_envelope(answer.output))
    return answer.model_copy(update={"output": without_thinking(text)})
