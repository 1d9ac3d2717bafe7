"""What a seat answers when a deliberation asks: the position that it backs, and its word on each objection."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from moot.deliberation.markup import Tagged, tags_in
from moot.text.markdown import parse_blocks

_NUMBERED = re.compile(
    r"(?i)(?:I (?:back|support) )?[\[(]?(?:position ?#?P?|P)(\d{1,4})[\])]?"
    r"(?:\s*$|\s*[:.,;—–-]+\s+|\s+(?=\(|because|since|as\b|but\b|only\b|if\b|with\b))"
)
_NEW = re.compile(r"(?i)new(?: position)?\s*:\s*")
_RULING = re.compile(
    r"(?i)(?:objection )?#(\d{1,6})\W+(?:it |is )?(?:(answered)|(?:still )?stands|(?:not |un)answered)\b"
    r"(?! ?(?:or|/|\|) ?(?:stands|answered))\W*(.*)"
)
_FIELD = re.compile(r"(?i)(first answer|changed because|missing)\s*:\s*(.+)")
_NOTHING = re.compile(r"(?i)\W*(?:n/?a|none|nothing|no change|unchanged|not (?:applicable|changed))?\W*")
_DRAFT_LABEL = re.compile(r"(?im)^[ *_#]*(?:\[draft\]|draft:)[*_:]*")


class Backing(NamedTuple):
    number: int | None
    """Of the position that it names."""
    text: str
    """What follows the number or `NEW:`, or else all of it."""
    is_new: bool = False


class Ruling(NamedTuple):
    is_answered: bool
    grounds: str


class Fields(NamedTuple):
    rulings: dict[int, Ruling]
    """By the number of the objection's post."""
    has_changed: bool | None
    """Whether the seat says that its answer is no longer its first one."""
    changed_because: str | None
    missing: str | None


def backing_in(signal: str) -> Backing:
    if numbered := _NUMBERED.match(signal):
        return Backing(int(numbered[1]), signal[numbered.end() :])
    new = _NEW.match(signal)
    return Backing(None, signal[new.end() :], is_new=True) if new else Backing(None, signal)


def names_positions(text: str, numbers: Collection[int]) -> bool:
    """Whether it opens on a position's number, as "P1 or P2" does. A "P1 incident" later in a text is none."""
    found = re.match(r"(?i)(?:\w+ ){0,3}?P(\d{1,4})\b", text)
    return bool(found and int(found[1]) in numbers)


def proposes_anew(body: str) -> bool:
    return any(tagged.tag == "consensus" and backing_in(tagged.text).is_new for tagged in tags_in(body, was_asked=True))


@lru_cache(maxsize=4096)
def fields_in(body: str) -> Fields:
    blocks = (block for block in parse_blocks(body) if not block.is_quoted and block.type != "code")
    lines = [line.text.strip() for block in blocks for line in block.lines]
    rulings = {int(found[1]): Ruling(bool(found[2]), found[3]) for found in filter(None, map(_RULING.match, lines))}
    given = {
        found[1].lower(): found[2][:300]
        for found in filter(None, map(_FIELD.match, lines))
        if not _NOTHING.fullmatch(found[2])
    }
    has_changed = {"kept": False, "changed": True}.get(given.get("first answer", "").lower().strip(" ."))
    return Fields(rulings, has_changed, given.get("changed because"), given.get("missing"))


def draft_in(body: str) -> Tagged | None:
    """What follows its label or tag; with neither, its first paragraph."""
    tags = tags_in(_DRAFT_LABEL.sub("[CONSENSUS]", body)) or tags_in(f"[CONSENSUS] {body.strip()}")
    return next((tagged for tagged in tags if tagged.tag == "consensus" and tagged.text), None)
