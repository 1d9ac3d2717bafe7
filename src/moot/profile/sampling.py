"""Tell which outcomes are a random sample. People report errors more readily than successes, or the reverse."""

import math
from collections.abc import Sequence
from statistics import fmean, pvariance
from typing import NamedTuple

NEARLY_ALL = 0.95
SHORTEST_RUN = 20
FEWEST_TO_COMPARE = 10
BEYOND_CHANCE = 3.0
"""In standard errors."""


class Report(NamedTuple):
    """What is known of one request's outcome."""

    wrong: bool | None
    """Whether the winner was wrong. None until that is reported."""
    drawn: bool = False
    """Whether it was drawn for checking, before anyone knew the outcome."""
    reviewed: bool = False
    """Whether a reviewer came to it in the queue, and labelled or skipped it."""


def random_sample(reports: Sequence[Report]) -> set[int]:
    """The places, among requests in the order in which they came, whose outcomes nobody chose to report or withhold.

    A few of them may lack an outcome, and must not be taken for right.
    """
    drawn = [at for at, report in enumerate(reports) if report.drawn]
    return {*_fully_reported(reports, range(len(reports))), *_fully_reported(reports, drawn), *reached(reports)}


def reached(reports: Sequence[Report]) -> list[int]:
    """The drawn requests that reviewers came to. They work from the newest back, whatever the outcome.

    One that was reported unasked left the queue. It counts if they went past its place, as they would have met it.
    """
    places, went_past = [], False
    for at, report in enumerate(reports):
        if report.drawn and (report.reviewed or report.wrong is None):
            went_past = report.reviewed
        if report.drawn and went_past:
            places.append(at)
    return places


def _fully_reported(reports: Sequence[Report], places: Sequence[int]) -> Sequence[int]:
    """From the first to the last of the places that have an outcome, if nearly all between them have one."""
    known = [number for number, at in enumerate(places) if reports[at].wrong is not None]
    run = places[known[0] : known[-1] + 1] if known else ()
    is_long = len(run) >= min(SHORTEST_RUN, len(places))
    return run if is_long and len(known) >= NEARLY_ALL * len(run) else ()


def look_picked(labelled: Sequence[float], unlabelled: Sequence[float]) -> bool:
    """Whether labelled panels agree so much more or less than the others that they cannot be a random sample."""
    if min(len(labelled), len(unlabelled)) < FEWEST_TO_COMPARE:
        return False
    error = math.sqrt(pvariance([*labelled, *unlabelled]) * (1 / len(labelled) + 1 / len(unlabelled)))
    return abs(fmean(labelled) - fmean(unlabelled)) > max(BEYOND_CHANCE * error, 0.05)
