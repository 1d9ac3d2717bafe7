"""Whether an output gives what its task asks for. A true statement that is beside the point does not pass."""

import re
from collections.abc import Sequence

from moot.judging.claims import Assertion
from moot.judging.evidence import Evidence, terms_of
from moot.judging.restating import question_of, restate
from moot.judging.signals import bearing_on
from moot.matching.gist import gist_of
from moot.reading.figures import find_figures
from moot.reading.statement import Statement
from moot.reading.task import Task
from moot.reading.words import normalise
from moot.types.protocols import Entailer

_KINDS_WANTED = {
    "amount": ("number", "quantity"),
    "year": ("number", "quantity", "date", "identifier"),
    "date": ("date", "number"),
    "version": ("version", "number", "identifier"),
}
_ASKS_FOR_ONE_THING = re.compile(
    r"(?i)(?:who|where|when|which|what|name the|state the|give the)\b(?!.*\b(?:facts?|about)\b)"
)
_IGNORED = frozenset(terms_of("state give name find tell many much long year date"))


def misses_the_point(claims: Sequence[Assertion], task: Task, evidence: Evidence, entailer: Entailer) -> bool:
    """For claims that are all supported."""
    if task.is_open or any(claim.path or claim.statement != claim.text for claim in claims):
        return False
    figures = [(claim, figure) for claim in claims for figure in find_figures(normalise(claim.text))]
    kinds = _KINDS_WANTED.get(task.wants or "")
    if kinds and not any(figure.value.kind in kinds for _, figure in figures):
        return not re.search(r"(?i)\b(?:no|none|free|never)\b", " ".join(claim.text for claim in claims))
    question = question_of(task.text)
    asked = set(terms_of(question)) - _IGNORED
    if not asked or not (kinds or _ASKS_FOR_ONE_THING.match(question)) or not evidence.passages:
        return False
    counted = set(terms_of(" ".join(re.findall(r"(?i)how many (\w+)", question))))
    for claim in claims:
        said = asked.intersection(terms_of(claim.text))
        if len(said) > len(asked) / 2 and counted <= said:
            return False
    # It does not take up the question's words, so see whether what it offers is the answer all the same.
    if kinds:
        offered = [normalise(c.text)[f.start : f.end] for c, f in figures if f.value.kind in kinds]
    else:
        # If the evidence has no words for the question either, there is no telling.
        if max(len(asked.intersection(passage.terms)) for passage in evidence.search(list(asked))) < len(asked):
            return False
        offered = [gist.text for claim in claims if (gist := gist_of(Statement(claim.text, task)))]
    for answer in offered[:3]:
        found = bearing_on(Assertion(answer, restate(task.text, answer)), evidence, task, entailer).entailment
        if found.entailed > 0.3:
            return False
    return True
