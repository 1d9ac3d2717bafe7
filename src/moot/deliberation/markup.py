"""Read tags and bylines out of a post's Markdown."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from moot.text.markdown import parse_blocks
from moot.types.discussion import Confidence, Tag

MAX_SYNTHESIS_CHARS = 2_000
_TAG = re.compile(r"\[(consensus|dissent|withdraw)\]", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\x00\u200b-\u200f\u2060\ufeff]|\x1b\[[\d;]*m")
_BULLET_OR_LABEL = (
    r"(?:(?:[-*•]|\d{1,2}[.)]) )?(?:[*_]{0,2}(?:(?!not |never )[a-z]{1,15}+[ ,]{0,2}+){1,6}[*_]{0,2}:[*_]{0,2} )?"
)
_LOOSE_ASSENT = re.compile(rf"(?im)^ {{0,3}}(?:#{{1,6}} )?{_BULLET_OR_LABEL}(?=[*_]{{0,3}}\[consensus\])")
_LOOSE_OBJECTION = re.compile(
    rf"(?im)^(?P<quote> {{0,3}}>.*\n)?(?: {{0,3}}(?:#{{1,6}} |@[\w-]{{1,50}}[:,]? )?{_BULLET_OR_LABEL}[*_]{{0,3}})"
    r"\\?\[[*_ ]{0,3}(?P<tag>dissent|withdraw)[*_ ]{0,3}"
    r"(?::(?P<inside>[^\]\n]*?))?\\?\][*_]{0,3}(?P<rest>.*)"
)
_BYLINE = re.compile(r"\*\s*(?:[—–-]{1,3}|\\u2014|Posted by)\s*\*\*([\w.#-]{1,100})\*\*\s*\*", re.IGNORECASE)
_PLAIN_BYLINE = re.compile(r"(?:[—–]|-{2,3}|Posted by )\s*([\w.#-]{1,100})", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(?=```|~~~|<)")
_TALK_ABOUT_THE_TAG = re.compile(
    r"(?:(?:[Ss]ignals|[Tt]ags?|[Cc]ount|[Tt]ally)(?::|\s+so far)|(?:signals?|tags?|posts?|comments?|votes?|lines?|"
    r"is|are|was|were|isn't|means|has|have|needs|requires|feels|seems|would|should|can|cannot|will|from|here|and|or|"
    r"yet)\b|[?,])"
)
_CONFIDENCE = re.compile(
    r"(?i)(?:^|(?<=[.(;,—|-]))\s*\(?confidence(?: level)?\s*[:=]\s*(?:very (?=high|low))?([\w.%/-]*[\w%])\.?\)?"
)
_PROVISO = re.compile(
    r"(?i)(?:^|[.:;] )(?:but )?(?:only (?:if|when|once|after)|provided that|on condition)\b"
    r"|\b(?:my|this) (?:support|backing|vote) (?:is )?(?:conditional|contingent|only holds|holds only|depends)"
)
_LINES_OF_AFTERWORDS = 6
_BUILDS_ON = re.compile(r"(?i)\bbuilds on\s*:")
_FIELD_LINE = re.compile(
    r"(?i)(?:confidence(?: level)?|builds on|changed because|first answer|missing)\s*:"
    r"|(?:objection )?#\d+\W+(?:stands|answered)"
)


class Tagged(NamedTuple):
    tag: Tag
    text: str
    confidence: Confidence
    refs: tuple[int, ...]
    sequel: str = ""
    """The paragraph after `text`, which holds the answer where `text` only leads up to it."""
    proviso: str = ""
    """A line soon after `text` that sets a condition on it."""


class _Line(NamedTuple):
    text: str
    paragraph: int
    may_signal: bool
    is_quoted: bool


def byline(body: str) -> str | None:
    """The agent that the first or the last line names."""
    text = body.strip()
    found = _BYLINE.match(text) or _BYLINE.fullmatch(text.rpartition("\n")[2].strip())
    return found[1] if found else None


def without_bylines(body: str) -> str:
    return _BYLINE.sub("", body).strip()


def from_plain_text(text: str) -> str:
    """Markdown for a post that was rendered as text, in which each line was a paragraph and no mark hides a tag."""
    lines = [_OPENS_A_BLOCK.sub(r"\\", line.strip()) for line in text.splitlines() if line.strip()]
    for at in (0, -1) if lines else ():
        if found := _PLAIN_BYLINE.fullmatch(lines[at]):
            lines[at] = f"*— **{found[1]}***"
    return "\n\n".join(lines)


def lines_around_tags(body: str) -> tuple[list[str], list[str]]:
    """The lines that are no tag, field or byline; and of those, the ones that come just before a tag."""
    lines = [line for line in without_bylines(body).splitlines() if line.strip()]
    is_prose = [not (_TAG.match(line) or _FIELD_LINE.match(line)) for line in lines]
    prose = [at for at in range(len(lines)) if is_prose[at]]
    return [lines[at] for at in prose], [lines[at] for at in prose if at + 1 < len(lines) and _TAG.match(lines[at + 1])]


@lru_cache(maxsize=4096)
def tags_in(body: str, *, was_asked: bool = False) -> tuple[Tagged, ...]:
    """Where a tag `was_asked` for, as of a seat, it is no mere mention even after a bullet or a label."""
    body = _LOOSE_ASSENT.sub("\n", body) if was_asked else body
    body = _LOOSE_OBJECTION.sub(_tidied, _INVISIBLE.sub("", body).replace("\xa0", " "))
    if not _TAG.search(body):
        return ()
    lines = list(_lines(body))
    starts = [at for at in range(len(lines)) if _is_signal(lines, at)]
    return tuple(_read(lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)], strict=False))


def own_paragraphs(body: str) -> list[str]:
    """A post's paragraphs and list items as plain text, without quotations, code, bylines or fields."""
    blocks = (block for block in parse_blocks(without_bylines(body)) if not block.is_quoted and block.type != "code")
    paragraphs = (" ".join(line.text for line in block.lines if not _FIELD_LINE.match(line.text)) for block in blocks)
    return [text for paragraph in paragraphs if (text := _TAG.sub("", paragraph).strip())]


def _tidied(found: re.Match[str]) -> str:
    """Missing an objection costs more than missing an assent, so its tag is read however it is dressed."""
    quote = f"{found['quote']}\n" if found["quote"] else ""
    return f"{quote}\n[{found['tag']}]{found['inside'] or ''}{found['rest'].rstrip().rstrip('*_')}"


def _lines(body: str) -> Iterator[_Line]:
    for at, block in enumerate(parse_blocks(body)):
        is_plain_paragraph = block.type == "paragraph" and not (block.depth or block.is_quoted)
        for line in block.lines if block.type != "code" else ():
            yield _Line(line.text.strip(), at, is_plain_paragraph and line.opens_plainly, block.is_quoted)


def _is_signal(lines: list[_Line], at: int) -> bool:
    line = lines[at]
    if not line.may_signal or not (tag := _TAG.match(line.text)):
        return False
    rest = line.text[tag.end() :].lstrip()
    before = lines[at - 1].text if at and lines[at - 1].paragraph == line.paragraph else ""
    is_mid_sentence = before[-1:].isalpha() and rest[:1].islower()
    return not (is_mid_sentence or _TALK_ABOUT_THE_TAG.match(rest))


def _read(section: list[_Line]) -> Tagged:
    """`section` runs from the tag's line to the next tag."""
    tag = _TAG.match(section[0].text)
    assert tag
    lines = [
        section[0]._replace(text=section[0].text[tag.end() :].lstrip(" :—–")),
        *(line for line in section[1:] if not line.is_quoted),
    ]
    stated = next(filter(None, (_CONFIDENCE.search(line.text) for line in lines)), None)
    builds_on = next((parts[1] for line in lines if len(parts := _BUILDS_ON.split(line.text)) > 1), "")
    refs = tuple(dict.fromkeys(map(int, re.findall(r"#(\d{1,12})\b", builds_on))))
    text, rest = _statement(lines)
    sequel = _statement(rest)[0] if rest and not _FIELD_LINE.match(rest[0].text) else ""
    proviso = next((line.text[:300] for line in rest[:_LINES_OF_AFTERWORDS] if _PROVISO.search(line.text[:300])), "")
    confidence = _level(stated[1]) if stated else "medium"
    return Tagged(cast("Tag", tag[1].lower()), text, confidence, refs, sequel, proviso)


def _statement(lines: list[_Line]) -> tuple[str, list[_Line]]:
    """The first paragraph, with what follows if it ends in a colon; and the lines left over."""
    kept, paragraph, announced = "", lines[0].paragraph, False
    for at, line in enumerate(lines):
        if kept and (_FIELD_LINE.match(line.text) or (line.paragraph != paragraph and not announced)):
            return kept, lines[at:]
        said = _BUILDS_ON.split(_CONFIDENCE.sub("", line.text))[0].strip()
        kept, paragraph = f"{kept} {said}".strip()[:MAX_SYNTHESIS_CHARS], line.paragraph
        announced = announced or kept.endswith(":")
    return kept, []


def _level(stated: str) -> Confidence:
    """Between two levels, the lower. What cannot be read is low."""
    if number := re.fullmatch(r"(\d{1,3}(?:\.\d+)?)(?:(%)|/([1-9]\d{0,2}))?", stated):
        share = float(number[1]) / float(number[3] or (100 if number[2] or float(number[1]) > 1 else 1))
        return "high" if share >= 0.85 else "medium" if share >= 0.5 else "low"
    words = set(stated.lower().split("-"))
    return "high" if words == {"high"} else "medium" if words <= {"medium", "moderate", "high"} else "low"
