"""The items that one sentence lists, as in "You need a form, a receipt and a police report."."""

import re
from collections.abc import Callable

from moot.reading.task import Task
from moot.text.words import stem, word_set, words_of

MOST_WORDS = 6
"""In an item that a sentence lists."""
_ASIDE = re.compile(r" \([^()]{2,80}\)| (?:at|with) (?:about )?[$€£]?\d[\d,.]*\w*%?(?=,| and |$)")
_ARROW = re.compile(r" ?(?:→|->|=>|⇒|➜|>|<|·|•|\|) ?")
_COMMA = re.compile(r"(?:,(?!\d{3}\b)|;) ?|(?<!,)(?<!and) (?=then |followed by )")
_AND = re.compile(r"(?:^| )(?:and|&|plus|as well as|und|et|y) ")
_LINK = re.compile(r"(?i)^(?:(?:and|then|first|next|finally|lastly|last|also|followed by|with|both) )+")
_CLAUSE_WORDS = word_set(
    """is are was were be been has have had do does did will would should can could may might must which that who
    because since so if but it they you we i not no while as"""
)
_PREPOSITIONS = word_set("in on at for from by with to according based under per after before about all each")

Known = Callable[[str], bool]
"""Whether other replies of the panel list this very item."""


def listed_in(sentence: str, task: Task, is_known: Known) -> list[str]:
    """Its items, without the words that lead in or follow. Empty where it lists fewer than two."""
    text = _ASIDE.sub("", sentence).strip(" .!")
    for part in (*reversed(text.split(": ")), text):
        part = re.split(r" [-—] |—", part)[0]
        chained = _ARROW.split(part)
        items = _trimmed(chained, task, is_known) if len(chained) > 1 else _between_commas(part, task, is_known)
        if len(items) > 1:
            return items
    return []


def _between_commas(text: str, task: Task, is_known: Known) -> list[str]:
    chunks = [chunk.strip() for chunk in _COMMA.split(text) if chunk.strip()]
    joined = (at for at, chunk in enumerate(chunks) if _AND.search(chunk) and not is_known(chunk))
    for end in joined:
        *before, last = _AND.split(chunks[end])
        items = [*chunks[:end], *filter(None, [" and ".join(before)]), last]
        if found := _trimmed(items, task, is_known):
            # In "A, B and C, then D", the list goes on.
            more = [_LINK.sub("", chunk) for chunk in chunks[end + 1 :] if chunk.startswith(("then ", "and then "))]
            return found + more
    end = next((at for at, chunk in enumerate(chunks) if at > 1 and not _is_item(chunk, is_known)), len(chunks))
    is_whole = all(_is_item(chunk, is_known) for chunk in chunks[1:end])
    return _trimmed(chunks[:end], task, is_known) if is_whole else []


def _trimmed(chunks: list[str], task: Task, is_known: Known) -> list[str]:
    """Going back from the last chunk, for as long as they are items. The one that is not may end in the first."""
    chunks = [_LINK.sub("", chunk.strip()) for chunk in chunks if chunk.strip()]
    if len(chunks) < 2 or not (last := _opening_item(chunks[-1], task, is_known)):
        return []
    items = [last]
    for at in range(len(chunks) - 2, -1, -1):
        if at and _is_item(chunks[at], is_known):
            items.insert(0, chunks[at])
            continue
        if first := _closing_item(chunks[at], task, is_known):
            items.insert(0, first)
        break
    return items if len(items) > 1 else []


def _is_item(chunk: str, is_known: Known) -> bool:
    chunk = _LINK.sub("", chunk)
    words = words_of(chunk)
    is_phrase = 0 < len(words) <= MOST_WORDS and not _CLAUSE_WORDS.intersection(words) and words[0] not in _PREPOSITIONS
    return is_known(chunk) or is_phrase or len(chunk) == 1


def _closing_item(chunk: str, task: Task, is_known: Known) -> str | None:
    """The item that a lead-in ends on."""
    words = chunk.split()
    leads_in = [_leads_in(word, task) for word in words]
    for start in range(len(words)):
        if is_known(" ".join(words[start:])) and (start == 0 or start > 1 or leads_in[0] or task.candidates):
            return " ".join(words[start:])
    if not any(leads_in) or (_is_item(chunk, is_known) and not any(leads_in[1:-1]) and len(words) <= 3):
        return chunk if _is_item(chunk, is_known) else None
    start = max(at for at, leads in enumerate(leads_in) if leads) + 1
    rest = re.sub(r"^(?:of|to|for|with|by|up of) ", "", " ".join(words[start:]))
    return rest if rest and _is_item(rest, is_known) else None


def _leads_in(word: str, task: Task) -> bool:
    """Whether it belongs to the sentence's frame: a verb of being or needing, or a word of the question."""
    plain = "".join(words_of(word)[:1])
    is_asked = stem(plain) in task.content_of(task.question.partition(":")[0]) and task.text.lower().count(plain) <= 1
    return plain in _CLAUSE_WORDS or plain in ("need", "include", "includes") or (is_asked and not task.wants_order)


def _opening_item(chunk: str, task: Task, is_known: Known) -> str | None:
    """The item that the rest of a sentence opens with."""
    words = chunk.split()
    ends = [at for at, word in enumerate(words) if at and (word in _PREPOSITIONS or _leads_in(word, task))]
    for end in (len(words), *reversed(ends)):
        if is_known(" ".join(words[:end])):
            return " ".join(words[:end])
    verbs = [at for at in ends if words[at] in _CLAUSE_WORDS or words[at] == "all"]
    item = " ".join(words[: verbs[0] if verbs else None])
    return item if _is_item(item, is_known) else None
