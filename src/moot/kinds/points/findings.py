"""`findings`: the faults that a review reports, in prose or in JSON."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from moot.kinds.base import Models
from moot.kinds.choice.stance import GO_STEMS, STOP_STEMS
from moot.kinds.points.base import Odds, PointKind, Points, Said
from moot.reading.literals import NotALiteralError, fenced_blocks, parse_literal
from moot.reading.reply import Reading, Reply
from moot.reading.review import as_asked_alone
from moot.reading.severity import place_in, severity_named, severity_of
from moot.reading.task import Task
from moot.reading.units import Unit, units_in
from moot.reading.word_model import chance_that
from moot.text.words import stem, unhumped, words_of
from moot.types.vocabulary import SEVERITY_ORDER, Severity

IN_A_LIST, IN_PROSE, OPENS_ANOTHER = 0.01, 0.2, 0.07
"""The chances from which a unit counts as reporting a fault, and as opening another one. To lose one costs most."""
PLAINLY, PLAINLY_IN_A_LIST = 0.5, 0.2
BY_THE_MODEL, MOST_REMARKS_ASKED = 0.1, 12
"""What words alone pass over, the review adapter may still take for a fault: in each reply, so many remarks."""
_PRAISE = re.compile(
    r"(?i)\W*(?:strengths?|positives?|pros|good|what(?:'s| is| works| I like\w*)\b.*|highlights|changes|summary)\W*"
)
_DETAIL = re.compile(
    r"(?i)(?:suggest\w+|recommend\w+|fix|impact|why|severity|priority|file|location|lines?|remedy"
    r"|evidence)\b[\w ]{0,16}:"
)
_VERDICT = re.compile(r"(?i)(?:final answer|verdict|decision): \W*(\w+(?: \w+)?)\W*")
_OPENING_TAGS = (
    re.compile(r"\[([^]]{2,20})\]:? (?=\S)"),
    re.compile(r"\(([^)]{2,20})\):? (?=\S)"),
    re.compile(r"([^:]{2,20}): (?=\S)"),
    re.compile(r"([^:]{2,20}?)(?: - | ?— ?)(?=\S)"),
)
_NOT_CHECKED = re.compile(r"(?i)needed and not checked:")
_NUMBERED = re.compile(r"(?i)(?:issue|finding|bug|problem)? ?#?\d+[.:)]")
_NOTHING = re.compile(
    r"(?i)(?:[^:]{0,40}: )?\W*(?:none|nothing|n/a|(?:\w+ ){0,2}no (?:\w+ )?(?:issues|findings|concerns|problems))"
    r"(?: \w+)?\W*"
)
_TEXT_KEYS = (
    "title",
    "summary",
    "issue",
    "finding",
    "problem",
    "message",
    "description",
    "comment",
    "body",
    "text",
    "detail",
    "details",
)
_FILE_KEYS = ("file", "path", "filename", "file_path", "location", "where")
_LINE_KEYS = ("line", "line_number", "start_line", "lines", "line_start")
_SEVERITY_KEYS = ("severity", "priority", "level", "impact")
_NO_FINDINGS_UNDER = re.compile(r"(?i)strength|positive|praise|checked|verdict|decision")


class Findings(PointKind):
    """A lone finding is kept."""

    name = "findings"
    noun = "finding"
    odds = Odds(intercept=-3.42, log_voices=2.18)
    hands_over_lone_points = True
    most_pairs_asked = 24

    def read_all(self, replies: Sequence[Reply], task: Task, models: Models) -> list[Reading[Points]]:
        readings = super().read_all(replies, task, models)
        remarks = [_remarks_worth_asking(reading.value or ()) for reading in readings]
        asked = [said for own in remarks for said in own]
        if not (asked and models.entailer and models.entailer.takes_adapter):
            return readings
        found = models.entailer.entail(
            [as_asked_alone(Unit(said.text, said.quote)) for said in asked], adapter="review"
        )
        faults = {said for said, each in zip(asked, found, strict=True) if each.entailed >= BY_THE_MODEL}
        return [
            replace(reading, value=tuple(replace(said, is_a_point=True) if said in faults else said for said in own))
            if (own := reading.value)
            else reading
            for reading in readings
        ]

    def points_in(self, reply: Reply) -> list[Said]:
        data = reply.data
        if data is None and reply.text.startswith(("[", "{", "```json")):
            with suppress(NotALiteralError):
                data = parse_literal(next(iter(fenced_blocks(reply.text)), reply.text))
        if data is None:
            return findings_in(reply.text)
        listed = list(_in_json(data, "", in_a_list=False))
        has_a_list = any(is_listed for _, is_listed in listed) or (
            isinstance(data, dict) and data.get("findings") == []
        )
        # Beside a list of findings, a summary only repeats them, unless it gives a severity of its own.
        return [said for said, is_listed in listed if is_listed or said.severity or not has_a_list]


def _is_a_verdict(remark: str) -> bool:
    """A verdict holds a change back too, but reports no fault."""
    words = words_of(remark)
    return len(words) <= 3 or ("i" in words and not (GO_STEMS | STOP_STEMS).isdisjoint(map(stem, words)))


def _remarks_worth_asking(points: Points) -> list[Said]:
    remarks = [said for said in points if not (said.is_a_point or _is_a_verdict(said.text))]
    remarks.sort(key=lambda said: -chance_that("is_a_finding", Unit(said.text, said.quote), None))
    return remarks[:MOST_REMARKS_ASKED]


def findings_in(text: str) -> list[Said]:
    every = list(map(_with_a_colon_after_its_tag, units_in(text)))
    is_a_bare_list = all(unit.place == "item" for unit in every)
    found: list[Said] = []
    listed_under: set[str] = set()
    for units, is_a_point in _runs([unit for unit in every if not _is_beside_the_findings(unit)]):
        first, last = units[0], units[-1]
        quote = text[first.start : last.start + len(last.quote)] if 0 <= first.start <= last.start else first.quote
        said = _without_severity(" ".join(map(_as_said, units)))
        own, above = place_in(" ".join(each.text for each in units)), place_in(first.heading)
        # A heading's severity is that of its list, and not of what is said after the list.
        is_under_its_heading = first.place != "paragraph" or first.heading not in listed_under
        if first.place == "item":
            listed_under.add(first.heading)
        severity = _gravest([replace(unit, heading="") for unit in units])
        severity = severity or (_gravest(units) if is_under_its_heading else None)
        is_plain = bool(own.line) or is_a_bare_list or any(map(_plainly_reports, units))
        place = own.file or above.file, own.line or above.line
        found.append(Said(said, quote, *place, severity, is_a_point, is_plainly_one=is_plain))
    if not any(said.is_a_point for said in found):  # A block that names no fault is still no clean review.
        found += [Said(unit.text, unit.quote) for unit in every if _is_a_block(unit)]
    return found


def _with_a_colon_after_its_tag(unit: Unit) -> Unit:
    """A severity in bold or capitals needs no colon before a file's line, as in "**High** a.py:3 leaks the key"."""
    word, _, rest = unit.text.partition(" ")
    is_set_off = word.isalpha() and (word.isupper() or unit.quote.startswith(f"**{word}**"))
    if is_set_off and severity_named(word) and place_in(rest.partition(" ")[0]).line:
        return replace(unit, text=f"{word}: {rest}")
    return unit


def _plainly_reports(unit: Unit) -> bool:
    return chance_that("is_a_finding", unit, None) >= (PLAINLY if unit.place == "paragraph" else PLAINLY_IN_A_LIST)


def _gravest(units: Sequence[Unit]) -> Severity | None:
    return max(filter(None, map(severity_of, units)), key=SEVERITY_ORDER.__getitem__, default=None)


def _is_beside_the_findings(unit: Unit) -> bool:
    return bool(_VERDICT.fullmatch(unit.text) or _NOTHING.fullmatch(unit.text) or _NOT_CHECKED.match(unit.text))


def _is_a_block(unit: Unit) -> bool:
    verdict = _VERDICT.fullmatch(unit.text)
    return verdict is not None and stem("_".join(words_of(verdict[1]))) in STOP_STEMS


def _without_severity(text: str) -> str:
    tags = (pattern.match(text) for pattern in _OPENING_TAGS)
    return next((text[tag.end() :] for tag in tags if tag and severity_named(tag[1])), text)


def _as_said(unit: Unit) -> str:
    """A row's number and severity are no part of what it says."""
    cells = [cell for _, cell in unit.cells if cell and not (cell.isdigit() or severity_named(cell))]
    names_a_tag = "<" in unit.quote and "</" not in unit.quote  # The plain text has lost it.
    return ": ".join(cells) or (unit.quote if names_a_tag else unit.text)


def _runs(units: Sequence[Unit]) -> Iterator[tuple[list[Unit], bool]]:
    """Each finding's units; and each other passage's, as a remark."""
    before = dict(zip(map(id, units), [None, *units], strict=False))
    for section in _sections(units):
        if section[0].place == "heading" and _is_titled_by_its_finding(section):
            yield section, True
            continue
        run: list[Unit] = []
        is_a_point = False
        for _, grouped in groupby((each for each in section if each.place != "heading"), key=lambda each: each.passage):
            passage = list(grouped)
            chances = [chance_that("is_a_finding", each, before[id(each)]) for each in passage]
            if run and is_a_point and _DETAIL.match(passage[0].text):
                run += passage
                continue
            for piece, reports in _pieces(passage, chances):
                if run:
                    yield run, is_a_point
                run, is_a_point = piece, reports
        if run:
            yield run, is_a_point


def _sections(units: Sequence[Unit]) -> list[list[Unit]]:
    sections: list[list[Unit]] = []
    for unit in units:
        if not sections or (
            unit.place == "heading" and unit.passage != sections[-1][0].passage and not _DETAIL.match(unit.text + ":")
        ):
            sections.append([])
        sections[-1].append(unit)
    return sections


def _is_titled_by_its_finding(section: Sequence[Unit]) -> bool:
    """As under "1. SQL injection in the search", where all that follows is about that one fault."""
    title = section[0]
    is_tagged = severity_of(Unit(title.text, "")) is not None and severity_named(title.text) is None
    items = {each.passage for each in section if each.place in ("item", "row") and not _DETAIL.match(each.text)}
    return (
        (is_tagged or bool(_NUMBERED.match(title.text)))
        and len(items) < 2
        and not _PRAISE.fullmatch(title.text.lstrip("0123456789"))
    )


def _pieces(passage: Sequence[Unit], chances: Sequence[float]) -> Iterator[tuple[list[Unit], bool]]:
    """An item or a row is one finding. A paragraph may hold several, among other remarks."""
    first = passage[0]
    tagged = [at for at, unit in enumerate(passage) if severity_named(unit.text.partition(":")[0])]
    if first.place == "item" and len(tagged) > 1:  # Such as a file's name, with its findings listed under it.
        yield from ((list(passage[start:end]), True) for start, end in pairwise([0, *tagged[1:], len(passage)]))
        return
    if first.place != "paragraph" or (first.quote != first.text and first.text.endswith(".") and len(first.words) < 4):
        is_marked = bool(_gravest(passage)) or first.place == "code"
        is_praise = bool(_PRAISE.fullmatch(first.heading))
        yield list(passage), is_marked or max(chances) >= (1 - IN_PROSE if is_praise else IN_A_LIST)
        return
    piece: list[Unit] = []
    reports = False
    for unit, earlier, chance in zip(passage, [None, *passage], chances, strict=False):
        is_one = (chance >= IN_PROSE or bool(severity_of(unit))) and not unit.text.endswith(":")
        if piece and not (is_one and reports and chance_that("opens_a_finding", unit, earlier) < OPENS_ANOTHER):
            yield piece, reports
            piece = []
        piece, reports = [*piece, unit], is_one
    yield piece, reports


def _in_json(value: Any, key: str, *, in_a_list: bool) -> Iterator[tuple[Said, bool]]:
    """Each finding, and whether it is an item of a list."""
    if _NO_FINDINGS_UNDER.search(key):
        return
    if isinstance(value, list):
        for item in value:
            yield from _in_json(item, key, in_a_list=True)
    elif isinstance(value, dict) and in_a_list and (said := _from_record(value, key)):
        yield said, True
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _in_json(inner, str(name), in_a_list=False)
    elif isinstance(value, str) and in_a_list and not _NOTHING.fullmatch(value) and value.strip():
        severity = severity_of(Unit(value, value, heading=key.replace("_", " ")))
        yield Said(value.strip(), value, *place_in(value), severity), True
    elif isinstance(value, str) and " " in value:
        yield from ((said, False) for said in findings_in(value))


def _from_record(record: dict[Any, Any], key: str) -> Said | None:
    """None for a record that holds findings, as one for a file may, and is none itself."""
    fields = {unhumped(str(name), "_").lower(): value for name, value in record.items()}
    texts = [value for name in _TEXT_KEYS if isinstance(value := fields.get(name), str) and value.strip()]
    texts = texts or [value for value in fields.values() if isinstance(value, str) and value.count(" ") > 2][:1]
    if not texts or any(isinstance(value, list) and value and isinstance(value[0], dict) for value in fields.values()):
        return None

    def given(names: Sequence[str]) -> str:
        return next((str(fields[name]) for name in names if fields.get(name) not in (None, "")), "")

    text = ". ".join(each.strip().rstrip(".") for each in texts) if len(texts) > 1 else texts[0].strip()
    named, in_text, line = place_in(given(_FILE_KEYS)), place_in(text), re.search(r"\d{1,7}", given(_LINE_KEYS))
    file = named.file or (given(_FILE_KEYS[:4]) or None) or in_text.file
    severity = severity_named(given(_SEVERITY_KEYS)) or severity_of(Unit(text, text, heading=key.replace("_", " ")))
    number = int(line[0]) if line else named.line or in_text.line
    return Said(text, texts[0], file, number, severity, more_quotes=tuple(texts[1:]))
