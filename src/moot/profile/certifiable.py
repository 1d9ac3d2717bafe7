"""Choose the panels of a history that may test a bound."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from moot.profile.habits import Conduct
from moot.profile.observations import Observation
from moot.profile.sampling import look_picked
from moot.types.panel import RecordedPanel


class Sample(NamedTuple):
    places: list[int]
    picked: int
    """How many labelled panels are left out as no random sample."""
    most_agreement: float
    """The largest share of the votes that one answer has had, where the labels may be of escalations alone; else 1."""
    findings: list[str]


def certifiable(
    panels: Sequence[RecordedPanel], observed: Sequence[Sequence[Observation]], conduct: Sequence[Conduct], since: int
) -> Sample:
    """A random sample from `since` on, less repeats and those from before an agent's model changed."""
    latest = {seat.agent_id: seat.model for panel in panels for seat in panel.answers if seat.model}
    whole = {at for at in range(since, len(panels)) if all(row.labelled for row in observed[at])}
    bare = {at for at in range(since, len(panels)) if not any(row.labelled for row in observed[at])}

    def agreement(places: set[int]) -> list[float]:
        shares = (conduct[at].agreement for at in places if panels[at].sampled is None)
        return [share for share in shares if share is not None]

    unmarked_are_picked = look_picked(agreement(whole), agreement(bare))
    picked = {at for at in whole if panels[at].sampled is False or (panels[at].sampled is None and unmarked_are_picked)}
    skipped = {at for at in bare if panels[at].sampled and conduct[at].dissent}
    distinct: dict[object, int] = {}
    for at in sorted((whole - picked) | skipped):
        panel = panels[at]
        if all(not seat.model or seat.model == latest[seat.agent_id] for seat in panel.answers):
            is_named = panel.id is not None and panel.task
            distinct[(panel.id, panel.task) if is_named else at] = at  # Of repeats, the latest counts.
    findings = []
    if picked:
        sign = ": their panels agree more, or less, than the unlabelled ones" if unmarked_are_picked else ""
        findings.append(
            f"{len(picked):,} labels are no random sample, as when only escalations are labelled{sign}. "
            "They help the weights, and are kept out of the certificate."
        )
    if skipped:
        findings.append(f"{len(skipped):,} panels of the random sample have no label, so count as wrong in its test.")
    places = sorted(distinct.values())
    is_unmarked = places and not any(panels[at].sampled for at in places)
    most = max(_largest_share(row) for at in places for row in observed[at]) if is_unmarked else 1.0
    if most < 1:
        findings.append(
            "No labelled panel is unanimous, as when only escalations are labelled, so the certificate covers no panel "
            f'that agrees more than {most:.0%}. If they are a random sample, mark them `"sampled": true`.'
        )
    return Sample(places, len(picked), most, findings)


def _largest_share(row: Observation) -> float:
    """Ratings are pooled, and need never be the same."""
    sizes = Counter(cluster for cluster in row.clusters if cluster >= 0)
    return 1.0 if row.unit != "answers" else max(sizes.values(), default=0) / (sizes.total() or 1)
