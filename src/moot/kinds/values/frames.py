"""Words that two replies share may be only a frame, such as a lead-in or a closing line, around different answers."""

import re

from moot.kinds.prose.statement import Statement
from moot.kinds.values.stated import Stated

_MOST_WORDS_OF_A_PLATITUDE = 3
_FEWEST_WORDS_OF_A_FRAME = 4
_UNLIKELY, _SURE = 0.05, 0.8
_CLAUSE_BREAK = re.compile(r"(?<=\w\w[.!?:]) (?=[A-Z])|,? (?=because |since )")


def own_clauses(one: Statement, other: Statement) -> tuple[str, str] | None:
    """Each without the clauses that both have, which would make them look alike. None if that changes nothing."""
    if one.is_list or other.is_list:
        return None
    first, second = ([part.rstrip(".") for part in _CLAUSE_BREAK.split(each.text)] for each in (one, other))
    own, theirs = (" ".join(part for part in a if part not in b) for a, b in ((first, second), (second, first)))
    # One position may have two reasons, so what is left must not be only a reason.
    are_positions = own and theirs and not any(text.startswith(("because ", "since ")) for text in (own, theirs))
    shares_no_position = all(
        part.startswith(("because ", "since ")) or part.endswith(("!", ":")) for part in first if part in second
    )
    return (own, theirs) if are_positions and shares_no_position and set(first) & set(second) else None


def other_sentences(stated: Stated, beside: Stated) -> list[tuple[float, str]]:
    """Those of its reply that are neither its best nor in the other reply, the likeliest answer first."""
    if stated.reply is None or beside.reply is None:
        return []
    theirs = {sentence.text for sentence in beside.reply.sentences}
    rest = (each for each in stated.reply.positions.ranked[1:] if each.sentence.is_a_claim or each.chance > _UNLIKELY)
    return [(each.chance, each.sentence.text) for each in rest if each.sentence.text not in theirs]


def may_be_a_frame(one: Stated, other: Stated) -> bool:
    """Whether what they agree on may be no answer at all. Both must have other sentences."""
    if _is_boilerplate(one, other) and _is_boilerplate(other, one):
        return True
    return any(_is_detached(a) and (_is_detached(b) or _is_unsure(b)) for a, b in ((one, other), (other, one)))


def _is_unsure(stated: Stated) -> bool:
    return stated.reply is not None and stated.reply.positions.ranked[0].chance < _SURE


def _is_boilerplate(stated: Stated, beside: Stated) -> bool:
    """Whether its best sentence is in the other reply word for word, with nothing to show that it is the answer."""
    assert stated.reply is not None and beside.reply is not None
    task, best = stated.reply.task, stated.reply.positions.ranked[0].sentence
    is_shared = any(best.text == sentence.text for sentence in beside.reply.sentences)
    has_particulars = bool(re.search(r"\d|`| [A-Z]\w", best.text)) or any(
        task.content_of(best.text) & own for own in task.rivals
    )
    is_terse = len(best.words) < _FEWEST_WORDS_OF_A_FRAME and not best.text.endswith("!")
    return is_shared and not (best.bold or has_particulars or is_terse)


def _is_detached(stated: Stated) -> bool:
    """Whether it concludes an open question in words that neither the task nor the rest of its reply has."""
    assert stated.reply is not None
    task, (best, at, _) = stated.reply.task, stated.reply.positions.ranked[0]
    if not (at and task.is_open) or task.rivals or task.wants:
        return False
    before = task.content_of(" ".join(sentence.text for sentence in stated.reply.sentences[:at]))
    new = task.content_of(best.after_label) - task.stems
    return len(new) <= _MOST_WORDS_OF_A_PLATITUDE and not new & before
