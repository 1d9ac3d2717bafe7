"""What a passage holds for: its row, the section that it stands in, and the condition that it sets."""

import re
from collections.abc import Sequence

from moot.judging.claims import Assertion
from moot.judging.evidence import Passage, terms_of
from moot.judging.figures import gives, passages_that_give
from moot.reading.task import Task
from moot.text.figures import find_figures
from moot.text.words import normalise

REPEATS = 0.75
"""The share of a claim's words that a passage's main clause must hold, for the claim to be repeating it."""
_CONDITION = re.compile(
    r"(?i)\b(?:only (?:if|when|once|after|with|for)|provided(?: that)?(?= (?:the|an?|you|it|they)\b)|as long as|unless|"
    r"subject to|on condition that|(?<=days )after(?= (?:we|you|it|the \w+ \w+s)\b))\b([^.;]+)"
)
_ENTITLED = re.compile(
    r"(?i)(?P<before>(?:[\w-]+ ){0,3}?)[a-z]{3,}s"
    r"(?P<after> (?:on|with|in|who|under|over|aged|made|bought|[a-z]{3,}ed) [^,.;]{1,40}?)? "
    r"(?:also )?(?=(?:may|can|get|receive|qualify|pay|are (?:eligible|entitled))\b)"
)
"""A group and what it is granted, as in "Gold members get" and "Customers on annual plans may"."""
_QUALIFIES = re.compile(r"(?i)\b(?:only|subject|except|may|might|usually|normally|not)\b|n't")
_OWN_CONDITION = re.compile(r"(?i)\b(?:if|unless|provided|as long as)\b([^,.;]*)")
_HEDGES = re.compile(r"(?i)\b(?:some|certain|eligible|depending|might|not)\b|n't")
_COMPARES = re.compile(
    r"(?i)\b(?:only|all|both|every|each of|any|none|than|others?|rest|versus|vs|most|least|total|combined|together|"
    r"same|unlike|\w{3,}est|cheaper|higher|lower|larger|smaller|longer|shorter|faster|more|less|except)\b"
)


def in_scope(claim: Assertion, passages: Sequence[Passage], task: Task) -> list[Passage]:
    """Without the rows and sections that the claim is not about, from which a model would take a value."""
    named = rows_named(claim, passages, task)
    own = [each for each in passages if each in named or not any(each.table and each.is_beside(row) for row in named)]
    return _in_its_own_section(claim, own) or own


def rows_named(claim: Assertion, passages: Sequence[Passage], task: Task) -> list[Passage]:
    """The rows that the claim is about, by its own words or else by what it follows. Empty where it compares rows."""
    rows = _rows_among(passages)
    if not rows or _COMPARES.search(claim.statement):
        return []
    for text in (claim.statement, claim.before, task.text[-400:]):
        said = terms_of(text)
        if named := _named_in(said, rows):
            return named
        if any(not set(said).isdisjoint(_own_terms(row, rows)) for row in rows):
            break  # It may name one by a part of its name.
    return []


def is_about_another_row(text: str, passages: Sequence[Passage], task: Task) -> bool:
    """Whether a plain question about one row of a table is answered only with another row."""
    if _COMPARES.search(task.text) or re.search(r"(?i)\b(?:which|instead)\b|[.?] \w", task.text):
        return False
    rows = _rows_among(passages)
    asked, said = _named_in(terms_of(task.text), rows), _named_in(terms_of(text), rows)
    return len(asked) == 1 and asked[0] not in said and any(asked[0].is_beside(row) for row in said)


def _rows_among(passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage.table and terms_of(passage.row)]


def _named_in(said: Sequence[str], rows: Sequence[Passage]) -> list[Passage]:
    """The order of a name's words tells "Oslo to Bergen" from "Bergen to Oslo"."""
    return [row for row in rows if _is_in_order(terms_of(row.row), said)]


def _is_in_order(terms: Sequence[str], said: Sequence[str]) -> bool:
    remaining = iter(said)
    return all(term in remaining for term in terms)


def _own_terms(row: Passage, rows: Sequence[Passage]) -> set[str]:
    return set(terms_of(row.row)).difference(*(terms_of(other.row) for other in rows if other.is_beside(row)))


def row_that_was_meant(claim: Assertion, found: Sequence[Passage], task: Task) -> Passage | None:
    """Where the claim is about one row of a table, and has a figure that only other rows give: that row."""
    named = rows_named(claim, found, task)
    for figure in find_figures(normalise(claim.text)) if named else ():
        giving = passages_that_give(figure.value, found)
        is_given = any(gives(other, figure.value) for other in task.figures)
        meant = [
            row for row in named if all(each.table and each.is_beside(row) and each not in named for each in giving)
        ]
        if giving and meant and not is_given:
            return meant[0]
    return None


def section_that_says_it(claim: Assertion, found: Sequence[Passage]) -> Passage | None:
    """A passage that the claim repeats, from under another heading than the one that it names."""
    own = _in_its_own_section(claim, found)
    unmet = set(terms_of(claim.statement)).difference(*(each.terms for each in own))
    elsewhere = (each for each in found if each not in own)
    return next((each for each in elsewhere if len(unmet & set(terms_of(each.text))) > 1), None)


def _in_its_own_section(claim: Assertion, passages: Sequence[Passage]) -> list[Passage]:
    """Without the passages under a sibling of the heading that the claim names, as "Version 2" is of "Version 3"."""
    said = set(terms_of(f"{claim.statement} {claim.before}"))
    headings = {each.heading: set(terms_of(each.heading.rpartition(": ")[2])) for each in passages if each.heading}

    def is_passed_over(heading: str) -> bool:
        own = headings[heading]
        siblings = (other for other in headings.values() if len(own & other) * 4 >= len(own | other))
        return any(said & (other - own) and said.isdisjoint(own - other) for other in siblings)

    return [each for each in passages if not (each.heading and is_passed_over(each.heading))]


def dropped_condition(claim: Assertion, passage: Passage, task: Task) -> str | None:
    """The passage's condition, where the claim repeats the rest of it and nothing around the claim takes that up."""
    if claim.denied or claim.answer or not (found := _CONDITION.search(passage.text)):
        return None
    words, main = set(terms_of(claim.statement)), set(terms_of(passage.text[: found.start()]))
    around = " ".join([claim.said_earlier, claim.statement, claim.condition, task.text[-400:]])
    # A condition in other words may be this one, unless it only repeats the main clause.
    own = set(terms_of(" ".join(_OWN_CONDITION.findall(claim.statement)))) - main
    is_taken_up = _QUALIFIES.search(claim.statement) or own or (set(terms_of(found[1])) - main) & set(terms_of(around))
    repeats = len(words & main) >= REPEATS * max(len(words - (task.stems - main)), len(main))
    return found[0].strip() if repeats and not is_taken_up else None


def dropped_group(claim: Assertion, found: Sequence[Passage], task: Task) -> str | None:
    """The group that the closest passage grants something to, where the claim grants it and names no such group."""
    if claim.denied or claim.answer or not (group := _ENTITLED.match(found[0].text)):
        return None
    narrowing = set(terms_of(f"{group['before']} {group['after'] or ''}"))
    words, granted = set(terms_of(claim.statement)), set(terms_of(found[0].text)) - narrowing
    # A record may tell that the asker is of the group.
    records = (each.text for each in found if each.start is None)
    around = " ".join([claim.said_earlier, claim.statement, claim.condition, task.text[-400:], *records])
    repeats = len(words & granted) >= REPEATS * len(words) > 0
    is_dropped = narrowing and narrowing.isdisjoint(terms_of(around)) and not _HEDGES.search(claim.statement)
    return group[0].strip() if repeats and is_dropped else None
