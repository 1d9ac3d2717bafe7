"""Tell a vote that failed seats left unfinished from one that is over."""

from moot.reading.reply import ERROR_MESSAGE
from moot.tally.stopping import usual_quorum
from moot.types.consensus import Ballot, Consensus
from moot.types.panel import Answer, RecordedPanel

NONE_REACHED = "no seat could be reached"
MISSED_QUORUM = "seats failed, so the quorum was missed"


def failed_seats(result: Consensus) -> list[Ballot]:
    """With those whose function caught an error, and returned its message as the reply."""
    return [
        ballot
        for ballot in result.ballots
        if ballot.status in ("failed", "timed_out") or ballot.reason == ERROR_MESSAGE.reason
    ]


def outage_in(result: Consensus, quorum: int | None) -> str | None:
    """Why the vote is unfinished. None where it met its quorum, or would miss it even if its failed seats voted."""
    asked = [ballot for ballot in result.ballots if ballot.status not in ("not_asked", "cancelled")]
    failed, votes = len(failed_seats(result)), sum(ballot.status == "voted" for ballot in asked)
    if not failed or result.status != "no_quorum":
        return None
    if failed == len(asked):
        return NONE_REACHED
    return MISSED_QUORUM if votes + failed >= (quorum or usual_quorum(len(asked))) else None


def first_fault(result: Consensus) -> str | None:
    return next((ballot.error or f"seat {ballot.agent_id}: {ballot.reason}" for ballot in failed_seats(result)), None)


def replies_in(record: RecordedPanel, result: Consensus) -> list[Answer]:
    """The answers of the seats that replied, with a vote or without. These need not be asked again."""
    failed = {ballot.agent_id for ballot in failed_seats(result)}
    return [answer for answer in record.answers if answer.was_asked and answer.agent_id not in failed]
