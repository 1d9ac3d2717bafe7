"""What a panel does that shows with no labels: how much it agrees, and how often an agent dissents or is silent."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from moot.profile.observations import Observation
from moot.profile.sampling import NEARLY_ALL
from moot.types.panel import RecordedPanel
from moot.types.profile import Habit, HabitKind
from moot.types.watch import AgentRecord, Shift

WINDOWS = (50, 200, 1_000, 5_000)
"""Numbers of latest panels. A short one shows a sudden change, and a long one a slight change."""
FEWEST_PANELS = 20
BEYOND_CHANCE = 4.0
"""In standard errors. It is high because many habits are looked at, again and again."""
LEAST_SHIFT = 0.1
_SENTENCES: dict[HabitKind, str] = {
    "agreement": "Two seats agree {now:.0%} of the time",
    "opening": "The first two seats agree {now:.0%} of the time",
    "dissent": "{agent} is outvoted {now:.0%} of the time",
    "silence": "{agent} casts no vote {now:.0%} of the time",
}


class Conduct(NamedTuple):
    """How the seats that were asked behaved on one panel. For a record, each share is of its fields."""

    is_whole: bool
    """Whether every seat was asked."""
    agreement: float | None
    clusters: dict[str, tuple[int, ...]]
    """By agent, its cluster in each field, or -1."""
    dissent: dict[str, float]
    """For those that voted."""
    accuracy: dict[str, float]
    """For those whose vote has a label."""


def conduct_of(panel: RecordedPanel, observed: Sequence[Observation]) -> Conduct:
    was_asked = {answer.agent_id for answer in panel.answers if answer.was_asked}
    asked = {at: agent for at, (agent, _) in enumerate(observed[0].seats) if agent in was_asked}
    agreement, dissent, accuracy = [], defaultdict(list), defaultdict(list)
    for row in observed:
        votes = {agent: row.clusters[at] for at, agent in asked.items() if row.clusters[at] >= 0}
        sizes = Counter(votes.values())
        if len(votes) > 1:
            agreement.append(sum(math.comb(size, 2) for size in sizes.values()) / math.comb(len(votes), 2))
        largest = max(sizes.values(), default=0)
        for agent, cluster in votes.items():
            dissent[agent].append(sizes[cluster] < largest)
            if row.right is not None:
                accuracy[agent].append(row.right[cluster])
    return Conduct(
        is_whole=len(asked) == len(panel.answers),
        agreement=fmean(agreement) if agreement else None,
        clusters={agent: tuple(row.clusters[at] for row in observed) for at, agent in asked.items()},
        dissent={agent: fmean(each) for agent, each in dissent.items()},
        accuracy={agent: fmean(each) for agent, each in accuracy.items()},
    )


def habits_of(history: Sequence[Conduct], order: Sequence[str]) -> tuple[Habit, ...]:
    """`order` is the asking order. After an early stop only disputes are heard in full, so less can be measured."""
    seen: dict[tuple[HabitKind, str], list[float]] = defaultdict(list)
    are_whole = sum(conduct.is_whole for conduct in history) >= NEARLY_ALL * len(history)
    for conduct in history:
        for habit, agent, value in _measures(conduct, order[:2], are_whole=are_whole):
            seen[habit, agent].append(value)
    return tuple(
        Habit(
            of=habit, agent_id=agent or None, share=round(fmean(values), 4), spread=_spread(values), panels=len(values)
        )
        for (habit, agent), values in sorted(seen.items())
    )


def _spread(values: Sequence[float]) -> float:
    return round(float(np.std(values)), 4)


def _measures(conduct: Conduct, first: Sequence[str], *, are_whole: bool) -> Iterator[tuple[HabitKind, str, float]]:
    if len(first) == 2 and all(agent in conduct.dissent for agent in first):
        pairs = zip(*(conduct.clusters[agent] for agent in first), strict=True)
        yield "opening", "", fmean(one == other for one, other in pairs)
    for agent in conduct.clusters:
        if are_whole or agent in first:
            yield "silence", agent, agent not in conduct.dissent
    if are_whole and conduct.agreement is not None:
        yield "agreement", "", conduct.agreement
        yield from (("dissent", agent, share) for agent, share in conduct.dissent.items())


def shifts_in(history: Sequence[Conduct], usual: Sequence[Habit], order: Sequence[str]) -> tuple[Shift, ...]:
    """The plainest first. Without `usual` habits, the newer half of the history is compared with the older."""
    if not usual:
        usual, history = habits_of(history[: len(history) // 2], order), history[len(history) // 2 :]
    before = {(habit.of, habit.agent_id): habit for habit in usual if habit.panels >= FEWEST_PANELS}
    found: dict[tuple[HabitKind, str | None], tuple[float, Shift]] = {}
    for window in {min(size, len(history)) for size in WINDOWS}:
        latest = {(habit.of, habit.agent_id): habit for habit in habits_of(history[-window:], order)}
        if ("agreement", None) in latest.keys() & before.keys():
            latest.pop(("opening", None), None)
        for name in latest.keys() & before.keys():
            surprise = _surprise(before[name], latest[name])
            if surprise > (found[name][0] if name in found else BEYOND_CHANCE):
                found[name] = surprise, _shift(before[name], latest[name])
    return tuple(shift for _, shift in sorted(found.values(), key=lambda each: (-each[0], each[1].text)))


def _surprise(before: Habit, now: Habit) -> float:
    if now.panels < FEWEST_PANELS or abs(now.share - before.share) < LEAST_SHIFT:
        return 0.0
    error = math.sqrt(1 / before.panels + 1 / now.panels)
    if now.of == "agreement":  # A mean over many pairs varies less than a single yes or no.
        spread = max(before.spread, now.spread, LEAST_SHIFT)
        return abs(now.share - before.share) / spread / error
    # The arcsine evens out the variance, so a few cases of a rare habit are not taken for a change.
    gap = abs(math.asin(math.sqrt(now.share)) - math.asin(math.sqrt(before.share)))
    return 2 * gap / error


def _shift(before: Habit, now: Habit) -> Shift:
    sentence = _SENTENCES[now.of].format(agent=now.agent_id, now=now.share)
    text = f"{sentence} on the latest {now.panels:,} panels; it was {before.share:.0%}."
    return Shift(of=now.of, agent_id=now.agent_id, before=before.share, now=now.share, text=text)


def records_of(history: Sequence[Conduct]) -> tuple[AgentRecord, ...]:
    sat: dict[str, list[Conduct]] = defaultdict(list)
    for conduct in history:
        for agent in conduct.clusters:
            sat[agent].append(conduct)
    records = (_record(agent, conducts) for agent, conducts in sat.items())
    return tuple(sorted(records, key=lambda record: (-(record.accuracy or 0), record.agent_id)))


def _record(agent: str, sat: Sequence[Conduct]) -> AgentRecord:
    dissent = [conduct.dissent[agent] for conduct in sat if agent in conduct.dissent]
    accuracy = [conduct.accuracy[agent] for conduct in sat if agent in conduct.accuracy]
    return AgentRecord(
        agent_id=agent,
        asked=len(sat),
        silence=round(1 - len(dissent) / len(sat), 4),
        dissent=round(fmean(dissent), 4) if dissent else None,
        labelled=len(accuracy),
        accuracy=round(fmean(accuracy), 4) if accuracy else None,
    )
