"""The few words in a sentence that are its answer."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from moot.kinds.prose.statement import Phrase, Statement
from moot.text.words import stem, word_set

_INTRODUCERS = frozenset(map(stem, word_set("is was are were be : called named titled as by")))
_BELIEVES = frozenset(map(stem, word_set("think believe assume guess say seem")))
_SKIPPED = word_set("the a an \" '")


class Gist(NamedTuple):
    items: tuple[Phrase, ...]
    """One phrase, or several where it lists them."""
    hedged: bool
    """Whether the items are alternatives, as in "Oslo or Bergen"."""
    place: Phrase | None
    """A name that narrows it down, as in "Paris, Texas"."""
    text: str

    def shares_a_word_with(self, statement: Statement) -> bool:
        """Whether the statement affirms one of its words, or one with the same root."""
        theirs = {word[:5] for phrase in statement.phrases for word in phrase.stems}
        return any(word[:5] in theirs for item in self.items for word in item.stems)


@lru_cache(maxsize=256)
def gist_of(statement: Statement) -> Gist | None:
    phrases = statement.phrases
    if not phrases:
        return None
    head = max(_after_concession(statement)[:12], key=lambda phrase: _promise(phrase, statement))
    items, hedged = _listed_with(head, statement)
    following = next((phrase for phrase in phrases if phrase.start == items[-1].end + 1), None)
    narrows = following and following.is_name and statement.tokens[items[-1].end].text == ","
    text = (" or " if hedged else " and ").join(item.text for item in items)
    return Gist(items, hedged, following if narrows else None, text)


def _after_concession(statement: Statement) -> tuple[Phrase, ...]:
    """In "Sydney is larger, but the capital is Canberra", the clause that takes up the question holds the answer."""
    tokens = statement.tokens
    turn = next((at for at, token in enumerate(tokens) if token.stem in ("but", "however", "whereas")), 0)
    before, after = (
        sum(t.role == "word" and t.stem in statement.task.stems for t in part)
        for part in (tokens[:turn], tokens[turn:])
    )
    later = tuple(phrase for phrase in statement.phrases if phrase.start > turn)
    return (
        later
        if turn and later and after >= before and (after or any(t.stem in _BELIEVES for t in tokens[:turn]))
        else statement.phrases
    )


def _promise(phrase: Phrase, statement: Statement) -> tuple[float, int]:
    """How likely the phrase is to be the answer: names beat other words, and "...is X" beats a description."""
    tokens = statement.tokens
    before = [token for token in tokens[: phrase.start] if token.text.lower() not in _SKIPPED]
    after = tokens[phrase.end] if phrase.end < len(tokens) else None
    introduced = bool(before) and before[-1].stem in _INTRODUCERS
    describes = after is not None and after.role == "word" and after.text.islower() and bool(before or phrase.start)
    is_aside = sum(token.text == "(" for token in before) > sum(token.text == ")" for token in before)
    is_setting = (
        bool(before)
        and before[0].stem in ("in", "according", "on", "during", "as")
        and "," not in [t.text for t in before]
    )
    is_figure = all(token.role == "figure" for token in tokens[phrase.start : phrase.end])
    opens = not before and phrase.is_name and not (after and after.text in ("'s", ":"))
    only_new_thing = not any(token.novel for token in before)
    score = 2 * phrase.is_name + 1.5 * introduced + 1.5 * opens + only_new_thing
    score += 3 * any(phrase.text.split()[0] in span for span in statement.stressed if span != statement.text)
    score -= 1.6 * describes + 3 * is_aside + 2 * is_setting + is_figure + 2 * bool(after and after.text == "'s")
    # "Charlie Chaplin", where the task says "Chaplin", only spells out what was given.
    score -= 3 * (phrase.is_name and tokens[phrase.end - 1].stem in statement.task.names)
    score -= 1.5 * (bool(before) and before[-1].stem in ("in", "at", "from") and not only_new_thing)
    # "The Dutch master Rembrandt" is about Rembrandt.
    title = list(takewhile(lambda token: token.role == "word", tokens[phrase.end : phrase.end + 5]))
    score -= 2 * (describes and any(token.text.istitle() and token.novel for token in title))
    return score, -phrase.start


def _listed_with(head: Phrase, statement: Statement) -> tuple[tuple[Phrase, ...], bool]:
    """The head and its neighbours in "X, Y and Z" or "X or Y"."""
    phrases, tokens = statement.phrases, statement.tokens

    def link(left: Phrase, right: Phrase) -> set[str]:
        between = [token for token in tokens[left.end : right.start] if token.text.lower() not in _SKIPPED]
        roles = {"," if token.text == "," else "or" if token.text == "/" else token.role for token in between}
        is_range = tokens[left.end - 1].role == tokens[right.start].role == "figure" and len(between) <= 1
        if is_range or ("or" in roles and right.start - left.end <= 4):
            return {"or"}
        return roles if roles <= {",", "and"} and (left.is_name == right.is_name or left.start == 0) else set()

    start = end = phrases.index(head)
    while start > 0 and link(phrases[start - 1], phrases[start]) - {","}:
        start -= 1
    links: list[set[str]] = []
    for at in range(start, len(phrases) - 1):
        if not (found := link(phrases[at], phrases[at + 1])):
            break
        links.append(found)
        if found - {","} or (len(links) > 2 and phrases[at + 1].end >= len(tokens) - 1):
            end = max(end, at + 1)
    return phrases[start : end + 1], any("or" in found for found in links[: end - start])


def is_a_name(statement: Statement) -> bool:
    """Whether it answers a question of fact with a name or a term."""
    gist = None if statement.task.is_open else gist_of(statement)
    return gist is not None and (gist.items[0].is_name or len(statement.phrases) == 1)
