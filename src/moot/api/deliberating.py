"""`moot.deliberate`."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Unpack

from moot.api.converging import check_question, posts_in, thresholds_of
from moot.api.engines import local_embedder
from moot.api.live_vote import prepare_vote
from moot.api.panel import Panel
from moot.deliberation.briefing import Briefer
from moot.deliberation.camps import Grouper
from moot.deliberation.casting import cast_agents
from moot.deliberation.convergence import Assessor
from moot.deliberation.meanings import Meanings
from moot.deliberation.notes import bearing_on_the_question, note_on
from moot.deliberation.outcome import find_moves, risk_of, why_stalled
from moot.deliberation.table import Table
from moot.disk import moot_home
from moot.errors import UsageError
from moot.files.archetypes import ArchetypeSource, read_archetypes
from moot.files.memory import folder_of_panel, make_folder, recall, remember
from moot.files.transcript import open_transcript
from moot.fingerprint import fingerprint
from moot.panel.frames import FrameRunner
from moot.panel.meter import Ledger, total_usage
from moot.panel.seating import SeatLike
from moot.threads import wait_for
from moot.types.consensus import Consensus, Usage
from moot.types.deliberation import BLIND_FRAME, Deliberation, FrameSummary, Setup, Stop, Turn
from moot.types.discussion import Thresholds, ThresholdSettings
from moot.types.panel import RecordedPanel
from moot.types.seat import Seat
from moot.types.vocabulary import Risk

CHANNELS = ("general", "evidence", "risks")
MAX_FRAMES = 100
FEWEST_CONTEXT_CHARS = 1_000
_STOPS = {
    "frames": "It did not resolve within the limit of frames.",
    "budget": "It did not resolve within the budget.",
    "no_replies": "It stopped unresolved, as no seat replied.",
}


def deliberate(
    panel: Panel | Iterable[SeatLike] | Mapping[str, SeatLike],
    question: str,
    *,
    context: object = None,
    frames: int = 8,
    channels: Sequence[str] = CHANNELS,
    transcript: str | os.PathLike[str] | None = None,
    memory: str | os.PathLike[str] | bool = True,
    archetypes: ArchetypeSource | None = None,
    cast: Mapping[str, str] | None = None,
    contrarian: bool = True,
    context_chars: int = 12_000,
    on_progress: Callable[[Turn | FrameSummary], None] = lambda event: None,
    **thresholds: Unpack[ThresholdSettings],
) -> Deliberation:
    """Take a blind vote, then have the seats discuss the question until it resolves or a limit is reached.

    After an interruption, the same call goes on from the unfinished transcript.

    Args:
        panel: A `Panel`, or the seats for one. It takes at least two seats.
        question: What to discuss.
        context: Text or a JSON value that every seat is shown.
        frames: The most rounds of posts, up to 100.
        channels: The names of the channels over which the seats are spread.
        transcript: The file to write, or to go on from. By default, a new one in `MOOT_HOME/transcripts`.
        memory: The folder of the agents' notes on earlier deliberations, or False for none. By default, a panel
            from `Panel.load` has a folder of its own, and any other panel has no memory.
        archetypes: Roles to add or replace, as a dict from name to instruction (or to its `role` and
            `agrees`), or the path of a TOML file.
        cast: The archetype that a seat plays, by the seat's id. Other seats take the next free one.
        contrarian: Whether to make the last free seat a contrarian, who must challenge the leading position.
        context_chars: The most characters that a seat sees of the discussion and its memory.
        on_progress: A function that is called with each `Turn` and each `FrameSummary`.
        **thresholds: What it takes to resolve, as for `converge`. The defaults are lowered to what the panel can meet.

    Returns:
        The synthesis, the dissent, the risk and every turn. An unresolved deliberation is a normal result.

    Raises:
        InputError: The context is not JSON, or is too large.
        UsageError: A seat or setting is wrong, a threshold is out of reach, or the transcript is another run's.
        ModelUnavailableError: A local model cannot be loaded. This shows before any seat is called.

    >>> seats = {"ann": lambda prompt: "Postgres", "bo": lambda prompt: "MySQL"}
    >>> result = moot.deliberate(seats, "Which database?", frames=2, memory=False)
    >>> result.stopped, result.usage.calls
    ('frames', 6)
    """
    started = time.monotonic()
    panel = panel if isinstance(panel, Panel) else Panel(panel)
    _check(panel, frames, channels, context_chars)
    question, roles = check_question(question), read_archetypes(archetypes)
    unanswered, blind_question = prepare_vote(panel, question, {"context": context})
    setup = Setup(
        question=question,
        cast=cast_agents(list(panel.agents), roles, cast or {}, contrarian=contrarian),
        seats=_digest(blind_question.identity(), *(_describe(agent.seat) for agent in panel.agents.values())),
        channels=tuple(channels),
        thresholds=_thresholds(thresholds, len(panel.agents), len(channels)),
    )
    meanings = Meanings(question, local_embedder(), panel.scorer.entailer)
    meanings.load()  # A missing model should show before any call is paid for.
    assessor = Assessor(Grouper(meanings), setup.thresholds, setup=setup)
    folder = _memory_folder(memory, panel)
    choose = partial(bearing_on_the_question, meanings=meanings)
    memories = {name: recall(folder, name, context_chars // 4, choose) if folder else "" for name in panel.agents}
    path = Path(transcript) if transcript else _unfinished_path(setup, panel, folder)

    with open_transcript(path, setup) as record:
        runner = FrameRunner(
            panel.agents,
            roles,
            memories,
            blind_question,
            Briefer(setup, context_chars),
            record,
            Ledger(panel.budget),
            lambda turns: assessor.assess(posts_in(setup, turns)),
            Table(assessor.grouper),
            cache(lambda: _blind_vote(panel, unanswered, record.turns)),
            on_progress,
        )
        stopped = wait_for(runner.run(frames))
        turns = sorted(record.turns, key=lambda turn: turn.number)
        paid = [turn.usage for turn in (*turns, *record.retried)]
        usage = total_usage(paid, calls=sum(each.calls for each in paid), seconds=time.monotonic() - started)
        result = _conclude(runner, assessor, turns, stopped, usage)
        may_be_resumed = stopped in ("no_replies", "budget")
        if folder and result.frames and not may_be_resumed:
            for move in result.moves:
                remember(folder, move.agent, *note_on(result, move))
    if not transcript:
        # So that asking again starts afresh.
        path = path.rename(path.with_name(f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.jsonl"))
    return result.model_copy(update={"transcript": str(path), "memory": str(folder) if folder else None})


def _check(panel: Panel, frames: int, channels: Sequence[str], context_chars: int) -> None:
    if len(panel.agents) < 2:
        raise UsageError("a deliberation takes at least two seats")
    if not (isinstance(frames, int) and 1 <= frames <= MAX_FRAMES):
        raise UsageError(f"should be from 1 to {MAX_FRAMES}", field="frames")
    names = {name.strip().casefold() for name in channels if isinstance(name, str) and name.strip()}
    if isinstance(channels, str) or not names or len(names) < len(channels):
        raise UsageError("should be a list of different names", field="channels")
    if not (isinstance(context_chars, int) and context_chars >= FEWEST_CONTEXT_CHARS):
        raise UsageError(f"should be at least {FEWEST_CONTEXT_CHARS:,}", field="context_chars")


def _thresholds(given: Mapping[str, object], seats: int, channels: int) -> Thresholds:
    """A default threshold follows the panel's size. A given one must be within the panel's reach."""
    asked = thresholds_of(given)
    reachable = asked.within_reach(seats, channels)
    for name in ("min_agents", "min_channels"):
        if name in given and getattr(asked, name) > (most := getattr(reachable, name)):
            raise UsageError(
                f"is {getattr(asked, name)}, but {seats} seats in {min(channels, seats)} channels can reach only "
                f"{most}; lower it, or add to them",
                field=name,
            )
    return reachable


def _memory_folder(memory: str | os.PathLike[str] | bool, panel: Panel) -> Path | None:
    """A panel that is made in code has nothing that tells it from another project's, so it has no folder of its own."""
    if memory is True:
        folder = folder_of_panel(panel.file) if panel.file else None
    else:
        folder = Path(memory).resolve() if memory else None
    if folder:
        make_folder(folder)  # Before any call is paid for.
    return folder


def _describe(seat: Seat) -> str:
    return repr((seat.model, seat.base_url, seat.charter, seat.context, seat.settings, seat.weight))


def _digest(*parts: str) -> str:
    return fingerprint(*parts)[:16]


def _unfinished_path(setup: Setup, panel: Panel, memory: Path | None) -> Path:
    """Turns may quote memory, so no other project goes on from them, even with the same question and seats."""
    (folder := moot_home() / "transcripts").mkdir(parents=True, exist_ok=True, mode=0o700)
    project = fingerprint(str(panel.file or Path.cwd()), str(memory))
    path = folder / f"unfinished-{_digest(setup.model_dump_json(), project)}.jsonl"
    path.touch(mode=0o600)
    return path


def _blind_vote(panel: Panel, unanswered: RecordedPanel, turns: Sequence[Turn]) -> Consensus:
    votes = {turn.agent: turn.answer for turn in turns if turn.frame == BLIND_FRAME}
    answers = tuple(votes.get(name) or agent.unasked(name, status="failed") for name, agent in panel.agents.items())
    return panel.scorer.engine.decide(unanswered.with_answers(answers))


def _conclude(
    runner: FrameRunner, assessor: Assessor, turns: Sequence[Turn], stopped: Stop, usage: Usage
) -> Deliberation:
    setup, blind = runner.briefer.setup, runner.blind_vote()
    end = assessor.assess(posts_in(setup, turns))
    moves = find_moves(blind, turns, end, assessor.grouper)
    risk: Risk = "high"
    if end.resolved:
        risk, reasons = risk_of(blind, moves, end)
    else:
        reasons = [why_stalled(runner.frames[-1]) if stopped == "stalled" else _STOPS[stopped], *end.missing]
        last = [turn.answer for turn in turns if turn.frame == turns[-1].frame]
        reasons += [f"In the last frame, {answer.error}" for answer in last if answer.status and answer.error][:3]
    return Deliberation(
        question=setup.question,
        resolved=end.resolved,
        stopped=stopped,
        synthesis=end.synthesis,
        sources=end.sources,
        positions=runner.table.positions,
        minority_report=end.dissent,
        false_consensus_risk=risk,
        reasons=tuple(reasons),
        blind_vote=blind,
        moves=tuple(moves),
        convergence=end,
        frames=tuple(runner.frames),
        cast=setup.cast,
        turns=tuple(turns),
        usage=usage,
        transcript="",
    )
