"""Checks on a vote's winner. A check can raise the risk, and never lower it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple, Protocol

from moot.errors import ChatError
from moot.judging import arithmetic
from moot.kinds.prose.camps import parting_terms
from moot.kinds.work.snippets import prose_around
from moot.reading.afterwords import retraction_in
from moot.reading.doubt import SURE_ENOUGH, Doubt, doubt_in
from moot.reading.no_vote import may_be_an_error
from moot.reading.reply import part_of
from moot.tally.counting import Tally
from moot.tally.grouping import Grouped
from moot.tally.risk import LOW_CONFIDENCE, at_risk
from moot.text.words import shortened
from moot.types.base import ChatForm
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat
from moot.types.reasons import Reason
from moot.types.vocabulary import VERBATIM_MATCHES, Risk

LONG_TEXT_WORDS = 60
_MOST_WORDS_OF_A_FACT = 3
_MAX_CHARS, _QUOTE_CHARS = 8_000, 120
_INSTRUCTIONS = """Several agents agreed on an answer to a task. Look for a concrete reason that it is wrong, such as a
slip in calculation, a misread task or a common misconception. If you find one, set "doubtful" and give it in one
sentence. Do not doubt it merely because you cannot check it."""


class Finding(NamedTuple):
    """What a check found."""

    reason: Reason | None = None
    doubts: bool = False
    """Whether the winner may not be accepted."""
    refutes: bool = False
    """Whether the winner is shown to be wrong."""
    confidence: float = 1.0
    """The most that the winner's confidence may be."""
    used_chat: bool = False


class WinnerCheck(Protocol):
    def __call__(self, tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
        """None where it has nothing to say."""


def heed(tally: Tally, finding: Finding | None) -> Tally:
    """The tally after a finding. A doubt or a refutation becomes the first reason."""
    if finding is None:
        return tally
    tally = replace(tally, used_chat=tally.used_chat or finding.used_chat)
    if finding.reason is None:
        return tally
    if not (finding.doubts or finding.refutes):
        return replace(tally, notes=[*tally.notes, finding.reason])
    # A reason for accepting holds no more, and nor does one that quotes a confidence which is about to fall.
    earlier = tally.assessment.reason
    lowers = finding.refutes or finding.confidence < tally.confidence
    quotes_confidence = earlier.code in ("low_confidence", "moderate_confidence")
    is_outdated = tally.assessment.decision == "accept" or (lowers and quotes_confidence)
    notes = [*tally.notes] if is_outdated else [earlier, *tally.notes]
    if finding.refutes:
        return replace(tally, assessment=at_risk("high", *finding.reason), notes=notes, confidence=0.0, is_refuted=True)
    tally = replace(tally, confidence=min(tally.confidence, round(finding.confidence, 4)))
    if tally.assessment.risk == "high":
        return replace(tally, notes=[finding.reason, *tally.notes])
    risk: Risk = "high" if finding.confidence <= LOW_CONFIDENCE else "medium"
    return replace(tally, assessment=at_risk(risk, *finding.reason), notes=notes)


def check_cancelled_seats(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """A vote stops because its first seats agree, so their agreement says little about the slower ones."""
    if not (cancelled := sum(answer.status == "cancelled" for answer in panel.answers)):
        return None
    text = f"{cancelled} of {len(panel.answers)} seats were cancelled, and might have dissented."
    return Finding(Reason("cancelled_seats", text), doubts=True)


def check_arithmetic(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Where the task is only a sum to work out, the winner is held to the calculation."""
    written = str(tally.value)
    is_a_label = any(option.label == written for option in grouped.task.options)
    if is_a_label or not re.search(r"\d%?$", written) or (exact := arithmetic.asked_for(panel.task)) is None:
        return None
    if (stated := arithmetic.calculate(written)) is None or arithmetic.agrees(exact, stated, written):
        return None
    return Finding(Reason("wrong_by_calculation", arithmetic.state_result(exact)), refutes=True)


def check_faults(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Where no reply's work is sound, the best of it still leads."""
    faults = sorted(filter(None, (grouped.readings[seat].fault for seat in _winners(tally, grouped))))
    if not faults or _passed_a_check(tally):
        return None
    return Finding(Reason("faulty_work", f"The answer is faulty: {faults[0]}."), doubts=True, confidence=LOW_CONFIDENCE)


def check_sameness(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Near answers lend support, but the one line in which they differ may be the one that matters."""
    if not grouped.kind.has_similarity or tally.assessment.reason.code != "agreement":
        return None
    same, votes = len(tally.clusters[0].members), len(grouped.votes)
    if same > 1 and 3 * same > 2 * votes:
        return None
    text = f"Only {same} of {votes} agents gave this very answer, and the rest are at most near it. Check it."
    return Finding(Reason("only_near", text), doubts=True)


def _passed_a_check(tally: Tally) -> bool:
    return bool(tally.verification and tally.verification.passed)


def check_stated_doubt(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Each winner counts with the confidence that it states, where that is low."""
    winners = _winners(tally, grouped)
    doubts = {seat: doubt for seat in winners if (doubt := _doubt_of(seat, grouped))}
    if not doubts or _passed_a_check(tally) or tally.points is not None:
        return None
    first = min(doubts, key=lambda seat: grouped.answers[seat].agent_id)
    text = f'{len(doubts)} of the {len(winners)} agents behind the answer doubt it, as in "{doubts[first].quote}".'
    confidence = fmean(
        min(doubts[seat].confidence, tally.confidence) if seat in doubts else tally.confidence for seat in winners
    )
    return Finding(Reason("stated_doubt", text), doubts=True, confidence=confidence)


def _doubt_of(seat: int, grouped: Grouped) -> Doubt | None:
    signal = grouped.answers[seat].signals.get("confidence")
    if signal is not None and 0 <= signal < SURE_ENOUGH:
        return Doubt(f"confidence {signal:g}", signal)
    # A program's comments and strings are not its author's doubts.
    reply, work = grouped.replies[seat], grouped.kind.has_similarity
    return doubt_in(part_of(reply, prose_around(reply.text, grouped.shown[seat])) if work else reply)


def check_what_was_left_out(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """An `accept` covers all that it hands over, so the rest of the winners' replies must not hold more."""
    if tally.assessment.decision != "accept":
        return None
    winners = sorted(_winners(tally, grouped), key=lambda seat: grouped.answers[seat].agent_id)
    for seat in winners:
        reading, reply = grouped.readings[seat], grouped.replies[seat]
        if not grouped.kind.has_similarity and may_be_an_error(reply.text):
            text = f'"{shortened(reply.text, _QUOTE_CHARS)}" may be an error in place of a reply. Check it.'
            return Finding(Reason("may_be_an_error", text), doubts=True)
        if reading.read_by == "inference" and not (reply.is_parsed_whole or reply.marked):
            text = f"The middle of {grouped.answers[seat].agent_id}'s reply was not read, for its length. Check it."
            return Finding(Reason("reservation", text), doubts=True)
        if reservation := reading.reservation or retraction_in(reply, reading.quote):
            added = shortened(reservation, _QUOTE_CHARS)
            text = f'{grouped.answers[seat].agent_id} adds "{added}", which the vote leaves out.'
            return Finding(Reason("reservation", f"{text} Check the answer."), doubts=True)
    votes = [(grouped.votes[seat], grouped.replies[seat]) for seat in winners]
    shown = winners.index(tally.clusters[0].representative) if tally.clusters[0].representative in winners else 0
    if claim := grouped.kind.unseconded(votes, [grouped.readings[seat].quote for seat in winners], shown):
        claim = shortened(claim, _QUOTE_CHARS)
        text = f'The agents agree on their main point, but nobody seconds "{claim}". Check the rest.'
        return Finding(Reason("unseconded_claims", text), doubts=True)
    return None


def check_length(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """Long texts that agree on their main sentence often hold a false claim elsewhere, and may all hold the same."""
    if tally.assessment.decision != "accept" or tally.is_combined or _passed_a_check(tally):
        return None
    seat = tally.clusters[0].representative
    reply, own_words = grouped.replies[seat], grouped.kind.own_words(grouped.votes[seat])
    if own_words is None or reply.answer.count(" ") < LONG_TEXT_WORDS or grouped.match in VERBATIM_MATCHES:
        return None
    if not grouped.task.is_open and len(own_words - grouped.task.stems) <= _MOST_WORDS_OF_A_FACT:
        return None
    text = "The agents agree on the main point of a long text, which proves none of the rest. Settle its claims."
    return Finding(Reason("long_text", text), doubts=True)


def check_camps(tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
    """A model may join two terms of one field, as powdery and downy mildew. A panel that parts on them shows it."""
    if tally.assessment.decision != "accept" or tally.is_combined or _passed_a_check(tally):
        return None
    winners = _winners(tally, grouped)
    answers = [grouped.kind.own_words(grouped.votes[seat]) for seat in winners]
    if not all(answers) or grouped.match in VERBATIM_MATCHES:
        return None
    texts = [grouped.replies[seat].text for seat in winners]
    shown = next((at for at, seat in enumerate(winners) if grouped.shown[seat] == tally.value), 0)
    if not (terms := parting_terms(list(filter(None, answers)), texts, shown, grouped.task)):
        return None
    text = f'Some agents say "{terms[0]}" and the others "{terms[1]}". Check that those are one answer.'
    return Finding(Reason("two_terms", text), doubts=True)


def _winners(tally: Tally, grouped: Grouped) -> Sequence[int]:
    """An answer that is put together rests on every vote."""
    return list(grouped.votes) if tally.is_combined else tally.clusters[0].members if tally.clusters else ()


class Review(ChatForm):
    doubtful: bool
    reason: str = ""


@dataclass(frozen=True)
class ChatReview:
    """A chat model looks for a reason not to accept."""

    chat: Chat

    def __call__(self, tally: Tally, grouped: Grouped, panel: RecordedPanel) -> Finding | None:
        if tally.assessment.decision != "accept":
            return None
        material = {
            "task": panel.task[-_MAX_CHARS:],
            "answer": str(tally.value)[:_MAX_CHARS],
            "reply": str(without_envelope(tally.reply))[-_MAX_CHARS:],
        }
        try:
            review = self.chat.ask(_INSTRUCTIONS, material, Review)
        except ChatError as error:
            return Finding(Reason("chat_failed", f"The risk was not reviewed: {error}."))
        if not review.doubtful:
            return Finding(used_chat=True)
        text = f"The chat model doubts the answer. {review.reason[:300]}".strip()
        return Finding(Reason("chat_doubts", text), doubts=True, used_chat=True)
