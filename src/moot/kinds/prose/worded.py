"""Whether two answers in words are the same, as far as rules can tell."""

import re
from difflib import SequenceMatcher

from moot.kinds.base import Relation
from moot.kinds.prose import conflicts
from moot.kinds.prose.gist import Gist
from moot.kinds.prose.recommendations import recommend_the_same
from moot.kinds.prose.statement import MAX_CHARS, Phrase, Statement
from moot.text.words import stem, word_set

# A name with one of these added is another name: Virginia, West Virginia.
_DISTINGUISHING = frozenset(
    map(
        stem,
        word_set(
            """new old north south east west northern southern eastern western central upper lower inner outer great
            greater lesser little vice deputy ex anti non semi sub pre post junior senior jr sr papua equatorial"""
        ),
    )
)
_REGNAL = re.compile(r"[ivx]+|\d.*")


def compare_whole(one: Statement, other: Statement) -> Relation:
    """Advice or explanations, where every word may matter."""
    if conflicts.differ_in_substance(one, other) or conflicts.polarity_differs(one, other):
        return Relation.CONFLICT
    if _same_wording(one, other) or recommend_the_same(one, other):
        return Relation.SAME
    if _name_replaced(one, other):
        return Relation.CONFLICT
    return Relation.UNSURE


def _same_wording(one: Statement, other: Statement) -> bool:
    """Only the start of a long text is taken apart, so the rest must be equal to the letter."""
    return _wording(one) == _wording(other) and one.text[MAX_CHARS:] == other.text[MAX_CHARS:]


def _wording(statement: Statement) -> list[str]:
    return [
        token.stem
        for token in statement.tokens
        if token.stem not in ("the", "a", "an") and not (token.role == "mark" and token.stem in ".,!\"'。")
    ]


def compare_facts(one: Statement, other: Statement, gist: Gist | None, other_gist: Gist | None) -> Relation:
    """Answers that name one thing, among words that restate the task or add detail."""
    # Denying a rival ("Canberra, not Sydney") is no disagreement with a reply that only mentions it.
    opposed = conflicts.polarity_differs(one, other) and (_negates_task(one) or _negates_task(other))
    if opposed or conflicts.differ_in_substance(one, other) or _name_replaced(one, other):
        return Relation.CONFLICT
    if _same_wording(one, other):
        return Relation.SAME
    if gist is None or other_gist is None:
        return Relation.UNSURE if gist is other_gist else Relation.APART
    if _denies(one, other_gist) or _denies(other, gist):
        return Relation.CONFLICT
    if gist.hedged or other_gist.hedged:
        alike = gist.hedged == other_gist.hedged and _covers(gist, other_gist) and _covers(other_gist, gist)
        return Relation.SAME if alike else Relation.APART
    if _covers(gist, other_gist) and _covers(other_gist, gist):
        if gist.place and other_gist.place and not _same_phrase(gist.place, other_gist.place):
            return Relation.CONFLICT if max(len(one.phrases), len(other.phrases)) <= 2 else Relation.UNSURE
        doubtful = _negates_task(one) != _negates_task(other) or words_replaced(one, other)
        return Relation.UNSURE if doubtful else Relation.SAME
    if _covers(gist, other_gist) or _covers(other_gist, gist):
        return Relation.APART if max(len(one.phrases), len(other.phrases)) <= 3 else Relation.UNSURE
    if any(_told_apart(a, b) for a in gist.items for b in other_gist.items):
        return Relation.CONFLICT
    names_only = all(
        item.is_name and not _may_be_acronym(item, gist, other_gist) for item in (*gist.items, *other_gist.items)
    )
    if names_only and not (other_gist.shares_a_word_with(one) or gist.shares_a_word_with(other)):
        return Relation.CONFLICT
    return Relation.UNSURE


def _may_be_acronym(phrase: Phrase, *gists: Gist) -> bool:
    others = [item for gist in gists for item in gist.items if len(item.stems) > 1]
    return phrase.text.isupper() and any(item is not phrase and item.text[0] == phrase.text[0] for item in others)


def _covers(gist: Gist, other: Gist) -> bool:
    return all(any(_same_phrase(item, own) for own in gist.items) for item in other.items)


def _same_phrase(one: Phrase, other: Phrase) -> bool:
    """Equal, an abbreviation, or a name in a shorter form: "Nicholson", "Jack Nicholson"."""
    short, long = sorted((one, other), key=lambda phrase: (len(phrase.stems), phrase.text))
    if "".join(short.stems) == "".join(long.stems):
        return True
    if not (long.is_name and (short.is_name or short.text.islower())) or _told_apart(one, other):
        return False
    initials = "".join(word[0] for word in long.text.split() if word[0].isupper())
    if len(initials) > 1 and short.text.replace(".", "") == initials:
        return True
    if len(short.stems) == len(long.stems) > 1:
        return all(a == b or _is_initial(a, b) for a, b in zip(short.stems[:-1], long.stems, strict=False)) and (
            short.stems[-1] == long.stems[-1]
        )
    remaining = iter(long.stems)
    return short.stems[-1] == long.stems[-1] and all(word in remaining for word in short.stems)


def _is_initial(one: str, other: str) -> bool:
    return min(len(one), len(other)) == 1 and one[0] == other[0]


def _told_apart(one: Phrase, other: Phrase) -> bool:
    first, second = set(one.stems), set(other.stems)
    if not first & second:
        return False
    numbered = [{word for word in words if _REGNAL.fullmatch(word)} for words in (first - second, second - first)]
    short, long = sorted((one.stems, other.stems), key=len)
    is_variant = (
        short[-1][-1].isdigit() and len(long) > len(short) and long[: len(short)] == short
    )  # Model 3, Model 3 Pro
    initials = [[word for word in stems[1:] if len(word) == 1] for stems in (short, long)]
    other_initials = all(initials) and initials[0] != initials[1]
    return bool((first ^ second) & _DISTINGUISHING) or all(numbered) or is_variant or other_initials


def _denies(statement: Statement, gist: Gist) -> bool:
    return any(set(item.stems) <= statement.denied - statement.affirmed for item in gist.items)


def _negates_task(statement: Statement) -> bool:
    return bool(statement.denied & statement.task.stems)


def _replacement(one: Statement, other: Statement) -> tuple[range, range] | None:
    """Where the two differ, if they are one sentence but for a few words in one place."""
    first, second = ([token.stem for token in statement.tokens if token.stem != "."] for statement in (one, other))
    if max(len(first), len(second)) > 200 or abs(len(first) - len(second)) > 2:
        return None
    changes = [op for op in SequenceMatcher(None, first, second, autojunk=False).get_opcodes() if op[0] != "equal"]
    if len(changes) != 1 or changes[0][0] != "replace":
        return None
    _, start, end, other_start, other_end = changes[0]
    return (range(start, end), range(other_start, other_end)) if end - start <= min(3, len(first) // 2) else None


def _replaced_tokens(one: Statement, other: Statement) -> list[list[tuple[int, str]]]:
    spans = _replacement(one, other) or ()
    return [
        [
            (at, token.text)
            for at, token in enumerate(t for t in statement.tokens if t.stem != ".")
            if at in span and token.role == "word"
        ]
        for statement, span in zip((one, other), spans, strict=False)
    ]


def measure_different_things(one: Statement, other: Statement) -> bool:
    """For two that give one figure: "100 requests" and "100 tokens", or "MySQL 8" and "MongoDB 8"."""
    sides = _replaced_tokens(one, other)
    if not sides or not all(sides):
        return False
    before = [token for token in one.tokens if token.stem != "."][: sides[0][0][0]]
    task_names_it = re.search(r"(?i)how many|number of|\b(?:size|count|population)\b", one.task.text[:2000])
    is_noun = bool(before) and before[-1].role == "figure" and not task_names_it
    return is_noun or (_name_replaced(one, other) and len(one.content) <= 3)


def words_replaced(one: Statement, other: Statement) -> bool:
    sides = _replaced_tokens(one, other)
    return bool(sides) and all(sides)


def _name_replaced(one: Statement, other: Statement) -> bool:
    sides = _replaced_tokens(one, other)
    if not sides or not all(
        side and all(text[0].isupper() and (at or not one.task.is_open) for at, text in side) for side in sides
    ):
        return False
    first, second = ("".join(text for _, text in side).lower() for side in sides)
    return not (
        first.startswith(second) or second.startswith(first) or SequenceMatcher(None, first, second).ratio() > 0.8
    )
