"""Find the list that a reply gives as its answer: JSON, bullets, numbers, a table, or one sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from moot.kinds.lists.inline import MOST_WORDS, Known, listed_in
from moot.kinds.lists.ranks import by_rank, ranks_in_items, ranks_in_table, runs_backwards
from moot.kinds.lists.vocabulary import Vocabulary
from moot.reading.final_answer import is_commentary, unwrap
from moot.reading.literals import NotALiteralError, fenced_blocks, parse_literal
from moot.reading.reply import Reply, part_of
from moot.reading.sentences import Sentence, without_symbols
from moot.reading.task import Task
from moot.text import english
from moot.text.expressions import without_latex
from moot.text.markdown import Block, Line
from moot.text.words import expand_negations, normalise, words_of

MAX_ITEMS = 5_000
_CHANCE_OF_A_LIST, _CHANCE_OF_A_SENTENCE = 0.5, 0.03
"""The least chance that each has of being the answer, whatever its place in the reply."""
_ORDINAL_LABEL = re.compile(
    r"(?i)^(?:(?:step|stage|phase|rank|no\.?|#) ?\d+|\d+(?:st|nd|rd|th)?(?: place)?(?=[:.)] ))[:.)]? (?:- )?"
)
_END_OF_HEAD = re.compile(r": | [-—] |—| \(|, |\. |(?<=\w) (?=(?:is|are|was|were|at|because|which) )")
_RULED_OUT = re.compile(r"^\W*(?:no|false|not \w+|excluded)\b(?:\W|$)", re.IGNORECASE)
_IN_SEQUENCE = re.compile(r"(?i)\b(?:first|start|begin|then|next|finally)\b")
_CROSSES = frozenset("❌✗✘🚫")
_ASKS_FOR_DETAILS = re.compile(r"(?i)\b(?:each|their|respective|along with)\b")


class Listing(NamedTuple):
    items: list[str]
    quote: str | None = None
    is_bare: bool = False
    """Whether the reply is this list and little else."""
    has_order: bool = False
    """Whether its form shows an order, as numbers and commas do and bullets do not."""
    left_out: str | None = None
    """Words of the reply that may hold more of the answer, such as a second list."""
    is_plain: bool = True
    """Whether each item stands apart, and had not to be cut out of a sentence."""


def listing_in(reply: Reply, task: Task, known: Vocabulary) -> Listing | None:
    """None where it gives no list of two or more, and no list of one that is set out as a list."""
    if (items := _from_json(reply)) is not None:
        return Listing(items)
    if reply.data is not None and not isinstance(unwrap(reply.data), str):
        return None
    answer = reply.answer
    if reply.marked and (
        found := _from_text(part_of(reply, without_latex(answer) if "\\" in answer else answer), task, known)
    ):
        return found
    if reply.marked and reply.marked.delimited:
        return None
    return _from_text(reply if reply.data is None else part_of(reply, answer), task, known)


def _from_json(reply: Reply) -> list[str] | None:
    data = unwrap(reply.data)
    if data is None and "[" in reply.answer:
        try:
            data = parse_literal(next(iter(fenced_blocks(reply.answer)), reply.answer).strip())
        except NotALiteralError:
            return None
    data = _only_data_in(data)
    data = list(map(_only_data_in, data)) if isinstance(data, list) else data
    if not isinstance(data, list) or any(isinstance(item, dict | list | tuple) or item is None for item in data):
        return None
    return [str(item) for item in data]


def _only_data_in(value: Any) -> Any:
    """What an object holds beside its commentary, if that is one field."""
    if not isinstance(value, dict):
        return value
    data = [inner for key, inner in value.items() if not is_commentary(str(key))]
    return data[0] if len(data) == 1 else value


def _from_text(reply: Reply, task: Task, known: Vocabulary) -> Listing | None:
    """Of its lists, tables and sentences, the one that is likeliest to be the answer and lists most known items."""
    if not reply.is_parsed_whole:
        return None
    prose = [sentence for sentence in reply.sentences if sentence.place != "item"]
    if 1 < len(prose) == len(reply.text.split("\n")) and all(map(_is_a_short_line, prose)):
        return Listing([sentence.text for sentence in prose], is_bare=True)
    chances = {candidate.at: candidate.chance for candidate in reply.positions.ranked}
    offers: list[tuple[float, Listing]] = []
    laid_out = list(_laid_out(reply, task))
    for number, (places, listing) in enumerate(laid_out):
        own = (chances[at] for at, each in enumerate(reply.sentences) if places.start - 1 <= each.block < places.stop)
        # Bullets with no order of their own more often walk through the candidates than rank them.
        least = _CHANCE_OF_A_LIST / (1 + number) / (4 if task.wants_order and not listing.has_order else 1)
        rivals = [other.quote for _, other in laid_out if other is not listing and other.is_bare]
        is_bare = listing.is_bare and sum(not sentence.text.endswith(":") for sentence in prose) <= 1
        offers.append(
            (max(sum(own), least), listing._replace(is_bare=is_bare, left_out=next(iter(rivals), listing.left_out)))
        )
    for at, sentence in enumerate(reply.sentences):
        if sentence.place != "item" and not sentence.text.endswith("?") and (said := _said(sentence, task, known)):
            is_all = len(prose) == 1 and len(sentence.words) <= sum(len(words_of(item)) + 1 for item in said.items)
            said = said._replace(is_bare=is_all and len(said.items) > 2, is_plain=is_all)
            offers.append((chances[at] + _CHANCE_OF_A_SENTENCE, said))

    if task.wants_order and len(told := known.mentioned_in(reply.text[:5000])) == len(task.candidates) > 0:
        # Steps that are told with "first" and "then" come in their order, over however many sentences.
        chance = 1 if not laid_out and len(_IN_SEQUENCE.findall(reply.text[:5000])) > 1 else _CHANCE_OF_A_SENTENCE
        offers.append((chance, Listing(told, reply.text, has_order=True, left_out=reply.text)))

    def merit(offer: tuple[float, Listing]) -> float:
        chance, listing = offer
        shared = sum(map(known.has, listing.items))
        walks_through = not task.wants_order and 2 < len(task.candidates or task.options) == shared
        return (
            chance * (shared + 0.5) ** (3 if task.wants_order else 2) / len(listing.items) / (5 if walks_through else 1)
        )

    return max(offers, key=merit)[1] if offers else None


def _is_a_short_line(sentence: Sentence) -> bool:
    return len(sentence.words) <= MOST_WORDS and not sentence.label and sentence.text[-1] not in ".:!?"


def _said(sentence: Sentence, task: Task, known: Vocabulary) -> Listing | None:
    """What it lists, unless it lists them to rule them out."""
    items = _in_bold(sentence, task, known.has) or listed_in(sentence.text, task, known.has)
    mentioned = known.mentioned_in(sentence.text)
    if len(mentioned) > max(1, sum(map(known.has, items))) and len(mentioned) >= len(items):
        # Only known items are seen this way, so one that this reply alone adds would be missed.
        is_closed = bool(task.candidates or task.options)
        return Listing(mentioned, sentence.quote, has_order=True, left_out=None if is_closed else sentence.quote)
    if not items:
        return None
    start, end = sentence.text.find(items[0]), sentence.text.rfind(items[-1])
    around = sentence.text[: max(start, 0)].rpartition(", ")[2] + " " + re.split(r"[,;] | but ", sentence.text[end:])[0]
    return None if _denies(around, task) else Listing(items, sentence.quote, has_order=True)


def _denies(text: str, task: Task) -> bool:
    """Whether the text has a negation that the question does not."""
    negations = task.language.negations - set(words_of(expand_negations(task.question)))
    return not negations.isdisjoint(words_of(expand_negations(text)))


def _in_bold(sentence: Sentence, task: Task, is_known: Known) -> list[str]:
    spans = [span for span in sentence.bold if span.rstrip(":") != sentence.label]
    items = [item for span in spans for item in listed_in(span, task, is_known) or [span]]
    is_denied = task.language.negations.intersection(words_of(expand_negations(sentence.text)))
    return items if len(items) > 1 and all(len(item.split()) <= MOST_WORDS for item in items) and not is_denied else []


def _laid_out(reply: Reply, task: Task) -> Iterator[tuple[range, Listing]]:
    """Each outer list or table that may be an answer, with the blocks that it takes up."""
    members = [(at, block) for at, block in enumerate(reply.blocks) if block.group and block.depth <= 1]
    for _, grouped in groupby(members, key=lambda member: member[1].group):
        places, blocks = zip(*grouped, strict=True)
        lead_in = reply.blocks[places[0] - 1].text.rpartition(". ")[2] if places[0] else ""
        if _rules_out(lead_in, task):
            continue
        if listing := (_from_table if blocks[0].type == "header" else _from_items)(blocks, task):
            if runs_backwards(lead_in, task):
                listing = listing._replace(items=listing.items[::-1])
            nested = (block.text for block in reply.blocks[places[0] : places[-1] + 2] if block.depth > 1)
            # Bare items with items under them may be only headings for those.
            yield (
                range(places[0], places[-1] + 1),
                listing._replace(left_out=next(nested, None) if listing.is_bare else None),
            )


def _rules_out(lead_in: str, task: Task) -> bool:
    is_denied = _denies(lead_in, task) and "order" not in lead_in
    return is_denied or any(words in lead_in and words not in task.question for words in english.EXCLUDING)


def _from_items(blocks: Sequence[Block], task: Task) -> Listing | None:
    some_are_ticked = any(block.is_ticked for block in blocks)
    kept = [block.lines[0] for block in blocks if not (some_are_ticked and block.is_ticked is False)]
    parts = [_head_and_tail(line, task) for line in kept if not _CROSSES.intersection(line.text)]
    parts = [(head, tail) for head, tail in parts if head and not _RULED_OUT.match(tail)]
    is_short = all(len(head.split()) <= MOST_WORDS for head, _ in parts)
    if not parts or not (is_short or task.wants_order):
        return None
    quote = blocks[0].lines[0].source_up_to(blocks[-1].lines[-1])
    is_bare = is_short and not any(tail for _, tail in parts)
    heads, remarks = zip(*parts, strict=True)
    items = by_rank(heads, ranks_in_items(blocks, remarks) if len(parts) == len(blocks) else ())
    return Listing(items, quote, is_bare, blocks[0].is_numbered or items != list(heads))


def _head_and_tail(line: Line, task: Task) -> tuple[str, str]:
    """An item's name, and the remark on it."""
    text = _ORDINAL_LABEL.sub("", without_symbols(normalise(line.text)).strip())
    if _ASKS_FOR_DETAILS.search(task.question):
        return text.rstrip("."), ""
    bold = [
        _ORDINAL_LABEL.sub("", without_symbols(normalise(line.text[start:end])) + " ").strip()
        for start, end in line.bold
    ]
    label = re.match(r"\(?[A-Z][.)] ", text)
    end = _END_OF_HEAD.search(text, label.end() if label else 0)
    head = next((span for span in bold if span and text.startswith(span)), text[: end.start() if end else None])
    return head.strip(" .:"), text[len(head) :].strip(" .")


def _from_table(blocks: Sequence[Block], task: Task) -> Listing | None:
    header, *rows = ([normalise(line.text).strip() for line in block.lines] for block in blocks)
    columns = [at for at in range(len(header)) if any(re.search(r"[^\W\d]{3}|[A-Z]", row[at]) for row in rows)]
    asked = [at for at in columns if task.content_of(header[at]) & task.asked and not _is_a_verdict(rows[0][at])]
    rows = [row for row in rows if not any(_CROSSES.intersection(cell) or cell.lower() == "no" for cell in row)]
    if not rows or not columns:
        return None
    column = asked[0] if asked and re.search(r"[^\W\d]{3}", rows[0][asked[0]]) else columns[0]
    quote = blocks[1].lines[0].source_up_to(blocks[-1].lines[-1])
    is_detailed = bool(_ASKS_FOR_DETAILS.search(task.question))
    items = [": ".join(row[column:]) if is_detailed else without_symbols(row[column]) for row in rows]
    return Listing(by_rank(items, ranks_in_table(header, rows)), quote, has_order=column > 0 or task.wants_order)


def _is_a_verdict(cell: str) -> bool:
    return without_symbols(cell).lower() in ("", "yes", "no")
