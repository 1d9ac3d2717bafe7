"""Results as a comment on a pull request. Whatever a model or a user wrote passes through `code_span`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from moot.api.results import FailedPanel
from moot.report import outcomes
from moot.report.code_spans import code_span, names
from moot.report.outcomes import Outcome, Outcomes
from moot.report.text import counted, voices
from moot.types.consensus import Cluster, Consensus, Objection
from moot.types.points import Point

MAX_BYTES = 65_000
"""GitHub takes 65,536 characters. Bytes are never fewer, however those are counted."""
_FOR_THE_LAST_LINE = 400
_TEXT_CHARS, _QUOTE_CHARS, _NAME_CHARS = 1_000, 500, 200
_MOST_OPPONENTS = 3


@dataclass
class _Section:
    title: str
    noun: str
    entries: list[str]
    shown: int = 0

    def heading(self, shown: int) -> str:
        total = len(self.entries)
        return f"**{self.title} ({total:,})**" if shown == total else f"**{self.title} ({shown:,} of {total:,})**"


def to_markdown(results: Outcomes) -> str:
    """Write a comment that is fit to post on a pull request.

    It gives the gate's outcome, the points, the objections and the seats with no vote. Models' words and agents' ids
    are set as code, so that they mention no one and link to nothing.

    Args:
        results: A `Consensus`, or many, as `score` and `vote_many` give them.

    Returns:
        GitHub's Markdown, within its limit of 65,536 characters. The last line counts whatever did not fit.

    >>> result = moot.score("Merge it?", ["approve", "block"], require="approve", veto="block", match="rules")
    >>> moot.to_markdown(result).splitlines()[0]
    '## moot: The gate did not pass'
    """
    listed = outcomes.as_list(results)
    title = f"## moot: {outcomes.headline_of_all(listed)}"
    room = MAX_BYTES - _FOR_THE_LAST_LINE - _size(title)
    panels: list[tuple[str, list[_Section]]] = []
    for number, result in sorted(enumerate(listed, 1), key=lambda each: not _needs_a_look(each[1])):
        head = _head(result, number if len(listed) > 1 else None)
        sections = [each for each in _sections(result) if each.entries] if isinstance(result, Consensus) else []
        # Half of the room is kept for the sections' entries.
        if panels and room < MAX_BYTES / 2:
            break
        room -= _size(head) + sum(_size(each.heading(len(each.entries) + 1)) for each in sections)
        panels.append((head, sections))
    every_section = [section for _, sections in panels for section in sections]
    _fill(every_section, room)

    blocks = [title]
    for head, sections in panels:
        blocks.append(head)
        for section in sections:
            blocks += [section.heading(section.shown), "\n".join(section.entries[: section.shown])]
    blocks.append(_what_was_left_out(len(listed) - len(panels), every_section))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _size(block: str) -> int:
    return len(block.encode()) + len("\n\n")


def _needs_a_look(result: Outcome) -> bool:
    return isinstance(result, FailedPanel) or result.stops_the_pipeline


def _fill(sections: list[_Section], room: int) -> None:
    """The sections take an entry in turn, so that a long one crowds out no other."""
    while sections:
        unfinished = []
        for section in sections:
            if (size := _size(section.entries[section.shown])) <= room:
                room -= size
                section.shown += 1
                if section.shown < len(section.entries):
                    unfinished.append(section)
        sections = unfinished


def _what_was_left_out(panels: int, sections: list[_Section]) -> str:
    missing = Counter({"panel": panels})
    for section in sections:
        missing[section.noun] += len(section.entries) - section.shown
    counts = ", ".join(counted(count, noun) for noun, count in missing.items() if count)
    return f"Left out, to fit a comment: {counts}. The result's JSON has them all." if counts else ""


def _head(result: Outcome, number: int | None) -> str:
    """`number` is the panel's place, where there are several."""
    lines = []
    if number is not None:
        name = number if result.id is None else code_span(result.id, _NAME_CHARS)
        lines.append(f"### Panel {name}: {outcomes.headline(result)}")
    if isinstance(result, FailedPanel):
        return "\n\n".join([*lines, f"The cause: {code_span(str(result.error), _TEXT_CHARS)}"])
    voted = len(result.ballots) - len(outcomes.without_a_vote(result))
    facts = [f"{voted:,} of {counted(len(result.ballots), 'seat')} voted"]
    if result.status == "decided" and not outcomes.votes_on_points(result):
        facts.append(f"leading answer {code_span(result.value, _NAME_CHARS)}")
    if result.points == ():
        facts.append(f"no {outcomes.noun_of(result)}s were reported")
    lines.append(" · ".join([*facts, f"risk of a false consensus **{result.false_consensus_risk}**"]))
    return "\n\n".join([*lines, *(f"Why: {code_span(reason, _TEXT_CHARS)}" for reason in result.reasons[:1])])


def _sections(result: Consensus) -> Iterator[_Section]:
    noun = outcomes.noun_of(result)
    yield _Section(f"{noun.title()}s", noun, list(map(_point, outcomes.gravest_first(result.points))))
    yield _Section("Objections", "objection", [_objection(each, result) for each in result.objections])
    silent = [
        f"- Seat {names([ballot.agent_id])}: {code_span(outcomes.why_no_vote(ballot), _QUOTE_CHARS)}"
        for ballot in outcomes.without_a_vote(result)
    ]
    yield _Section("Seats with no vote", "seat", silent)
    if not outcomes.votes_on_points(result):
        yield _Section("Answers", "answer", list(map(_answer, result.clusters)))
    yield _Section("Notes", "note", [f"- {code_span(reason, _QUOTE_CHARS)}" for reason in result.reasons[1:]])


def _point(point: Point) -> str:
    labels = ", ".join(filter(None, [point.severity, point.standing, point.evidence]))
    place = f" at {code_span(where, _NAME_CHARS)}" if (where := outcomes.place_of(point)) else ""
    lines = [
        f"- **{labels.capitalize()}**{place}: {code_span(point.text, _TEXT_CHARS)}",
        f"  - From {names(outcomes.agents_in(point.support))} ({voices(point.voices)})",
    ]
    for said in point.against[:_MOST_OPPONENTS]:
        lines.append(f"  - Opposed by {names([said.agent_id])}: {code_span(said.quote, _QUOTE_CHARS)}")
    if others := outcomes.agents_in(point.against[_MOST_OPPONENTS:]):
        lines.append(f"  - Also opposed by {names(others)}")
    return "\n".join(lines)


def _objection(objection: Objection, result: Consensus) -> str:
    label = "**Veto** by" if objection.agent_id in result.vetoed_by else "From"
    return f"- {label} {names([objection.agent_id])}: {code_span(objection.quote, _QUOTE_CHARS)}"


def _answer(cluster: Cluster) -> str:
    return f"- {code_span(cluster.value, _NAME_CHARS)} from {names(cluster.agent_ids)} ({voices(cluster.voices)})"
