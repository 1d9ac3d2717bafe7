"""Findings and claims: whether one point's words are joined, and whether a point's confidence tells the right ones."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

import moot
from benchmarks.data import recorded, sets_in
from benchmarks.figures import auroc, estimate, table

LONG_PANELS = 25


def tables(data: Path) -> dict[str, str]:
    reviews = {name: findings_row(rows) for name, rows in sets_in(data / "findings").items()}
    texts = {name: claims_row(rows[:LONG_PANELS]) for name, rows in sets_in(data / "longform").items()}
    return {"findings": table(reviews), "claims": table(texts)}


def score(panel: dict, kind: str | None) -> moot.Consensus:
    return moot.Scorer(kind=kind).score(recorded(panel))


def spans_of(panel: dict, point: moot.Point) -> Iterator[tuple[int, int, int]]:
    """For each of its backers' quotes, the answer's index, and where the quote starts and ends in it."""
    index = {answer["agent_id"]: at for at, answer in enumerate(panel["answers"])}
    for said in point.support:
        start = panel["answers"][index[said.agent_id]]["output"].find(said.quote)
        yield index[said.agent_id], start, start + len(said.quote)


def labelled_findings(panel: dict, point: moot.Point) -> list[tuple[int, dict]]:
    """The source's findings that the point's quotes overlap, each with its answer's index."""
    return [
        (at, finding)
        for at, start, end in spans_of(panel, point)
        for finding in panel["truth"]["findings"][at]
        if start < finding["span"][1] and finding["span"][0] < end
    ]


def are_right(panel: dict, point: moot.Point) -> list[bool]:
    """By the labels, for each of its backers' quotes that has one."""
    if "findings" in panel["truth"]:
        return [each["real"] for _, each in labelled_findings(panel, point)]

    def touches(name: str, at: int, start: int, end: int) -> bool:
        return any(start < stop and begin < end for begin, stop in panel["truth"][name][at])

    return [not touches("wrong", *span) for span in spans_of(panel, point) if touches("judged", *span)]


def confidence_cell(panels: list[dict], results: list[moot.Consensus]) -> str:
    rows = [
        (panel["id"], np.mean(marks) >= 0.5, point.confidence)
        for panel, result in zip(panels, results, strict=True)
        for point in result.points
        if (marks := are_right(panel, point))
    ]
    return estimate(auroc, *zip(*rows, strict=True), digits=2)


def f1(same: np.ndarray, joined: np.ndarray) -> float:
    return 200 * (same @ joined) / (same.sum() + joined.sum())


def findings_row(panels: list[dict]) -> dict[str, str]:
    """Pairs of two reviewers' findings count where at least one is a known fault."""
    results, pairs = [score(panel, "findings") for panel in panels], []
    for panel, result in zip(panels, results, strict=True):
        stated = [
            (number, *each) for number, point in enumerate(result.points) for each in labelled_findings(panel, point)
        ]
        for (number, at, one), (other_number, other_at, other) in combinations(stated, 2):
            if at != other_at and (one["golden"] or other["golden"]):
                pairs.append((panel["id"], not set(one["golden"]).isdisjoint(other["golden"]), number == other_number))
    return {"F1 of pairs joined": estimate(f1, *zip(*pairs, strict=True)), "AUROC": confidence_cell(panels, results)}


def claims_row(panels: list[dict]) -> dict[str, str]:
    accepted = sum(score(panel, None).decision == "accept" for panel in panels)
    results = [score(panel, "claims") for panel in panels]
    return {"Accepted with no kind": f"{accepted} of {len(panels)}", "AUROC": confidence_cell(panels, results)}
