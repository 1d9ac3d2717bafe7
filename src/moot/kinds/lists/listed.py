"""What sets and rankings share: reading a panel's lists, and telling which items are the same."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from moot.kinds.base import Kind, Models, Relation
from moot.kinds.choice.reading import named_option
from moot.kinds.lists.reading import MAX_ITEMS, Listing, listing_in
from moot.kinds.lists.vocabulary import Vocabulary
from moot.kinds.prose.agreement import SAME, chances_of_agreeing
from moot.kinds.prose.statement import Statement
from moot.kinds.prose.unseconded import lone_claims, unseconded_detail
from moot.kinds.prose.worded import compare_by_rules
from moot.kinds.values.comparing import in_english
from moot.kinds.values.working import is_worked_out
from moot.reading.reply import Reading, Reply, part_of, unreadable
from moot.reading.task import Task
from moot.text.words import ENGLISH, words_of
from moot.types.protocols import Entailer
from moot.types.vocabulary import ReadBy

_MOST_REPLIES_READ_TWICE = 50
_BETWEEN_ITEMS = re.compile("[,\n>→·;]")
_NOTHING = re.compile(r"(?i)(?:none|nothing|no one|there (?:is|are) no(?:ne)?)\b")
_MOST_ITEMS_FOR_A_MODEL, _MOST_PAIRS_FOR_A_MODEL = 30, 60


class Item(NamedTuple):
    key: str
    name: str
    """As the panel mostly spells it."""


Items = tuple[Item, ...]


class ListKind(Kind[Items]):
    """The replies inform each other: items that one sets out as bullets are then found in another's sentence."""

    def read(self, reply: Reply, task: Task) -> Reading[Items]:
        return self.read_all([reply], task, Models())[0]

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Items]]:
        return self._readings(replies, _listings(replies, task), task, models)

    def infer(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Items]] | None:
        answering = [reply for reply in replies if not reply.no_vote]
        if task.wants_literal or 2 * sum(map(_may_be_a_list, answering)) < max(len(answering), 1):
            return None
        if task.wants and not task.wants_many:
            return None
        may_choose = _may_choose_many(task)
        if not (task.wants_many or may_choose) and (task.options or not any(map(_may_be_a_bare_list, answering))):
            return None
        if not task.wants_many and 2 * sum(is_worked_out(reply, task) for reply in answering) >= len(answering):
            return None  # The items are the steps of a calculation.
        listings = _listings(replies, task)
        lists = [each for each in listings if each and len(each.items) > 1]
        if not task.wants_many:
            known = Vocabulary(task, (item for each in lists if each.is_bare for item in each.items))
            lists = [each for each in lists if each.is_bare or sum(map(known.has, each.items)) > 1]
        if task.options:
            lists = [each for each in lists if all(named_option(item, task) for item in each.items)]
        if 2 * len(lists) < len(answering) or len(lists) < min(len(answering), 2) or not self.suits(lists, task):
            return None
        return self._readings(replies, listings, task, models)

    def suits(self, listings: Sequence[Listing], task: Task) -> bool:
        """Whether a panel of these lists is of this kind."""
        return True

    def unseconded(
        self, winners: Sequence[tuple[Items, Reply]], quotes: Sequence[str | None], shown: int
    ) -> str | None:
        """A note on an item, or a sentence after the list, may add to it or strike from it."""
        replies = [part_of(reply, reply.answer if reply.data else reply.text) for _, reply in winners]
        answers = [" ".join(item.name for item in items) for items, _ in winners]
        if detail := unseconded_detail(replies, answers):
            return detail
        return next(iter(lone_claims(replies, answers, fewest_new_words=1).values()), None)

    def show(self, items: Items) -> list[str]:
        return [item.name for item in items]

    def _readings(
        self, replies: Sequence[Reply], listings: Sequence[Listing | None], task: Task, models: Models
    ) -> list[Reading[Items]]:
        listings = [
            None if reply.no_vote else _among_the_options(listing or _of_one(reply), task)
            for reply, listing in zip(replies, listings, strict=True)
        ]
        item_of = _identify([listing.items for listing in listings if listing], task, models)

        def reading(reply: Reply, listing: Listing | None) -> Reading[Items]:
            if listing is None:
                return reply.no_vote or unreadable("no list can be read from it")
            if len(listing.items) > MAX_ITEMS:
                return unreadable(f"it lists more than the limit of {MAX_ITEMS:,} items", is_unsure=False)
            items = tuple(item_of[name] for name in listing.items)
            read_by: ReadBy = "structure" if listing.is_bare or not listing.quote else "inference"
            return Reading(items, quote=listing.quote, read_by=read_by, reservation=listing.left_out)

        return list(map(reading, replies, listings))


def _may_choose_many(task: Task) -> bool:
    """To "Which of these did she write?", the replies show whether there is one answer or several."""
    asks = re.search(r"(?i)\b(?:which|who|what)\b(?!(?: [\w-]+){1,2} (?:is|was|has)\b)", task.question)
    return not task.options and bool(task.candidates) and bool(asks)


def _may_be_a_list(reply: Reply) -> bool:
    return bool(_BETWEEN_ITEMS.search(answer := reply.answer)) or " and " in answer or " then " in answer


def _may_be_a_bare_list(reply: Reply) -> bool:
    """A quick test, for the many panels whose task does not ask for a list."""
    answer = reply.answer
    return len(answer) < 2_000 and any(map(str.isalpha, answer)) and not re.search(r"[\\=\[{]", answer)


def _listings(replies: Sequence[Reply], task: Task) -> list[Listing | None]:
    """Each reply is read twice: alone, and then knowing the items that the others list."""
    distinct = [reply for reply in dict.fromkeys(replies) if not reply.no_vote]
    alone = Vocabulary(task)
    found = {reply: listing_in(reply, task, alone) for reply in distinct}
    if len(distinct) > _MOST_REPLIES_READ_TWICE or all(each and each.is_bare for each in found.values()):
        return [found.get(reply) for reply in replies]
    for reply, listing in (first := dict(found)).items():
        others = [each for other, each in first.items() if each and other is not reply]
        # A sentence's first and last items may hold words of the sentence, so those count where two replies agree.
        counts = Counter(alone.key(item) for each in others for item in set(each.items))
        sure = [item for each in others for item in each.items if each.is_plain or counts[alone.key(item)] > 1]
        if listing is None or listing.quote:
            inner = [item for each in others for item in each.items[1:-1]]
            found[reply] = listing_in(reply, task, Vocabulary(task, [*sure, *inner]))
    return [found.get(reply) for reply in replies]


def _of_one(reply: Reply) -> Listing | None:
    """A reply that names one thing, or none."""
    answer = reply.answer
    if not (reply.is_parsed_whole or reply.marked):
        return None
    if reply.data is not None or reply.marked or len(reply.sentences) != 1:
        best = reply.positions.ranked[0].sentence if reply.sentences and not reply.marked else None
        answer = best.bold[0] if best and len(best.bold) == 1 else best.text if best else answer
    else:
        answer = next(iter(reply.sentences[0].bold), reply.sentences[0].text)
    if _NOTHING.match(answer):
        return Listing([], answer)
    name = re.sub(r"(?i)^(?:only|just) | only$", "", answer.strip(" .!"))
    words = words_of(name)
    is_name = 0 < len(words) <= 4 and not ENGLISH.negations.union(("is", "are")).intersection(words)
    return Listing([name], answer) if is_name and not re.search(r"[{\[]", name) else None


def _among_the_options(listing: Listing | None, task: Task) -> Listing | None:
    if listing is None or not task.options:
        return listing
    options = [named_option(item, task) for item in listing.items]
    if not all(options):
        return None if task.options_given else listing
    return listing._replace(items=[option.value for option in options if option])


def _identify(lists: Sequence[Sequence[str]], task: Task, models: Models) -> dict[str, Item]:
    """The item that each name stands for."""
    spellings = Counter(name for names in lists for name in names)
    key_of = dict(zip(spellings, map(Vocabulary(task).key, spellings), strict=True))
    best_first = sorted(spellings, key=lambda name: (-spellings[name], len(name), name))
    name_of: dict[str, str] = {}
    for name in best_first:
        name_of.setdefault(key_of[name], name)
    if models.entailer and len(name_of) <= _MOST_ITEMS_FOR_A_MODEL and not task.options:
        keys = [{key_of[name] for name in names} for names in lists]
        doubtful = list(islice(_doubtful_pairs(keys, list(name_of)), _MOST_PAIRS_FOR_A_MODEL))
        verdicts = _are_same([(name_of[one], name_of[other]) for one, other in doubtful], task, models.entailer)
        same = [pair for pair, is_same in zip(doubtful, verdicts, strict=True) if is_same]
        # A name that could stand for either of two items stands for neither, and sameness does not chain.
        aliases = Counter(other for _, other in same)
        renamed = {other: one for one, other in same if aliases[other] == 1 and one not in aliases}
        key_of = {name: renamed.get(key, key) for name, key in key_of.items()}
    return {name: Item(key, name_of[key]) for name, key in key_of.items()}


def _are_same(names: Sequence[tuple[str, str]], task: Task, entailer: Entailer) -> list[bool]:
    pairs = [(Statement(one, task), Statement(other, task)) for one, other in names]
    relations = [compare_by_rules(*pair) for pair in pairs]
    # Rules take "Milk" for a short form of "Coconut Milk", as they would a surname. In a list, only the model may.
    asked = [
        pair
        for pair, found in zip(pairs, relations, strict=True)
        if found is not Relation.CONFLICT and in_english(*pair)
    ]
    chances = dict(zip(asked, chances_of_agreeing(asked, entailer), strict=True))
    return [chances.get(pair, 0) >= SAME for pair in pairs]


def _doubtful_pairs(lists: Sequence[set[str]], keys: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Items that may be one: no list holds both, and they hold the same figures."""
    for at, one in enumerate(keys):
        for other in keys[at + 1 :]:
            same_figures = re.findall(r"\d+", one) == re.findall(r"\d+", other)
            if same_figures and not any(one in listed and other in listed for listed in lists):
                yield one, other
