"""What every rendering of a result says, in the same words and the same order."""

from collections.abc import Iterable

from moot.api.results import FailedPanel
from moot.types.consensus import Ballot, Consensus
from moot.types.points import Point, Quote
from moot.types.vocabulary import SEVERITY_ORDER

Outcome = Consensus | FailedPanel
Outcomes = Outcome | Iterable[Outcome]


def as_list(results: Outcomes) -> list[Outcome]:
    return [results] if isinstance(results, Consensus | FailedPanel) else list(results)


def headline(result: Outcome) -> str:
    """A headline quotes no model, so it needs no escaping."""
    if isinstance(result, FailedPanel):
        return "The panel could not be scored"
    if result.stops_the_pipeline:
        return "The gate did not pass"
    if result.passed:
        return "The gate passed"
    if result.status != "decided":
        return "The vote is a tie" if result.status == "tie" else "Too few seats voted"
    return f"The decision is to {result.decision}"


def headline_of_all(results: list[Outcome]) -> str:
    if len(results) == 1:
        return headline(results[0])
    stopped = sum(isinstance(each, Consensus) and each.stops_the_pipeline for each in results)
    failed = sum(isinstance(each, FailedPanel) for each in results)
    counts = {"did not pass the gate": stopped, "could not be scored": failed}
    return ", ".join([f"{len(results):,} panels", *(f"{count:,} {what}" for what, count in counts.items() if count)])


def noun_of(result: Consensus) -> str:
    return "claim" if result.kind == "claims" else "finding"


def votes_on_points(result: Consensus) -> bool:
    """Whether the points are the answer, and not listed beside a verdict."""
    return result.kind in ("findings", "claims")


def gravest_first(points: Iterable[Point] | None) -> list[Point]:
    """So that a list that is cut short loses the least. A finding with no severity may be grave."""
    unrated = SEVERITY_ORDER["medium"] + 0.5
    return sorted(
        points or (),
        key=lambda each: (-(SEVERITY_ORDER[each.severity] if each.severity else unrated), each.standing != "disputed"),
    )


def place_of(point: Point) -> str:
    if point.file:
        return f"{point.file}:{point.line}" if point.line else point.file
    return f"line {point.line}" if point.line else ""


def agents_in(side: Iterable[Quote]) -> list[str]:
    return list(dict.fromkeys(each.agent_id for each in side))


def without_a_vote(result: Consensus) -> list[Ballot]:
    return [ballot for ballot in result.ballots if ballot.status != "voted"]


def why_no_vote(ballot: Ballot) -> str:
    return ballot.reason or ballot.status.replace("_", " ")


def stance(ballot: Ballot, point: Point) -> str:
    """`backs`, `opposes`, `silent`, or `unknown` for a seat that cast no vote."""
    if ballot.agent_id in agents_in(point.support):
        return "backs"
    if ballot.agent_id in agents_in(point.against):
        return "opposes"
    return "silent" if ballot.status == "voted" else "unknown"
