"""A discussion or a deliberation as one page."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from moot.deliberation.markup import without_bylines
from moot.deliberation.table import as_words
from moot.report.page import render
from moot.report.rich_text import rich_text
from moot.types.deliberation import BLIND_FRAME, Deliberation, Stance
from moot.types.discussion import MOST_POINTS, Convergence, Post, Signal

MOST_POSTS = 400
"""Of a longer discussion, the page has only the posts that signal, and those that the synthesis draws on."""
_STANCES = {"objects": "objects", "waits": "not yet", "silent": "no stance", "failed": "no reply"}


class Entry(NamedTuple):
    """A post, as the page shows it."""

    anchor: str
    label: str
    agent: str
    remark: str
    body: str


class Side(NamedTuple):
    """A position, and those behind it at the end."""

    number: int
    text: str
    agents: Sequence[str]
    remark: str = ""


class Cell(NamedTuple):
    """Where an agent stood at one time."""

    label: str
    style: str
    anchor: str = ""
    detail: str = ""


def deliberation_page(result: Deliberation) -> str:
    anchors = {str(turn.number): f"post-{turn.number}" for turn in result.turns if turn.frame != BLIND_FRAME}
    chapters: dict[str, list[Entry]] = defaultdict(list)
    for turn in result.turns:
        is_blind = turn.frame == BLIND_FRAME
        part = "drafts the synthesis" if turn.is_draft else "challenges the leading position" if turn.reviews else ""
        remark = ", ".join(filter(None, [result.cast[turn.agent], turn.channel and f"in {turn.channel}", part]))
        body = turn.text or f"*No reply: {turn.answer.error or turn.answer.status or 'it was empty'}*"
        entry = Entry(f"post-{turn.number}", "" if is_blind else f"#{turn.number}", turn.agent, remark, body)
        chapters["Blind vote" if is_blind else f"Frame {turn.frame}"].append(entry)

    frames = [frame for frame in result.frames if frame.stances]
    last_turn = {(turn.agent, turn.frame): f"post-{turn.number}" for turn in result.turns}
    rows = {
        agent: [_of_stance(frame.stances.get(agent), last_turn.get((agent, frame.number), "")) for frame in frames]
        for agent in result.cast
    }
    final = frames[-1].stances if frames else {}
    origins = {"draft": "the draft", "blind_vote": "from the blind vote", "signal": "proposed in a signal"}
    sides = [
        Side(
            each.number,
            each.text,
            [agent for agent, stance in final.items() if stance.position == each.number],
            origins[each.origin],
        )
        for each in result.positions
    ]
    return _page(
        result.convergence,
        run=result,
        anchors=anchors,
        chapters=chapters,
        sides=sorted(sides, key=lambda side: -len(side.agents)),
        columns=[(f"Frame {frame.number}", f"score {frame.score}") for frame in frames],
        rows=rows,
        sources=[(each.agent, f"#{each.discussion}", f"post-{each.discussion}") for each in result.sources],
        blind={move.agent: "" if move.blind is None else as_words(move.blind) for move in result.moves},
    )


def convergence_page(result: Convergence, posts: Sequence[Post], agents: Sequence[str]) -> str:
    """`agents` has each post's author."""
    needed = {signal.post for signal in result.signals} | {source.post for source in result.sources}
    shown = range(len(posts)) if len(posts) <= MOST_POSTS else sorted(needed)
    anchors: dict[str, str] = {}
    chapters: dict[str, list[Entry]] = defaultdict(list)
    for at in shown:
        post = posts[at]
        is_first_of_thread = anchors.setdefault(post.thread, f"post-{at}") == f"post-{at}"
        label = f"#{post.thread}" if is_first_of_thread and post.thread.isdecimal() else ""
        when = f"{post.created:%Y-%m-%d %H:%M}" if post.created else ""
        remark = ", ".join(filter(None, [post.channel and f"in {post.channel}", when]))
        title = f"Frame {post.frame}" if post.frame else post.title or "Posts"
        chapters[title].append(Entry(f"post-{at}", label, agents[at], remark, without_bylines(post.body)))

    columns, rows = _signals_in_turn(result, posts)
    return _page(
        result,
        run=None,
        anchors=anchors,
        chapters=chapters,
        sides=[Side(number, camp.synthesis, camp.agents) for number, camp in enumerate(result.camps, 1)],
        columns=columns,
        rows=rows,
        sources=[(each.agent, "post", f"post-{each.post}") for each in result.sources],
        posts_left_out=len(posts) - len(shown),
    )


def _page(end: Convergence, *, anchors: dict[str, str], posts_left_out: int = 0, **values: object) -> str:
    parts = [(name.replace("_", " ").capitalize(), points, MOST_POINTS[name]) for name, points in end.components]
    rich = partial(rich_text, anchors=anchors)
    return render("discussion.html", end=end, score_parts=parts, rich=rich, posts_left_out=posts_left_out, **values)


def _of_stance(stance: Stance | None, anchor: str) -> Cell | None:
    if stance is None:
        return None
    if stance.position:
        return Cell(f"P{stance.position}", _style_of(stance.position), anchor)
    return Cell(_STANCES[stance.kind], stance.kind, anchor, stance.text or "")


def _signals_in_turn(
    result: Convergence, posts: Sequence[Post]
) -> tuple[list[tuple[str, str]], dict[str, list[Cell | None]]]:
    """A column for each frame where the posts have frames, and else for each agent's first tag, second, and so on."""
    camps = {signal.synthesis: signal.camp for signal in result.signals if signal.camp is not None}
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)
    for signal in result.signals:
        own = cells[signal.agent]
        own[posts[signal.post].frame or len(own) + 1] = _of_signal(signal, camps.get(signal.synthesis))
    steps = sorted({step for own in cells.values() for step in own})
    noun = "Frame" if any(post.frame for post in posts) else "Tag"
    rows = {agent: [own.get(step) for step in steps] for agent, own in sorted(cells.items())}
    return [(f"{noun} {step}", "") for step in steps], rows


def _of_signal(signal: Signal, camp: int | None) -> Cell:
    anchor = f"post-{signal.post}"
    if signal.tag != "consensus":
        label, style = ("objects", "objects") if signal.tag == "dissent" else ("withdraws", "silent")
        return Cell(label, style, anchor, signal.synthesis)
    if signal.camp is not None:
        return Cell(f"P{signal.camp + 1}", _style_of(signal.camp + 1), anchor)
    return Cell("signal" if camp is None else f"P{camp + 1}", "lapsed", anchor, f"Not counted: {signal.reason}")


def _style_of(position: int) -> str:
    return f"p{(position - 1) % 6 + 1}"
