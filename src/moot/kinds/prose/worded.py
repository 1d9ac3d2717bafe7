"""Whether two answers in words are the same, as far as rules can tell."""

import re
from difflib import SequenceMatcher

from moot.kinds.base import Relation
from moot.kinds.prose import conflicts, subjects
from moot.kinds.prose.gist import Gist, gist_of
from moot.kinds.prose.recommendations import recommend_the_same
from moot.kinds.prose.statement import MAX_CHARS, Phrase, Statement
from moot.text.value import AMOUNTS, is_year, same_value
from moot.text.words import stem, word_set, words_of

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
_FEW_WORDS = 3
_SHORTEST_PART, _SHORTEST_ROOT, _ALIKE = 4, 3, 0.6
_REGNAL = re.compile(r"[ivx]+|\d.*")


def compare_by_rules(one: Statement, other: Statement) -> Relation:
    """SAME only where nothing differs that could bear on the answer; UNSURE where it takes a model to tell."""
    if _same_wording(one, other):
        return Relation.SAME
    if one.is_list or other.is_list:
        # A list may only elaborate the sentence that leads up to it.
        leads = [each.text.partition(": ") for each in (one, other) if each.is_list]
        says_something = len(leads) == 1 and leads[0][1] and len(one.task.content_of(leads[0][0]) - one.task.stems) > 2
        return Relation.UNSURE if says_something else Relation.APART
    if (
        conflicts.roles_swapped(one, other)
        or conflicts.tax_bases_differ(one, other)
        or conflicts.degrees_differ(one, other)
        or conflicts.tuples_differ(one, other)
        or _look_alike(one, other)
        or _pick_other_candidates(one, other)
        or (_are_twins(one, other) and _twins_differ(one, other))
    ):
        return Relation.CONFLICT
    if _differ_in_a_root(one, other) or subjects.are_of_other_things(one, other):
        return Relation.APART
    if (one.task.is_open or one.task.alternatives) and not (_is_bare_name(one) or _is_bare_name(other)):
        return Relation.SAME if recommend_the_same(one, other) else Relation.UNSURE
    if _give_other_amounts(one, other) or _give_other_moments(one, other):
        return Relation.CONFLICT
    return _compare_facts(one, other)


def _differ_in_a_root(one: Statement, other: Statement) -> bool:
    """Whether short answers turn on two words that share only a part: deadlocked, livelocked; unsigned, undated.

    The model reads words in pieces, and takes a shared piece for a shared meaning.
    """
    first, second = ({token.stem for token in each.tokens if token.novel} for each in (one, other))
    if max(len(first), len(second)) > _FEW_WORDS + 1:
        return False
    return any(_share_only_a_part(a, b) for a in first - second for b in second - first if (a + b).isalpha())


def _share_only_a_part(one: str, other: str) -> bool:
    shared = _shared_start(one, other)
    if len(shared) < _SHORTEST_PART and shared not in conflicts.NEGATING_PREFIXES:
        one, other = one[::-1], other[::-1]
        if len(shared := _shared_start(one, other)) < _SHORTEST_PART:
            return False
    root, other_root = one.removeprefix(shared), other.removeprefix(shared)
    # What is left of two spellings of one word is short, or still alike.
    are_long = min(len(root), len(other_root)) >= _SHORTEST_ROOT
    return are_long and SequenceMatcher(None, root, other_root).ratio() < _ALIKE


def _shared_start(one: str, other: str) -> str:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((at for at, (a, b) in pairs if a != b), len(other))]


def _give_other_moments(one: Statement, other: Statement) -> bool:
    """Whether each gives a time of day that the task does not, and they have none in common."""
    first, second = ({value.key for value in each.new_figures if value.kind == "time"} for each in (one, other))
    return bool(first and second) and first.isdisjoint(second)


def _give_other_amounts(one: Statement, other: Statement) -> bool:
    """Whether amounts are all that either has for an answer, and they have none in common."""
    if any(phrase.is_name and phrase.start for each in (one, other) for phrase in each.phrases):
        return False
    first, second = (
        [value for value in each.new_figures if value.kind in AMOUNTS and not is_year(value)] for each in (one, other)
    )
    are_short = max(len(one.affirmed - one.task.stems), len(other.affirmed - one.task.stems)) <= _FEW_WORDS * 4
    return bool(first and second and are_short) and not any(same_value(a, b) for a in first for b in second)


def differ_in_a_detail(one: Statement, other: Statement) -> bool:
    """Whether they are nearly one sentence, and what they do not share sets them against each other."""
    return _are_twins(one, other) and (_twins_differ(one, other) or conflicts.roles_swapped(one, other))


def _are_twins(one: Statement, other: Statement) -> bool:
    """In so few words, or so nearly the same ones, any difference bears on the answer."""
    first, second = ({token.stem for token in each.tokens if token.role == "word"} for each in (one, other))
    return max(len(first), len(second)) <= _FEW_WORDS or 3 * len(first & second) >= 2 * len(first | second)


def _twins_differ(one: Statement, other: Statement) -> bool:
    # Denying a rival ("Canberra, not Sydney") is no disagreement with a reply that only mentions it.
    opposed = conflicts.polarity_differs(one, other) and (
        one.task.is_open or _negates_task(one) or _negates_task(other)
    )
    return opposed or conflicts.differ_in_substance(one, other) or _name_replaced(one, other)


def _pick_other_candidates(one: Statement, other: Statement) -> bool:
    """Whether each names just one of the things that the task offers, and not the same one."""
    task = one.task
    if "which" not in words_of(task.question) or one.denied or other.denied:
        return False
    first, second = ((each.affirmed & task.capitalised) - task.asked for each in (one, other))
    return len(first) == len(second) == 1 and first != second and all(map(_leads_with, (one, other), (first, second)))


def _leads_with(statement: Statement, name: frozenset[str]) -> bool:
    return statement.content[0] in name


def _is_bare_name(statement: Statement) -> bool:
    """With no task to go by, a lone name shows that the question was one of fact."""
    return not statement.task.text and len(statement.phrases) == 1 and statement.phrases[0].is_name


def _same_wording(one: Statement, other: Statement) -> bool:
    """Only the start of a long text is taken apart, so the rest must be equal to the letter."""
    same_words = _wording(one) == _wording(other) and not _look_alike(one, other)
    return same_words and one.text[MAX_CHARS:] == other.text[MAX_CHARS:]


def _wording(statement: Statement) -> list[str]:
    return [
        token.stem
        for token in statement.tokens
        if token.stem not in ("the", "a", "an") and not (token.role == "mark" and token.stem in ".,!\"'。")
    ]


def _look_alike(one: Statement, other: Statement) -> bool:
    """Whether their answers are two words that only look like one: Robert and Roberts, silicon and silicone."""
    gists = [gist_of(statement) for statement in (one, other)]
    if one.task.is_open or gists[0] is None or gists[1] is None:
        return False
    first, second = (words_of(gist.items[0].text)[-1:] for gist in gists if gist)
    if not (first and second) or first[0] in words_of(other.text) or second[0] in words_of(one.text):
        return False
    are_names = all(gist.items[0].is_name for gist in gists if gist)
    short, long = sorted((first[0], second[0]), key=len)
    return long == f"{short}e" or (long == f"{short}s" and are_names and "who" in words_of(one.task.question))


def _compare_facts(one: Statement, other: Statement) -> Relation:
    """Answers that name one thing, among words that restate the task or add detail."""
    if (term := _only_new_term(one)) and term == _only_new_term(other) and not _has_prepositions(one, other):
        return Relation.SAME
    gist, other_gist = gist_of(one), gist_of(other)
    if gist is None or other_gist is None:
        return Relation.UNSURE
    if _denies(one, other_gist) or _denies(other, gist):
        return Relation.CONFLICT
    are_equal = _covers(gist, other_gist) and _covers(other_gist, gist)
    are_short = max(len(one.phrases), len(other.phrases)) <= 3
    if gist.hedged != other_gist.hedged and (gist if gist.hedged else other_gist).items[0].is_name:
        return Relation.APART
    if any(own.hedged and ", or " in each.text for each, own in ((one, gist), (other, other_gist))):
        return Relation.UNSURE  # "The femur, or thigh bone" may be two names for one thing.
    if are_equal:
        if gist.place and other_gist.place and not _same_phrase(gist.place, other_gist.place):
            return Relation.CONFLICT if max(len(one.phrases), len(other.phrases)) <= 2 else Relation.UNSURE
        adds_nothing = len(one.phrases) == len(gist.items) or len(other.phrases) == len(other_gist.items)
        is_doubtful = _negates_task(one) != _negates_task(other) or words_replaced(one, other)
        return Relation.SAME if adds_nothing and not is_doubtful else Relation.UNSURE
    if _covers(gist, other_gist) or _covers(other_gist, gist):
        return Relation.APART if are_short else Relation.UNSURE
    if any(_told_apart(a, b) for a in gist.items for b in other_gist.items):
        return Relation.CONFLICT
    if _names_nobody(one, other_gist) or _names_nobody(other, gist):
        return Relation.APART
    items = (*gist.items, *other_gist.items)
    names_only = all(item.is_name and not _may_be_acronym(item, gist, other_gist) for item in items)
    are_bare = all(
        len(each.content) <= sum(len(item.text.split()) for item in own.items)
        for each, own in ((one, gist), (other, other_gist))
    )
    if names_only and any(", but " in each.text for each in (one, other)):
        return Relation.APART  # "Oslo is larger, but it is Bergen" names Oslo only to turn from it.
    if names_only and are_bare and not (other_gist.shares_a_word_with(one) or gist.shares_a_word_with(other)):
        return Relation.CONFLICT
    return Relation.UNSURE


def _names_nobody(statement: Statement, named: Gist) -> bool:
    """Whether it has no name to set beside one that answers "Who?". The model joins such a remark to any name."""
    asks_who = words_of(statement.task.question)[:1] == ["who"] and named.items[0].is_name
    words = (token for token in statement.tokens if token.role == "word" and token.stem not in statement.task.asked)
    has_a_name = not all(token.text.islower() for token in words)
    return asks_who and not has_a_name and not named.shares_a_word_with(statement)


def _only_new_term(statement: Statement) -> list[str]:
    """Its one unbroken run of new words, where the rest only repeats the question."""
    words = [(at, token) for at, token in enumerate(statement.tokens) if token.role in ("word", "figure")]
    new = [at for at, token in words if token.novel]
    repeats = all(token.novel or token.stem in statement.task.asked for _, token in words)
    is_plain = not statement.denied and all(token.role != "mark" or token.text in '.!"' for token in statement.tokens)
    is_one_run = bool(new) and new[-1] - new[0] == len(new) - 1
    return [statement.tokens[at].stem for at in new] if repeats and is_plain and is_one_run else []


def _has_prepositions(*statements: Statement) -> bool:
    return any(token.stem in ("to", "from", "before", "after", "than") for each in statements for token in each.tokens)


def _may_be_acronym(phrase: Phrase, *gists: Gist) -> bool:
    others = [item for gist in gists for item in gist.items if item is not phrase and not item.text.isupper()]
    return phrase.text.isupper() and bool(others)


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
    if len(initials) > 1 and len(letters := short.text.replace(".", "")) > 1 and letters == initials:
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
