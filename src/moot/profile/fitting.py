"""From read panels to a profile, with a certificate where one is asked for."""

import random
from collections import Counter
from collections.abc import Sequence

from moot.errors import UsageError
from moot.matching.grouping import Matching, group
from moot.profile.certificate import Trial, certify, fewest_accepted, plan_tests
from moot.profile.learning import FEWEST_LABELS, learn
from moot.profile.observations import Observation
from moot.profile.poll import Poll, replay
from moot.profile.weighing import ByProfile, Roster
from moot.tally.consensus import tally
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Bound, Certificate, Profile

OFTEN_ABSENT = 0.02
MOST_TRIALS = 3_000


def fit_certified(
    panels: Sequence[RecordedPanel],
    observations: Sequence[Observation],
    matching: Matching,
    settings: dict[str, str],
    max_error: float,
) -> Profile:
    """Set rows aside, fit on the rest, then score those rows exactly as in use. Nothing is refitted afterwards."""
    labelled = [index for index, observation in enumerate(observations) if observation.right is not None]
    random.Random(0).shuffle(labelled)
    set_aside = labelled[max(len(labelled) // 3, min(len(labelled) // 2, 100), FEWEST_LABELS) :][:MOST_TRIALS]
    if len(set_aside) < (needed := fewest_accepted(max_error)):
        least = max(needed + FEWEST_LABELS, 2 * needed if needed <= 100 else needed * 3 // 2)
        why_not = f"{len(labelled)} labelled panels cannot prove it even with no errors; it takes at least {least:,}"
        unearned = Bound(threshold=None, why_not=why_not)
        certificate = Certificate(max_error=max_error, rows=0, all_seats=unearned, early_stop=unearned)
        return learn(observations, settings).profile.model_copy(update={"certificate": certificate})

    fitting = [observations[index] for index in sorted(set(range(len(observations))) - set(set_aside))]
    learned = learn(fitting, settings)
    assert learned.confidences is not None
    sat = Counter(agent_id for observation in fitting for agent_id, _ in observation.seats)
    wide_open = Bound(threshold=0)
    draft = Certificate(
        max_error=max_error,
        rows=0,
        all_seats=wide_open,
        early_stop=wide_open,
        may_be_absent=tuple(sorted(name for name, count in sat.items() if count <= (1 - OFTEN_ABSENT) * len(fitting))),
        fewest_seats=sorted(len(observation.seats) for observation in fitting)[int(OFTEN_ABSENT * len(fitting))],
    )
    # Under a threshold of 0, `accept` marks just the rows that any threshold could accept.
    roster = Roster(learned.profile.model_copy(update={"certificate": draft}))
    trials: tuple[list[Trial], list[Trial]] = [], []
    for index in set_aside:
        panel = panels[index]
        if str(panel.quorum) != settings.get("quorum", "None"):
            continue
        whole = tally(group(panel, matching), ByProfile(roster, panel.answers), quorum=panel.quorum)
        for mode, result in enumerate((whole, replay(panel, Poll(panel, roster, matching)))):
            trials[mode].append(
                Trial(result.confidence, result.decision == "accept", _is_right(result, observations[index]))
            )
    all_seats, early_stop = (
        certify(rows, plan_tests(confidences, len(rows), max_error), max_error, len(labelled))
        for rows, confidences in zip(trials, learned.confidences, strict=True)
    )
    certificate = draft.model_copy(update={"rows": len(set_aside), "all_seats": all_seats, "early_stop": early_stop})
    return learned.profile.model_copy(update={"certificate": certificate})


def check_max_error(max_error: float | None) -> None:
    if max_error is not None and not (isinstance(max_error, int | float) and 1e-6 <= max_error < 1):
        raise UsageError(f"max_error: should be a share between 0 and 1, such as 0.1, not {max_error!r}")


def _is_right(result: Consensus, observation: Observation) -> bool:
    if not result.clusters or observation.right is None:
        return False
    names = [agent_id for agent_id, _ in observation.seats]
    cluster = observation.clusters[names.index(result.clusters[0].representative_id)]
    return cluster >= 0 and observation.right[cluster]
