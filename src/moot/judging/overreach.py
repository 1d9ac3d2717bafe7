"""Ways in which a claim says more than its evidence, though the entailment model finds it supported."""

import re
from collections.abc import Sequence
from functools import lru_cache

from moot.judging.claims import Assertion, as_record
from moot.judging.evidence import Evidence, Passage, terms_of
from moot.judging.field_names import name_of_record
from moot.judging.figures import passages_that_give
from moot.judging.scope import dropped_condition, dropped_group
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.words import normalise

MOST_RECORD_CHARS = 20_000
_REQUIRES_BOTH = re.compile(r"(?i)\b(?:must|needs?|requires?)\b.*\b(?:and|as well as)\b")
_NOT_YET = re.compile(
    r"(?i)\b(?:(?:is|are|was|were|'re|been) (?:\w+ly |still |also )?(?:considering|planning|exploring|evaluating|"
    r"thinking (?:of|about)|looking (?:into|at)|working on)|"
    r"(?:plans?|planned|propose[sd]?)(?= (?:to|an?) )|(?:intends?|hopes?|aims?|wants?|would like) to|"
    r"(?:asked|called|campaigned) for(?= an? )|(?<=\bwe )may|might)\b(?P<after>[^.;]+)|"
    r"(?:^|(?<=[,;] ))(?P<before>[^.;,]+?) (?:is|are) (?:\w+ly |still )?(?:planned|proposed|being considered|"
    r"under consideration|on (?:the|our) roadmap|coming soon|in development)\b"
)
"""What someone only intends, wishes or thinks possible. It stands after the verb, or before it as its subject."""
_LOOKS_AHEAD = re.compile(
    r"(?i)\b(?:would|can|could|should|may|might|possibl|perhaps|likely|soon|future|upcoming|yet|not|no\b|plan|"
    r"propos|consider|inten[dt]|hop[ei]|aim|want|wish|expect|request|ask|call|roadmap|develop|work|explor|"
    r"to be\b)|n't"
)
_OTHER_TIME = re.compile(r"(?i)\b(?:previous|prior|last|old|former|original|earlier|next)")
_NAMED_FOR_ANOTHER_TIME = re.compile(r"(?i)The (?:\w+ )*?(?:previous|prior|old|former|original) [\w ]+ is ")
_NAME_IN_CODE = re.compile(r"(?<![\w-])(?:[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|--[a-z][a-z-]+[a-z])\b")


def find_overreach(
    claim: Assertion, found: list[Passage], evidence: Evidence, task: Task
) -> tuple[Passage, str] | None:
    """How a claim that the model finds supported says more than its evidence, with the passage that shows it."""
    if condition := dropped_condition(claim, found[0], task):
        return found[0], f'The evidence adds "{condition[:100]}".'
    if group := dropped_group(claim, found, task):
        return found[0], f'The evidence says so only of "{group}".'
    if plan := only_intended(claim, found):
        return plan, "The evidence has it only as a plan or a wish."
    if field := field_of_another_time(claim, found):
        return field, "The evidence gives that figure for another time."
    if name := invented_name(claim, evidence, task):
        return found[0], f"The evidence does not name {name}."
    if loosens_a_requirement(claim, found[0]):
        return found[0], "The evidence requires both."
    if is_an_invented_item(claim, evidence, task):
        return found[0], "The evidence does not list it."
    if borrowed := record_that_says_it(claim, found, evidence):
        return borrowed, "The evidence says so only of another item."
    return None


def only_intended(claim: Assertion, found: Sequence[Passage]) -> Passage | None:
    """A passage that has the claim's matter only as a plan or a wish, where the claim has it as a fact."""
    if claim.denied or _LOOKS_AHEAD.search(claim.statement):
        return None
    words, is_future = set(terms_of(claim.statement)), re.search(r"\bwill\b|'ll\b", claim.statement)
    as_fact = terms_of(" ".join(f"{each.heading} {_NOT_YET.sub(' ', each.text)}" for each in found[:8]))
    for passage in found[:2]:
        # "Will" is a fair word for a plan, but not for what may happen.
        plans = [
            plan for plan in _NOT_YET.finditer(passage.text) if not is_future or plan[0].startswith(("may", "might"))
        ]
        planned = terms_of(" ".join(plan["after"] or plan["before"] for plan in plans))
        if len(words.intersection(planned).difference(as_fact)) >= min(len(words) / 2, 2) > 0:
            return passage
    return None


def field_of_another_time(claim: Assertion, found: Sequence[Passage]) -> Passage | None:
    """A record's field, such as `previous_bill`, that alone gives a figure which the claim has as the present one."""
    if _OTHER_TIME.search(claim.statement) or re.search(r"\b(?:was|were|had|will|from)\b", claim.statement):
        return None
    for figure in find_figures(normalise(claim.text)):
        giving = passages_that_give(figure.value, found)
        if giving and all(each.start is None and _NAMED_FOR_ANOTHER_TIME.match(each.text) for each in giving):
            return giving[0]
    return None


def invented_name(claim: Assertion, evidence: Evidence, task: Task) -> str | None:
    """A setting, flag or variable that neither the evidence nor the task has. No paraphrase gives such a name."""
    names = [] if claim.is_restated or claim.denied else _NAME_IN_CODE.findall(claim.text)
    if not names or re.search(r"(?i)\b(?:no|not)\b|n't", claim.text):
        return None
    return next((name for name in names if not any(name in text for text in (task.text, *evidence.sources))), None)


def loosens_a_requirement(claim: Assertion, passage: Passage) -> bool:
    """Whether it offers "either… or" where the passage joins the same two things with "and"."""
    if not (either := re.search(r"(?i)\beither\b(.+?)\bor\b(.+)", claim.text)):
        return False
    sides = [set(terms_of(side)) for side in either.groups()]
    has_both = all(2 * len(side.intersection(passage.terms)) > len(side) for side in sides)
    return has_both and bool(_REQUIRES_BOTH.search(passage.text)) and " or " not in passage.text


def is_an_invented_item(claim: Assertion, evidence: Evidence, task: Task) -> bool:
    """An item with no word in the evidence. The model would pass it on the strength of its list's lead-in."""
    words = set(terms_of(claim.text))
    is_listed = claim.statement.endswith(f": {claim.text}")
    return is_listed and len(words) >= 3 and not any(word in evidence or word in task.stems for word in words)


def record_that_says_it(claim: Assertion, found: Sequence[Passage], evidence: Evidence) -> Passage | None:
    """Where each source is one named record: a field that the claim takes from a record that it does not name."""
    sources = {each.source: evidence.sources[each.source] for each in found if each.start is None}
    short = {at: source for at, source in sources.items() if len(source) <= MOST_RECORD_CHARS}
    names = {at: set(terms_of(name)) for at, source in short.items() if (name := _name_of(source))}
    said = set(terms_of(f"{claim.before} {claim.statement}"))
    if len(names) < 2 or len(named := [at for at, name in names.items() if name and name <= said]) != 1:
        return None
    others = names.keys() - named
    unmet = set(terms_of(claim.text)).difference(*(each.terms for each in found if each.source not in others))
    return next((each for each in found if each.source in others and len(unmet.intersection(each.terms)) > 1), None)


@lru_cache(maxsize=128)
def _name_of(source: str) -> str | None:
    return name_of_record(as_record(source))
