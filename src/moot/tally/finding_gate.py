"""A gate that stops on a finding of a given severity and support."""

from moot.reading.reply import parse_reply
from moot.reading.review import hear
from moot.reading.review_fields import unchecked_in
from moot.reading.units import units_in
from moot.reading.word_model import chance_that
from moot.tally.counting import Tally
from moot.tally.gates import QUOTE_CHARS, Gate, stopped
from moot.tally.grouping import Grouped
from moot.types.consensus import Objection
from moot.types.panel import RecordedPanel
from moot.types.points import Point
from moot.types.protocols import Entailer
from moot.types.reasons import Reason
from moot.types.vocabulary import SEVERITY_ORDER

SMALL = 0.6
"""The chance from which a finding reads as a small thing."""


def stop_on_findings(
    gate: Gate, tally: Tally, reviews: Grouped, panel: RecordedPanel, entailer: Entailer | None
) -> Gate:
    """`gate` is that on the verdicts, which must pass too."""
    assert panel.stop_on is not None
    least = SEVERITY_ORDER[panel.stop_on]
    plain = {said.quote for joined in reviews.joined for _, said in joined.support if said.is_plainly_one}

    def is_grave(point: Point) -> bool:
        """A finding with no severity may be of any, unless it reads as a small thing or as a mere remark."""
        if point.severity:
            return SEVERITY_ORDER[point.severity] >= least
        for said in point.support:
            units = units_in(said.quote)
            is_small = bool(units) and chance_that("is_small", units[0], None) >= SMALL
            if said.quote in plain and not is_small:
                return True
            if any(each.doubt >= 1 for each in hear(units, reviews.task, entailer)):
                return True
        return least <= SEVERITY_ORDER["low"]

    # A panel cannot be asked for more voices than it has.
    everyone = (
        reviews.authors.voices(sorted(reviews.votes), heed_weights=True, on_a_part=True) if reviews.votes else None
    )
    needed = min(panel.stop_voices or 1, everyone.total if everyone else 1) - 1e-3
    grave = list(filter(is_grave, tally.points or ()))
    stopping = [point for point in grave if point.voices >= needed]
    silent = sorted(answer.agent_id for seat, answer in enumerate(reviews.answers) if seat not in reviews.votes)
    unchecked = sorted(
        (answer.agent_id, what)
        for answer in reviews.answers
        if (what := unchecked_in(parse_reply(answer.output, reviews.task)))
    )
    objecting = {each.agent_id for each in gate.objections}
    objections = list(gate.objections)
    for said in (each for point in stopping for each in point.support):
        if said.agent_id not in objecting:
            objecting.add(said.agent_id)
            objections.append(Objection(agent_id=said.agent_id, value=None, quote=said.quote[:QUOTE_CHARS]))
    if gate.vetoed_by and gate.reason:
        reason = gate.reason
    elif stopping:
        more = f", and {len(stopping) - 1} more" if len(stopping) > 1 else ""
        reason = stopped("gate_finding", f'a finding stands, "{stopping[0].text[:200]}"{more}')
    elif silent:
        reason = stopped("gate_silent_seat", f"{', '.join(silent)} gave no review, and might have found a fault")
    elif unchecked:
        reason = stopped("gate_silent_seat", f'{unchecked[0][0]} did not check "{unchecked[0][1][:200]}"')
    elif gate.reason and gate.reason.code != "gate_passed":
        reason = gate.reason
    else:
        too_few = f' Too few independent voices back "{grave[0].text[:200]}".' if grave else ""
        reason = Reason("gate_passed", f"The gate passed.{too_few}")
    by_name = tuple(sorted(objections, key=lambda each: each.agent_id))
    return gate._replace(passed=reason.code == "gate_passed", objections=by_name, reason=reason)
