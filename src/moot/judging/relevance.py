"""Whether an output gives what its task asks for. A true statement that is beside the point does not pass."""

import re
from collections.abc import Sequence

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, Passage, Query, terms_of
from moot.judging.scope import is_about_another_row
from moot.judging.support import weigh
from moot.kinds.prose.gist import gist_of
from moot.kinds.prose.statement import Statement
from moot.reading.restating import question_of, restate
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.words import normalise
from moot.types.protocols import Entailer
from moot.types.verdict import Claim

_KINDS_WANTED = {
    "amount": ("number", "quantity"),
    "year": ("number", "quantity", "date", "identifier"),
    "date": ("date", "number"),
    "version": ("version", "number", "identifier"),
}
_ASKS_FOR_ONE_THING = re.compile(
    r"(?i)(?:who|where|when|which|what|why|name the|state the|give the)\b(?!.*\b(?:facts?|about)\b)"
)
_IGNORED = frozenset(terms_of("state give name find tell many much long year date"))


def misses_the_point(
    assertions: Sequence[Assertion], claims: Sequence[Claim], task: Task, evidence: Evidence, entailer: Entailer
) -> bool:
    """Whether an output whose claims are all supported still fails to answer the task."""
    # A longer answer that holds in every part has taken the question up in words of its own.
    if len(assertions) > 2 or not evidence.passages or any(claim.path or claim.is_restated for claim in assertions):
        return False
    question, text = question_of(task.text), normalise(" ".join(claim.text for claim in assertions))
    if task.wants != "yes_no" and is_about_another_row(text, evidence.passages, task):
        return True
    asked, said = set(terms_of(question)) - _IGNORED, set(terms_of(text))
    kinds = None if task.is_open else _KINDS_WANTED.get(task.wants or "")
    figures = [text[start:end] for value, start, end in find_figures(text) if value.kind in (kinds or ())]
    if kinds and not figures:
        return not re.search(r"(?i)\b(?:no|none|free|never)\b", text)
    if not asked or not (kinds or task.wants == "yes_no" or _ASKS_FOR_ONE_THING.match(question)):
        return False
    if task.wants == "yes_no" and not asked & said:
        return True
    if task.wants != "yes_no" and " or " not in question and said <= task.stems:
        return True

    # Unless the evidence plainly answers the question somewhere, or the task asks for a figure, there is no telling.
    answering = [
        passage
        for passage in evidence.search(Query(question, sorted(asked)))
        if _covers(asked, evidence.with_context(passage), passage)
    ]
    counted = set(terms_of(" ".join(re.findall(r"(?i)how many (\w+)", question))))
    takes_it_up = len(asked & said) > len(asked) / 2 and counted <= said
    quotes_the_answer = any(claim.quote == passage.quote for claim in claims for passage in answering)
    if answering and not quotes_the_answer and not asked <= said:
        takes_it_up = False
    if takes_it_up or not (kinds or answering):
        return False
    if task.wants == "yes_no" or task.is_open:
        return not quotes_the_answer and len(claims) == 1
    offered = figures or [gist.text for claim in assertions if (gist := gist_of(Statement(claim.text, task)))]
    restated = (Assertion(answer, restate(task.text, answer), answer=answer) for answer in offered[:3])
    return not any(weigh(claim, evidence, task, entailer).status == "supported" for claim in restated)


def _covers(asked: set[str], context: Sequence[Passage], passage: Passage) -> bool:
    return asked <= {term for part in context for term in part.terms} and not asked.isdisjoint(passage.terms)
