"""How grave a reviewer says that a finding is, and where it lies."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moot.reading.units import Unit
from moot.text.words import word_set
from moot.types.vocabulary import Severity

_NAMES: dict[Severity, str] = {
    "nit": r"nit(?:pick)?s?|trivial|cosmetic|style|info(?:rmational)?|p4",
    "low": r"low|minor|optional|suggestions?|non[ -]?block\w+|nice to have|follow[ -]?ups?|p3",
    "medium": r"medium|moderate|warnings?|should[ -]fix|p2",
    "high": r"high|major|serious|important|error|block(?:ers?|ing)|must[ -]fix|required|p1",
    "critical": r"critical|severe|p0",
}
_ANY = "|".join(f"(?P<{severity}>{names})" for severity, names in _NAMES.items())
_NAMED = re.compile(rf"(?i)(?<![\w-])(?:{_ANY})(?![\w-])")
_FILLER = re.compile(
    r"(?i)\b(?:severity|priority|risk|impact|issues?|findings?|bugs?|concerns?|changes?|problems?|before|merg\w+|security|comments?|and)\b|[\W\d]"
)
_AS_A_TAG = re.compile(
    r"(?i)\b(?:severity|priority)(?::| is) (\w+)|\b(\w+)[ -](?:severity|priority)\b"
    r"|[(\[]([^()\[\]]{2,30})[)\]]|^([^:.|]{2,30}?) ?(?::|\.| - |—)|^((?-i:[A-Z]{3,8})) "
)
_FILE = r"(?<![\w/.:-])(?P<file>(?:[\w.@\[\]-]+/)*[\w\[\]-]+(?:\.[\w-]+)*\.(?P<suffix>[a-z]{1,6}\d?))(?![\w(/]|\.\w)"
_PLACE = re.compile(rf"{_FILE}(?:(?::|#L|,? \(?(?:at |on )?[Ll](?:ines?:? ?)?| \| )(?P<line>\d{{1,7}})\b)?")
_LINE = re.compile(r"\b(?:[Ll]ines?:? |L)(\d{1,7})\b")
_SUFFIXES = word_set(
    "py js jsx ts tsx go rs java kt rb php cs c h cc cpp swift scala sql sh yml yaml json toml md html css "
    "scss vue tf xml ini cfg txt"
)


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None


def severity_named(label: str) -> Severity | None:
    """The severity that a label, a heading or a cell is, where it says little else."""
    found = [each.lastgroup for each in _NAMED.finditer(label)]
    if not found or len(_FILLER.sub("", _NAMED.sub("", label))) > 2:
        return None
    return next(severity for severity in reversed(_NAMES) if severity in found)


def severity_of(unit: Unit) -> Severity | None:
    """From its own tag or cell, or else from its heading."""
    return next(filter(None, map(severity_named, _labels(unit))), None)


def _labels(unit: Unit) -> Iterator[str]:
    yield from (cell for _, cell in unit.cells)
    yield from (next(filter(None, tag)) for tag in _AS_A_TAG.findall(unit.text[:400]))
    yield unit.text if unit.place == "heading" else ""
    yield unit.heading
    yield from (next(filter(None, tag)) for tag in _AS_A_TAG.findall(unit.heading))


def place_in(text: str) -> Place:
    """A dotted name is a file if it has a folder, a line or a usual suffix, since `user.id` looks like one too."""
    files = (
        each
        for each in _PLACE.finditer(text[:2_000])
        if each["line"] or "/" in each["file"] or each["suffix"] in _SUFFIXES
    )
    found = max(files, key=lambda each: (each["suffix"] in _SUFFIXES, bool(each["line"])), default=None)
    line = (found and found["line"]) or ((named := _LINE.search(text[:2_000])) and named[1])
    return Place(found["file"] if found else None, int(line) if line else None)


def without_place(text: str) -> str:
    """Two faults on one line are no more alike for that."""
    rest = _LINE.sub("", _PLACE.sub(lambda found: "" if found["line"] else found[0], text[:2_000]))
    return " ".join(rest.split()).lstrip(":,- ") or text
