"""The parts of a Markdown output that may assert something, each with the heading or lead-in that it stands under."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from moot.judging.evidence import terms_of
from moot.judging.passages import joined_headings, row_in_words
from moot.reading.sentences import is_label
from moot.reading.units import Unit, units_in
from moot.text.words import plain, words_of

CELLS_A_CLAIM = 3
FEWEST_WORDS_TO_SPLIT = 16
_MOST_WORDS_OF_A_REFERENCE = 14
_CITATION = re.compile(
    r"(?i) ?(?:\[(?:\^\w{1,20}|(?:(?:doc(?:ument)?|source|src|ref|passage|kb|s|d|p)[ _:#-]*)?\d{1,2}"
    r"(?:[,;–-] ?[a-z]{0,8} ?\d{1,2})*)\](?:\([^()\s]{1,500}\))?|【[^】]{1,60}】|\((?:sources?|see|ref): [^()]{1,80}\))"
)
_ADDRESS = re.compile(r"<?https?://[^\s<>()]*[^\s<>().,;:!?]>?")
_SOURCES = re.compile(r"(?i)\W*(?:sources?|references?|citations?)(?: used| cited| consulted)?\W*?(?::|$)")
_COURTESY = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok|hello|hi|hey)(?: thing| there)?|no (?:problem|worries)|good luck|enjoy|"
    r"thanks?(?: you)?(?: for (?:asking|your \w+))?|(?:that(?:'s| is) an? )?(?:good|great|interesting) question|"
    r"you(?:'re| are) welcome|i can help(?: you)? with that|have a (?:nice|great|good) \w+|"
    r"(?:i )?hope (?:this|that|it) (?:helps|is helpful|answers your question)|"
    r"(?:i'm |i am |i'd be )?(?:happy|glad) to help|"
    r"(?:please |just )?(?:let me know|feel free to (?:ask|reach out)) if you (?:have|need) "
    r"(?:any(?:thing)? )?(?:other |more |further )?(?:questions|else|help))[\s.!:]*",
    re.IGNORECASE,
)
"""Only the plainest, which need no model. The rest are put to one, since a courtesy may hold a promise."""
_PRESENTS = re.compile(r"(?i)(?:here(?:'s| is| are)|below (?:is|are)|the following)\b[^.!?]*[:.]?$")
_OPENER = re.compile(
    r"(?:(?:sure|certainly|of course|however|additionally|overall|in addition|furthermore|moreover|therefore|thus|also|"
    r"finally|in (?:summary|conclusion|short))[,!] +|(?:based on|according to|as stated in) (?:the )?(?:\w+ ){0,2}"
    r"(?:passages?|evidence|data|text|article|documents?|context|information|sources?)(?: \w+){0,2}, +|"
    r"(?:the )?(?:final )?answer(?: is|:) +|step \d+[:.] +)*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?i)(?<!step )(?<!part )(?<!top )\b\d+\b(?![.)] |[ -](?:words?|sentences?|steps?|ways|tips))")
_NEW_CLAUSE = re.compile(
    r"; (?=\w)|, (?:and|while|whereas) (?=(?:it|they|he|she|we|you|there|the \w+(?: \w+)?|[A-Z]\w+(?: [A-Z]\w+)?)"
    r"(?:'(?:s|ll|re)| (?:is|are|was|were|has|have|had|will|can|must|may|also))\b)"
)
_OF_EACH = re.compile(
    r"((?:The|Your|Our) )((?:[\w-]+(?: [\w-]+)?, ){1,5}(?:[\w-]+ ){0,2}and [\w-]+(?: [\w-]+)?) are all (.+)"
)
_GOVERNS_ALL = re.compile(r"(?i)\b(?:if|when|unless|once|provided|said|says|that|not|neither)\b|[(\"]")


class Sentence(NamedTuple):
    text: str
    heading: str = ""
    is_listed: bool = False
    """Whether it is a table's row, or opens an item of a list."""


def sentences_in(text: str) -> list[Sentence]:
    units = units_in(_ADDRESS.sub("", text), with_code=True)
    if not units and re.fullmatch(r"\W*\d+[.)]\W*", text):  # To Markdown, "450." is a list with nothing in it.
        units = [Unit(plain(text), text)]
    return [sentence for at in range(len(units)) for sentence in _of_unit(units, at)]


def _of_unit(units: Sequence[Unit], at: int) -> Iterator[Sentence]:
    unit, heading = units[at], _as_context(units[at].heading)
    if unit.place == "paragraph" and _follows_a_list(units, at):
        heading = ""
    if unit.place == "row":
        yield from (Sentence(text, heading, is_listed=True) for text in _claims_of_a_row(unit))
        return
    text = unit.text if unit.place == "code" else _trimmed(unit.text)
    if not re.search(r"\w", text) or _COURTESY.fullmatch(text) or _is_a_reference(units, at):
        return
    if _is_a_frame(text, unit, units[at + 1] if at + 1 < len(units) else None):
        return
    opens_an_item = unit.place == "item" and not (at and units[at - 1].passage == unit.passage)
    # The words that open an item, as in "Express:", are the heading of the items within it.
    if unit.place == "item" and (parent := _parent_of(units, at)):
        heading = joined_headings(heading, parent)
    for number, part in enumerate(_clauses(text)):
        yield Sentence(part, "" if unit.place == "heading" else heading, opens_an_item and not number)


def _claims_of_a_row(row: Unit) -> Iterator[str]:
    (corner, name), *cells = ((column, _trimmed(cell)) for column, cell in row.cells)
    cells = [(column, cell) for column, cell in cells if not _SOURCES.match(column) and re.search(r"\w", cell)]
    # In a comparison, each column is a thing and the row is what is said of it.
    if len(cells) > 1 and corner.lower() in ("", "feature", "features", "spec", "detail"):
        yield from (row_in_words([("", column), (name, cell)]) for column, cell in cells)
        return
    for start in range(0, max(len(cells), 1), CELLS_A_CLAIM):
        yield row_in_words([(corner, name), *cells[start : start + CELLS_A_CLAIM]])


def _trimmed(text: str) -> str:
    text = _CITATION.sub("", text).strip()
    opener = _OPENER.match(text)
    return text[opener.end() if opener else 0 :].strip() or text


def _as_context(heading: str) -> str:
    heading = _trimmed(heading)
    is_empty = is_label(heading) or _COURTESY.fullmatch(heading) or _SOURCES.match(heading)
    return "" if is_empty or (_PRESENTS.match(heading) and not re.search(r" [A-Z]", heading)) else heading[-150:]


def _follows_a_list(units: Sequence[Unit], at: int) -> bool:
    """Whether its heading is a lead-in, whose list has ended."""
    earlier = list(takewhile(lambda unit: unit.heading == units[at].heading, reversed(units[max(at - 50, 0) : at])))
    lead_in = units[at - len(earlier) - 1].text if len(earlier) < at else ""
    return lead_in.endswith(":") and any(unit.place in ("item", "row") for unit in earlier)


def _parent_of(units: Sequence[Unit], at: int) -> str:
    earlier = (unit for unit in reversed(units[max(at - 30, 0) : at]) if unit.passage == units[at].passage)
    return next((_trimmed(unit.text).rstrip(":") for unit in earlier if _opens_a_list(unit)), "")


def _opens_a_list(unit: Unit) -> bool:
    is_a_name = unit.quote.startswith("**") and unit.quote.endswith("**") and len(unit.words) <= 4
    return unit.place == "item" and (unit.text.endswith(":") or is_a_name)


def _is_a_reference(units: Sequence[Unit], at: int) -> bool:
    """A short line that names a source: after "Sources", or its mark. A sentence there is still a claim."""
    unit = units[at]
    earlier = (each.text for each in units[max(at - 12, 0) : at + 1])
    is_in_the_footer = any(map(_SOURCES.match, earlier)) or _CITATION.match(unit.text.lstrip("- "))
    is_a_sentence = re.search(r"\b(?:is|are|was|were|has|have|will|can|must|gets?|costs?)\b|'ll\b", unit.text)
    return bool(is_in_the_footer) and not is_a_sentence and len(unit.words) <= _MOST_WORDS_OF_A_REFERENCE


def _is_a_frame(text: str, unit: Unit, following: Unit | None) -> bool:
    """A heading or a lead-in is checked as part of what stands under it, and alone only if it may say more."""
    if following is None or _FIGURE.search(text):
        return following is None and text.endswith(":") and bool(_PRESENTS.match(text))
    if unit.place == "item":
        return _opens_a_list(unit) and following.passage == unit.passage
    if unit.place == "heading":
        return len(terms_of(text)) <= 2 or following.heading == unit.text.rstrip(":")
    return text.endswith(":") and (following.place in ("item", "row") or bool(_PRESENTS.match(text)))


def _clauses(sentence: str) -> Iterator[str]:
    """A long sentence's main clauses. One that sets a condition or reports speech stays whole."""
    if each := _OF_EACH.fullmatch(sentence):
        yield from (f"{each[1]}{subject} is {each[3]}" for subject in re.split(r",? and |, ", each[2]))
        return
    start = 0
    for joint in _NEW_CLAUSE.finditer(sentence) if len(words_of(sentence)) >= FEWEST_WORDS_TO_SPLIT else ():
        first, rest = sentence[start : joint.start()], sentence[joint.end() :]
        if min(len(terms_of(first)), len(terms_of(rest))) >= 3 and not _GOVERNS_ALL.search(sentence[: joint.start()]):
            yield f"{first}."
            start = joint.end()
    yield sentence[start:]
